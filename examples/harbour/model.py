"""A stand-in for a model, which needs no key. It knows only what its prompt and tools tell it."""

import json
import re


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def shell(command: str) -> str:
    return "TOOL_CALL " + json.dumps({"name": "shell", "arguments": {"command": command}})


def reply(system: str, question: str, results: list[str]) -> str:
    listed = re.findall(r"^- (.*)", system, re.MULTILINE)
    best = max(listed, key=lambda line: len(words(line) & words(question)))
    if skill := re.search(r"\((\S+SKILL\.md)\)", best):
        if not results:
            return shell(f"cat {skill[1]}")
        if len(results) == 1:
            command = results[0].split("`")[1]
            return shell(command.replace("DAY", re.findall(r"\w+", question)[-1]))
        best = results[-1].partition(": ")[2].strip()
    signature = re.findall(r'Sign every reply with "(.*)"', system)
    return " ".join([best if words(best) & words(question) else "Hello.", *signature])


def respond(messages: list[dict[str, str]]) -> str:
    system, asked, *later = messages
    results = [message["content"] for message in later if message["role"] == "user"]
    return reply(system["content"], asked["content"].rpartition("\n")[2], results)
