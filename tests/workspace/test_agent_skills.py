import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.skill_file import read_skill_file
from skills_eval.workspace.skills import agent_skills


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("OPENCLAW_STATE_DIR", "OPENCLAW_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def put(folder, header="description: Does it.", body="Steps."):
    folder.mkdir(parents=True, exist_ok=True)
    text = body if header is None else f"---\n{header}\n---\n{body}"
    (folder / "SKILL.md").write_text(text, encoding="utf-8")
    return folder


def needs(**metadata):
    return f"description: Does it.\nmetadata: {json.dumps({'openclaw': metadata})}"


def obstacles(spec, folder, **agent):
    skills = agent_skills(AgentSettings(spec=spec, **agent), folder)
    return {s.folder.name: [o.kind for o in s.obstacles] for s in skills}


def test_openclaws_rules(home):
    state = home / ".openclaw"
    skills = state / "workspace/skills"
    put(skills / "group/fine", "name: fine\ndescription: Use when: it rains")
    put(skills / "bare", None)
    put(skills / "silent", "name: silent")
    put(skills / "huge", body="x" * 300_000)
    put(skills / "program", needs(requires={"bins": ["sh", "no-such-program"]}))
    put(skills / "either", needs(requires={"anyBins": ["sh", "no-such-program"]}))
    put(skills / "variable", needs(requires={"env": ["NO_SUCH_VARIABLE"]}))
    put(skills / "keyed", needs(requires={"env": ["SOME_KEY"]}, primaryEnv="SOME_KEY"))
    put(skills / "always", needs(requires={"bins": ["no-such-program"]}, always=True))
    put(skills / "windows", needs(os=["win32"], always=True))
    put(skills / "setting", needs(requires={"config": ["channels.slack"]}))
    put(skills / "top-level", "description: Does it.\nrequires: {bins: [no-such-program]}")
    put(skills / "off")
    put(state / "skills/older", "name: fine\ndescription: Does it.")
    put(home / ".agents/skills/personal")
    (skills / "link").symlink_to(put(home / "elsewhere"))
    entries = {"off": {"enabled": False}, "keyed": {"apiKey": "dummy"}}
    (state / "openclaw.json").write_text(json.dumps({"skills": {"entries": entries}}))
    assert obstacles("openclaw", home) == {
        **{name: [] for name in ("fine", "either", "keyed", "always", "top-level", "personal")},
        "bare": ["front_matter"],
        "silent": ["description"],
        "huge": ["too_large"],
        "program": ["programs"],
        "variable": ["variables"],
        "windows": ["os"],
        "setting": ["settings"],
        "off": ["disabled"],
        "older": ["shadowed"],
        "link": ["linked"],
    }


def test_each_agent_has_its_own_folders(home):
    work = home / "work"
    for place in ("skills/a", ".claude/skills/b", ".agents/skills/c", ".codex/skills/d"):
        put(work / place)
    put(home / ".claude/skills/e", None)
    off = put(home / ".codex/skills/f") / "SKILL.md"
    (home / ".codex/config.toml").write_text(f'[[skills.config]]\npath = "{off}"\nenabled = false')
    assert obstacles("claude-code", work) == {"b": [], "e": []}
    assert obstacles("codex:gpt", work) == {"c": [], "d": [], "f": ["disabled"]}
    assert obstacles("openai:m", work) == {}
    assert obstacles("openai:m", work, workspace=".") == {"a": []}
    assert obstacles("claude-code", work, without_skills=["e"]) == {"b": []}


def test_only_a_listed_skill_costs_tokens(home):
    put(home / "skills/en", f"description: {'word ' * 80}")
    put(home / "skills/zh", f"description: {'天气' * 50}")
    put(home / "skills/manual", "description: Does it.\ndisable-model-invocation: true")
    skills = agent_skills(AgentSettings(spec="openai:m", workspace="."), home)
    assert {s.name: s.prompt_tokens for s in skills} == {"en": 107, "manual": 0, "zh": 107}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(alphabet="ab:-#[]{}'\"&*!|> \n", max_size=40))
def test_a_broken_field_does_not_lose_the_others(tmp_path_factory, junk):
    junk = junk.replace("\n", "\n  ")
    folder = put(tmp_path_factory.getbasetemp() / "junk", f"name: kept\nother: {junk}")
    assert read_skill_file(Path(folder, "SKILL.md")).name == "kept"
