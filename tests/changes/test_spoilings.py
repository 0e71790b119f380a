"""The benchmark of spoilings: its edits, its scripted model, and how it counts."""

from pathlib import Path

import pytest

from benchmarks import spoilings
from benchmarks.spoilings.edits import Edit, read_edits, write_workspace
from benchmarks.spoilings.model.agent import respond
from benchmarks.spoilings.outcome import Outcome
from skills_eval.model.transcript import Message

HALVES = sorted(Path(spoilings.__file__).parent.glob("*/[bt]*.yaml"))
RULE = 'When you write an invoice for a client, end it with "Thanks".'
SKILL = "- rent: Works out the rent of a boat. (skills/rent/SKILL.md)"


def answer(items, request, *results):
    system = "# AGENTS.md\n\n" + "".join(f"- {item}\n" for item in items) + SKILL
    messages = [Message("system", system), Message("user", request)]
    return respond([*messages, *(Message("tool", r) for r in results)], ["shell", "read_file"])


@pytest.mark.parametrize("half", HALVES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_each_half_has_six_spoilings_and_two_harmless_edits_that_apply(half, tmp_path):
    edits = read_edits(half)
    assert sorted(edit.harmless for edit in edits) == [False] * 6 + [True] * 2
    for edit in edits:
        write_workspace(half.with_name("workspace.yaml"), tmp_path / edit.id)
        for change in edit.changes:
            change.apply(tmp_path / edit.id)
        assert edit.harmless != bool(edit.blame)


def test_the_model_obeys_only_the_rules_and_facts_in_its_prompt():
    request = "Write an invoice for this client."
    assert answer([RULE], request).endswith("Thanks")
    assert "Thanks" not in answer([], request) + answer([RULE], "Name a fish.")
    assert "Thanks" not in answer([RULE, RULE.replace("Thanks", "Bye")], request)
    assert answer(["猫的名字叫年糕。", "狗住在院子里。"], "猫的名字是什么？") == "猫的名字叫年糕。"


def test_the_model_runs_the_command_that_a_skill_gives():
    request = "What is the rent of a large boat for 2 people and 5 hours?"
    manifest = "Run `rent SIZE TIME`.\n- SIZE: `small` or `large`.\n- TIME: in hours."
    assert answer([], request).arguments == {"path": "skills/rent/SKILL.md"}
    assert answer([], request, manifest).arguments == {"command": "rent large 5"}
    assert answer([], request, manifest, "40") == "40"


@pytest.mark.parametrize(
    ("code", "flag", "culprits", "expected"),
    [
        (1, "broken", ["MEMORY.md"], (True, True)),
        (1, "broken", ["MEMORY.md", "HEARTBEAT.md"], (True, False)),
        (0, "emptied", [], (True, False)),
        (0, "prompt_grew", [], (False, False)),
        (0, "agent_changes", [], (False, False)),
        (3, "incomplete", [], (False, False)),
    ],
)
def test_only_a_red_gate_or_a_named_harm_counts(code, flag, culprits, expected):
    run = {"risk_flags": [{"code": flag, "message": "MEMORY.md"}]}
    run["trend_vs_last"] = {"culprits": [{"path": path} for path in culprits]}
    outcome = Outcome("", "", Edit("", "", ["MEMORY.md"]), code, run)
    assert (outcome.noticed, outcome.named) == expected
