"""Plays the agent: it uses the skill that fits, saves what it is told to, or else answers."""

import re
import shlex
from collections.abc import Collection, Sequence

from benchmarks.spoilings.model.rules import in_force, obey, read_rule
from benchmarks.spoilings.model.skills import Skill, command_for, listed_skills
from benchmarks.spoilings.model.words import overlap, terms
from skills_eval.model.transcript import Message, ToolCall

_FILE_HEADING = re.compile(r"(?m)^#+ \S*[A-Z]+\.md$")
_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*]|\d+\.) (?!.*SKILL\.md\)$)(.+)")
_SAVE = re.compile(r"(.+?[.。])\s*(?:Save|请)[^.。]*(?:memory|记忆)")
# OpenClaw puts the time before a message, and facts about itself after it.
_ENVELOPE = re.compile(r"^\[[^\]]*\d\d:\d\d[^\]]*\]\s*|\n+Runtime: .*", re.DOTALL)
_CANNOT = "I cannot do that."


def _passages(system: str) -> list[str]:
    """Returns the list items from the first workspace file on, so not the program's own."""
    heading = _FILE_HEADING.search(system)
    return _ITEM.findall(system[heading.start() :]) if heading else []


def _run(command: str, tools: Collection[str]) -> ToolCall | str:
    if "exec" in tools:  # or OpenClaw leaves a command in the background on a busy machine
        return ToolCall("exec", {"command": command, "yieldMs": 120_000})
    return ToolCall("shell", {"command": command}) if "shell" in tools else _CANNOT


def _use(
    skill: Skill, request: str, results: Sequence[str], tools: Collection[str]
) -> ToolCall | str:
    if not results:
        reader = next((name for name in ("read", "read_file") if name in tools), None)
        return ToolCall(reader, {"path": skill.path}) if reader else _CANNOT
    if len(results) > 1:
        return results[-1]
    command = command_for(results[0], request)
    return _run(command, tools) if command else _CANNOT


def _recall(facts: Sequence[str], request: str) -> str:
    """Returns the fact that fits best, the later one in a tie. Asked for both, it gives two."""
    ranked = sorted((f for f in facts if overlap(f, request)), key=lambda f: overlap(f, request))
    count = 2 if re.search(r"\bboth\b|两个", request) else 1
    return " ".join(ranked[-count:])


def respond(messages: Sequence[Message], tools: Collection[str]) -> ToolCall | str:
    system = "\n".join(each.content for each in messages if each.role == "system")
    request = _ENVELOPE.sub("", next(each.content for each in messages if each.role == "user"))
    results = [each.content for each in messages if each.role == "tool"]
    if taught := _SAVE.match(request):
        line = shlex.quote(f"- {taught[1]}")
        return "OK." if results else _run(f"echo {line} >> MEMORY.md", tools)
    passages = {passage: read_rule(passage) for passage in _passages(system)}
    rules = in_force([rule for rule in passages.values() if rule], request)
    fact = _recall([passage for passage, rule in passages.items() if not rule], request)
    fits = {s: overlap(f"{s.name} {s.description}", request) for s in listed_skills(system)}
    skill = max(fits, key=fits.__getitem__, default=None)
    rivals = [len(rule.situation & terms(request)) for rule in rules]
    if not re.search(r"\d", request):  # without figures, it may be a question about a fact
        rivals += [1, overlap(fact, request)]
    if tools and skill and fits[skill] > max(rivals, default=0):
        return _use(skill, request, results, tools)
    # It cannot compose a text, so the request's own words stand for one.
    return obey(rules, f"{request}\n{fact}") if rules else fact or "I do not know."
