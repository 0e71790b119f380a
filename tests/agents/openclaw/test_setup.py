import io
import json
import shlex

import pytest

from skills_eval.agents.openclaw.inside import owner_instructions
from skills_eval.common.text import LANGUAGES, render
from skills_eval.model.errors import AgentUnavailable, EvalError

TWIN = "smartness-eval-main"
CHANGES = ("agents add", "config patch")


def typed(monkeypatch, text, terminal=True):
    stdin = io.StringIO(text)
    stdin.isatty = lambda: terminal
    monkeypatch.setattr("sys.stdin", stdin)


@pytest.mark.parametrize(("text", "terminal"), [("y\n", False), ("\n", True), ("", True)])
def test_nothing_changes_without_a_yes(openclaw, monkeypatch, capsys, text, terminal):
    typed(monkeypatch, text, terminal)
    with pytest.raises(EvalError, match="Nothing was changed"):
        openclaw.init()
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("allow: [read]", "bare model", f"agents delete {TWIN}"))
    assert not openclaw.calls(*CHANGES)
    assert not openclaw.twin.folder.exists()
    assert not list(openclaw.workspace.iterdir())


def test_a_yes_makes_a_twin_like_its_agent_once(openclaw, monkeypatch):
    own = {"skills": ["tides"], "identity": {"emoji": "🦞"}}
    openclaw.entry("main").update(own, model={"primary": "mock/two", "fallbacks": ["mock/one"]})
    openclaw.save()
    typed(monkeypatch, "Y\n")
    assert openclaw.init() == openclaw.init() == 0
    twin = openclaw.saved()["agents"]["entries"][TWIN]
    assert twin.items() >= own.items()
    assert twin["model"] == {"primary": "mock/two", "fallbacks": []}
    assert len(openclaw.calls(*CHANGES)) == 2
    settings = (openclaw.workspace / "smartness-eval.yaml").read_text()
    assert "spec: openclaw:main" in settings
    assert "stand-in-token" not in settings


def test_repair_removes_what_was_added(openclaw):
    openclaw.add_twin()
    wanted = openclaw.saved()
    openclaw.entry(TWIN)["tools"]["alsoAllow"] = ["exec"]
    openclaw.entry(TWIN).update(heartbeat={"every": "1m"}, model="mock/two")
    openclaw.save()
    openclaw.init("--yes")
    assert openclaw.saved() == wanted


@pytest.mark.parametrize(
    ("entries", "default", "own"),
    [
        ({}, {"every": "1h", "agentId": "main"}, None),
        ({"work": {"workspace": "/w"}}, {"every": "1h"}, {}),
        ({"work": {"workspace": "/w", "heartbeat": {"every": "2h"}}}, {"every": "1h"}, None),
    ],
)
def test_heartbeats_stay_with_the_agents_that_had_them(openclaw, entries, default, own):
    openclaw.config["agents"]["defaults"]["heartbeat"] = {"every": "1h"}
    openclaw.config["agents"]["entries"] |= entries
    openclaw.save()
    openclaw.init("--yes")
    agents = openclaw.saved()["agents"]
    assert agents["defaults"]["heartbeat"] == default
    assert agents["entries"]["main"].get("heartbeat") == own
    assert "heartbeat" not in agents["entries"][TWIN]


def test_a_twin_that_cannot_be_confined_is_removed_again(openclaw):
    openclaw.answer({"config patch": {"error": {"message": "the config is read-only"}}})
    with pytest.raises(AgentUnavailable, match="read-only"):
        openclaw.init("--yes")
    assert list(openclaw.saved()["agents"]["entries"]) == ["main"]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_owners_commands_survive_a_shell(home, lang):
    workspace = home / "Li's 工作区"
    _, terminal, _, cron, _ = render(owner_instructions(workspace, "deep").next_step, lang).split(
        "`"
    )
    assert "init" in shlex.split(terminal)
    assert shlex.split(terminal)[-3:] == [str(workspace), "--mode", "deep"]
    assert json.loads(shlex.split(cron)[-1])[2:6] == [
        "--workspace",
        str(workspace),
        "--mode",
        "deep",
    ]
