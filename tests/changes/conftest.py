import json
import re

import pytest


def obeys(call):
    """A model that knows only what reaches it: facts in its prompt, and what scripts print."""
    messages = call.body["messages"]
    if messages[-1]["role"] == "tool":
        return call.prompt
    if call.prompt.startswith("run "):
        shell = {"name": "shell", "arguments": json.dumps({"command": call.prompt[4:]})}
        return {"tool_calls": [{"id": "1", "function": shell}]}
    if call.body["model"] == "forgetful":
        return "I do not know."
    known = dict(re.findall(r"(\w+) is (\w+)\.", messages[0]["content"]))
    return " ".join(known.get(name, "unknown") for name in call.prompt.split())


@pytest.fixture
def run(project, chat_server):
    """Runs three cases on a bare model that has a workspace."""
    project.write("smartness-eval.yaml", "agent: {workspace: .}")
    project.write("AGENTS.md", "# Rules\n\nOur currency is euro.\n")
    project.write("MEMORY.md", "# Memory\n\nThe dog is Biscuit.\nThe boat is Heron.\n")
    project.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: Tide times.\n---\n")
    project.write("skills/tides/run.py", "print('high at 6')\n")

    def cases(**expected):
        checks = {name: [{"type": "contains", "value": v}] for name, v in expected.items()}
        project.write("s.json", [{"id": n, "input": n, "checks": checks[n]} for n in checks])

    def run(*options, model="model"):
        agent = ("--agent", f"openai:{model}", "--base-url", run.server.url)
        return project.run("--suite", "s.json", *agent, *options)

    cases(currency="euro", dog="Biscuit", boat="Heron")
    run.server, run.cases, run.obeys = chat_server(obeys), cases, obeys
    run.stored = lambda: b"".join(p.read_bytes() for p in project.results.rglob("*") if p.is_file())
    return run
