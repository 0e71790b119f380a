"""Planted skills on the real Claude Code, Codex and OpenClaw, with a scripted model. Opt-in:

    SMARTNESS_EVAL_CODING_AGENTS=/tmp/clis/node_modules/.bin \
    SMARTNESS_EVAL_OPENCLAW=/tmp/claw/node_modules/.bin unshare -rn sh -c \
        'ip link set lo up && python -m pytest tests/skills/test_live.py'

Each variable is put before PATH. The programs' own live tests say how to install them.
"""

import json
import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from skills_eval.model.transcript import ToolCall
from tests.agents.programs.scripted_model import ScriptedModel
from tests.skills.planted import VERDICTS, chooser, plant, plant_rival

QUIET = {"OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_OFFLINE": "1", "DO_NOT_TRACK": "1"}
NOT_LISTED = ("openclaw-extra", "openclaw-custodian")  # those of plugins and of the custodian


@dataclass
class Program:
    workspace: Path
    own_skills: Path
    shared_skills: Path  # outside the workspace


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def claude_code(model, folder):
    env = {"ANTHROPIC_BASE_URL": model.origin, "ANTHROPIC_AUTH_TOKEN": "dummy"}
    write(Path.home() / ".claude/settings.json", {"model": "claude-sonnet-4-6", "env": env})
    model.script = chooser(lambda name: ToolCall("Skill", {"skill": name}))
    return Program(folder, folder / ".claude/skills", Path.home() / ".claude/skills")


def codex(model, folder):
    config = f"""
        model = "scripted"
        model_provider = "mine"
        [model_providers.mine]
        name = "mine"
        base_url = "{model.url}"
        experimental_bearer_token = "dummy"
    """
    write(Path.home() / ".codex/config.toml", config)
    model.script = chooser(lambda path: ToolCall("exec_command", {"cmd": f"cat {path}"}))
    return Program(folder, folder / ".agents/skills", Path.home() / ".codex/skills")


def openclaw(model, _):
    state = Path.home() / ".openclaw"
    provider = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "dummy"}
    config = {
        "models": {"providers": {"mine": provider | {"models": [{"id": "one", "name": "One"}]}}},
        "agents": {"defaults": {"model": "mine/one"}},
    }
    write(state / "openclaw.json", config)
    write(state / "workspace/AGENTS.md", "Be brief.")
    model.script = chooser(lambda path: ToolCall("read", {"path": path}))
    return Program(state / "workspace", state / "workspace/skills", state / "skills")


PROGRAMS = {
    "claude-code": ("SMARTNESS_EVAL_CODING_AGENTS", claude_code),
    "codex": ("SMARTNESS_EVAL_CODING_AGENTS", codex),
    "openclaw": ("SMARTNESS_EVAL_OPENCLAW", openclaw),
}


def use_programs(variable, monkeypatch):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to run it")
    assert [each for _, each in socket.if_nameindex()] == ["lo"], "Run it under `unshare -n`."
    monkeypatch.setenv("PATH", f"{os.environ[variable]}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("name", VERDICTS)
@pytest.mark.parametrize("agent", PROGRAMS)
def test_each_planted_skill_gets_its_sentence(project, monkeypatch, tmp_path, agent, name):
    """The helpful skill lives outside the workspace, and the harmful one is not installed."""
    variable, set_up = PROGRAMS[agent]
    use_programs(variable, monkeypatch)
    with ScriptedModel() as model:
        program = set_up(model, project.path)
        plant_rival(program.own_skills)
        roots = {"helpful": program.shared_skills, "harmful": tmp_path / "downloads"}
        folder = plant(roots.get(name, program.own_skills), name)
        options = ["--agent", agent, "--workspace", program.workspace, "--concurrency", 1]
        named = folder if name == "harmful" else name
        done = project.run("skills", "test", named, *options, "--fail-on-regression")
    assert (done.json["verdict"], done.json["conclusion"]) == VERDICTS[name], done.out
    assert (done.code, done.json["passes_without"]) == (name == "harmful", ["easy"])


def test_the_list_agrees_with_openclaws_own(project, monkeypatch):
    use_programs("SMARTNESS_EVAL_OPENCLAW", monkeypatch)
    with ScriptedModel() as model:
        program = openclaw(model, None)
    needs = {
        "bins": {"requires": {"bins": ["sh", "no-such-program"]}},
        "any": {"requires": {"anyBins": ["sh", "no-such-program"]}},
        "env": {"requires": {"env": ["NO_SUCH_VARIABLE"]}},
        "config": {"requires": {"config": ["channels.slack"]}},
        "browser": {"requires": {"config": ["browser.enabled"]}},
        "always": {"requires": {"bins": ["no-such-program"]}, "always": True},
        "os": {"os": ["win32"], "always": True},
    }
    headers = {f"g/{k}": f"description: d\nmetadata: {{openclaw: {v}}}" for k, v in needs.items()}
    headers |= {"colon": "name: other\ndescription: a: b", "none": "name: none"}
    for place, header in headers.items():
        text = f"---\n{header}\n---\nSteps.".replace("True", "true")
        write(program.own_skills / place / "SKILL.md", text)
    plant(program.shared_skills, "helpful")
    listed = subprocess.run(
        ["openclaw", "skills", "list", "--json"],
        capture_output=True,
        env=QUIET | dict(os.environ),
        check=True,
    )
    theirs = [each for each in json.loads(listed.stdout)["skills"] if each["eligible"]]
    ours = project.run("skills", "--workspace", program.workspace).json["skills"]
    assert {each["name"] for each in ours if each["usable"]} == {
        each["name"] for each in theirs if each["source"] not in NOT_LISTED
    }
