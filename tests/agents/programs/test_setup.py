import json
import os
import tomllib
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents.claude_code import agent as claude_code
from skills_eval.agents.claude_code.settings import kept_settings
from skills_eval.agents.codex import agent as codex
from skills_eval.agents.codex.config import to_toml
from skills_eval.environments.sandbox.linux import landlock_abi
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Request
from skills_eval.model.errors import AgentFailed, AgentUnavailable, InputError, TrialError
from skills_eval.model.transcript import Message
from tests.agents.programs.scripted_model import ScriptedModel

KEY = "sk-private-model-key-5521"
PROVIDER = 'model_provider = "mine"\n[model_providers.mine]\nbase_url = "https://mine.invalid/v1"\n'


def at_home(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def create(module, project, **own):
    return module.create("", AgentSettings(**own), Settings(), project.path)


@pytest.mark.parametrize(("module", "remedy"), [(claude_code, "setup-token"), (codex, "CODEX_API")])
def test_a_login_alone_stops_with_the_remedy(project, module, remedy):
    at_home(".claude/.credentials.json", {"claudeAiOauth": {"accessToken": KEY}})
    at_home(".codex/auth.json", {"OPENAI_API_KEY": KEY, "tokens": {"access_token": KEY}})
    with pytest.raises(AgentUnavailable, match=remedy):
        create(module, project).upstream()


@pytest.mark.parametrize(
    ("module", "variable"), [(claude_code, "ANTHROPIC_API_KEY"), (codex, "OPENAI_API_KEY")]
)
def test_a_providers_key_goes_to_another_host_only_when_named(
    project, monkeypatch, module, variable
):
    monkeypatch.setenv(variable, KEY)
    other = {"base_url": "https://other.invalid/v1"}
    assert create(module, project).upstream().key == KEY
    assert create(module, project, **other).upstream().key == ""
    assert create(module, project, **other, api_key_env=variable).upstream().key == KEY


def test_claude_codes_own_settings_name_the_endpoint(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://shell.invalid")
    env = {"ANTHROPIC_BASE_URL": "https://mine.invalid/anthropic", "ANTHROPIC_AUTH_TOKEN": KEY}
    at_home(".claude/settings.json", {"env": env | {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: a:b"}})
    upstream = create(claude_code, project).upstream()
    assert (upstream.address, upstream.key) == ("https://mine.invalid/anthropic", KEY)
    assert upstream.headers == {"X-Team": "a:b"}


def test_a_cloud_login_stops_with_the_remedy(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with pytest.raises(AgentUnavailable, match="--base-url"):
        create(claude_code, project).upstream()


@pytest.mark.parametrize(
    ("line", "key"),
    [('env_key = "MINE"', "from-variable"), ("requires_openai_auth = true", KEY), ("", "")],
)
def test_codexs_own_provider_names_the_endpoint(project, monkeypatch, line, key):
    monkeypatch.setenv("MINE", "from-variable")
    at_home(".codex/auth.json", {"OPENAI_API_KEY": KEY})
    at_home(".codex/config.toml", f'\ufeff{PROVIDER}query_params = {{version = "2"}}\r\n{line}')
    upstream = create(codex, project).upstream()
    assert (upstream.base_url, upstream.key) == ("https://mine.invalid/v1?version=2", key)


@pytest.mark.parametrize(
    ("module", "name", "content", "place"),
    [
        (claude_code, ".claude/settings.json", '{\n"model": }', "line 2"),
        (claude_code, ".claude/settings.json", '{"env": []}', "env"),
        (codex, ".codex/config.toml", "\nmodel = ", "config.toml"),
        (codex, ".codex/config.toml", "model_providers = 3", "model_providers"),
    ],
)
def test_broken_settings_name_their_file(project, module, name, content, place):
    path = at_home(name, content)
    with pytest.raises(InputError, match=place) as raised:
        create(module, project)
    assert str(path) in str(raised.value)


def test_only_the_workspaces_own_hooks_and_known_settings_are_kept():
    def group(command):
        return {"hooks": [{"type": "command", "command": command}]}

    inside = [group('"$CLAUDE_PROJECT_DIR"/lint.sh 2>/dev/null'), group("python3 hooks/check.py")]
    outside = [group("~/ping"), group("python3 /home/me/x.py"), {"hooks": [{"type": "http"}]}]
    settings = {
        "model": "opus",
        "apiKeyHelper": f"echo {KEY}",
        "env": {"ANTHROPIC_MODEL": "m", "GITHUB_TOKEN": KEY},
        "permissions": {"allow": [f"Bash(curl -u {KEY})"], "deny": ["Bash(rm:*)"]},
        "hooks": {"Stop": inside + outside},
    }
    kept = {
        "model": "opus",
        "env": {"ANTHROPIC_MODEL": "m"},
        "permissions": {"deny": ["Bash(rm:*)"]},
    }
    assert kept_settings(settings, in_workspace=True) == kept | {"hooks": {"Stop": inside}}
    assert kept_settings(settings, in_workspace=False) == kept | {"hooks": {"Stop": []}}


def test_the_private_home_has_the_variants_skills_but_no_keys_or_tests(project, tmp_path):
    for name in ("SKILL.md", ".env", "evals/evals.json"):
        skill = at_home(f"dotfiles/totals/{name}", "text").parents[name.count("/")]
    at_home(".claude/CLAUDE.md", "Rules")
    at_home(".claude/history.jsonl", "{}")
    (Path.home() / ".claude/skills").mkdir()
    (Path.home() / ".claude/skills/totals").symlink_to(skill)
    at_home(".claude/skills/weather/SKILL.md", "text")
    agent = create(claude_code, project, without_skills=["weather"])
    at_home(".claude/CLAUDE.md", "Edited during the run")
    (home := tmp_path / "private").mkdir()
    agent.home_files.write(SimpleNamespace(home=home))
    files = {str(p.relative_to(home)): p.read_text() for p in home.rglob("*") if p.is_file()}
    assert files == {".claude/CLAUDE.md": "Rules", ".claude/skills/totals/SKILL.md": "text"}
    assert skill / "SKILL.md" in agent.sources()


def test_a_skill_that_is_linked_into_the_workspace_leads_to_the_trials_copy(project, tmp_path):
    skill = project.write("totals/SKILL.md", "text").parent
    (Path.home() / ".agents/skills").mkdir(parents=True)
    (Path.home() / ".agents/skills/totals").symlink_to(skill)
    (home := tmp_path / "private").mkdir()
    create(codex, project).home_files.write(SimpleNamespace(home=home, path=tmp_path / "copy"))
    assert (home / ".agents/skills/totals").readlink() == tmp_path / "copy/totals"


_VALUES = st.recursive(
    st.booleans() | st.integers(-(2**62), 2**62) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text(), _VALUES, max_size=3))
def test_a_written_configuration_reads_back(table):
    assert tomllib.loads(to_toml(table)) == table


CALL_MODEL = """python3 -c "import os, urllib.request as u; u.urlopen(u.Request(
os.environ['ANTHROPIC_BASE_URL'] + '/v1/messages', b'{\\"model\\": \\"m\\"}',
{'x-api-key': os.environ['ANTHROPIC_API_KEY']}))"
"""


@pytest.mark.skipif(not landlock_abi(), reason="needs Landlock")
@pytest.mark.parametrize(
    ("script", "status", "expected"),
    [
        ("echo 'no such option' >&2", 200, AgentUnavailable),
        (f"{CALL_MODEL}echo 'HTTP 503: rate limit' >&2", 200, AgentFailed),
        (f"{CALL_MODEL}echo 'I give up' >&2", 503, TrialError),
    ],
)
def test_a_program_that_dies_is_judged_by_its_model_calls(
    project, tmp_path, monkeypatch, script, status, expected
):
    (program := tmp_path / "bin/claude").parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    with (
        ScriptedModel(lambda call: (status, {})) as model,
        closing(create(claude_code, project, base_url=model.url)) as agent,
    ):
        agent.connect()
        with pytest.raises(expected):
            agent.respond(Request([Message("user", "Go.")]))
