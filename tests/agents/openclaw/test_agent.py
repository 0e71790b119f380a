"""What is read of the user's OpenClaw, and what a private one is given. No gateway is started."""

import json
import shlex
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.agents.openclaw.inside import owner_instructions
from skills_eval.agents.openclaw.package import find_package
from skills_eval.agents.openclaw.private_config import agent_config, settings_left_out
from skills_eval.agents.openclaw.provider import Model, find_route
from skills_eval.agents.openclaw.sections import read_sections, without_secrets
from skills_eval.common.text import LANGUAGES, render
from skills_eval.inputs.settings.agent import AgentSettings, Prices
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Request
from skills_eval.model.errors import AgentUnavailable, InputError
from skills_eval.model.transcript import Message
from skills_eval.plugins.registry import Registry
from tests.agents.openclaw.conftest import KEY

OTHER = "sk-another-key-0042"


def route(owner, model="mine/one"):
    return find_route(owner.agent().installation, "main", Model.parse(model), None)


def private_config(owner):
    return agent_config(read_sections(owner.agent().installation, "main"), "main", None)


def test_it_is_described_before_it_connects(owner):
    assert owner.agent().describe() == {
        "model": "mine/one",
        "versions": {"openclaw": "2026.9.6"},
        "openclaw_agent": "main",
        "workspace": str(owner.workspace),
        "prices": {"input": 3, "output": 15},
    }
    own = owner.agent(prices=Prices(input=1, output=2), allow_real_tools=True)
    assert own.describe()["prices"] == {"input": 1, "output": 2}
    owner.provider["models"][0]["cost"] = {"input": 0, "output": 0}
    assert "prices" not in owner.agent().describe()


@pytest.mark.parametrize("model", ["mine/two", {"primary": "Quick"}, "two", "mine/two@mine:work"])
def test_the_agents_own_model_wins(owner, model):
    owner.defaults["models"] = {"mine/two": {"alias": "quick"}}
    owner.entry["model"] = model
    assert owner.agent().describe()["model"] == "mine/two"


def test_an_installed_plugin_gives_the_address_the_prices_and_the_keys_variable(owner):
    rows = [{"id": "chat", "cost": {"input": 1, "output": 2}}]
    manifest = {
        "id": "deep",
        "providers": ["deep"],
        "modelCatalog": {"providers": {"deep": {"baseUrl": "https://d.invalid", "models": rows}}},
        "setup": {"providers": [{"id": "deep", "envVars": ["DEEP_API_KEY"]}]},
    }
    owner.write(owner.state / "npm/projects/d/node_modules/@a/d/openclaw.plugin.json", manifest)
    owner.defaults["model"] = "deep/chat"
    with pytest.raises(AgentUnavailable, match="Export DEEP_API_KEY"):
        owner.agent().connect()
    owner.write(owner.state / ".env", f"DEEP_API_KEY={OTHER}")
    with closing(owner.agent()) as agent:
        agent.connect()
        facts = agent.describe()
    assert (facts["base_url"], facts["prices"]["output"]) == ("https://d.invalid", 2)


def test_which_workspace_is_tested(owner):
    owner.config["agents"]["entries"]["work"] = {"workspace": "~/work"}
    for folder in ("work", "copy"):
        owner.write(f"{folder}/MEMORY.md", "edited")
    owner.write("results/smartness-eval.yaml", "")

    def tested(start, target="", **own):
        facts = owner.agent(target, owner.home / start, **own).describe()
        return facts["openclaw_agent"], facts["workspace"]

    main, work = ("main", str(owner.workspace)), ("work", str(owner.home / "work"))
    assert tested("copy") == ("main", str(owner.home / "copy"))
    assert tested("results") == tested("work", "main") == tested(".", "smartness-eval-main") == main
    assert tested("work") == tested(owner.workspace, "Work") == work
    with pytest.raises(InputError, match="Did you mean `work`"):
        owner.agent("wrok")


@pytest.mark.parametrize(
    "reference",
    [
        "${MY_KEY}",
        "$MY_KEY",
        "MY_KEY",
        {"source": "env", "provider": "default", "id": "MY_KEY"},
        {"source": "file", "provider": "disk", "id": "/a~1b/key"},
        {"source": "store", "provider": "default", "id": "STORED"},
        "mine:saved",
    ],
)
def test_the_key_is_found_behind_a_reference(owner, reference):
    owner.write(owner.state / ".env", f"\ufeff# mine\r\nexport MY_KEY='{OTHER}' # new\r\n")
    keys = owner.write("keys.json", {"a/b": {"key": OTHER}})
    owner.config["secrets"] = {"providers": {"disk": {"source": "file", "path": str(keys)}}}
    row = {"scope_kind": "team", "deleted_at_ms": None, "name": "STORED", "value": OTHER}
    owner.store("secret_store_entries", **row)
    if reference == "mine:saved":
        profile = {"type": "api_key", "provider": "mine"}
        owner.sign_in(first=profile | {"key": KEY}, saved=profile | {"key": OTHER})
    owner.provider["apiKey"] = reference
    assert route(owner).upstream.key == OTHER


def test_profiles_come_in_openclaws_order_and_their_files_stay_as_they_are(owner):
    profile = {"type": "api_key", "provider": "mine"}
    expired = {"type": "oauth", "provider": "mine", "access": "old", "refresh": "r", "expires": 1}
    owner.sign_in(old=expired, a=profile | {"key": "key-a"}, b=profile | {"key": "key-b"})
    before = owner.snapshot()
    assert route(owner).upstream.key == "key-a"
    assert route(owner, "mine/one@mine:b").upstream.key == "key-b"
    assert owner.snapshot() == before
    owner.config["auth"] = {"order": {"mine": ["mine:b"]}}
    assert route(owner).upstream.key == "key-b"
    own = {"profiles": {"mine:b": profile | {"key": "key-own"}}}
    owner.store("auth_profile_store", "agents/main/agent/openclaw-agent.sqlite", store_json=own)
    assert route(owner).upstream.key == "key-own"
    owner.provider["auth"] = "api-key"
    assert route(owner).upstream.key == KEY


@pytest.mark.parametrize(
    ("provider", "entry", "remedy"),
    [
        ({"apiKey": "${UNSET_KEY}"}, {}, "paste-api-key --provider mine"),
        ({"apiKey": {"source": "exec", "provider": "vault", "id": "x"}}, {}, "is not run"),
        ({"api": "bedrock-converse-stream"}, {}, "cannot call mine/one"),
        ({"agentRuntime": {"id": "claude-cli"}}, {}, "--agent claude-code"),
        ({}, {"runtime": {"type": "acp"}}, "another program"),
        ({}, {"model": "unknown"}, "openclaw models set"),
    ],
)
def test_what_the_proxy_cannot_serve_stops_with_the_remedy(owner, provider, entry, remedy):
    owner.provider |= provider
    owner.entry |= entry
    with pytest.raises(AgentUnavailable, match=remedy):
        owner.agent().connect()


@pytest.mark.parametrize(
    ("api", "url", "path"),
    [
        ("ollama", "", "/v1"),
        ("ollama", "/v1/", "/v1"),
        ("google-generative-ai", "/v1beta", "/v1beta/openai"),
    ],
)
def test_ollama_and_gemini_are_called_at_their_compatible_paths(owner, api, url, path):
    owner.provider |= {"api": api, "baseUrl": f"http://localhost:1{url}"}
    found = route(owner)
    assert (found.api, found.upstream.path) == ("openai-completions", path)


def test_neither_the_configuration_nor_the_private_config_holds_a_key(owner):
    secret = "hunter2hunter2"
    skill = {"apiKey": secret, "env": {"PIN": secret}, "config": {"hook": secret}}
    owner.config |= {
        "skills": {"entries": {"1password": skill | {"enabled": False}}},
        "tools": {"deny": ["exec"], "web": {"search": {"apiKey": secret}}},
        "memory": {"search": {"remote": {"baseUrl": f"https://me:{secret}@e.invalid?k={secret}"}}},
        "channels": {"telegram": {"botToken": secret}},
        "mcp": {"servers": {"notes": {"env": {"TOKEN": secret}}}},
        "hooks": {"token": secret},
        "env": {"vars": {"NAME": secret}},
    }
    owner.provider["models"][0]["headers"] = {"X-Team": secret}
    owner.defaults |= {"heartbeat": {"every": "5m"}, "sandbox": {"mode": "all"}}
    owner.store(
        "exec_approvals_config",
        raw_json={"socket": {"token": secret}, "defaults": {"ask": "always"}},
    )
    texts, config = owner.agent().configuration(), private_config(owner)
    assert secret not in json.dumps([texts, config]) and KEY not in json.dumps([texts, config])
    assert json.loads(texts["tool policy"])["approvals"] == {"ask": "always"}
    assert config["tools"]["deny"] == ["exec"]
    assert config["skills"]["entries"]["1password"]["enabled"] is False
    assert config.keys().isdisjoint(["channels", "mcp", "hooks", "env"])
    assert config["agents"]["defaults"]["heartbeat"] == {"every": "0m"}
    left_out = settings_left_out(owner.config, "main", config)
    assert left_out == ["hooks", "mcp", "memory.search.remote", "sandbox"]


NESTING = st.lists(st.sampled_from(["web", "params", "search", None]), max_size=3)


@given(NESTING, st.sampled_from(["apiKey", "botToken", "PASSWORD", "env", "headers"]), NESTING)
def test_a_key_is_withheld_at_any_depth(above, name, below):
    value = "the-secret"
    for key in (*below, name, *above):
        value = {key: value} if key else [value]
    assert "the-secret" not in json.dumps(without_secrets(value))


def test_earlier_sections_are_put_back_one_by_one(owner):
    earlier = owner.agent().configuration()
    owner.entry |= {"model": "mine/two", "tools": {"deny": ["exec"]}}
    agent = owner.agent()
    later = agent.configuration()
    assert {name for name in later if later[name] != earlier[name]} == {"model", "tool policy"}
    agent.overrides = {"model": earlier["model"]}
    assert agent.configuration() == later | {"model": earlier["model"]}
    assert (agent.describe()["model"], agent.describe()["prices"]["input"]) == ("mine/one", 3)
    agent.overrides = {"model": "{"}
    with pytest.raises(InputError, match="not a saved part"):
        agent.connect()


@pytest.mark.parametrize("spec", ["openclaw", "openai:openclaw/main"])
def test_no_gateway_of_the_users_is_ever_called(owner, chat_server, monkeypatch, spec):
    server = chat_server()
    own = AgentSettings(spec=spec, base_url=server.url)
    with pytest.raises(AgentUnavailable, match="not this machine's OpenClaw gateway"):
        Registry.load().agent(own, Settings(), owner.workspace)
    owner.config["gateway"] = {"port": server.server_port}
    owner.save()
    with closing(Registry.load().agent(own, Settings(), owner.workspace)) as agent:
        agent.connect()
        with pytest.raises(AgentUnavailable, match=r"(?s)did not start.*Invalid config"):
            agent.respond(Request([Message("user", "Hello")]))
        monkeypatch.setenv("OPENCLAW_SHELL", "exec")
        with pytest.raises(AgentUnavailable, match="its own exec tool"):
            agent.connect()
    assert not server.calls


def test_the_package_is_found_behind_a_launcher_and_an_old_one_is_refused(owner):
    package = owner.home / "lib/node_modules/openclaw"
    (owner.home / "bin/openclaw").unlink()
    launcher = '#!/bin/sh\nexec node "$basedir/../lib/node_modules/openclaw/openclaw.mjs" "$@"\n'
    owner.write("bin/openclaw", launcher).chmod(0o755)
    assert find_package().root == package
    owner.write(package / "package.json", {"name": "openclaw", "version": "2026.7.35"})
    with pytest.raises(AgentUnavailable, match="too old"):
        owner.agent().connect()


def test_a_broken_config_names_the_file(owner):
    owner.write(owner.state / "openclaw.json", "{")
    with pytest.raises(InputError, match=r"openclaw\.json cannot be read"):
        Registry.load().agent(AgentSettings(spec="openclaw"), Settings(), owner.workspace)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_owners_commands_survive_a_shell(home, lang):
    workspace = home / "Li's 工作区"
    advice = render(owner_instructions(workspace, "deep").next_step, lang)
    _, terminal, _, cron, _ = advice.split("`")
    assert "init" in shlex.split(terminal)
    assert shlex.split(terminal)[-3:] == [str(workspace), "--mode", "deep"]
    options = json.loads(shlex.split(cron)[-1])[2:6]
    assert options == ["--workspace", str(workspace), "--mode", "deep"]
