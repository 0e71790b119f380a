"""What a cluster's worker is sent of the user's OpenClaw. No gateway is started."""

import pickle
import shutil
from contextlib import closing

import pytest

from skills_eval.agents.openclaw.provider import Model, find_route
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.sandbox import SandboxSettings, SkillGrant
from skills_eval.model.errors import AgentUnavailable, InputError
from tests.agents.openclaw.conftest import KEY

BOT, PROFILE, GRANTED = "portable-bot-token-1", "portable-profile-key-2", "portable-tides-key-3"
THERE = "sk-only-on-the-worker-4"


def on_worker(owner, recipe):
    """Returns the agent as it is made where the user's OpenClaw is not."""
    sent = pickle.dumps(recipe)
    assert not [key for key in (KEY, BOT, PROFILE, GRANTED) if key.encode() in sent]
    shutil.rmtree(owner.state)
    return pickle.loads(sent).make()


def upstream(agent):
    return find_route(agent.installation, "main", Model.parse("mine/one"), None).upstream


def test_the_same_agent_is_made_with_the_workers_own_key(owner, monkeypatch):
    owner.config["channels"] = {"telegram": {"botToken": BOT}}
    owner.config["skills"] = {"entries": {"tides": {"env": {"TIDES_KEY": GRANTED}}}}
    owner.defaults["model"] = "mine/one@mine:work"
    owner.sign_in(work={"provider": "mine", "type": "api_key", "key": PROFILE})
    owner.write(
        owner.state / "skills/tides/SKILL.md", "---\nrequires: {bins: [sh, no-such-tool]}\n---"
    )
    owner.write(owner.workspace / "skills/notes/SKILL.md", "---\nrequires:\n  bins:\n  - cat\n---")
    sandbox = SandboxSettings(skills={"tides": SkillGrant(env=["TIDES_KEY", "UNSET"])})
    here = owner.agent(settings=Settings(sandbox=sandbox))
    facts, recipe = here.describe(), here.recipe()
    assert (recipe.variables, recipe.programs) == ({"TIDES_KEY"}, {"sh", "cat"})

    with closing(on_worker(owner, recipe)) as agent:
        assert agent.describe() == facts
        with pytest.raises(AgentUnavailable, match="Export MINE_API_KEY"):
            agent.connect()
    monkeypatch.setenv("MINE_API_KEY", THERE)
    with closing(recipe.make()) as agent:
        agent.connect()
        assert (upstream(agent).key, upstream(agent).base_url) == (THERE, owner.provider["baseUrl"])


@pytest.mark.parametrize("key", ["${MY_KEY}", "MY_KEY", {"source": "env", "id": "MY_KEY"}])
def test_variables_in_the_config_are_read_on_the_worker(owner, monkeypatch, key):
    owner.write(owner.state / ".env", f"MY_KEY={KEY}\nTEAM={BOT}")
    headers = {"X-Team": "Bearer ${TEAM}", "User-Agent": "claw"}
    owner.provider |= {"apiKey": key, "headers": headers}
    recipe = owner.agent().recipe()
    monkeypatch.setenv("MY_KEY", THERE)
    monkeypatch.setenv("TEAM", "north")
    route = upstream(on_worker(owner, recipe))
    assert (route.key, route.headers) == (THERE, headers | {"X-Team": "Bearer north"})
    assert recipe.variables == {"TEAM"}


@pytest.mark.parametrize(
    ("provider", "said"),
    [
        ({"headers": {"X-Team": "written-here"}}, "header `X-Team`"),
        ({"baseUrl": "https://models.example.invalid/v1?key=written-here"}, "URL in"),
    ],
)
def test_a_key_that_no_variable_stands_for_is_refused(owner, provider, said):
    owner.provider |= provider
    with pytest.raises(InputError, match=said):
        owner.agent().recipe()


@pytest.mark.parametrize("place", ["workspace/TOOLS.md", "skills/bot/SKILL.md"])
def test_a_file_that_quotes_a_token_of_the_config_is_refused(owner, project, place):
    token = f"quoted-token-5-{len(place)}"
    owner.config["channels"] = {"telegram": {"botToken": token}}
    owner.write(owner.state / place, f"Use {token}.")
    owner.save()
    done = project.run("--agent", "openclaw", *project.sums(1), "--cluster", "127.0.0.1:9")
    assert done.code == 2 and f"{place} holds a key" in done.err
