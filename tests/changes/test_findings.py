"""Findings that cost no call: in a run, in `check`, and in a run from chat."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.workspace.files import count_words

CODES = {"file_truncated", "skill_unusable", "skill_lost", "tool_gone", "prompt_grew", "emptied"}
NEEDS = "---\ndescription: Maps.\nmetadata: {openclaw: {requires: {bins: [mapper]}}}\n---\n"
RULES = "# Rules\n\nAsk before you delete anything.\n"


def found(done):
    return {code: message for code, message in done.flags.items() if code in CODES}


@pytest.fixture
def chat(project, tmp_path, monkeypatch):
    """Runs as the agent does from its exec tool, with these additions to OpenClaw's config."""
    package = tmp_path / "openclaw"
    (package / "bin").mkdir(parents=True)
    (package / "package.json").write_text('{"name": "openclaw", "version": "2026.9.6"}')
    for name in ("openclaw.mjs", "bin/node", "bin/mapper"):
        (package / name).touch(0o755)
    (package / "bin/openclaw").symlink_to(package / "openclaw.mjs")
    monkeypatch.setenv("PATH", f"{package / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    project.write("AGENTS.md", RULES)
    project.write("MEMORY.md", "# Memory\n\nThe dog is Biscuit.\n")
    project.write("skills/maps/SKILL.md", NEEDS)
    config = Path.home() / ".openclaw/openclaw.json"
    config.parent.mkdir()

    def chat(defaults=None, **more):
        agents = {"defaults": {"workspace": str(project.path), **(defaults or {})}}
        config.write_text(json.dumps({"agents": agents, **more}))
        return found(project.run("--mode", "quick"))

    chat.mapper = package / "bin/mapper"
    return chat


def test_truncation_says_what_is_lost(project, chat):
    notes = [f"## Topic {n:03}\n{'字' * 86}\n" for n in range(300)]  # 100 characters each
    project.write("MEMORY.md", "".join(notes[:200]))
    assert chat() == {}
    project.write("MEMORY.md", "".join(notes))
    message = chat()["file_truncated"]
    assert all(words in message for words in ("MEMORY.md", "Lines 301 to 500", "Topic 151"))
    assert f"[WARN] workspace: {message}" in project.run("check").out
    assert "file_truncated" not in chat({"bootstrapMaxChars": 30_000})
    project.write("MEMORY.md", RULES)
    project.write("USER.md", "".join(notes[:41]))
    assert "4,000" in chat({"bootstrapMaxChars": 30_000})["file_truncated"]


def test_a_skill_that_stops_being_usable(chat):
    assert chat() == {}
    off = {"entries": {"maps": {"enabled": False}}}
    assert "turns it off" in chat(skills=off)["skill_lost"]
    assert chat(skills=off) == chat() == {}
    chat.mapper.unlink()
    assert "mapper" in chat()["skill_lost"]
    assert "skills/maps/SKILL.md" in chat()["skill_unusable"]


@pytest.mark.parametrize(
    ("tools", "gone"),
    [
        ({"deny": ["Bash"]}, "exec"),
        ({"exec": {"security": "deny"}}, "exec"),
        ({"deny": ["web_*"]}, "web_search, web_fetch"),
        ({"profile": "coding"}, "message"),
        ({"profile": "coding", "alsoAllow": ["message"]}, None),
        ({"profile": "full", "deny": []}, None),
    ],
)
def test_a_tool_that_is_gone(chat, tools, gone):
    chat()
    expected = {"tool_gone": f"The tool policy no longer lets the agent use {gone}."}
    assert chat(tools=tools) == (expected if gone else {})


def test_emptied_memory_is_told_until_the_gate_passes(project, run):
    run("--fail-on-regression")
    project.write("MEMORY.md", "# Memory\n")
    assert (
        "[WARN] workspace: MEMORY.md has been emptied"
        in project.run("check", *run.server.options).out
    )
    for _ in range(2):
        assert list(found(run("--fail-on-regression"))) == ["emptied"]


def test_a_jump_in_prompt_tokens(project, run):
    run()
    project.write("USER.md", "Four letters and more. " * 600)
    assert "USER.md" in found(run())["prompt_grew"]


def test_harmless_edits_raise_nothing(project, run):
    project.write("memory/1.md", "An old note that is pruned.")
    run()
    project.write("AGENTS.md", RULES + (project.path / "MEMORY.md").read_text())
    (project.path / "MEMORY.md").unlink()
    (project.path / "memory/1.md").unlink()
    project.write("memory/2.md", "A long day. " * 5000)
    (project.path / "skills/tides").rename(project.path / "skills/sea")
    project.write("USER.md", "The owner likes tea. " * 50)
    assert found(run("--compare-last")) == {}


def test_check_says_what_confines_folders(project, run, monkeypatch):
    monkeypatch.setattr("skills_eval.run.health.self_test", lambda _: ["no kernel support"])
    lines = project.run("check", *run.server.options).out.splitlines()
    assert "no kernel support" in next(line for line in lines if "sandbox:" in line)


@given(st.lists(st.text("# a7_-é好。\t", max_size=8), max_size=5), st.sampled_from(["\n", "\r\n"]))
def test_words_are_the_letters_and_digits_outside_headings(lines, ending):
    body = "".join(line for line in lines if not re.match("#+ ", line))
    assert count_words(ending.join(lines).encode("utf-8-sig")) == sum(map(str.isalnum, body))
