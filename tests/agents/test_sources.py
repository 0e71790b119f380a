import shlex
import sys
from contextlib import closing

import pytest

from skills_eval.agents.builtin import AGENTS
from skills_eval.agents.python import PythonAgent
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings

CODE = {"mine.py", "helper.py", "kit/__init__.py", "kit/deep.py"}


@pytest.fixture(autouse=True)
def files(project):
    project.write("mine.py", "import json, yaml, helper\ndef reply(prompt):\n  import kit")
    project.write("kit/__init__.py", "from . import deep")
    project.write("replies.jsonl", '{"id": "a", "output": "b"}')
    for name in ("helper.py", "kit/deep.py", "unrelated.py", "calls.log", "prompt.md"):
        project.write(name, "")


def local_sources(agent, project):
    return {
        str(path.absolute().relative_to(project.path))
        for path in agent.sources()
        if str(path) != sys.executable
    }


@pytest.mark.parametrize(
    ("kind", "target", "expected"),
    [
        ("python", "mine:reply", CODE),
        ("script", "mine.py", CODE),
        (
            "command",
            f"{shlex.quote(sys.executable)} mine.py calls.log prompt.md",
            CODE | {"prompt.md"},
        ),
        ("replay", "replies.jsonl", {"replies.jsonl"}),
    ],
)
def test_sources_are_the_code_and_not_the_logs(project, kind, target, expected):
    with closing(AGENTS[kind](target, AgentSettings(), Settings(), project.path)) as agent:
        assert local_sources(agent, project) == expected


def test_an_object_is_made_of_its_module(project, monkeypatch):
    monkeypatch.syspath_prepend(project.path)
    try:
        agent = PythonAgent(__import__("mine").reply, AgentSettings())
        assert local_sources(agent, project) == CODE
    finally:
        del sys.modules["mine"], sys.modules["helper"]
