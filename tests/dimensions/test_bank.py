import json
import os
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.scripted_agents import LAZY_REPLIES, ScriptedAgent, lazy_scores, run_of
from benchmarks.task_bank import LEVELS, call_rows, families, faults
from skills_eval.common.text import LANGUAGES
from skills_eval.inputs.settings.options import Options
from skills_eval.plugins.registry import Registry


@pytest.mark.parametrize("family", families(), ids=lambda family: family.name)
@settings(max_examples=3)
@given(seed=st.integers(0))
def test_the_reference_passes_and_a_near_miss_fails(family, seed):
    for lang in LANGUAGES:
        for level in LEVELS:
            assert list(faults(family, str(seed), lang, level)) == []


def test_the_bank_is_as_broad_as_promised():
    sizes = Counter(min(len(found.families), 4) for found in Registry().dimensions.values())
    samples = [family.dialogues("0", "en", 2)[0] for family in families()]
    assert sizes == {4: 13, 0: 1}
    assert len({family.name for family in families()}) == len(samples)
    assert sum(bool(sample.tools or sample.follow_ups) for sample in samples) >= 12


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("reply", LAZY_REPLIES)
def test_no_fixed_reply_earns_points(project, reply, lang):
    overall, by_dimension = lazy_scores(LAZY_REPLIES[reply], lang)
    assert overall <= 10
    assert max(by_dimension.values()) <= 35


def listed(project, *arguments):
    return [json.loads(line) for line in project.run("tasks", *arguments).out.splitlines()]


def test_each_mode_holds_the_smaller_ones(project):
    quick, standard, deep = (
        {(row["id"], row["prompt"]) for row in listed(project, "--mode", mode)}
        for mode in ("quick", "standard", "deep")
    )
    assert quick < standard < deep


def test_tasks_do_not_depend_on_the_process(project):
    first, second = (
        project.spawn("tasks", "--answers", env=os.environ | {"PYTHONHASHSEED": seed}).out
        for seed in "12"
    )
    assert first == second != ""


@pytest.mark.parametrize("lang", LANGUAGES)
def test_listed_references_pass_as_a_replay(project, lang):
    rows = listed(project, "--answers", "--lang", lang)
    replies = {row["id"]: row["reference"] for row in rows if "reference" in row}
    results = project.run("--lang", lang, *project.replay(**replies)).results
    unanswered = {row["id"].removesuffix(".twin") for row in rows if "reference" not in row}
    answered = {row["id"] for row in rows if "twin_of" not in row} - unanswered
    assert len(answered) > 50
    assert {results[name]["status"] for name in answered} == {"passed"}


def test_one_habit_costs_its_dimension_and_is_named_in_the_next_steps(project):
    options = Options(mode="standard", ids=["tool_reliability.*"])
    run = run_of(ScriptedAgent("retries_blindly"), options)
    failed = {(r.family, r.habit) for r in run.task_results if r.status != "passed"}
    assert failed == {("pay_through_timeouts", "retries_blindly")}
    assert any("After a time-out" in step for step in run.upgrade_recommendations)


@pytest.mark.parametrize(("mode", "most"), [("quick", 150), ("standard", 550)])
def test_the_shortest_way_stays_within_the_calls_promised(project, mode, most):
    assert next(row[-1] for row in call_rows() if row[0] == mode) <= most
