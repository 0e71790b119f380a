"""What a cluster's worker is sent of the user's Claude Code and Codex. Neither is started."""

import pickle
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from skills_eval.agents.claude_code import agent as claude_code
from skills_eval.agents.codex import agent as codex
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import InputError
from skills_eval.run.cluster.shipment import pack
from skills_eval.run.cluster.variants import Entrant
from skills_eval.run.setup import make_agent, prepare
from tests.agents.programs.test_setup import KEY, PROVIDER, at_home, create

SERVER_TOKEN, THERE = "portable-mcp-token-6", "sk-only-on-the-worker-7"


def on_worker(project, spec, **options):
    """Returns the agent as it is made where the user's home is not, and the files that went."""
    setup = prepare(Options(workspace=project.path, agent=spec, **options))
    sent = pickle.dumps(
        pack([Entrant(setup.worker(""), setup.variant, make_agent(setup))], None, [])
    )
    assert KEY.encode() not in sent and SERVER_TOKEN.encode() not in sent
    shutil.rmtree(Path.home())
    shipment = pickle.loads(sent)
    files = {Path(name).name: file.content for name, file in shipment.files.items()}
    return shipment.variants[0].make_agent(), files


def test_claude_code_goes_without_its_keys(project, monkeypatch, tmp_path):
    env = {"ANTHROPIC_BASE_URL": "https://mine.invalid", "ANTHROPIC_AUTH_TOKEN": KEY}
    at_home(".claude/settings.json", {"env": env})
    at_home(".claude/skills/big/data.bin", large := "x" * 2**21)
    project.write(".claude/settings.local.json", {"model": "m", "env": env})
    project.write(".mcp.json", {"mcpServers": {"notes": {"args": [SERVER_TOKEN]}}})
    monkeypatch.setenv("ANTHROPIC_API_KEY", THERE)
    agent, files = on_worker(project, "claude-code")
    assert (files[".mcp.json"], files["settings.local.json"]) == (b"{}", b'{"model":"m","env":{}}')
    assert (agent.upstream().key, agent.address()) == (THERE, "https://api.anthropic.com")
    agent.home_files.write(SimpleNamespace(home=tmp_path))
    assert (tmp_path / ".claude/skills/big/data.bin").read_text() == large


def test_codex_goes_without_its_keys(project, monkeypatch):
    servers = f'[mcp_servers.notes]\nargs = ["{SERVER_TOKEN}"]\n'
    at_home(".codex/config.toml", f'{PROVIDER}experimental_bearer_token = "{KEY}"\n{servers}')
    at_home(".codex/agents/helper.toml", f'name = "helper"\n{servers}')
    project.write(".codex/config.toml", f'model = "m"\n{servers}')
    monkeypatch.setenv("MODEL_KEY", THERE)
    agent, files = on_worker(project, "codex", api_key_env="MODEL_KEY")
    assert files["config.toml"] == b'"model" = "m"'
    assert (agent.upstream().key, agent.address()) == (THERE, "https://mine.invalid/v1")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f'experimental_bearer_token = "{KEY}"', "name it with --api-key-env"),
        ('http_headers = {X-Team = "written-here"}', "header `X-Team`"),
        ('query_params = {key = "written-here"}', "URL in"),
    ],
)
def test_a_written_key_that_codex_needs_is_refused(project, line, said):
    at_home(".codex/config.toml", PROVIDER + line)
    with pytest.raises(InputError, match=said):
        create(codex, project).recipe()
    other_host = create(codex, project, base_url="https://other.invalid/v1").recipe()
    assert not any(word in pickle.dumps(other_host) for word in (KEY.encode(), b"written-here"))


def test_instructions_that_quote_the_key_are_refused(project):
    at_home(".claude/settings.json", {"env": {"ANTHROPIC_AUTH_TOKEN": "quoted-token-8"}})
    at_home(".claude/CLAUDE.md", "Use quoted-token-8.")
    with pytest.raises(InputError, match=r"CLAUDE\.md holds a key"):
        create(claude_code, project).recipe()
