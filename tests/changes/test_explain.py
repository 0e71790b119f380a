"""`--explain`, through the command, and its search alone."""

import re
import shlex
import sys
from itertools import cycle
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.run.explain_search import Search

GATE = "--fail-on-regression"


def culprits(done):
    return {each["path"]: sorted(each["cases"]) for each in done.json["trend_vs_last"]["culprits"]}


def reasons(done):
    return [each["why"] for each in done.json["trend_vs_last"]["explanation"]["unexplained"]]


def workspace(project):
    files = (p for p in project.path.rglob("*") if p.is_file() and "state" not in p.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")
def test_a_script_is_named_and_the_report_tells_the_story(project, run, monkeypatch):
    monkeypatch.setenv("TIDES_API_KEY", "tide-9f8e7d6c")
    script = "#!/bin/sh\nkey=tide-9f8e7d6c\necho ${#key} at %d\n"
    project.write("skills/tides/run.sh", script % 6).chmod(0o755)
    case = {"input": "run skills/tides/run.sh", "real_tools": True}
    case["checks"] = [{"type": "contains", "value": "13 at 6"}]
    project.write("s.json", [{"id": name, **case} for name in "abc"])
    run(GATE)
    project.write("skills/tides/run.sh", script % 7)
    project.write("USER.md", "Harmless.")
    before = workspace(project)
    report = run(GATE, "--explain", "--format", "markdown")
    told = ["Regress", "Broken cases: 3", "USER.md (added)", "run.sh mends 3 of 3 cases"]
    places = [report.out.index(words) for words in told]
    assert (report.code, places) == (1, sorted(places))
    assert workspace(project) == before
    assert (
        "恢复 skills/tides/run.sh"
        in project.run("show", "--lang", "zh", "--format", "terminal").out
    )


def test_different_cases_have_different_culprits_and_the_score_stays(project, run):
    run(GATE)
    project.write("AGENTS.md", "Our currency is yen.")
    (project.path / "MEMORY.md").unlink()
    plain = run(GATE).json
    standard = next((project.results / "standards").glob("*.json"))
    held = re.sub(r'"failed_at":"[^"]*"', "", standard.read_text())
    done = run(GATE, "--explain")
    assert culprits(done) == {"AGENTS.md": ["currency"], "MEMORY.md": ["boat", "dog"]}
    assert (done.json["overall_score"], done.json["summary"]["counts"]) == (
        0,
        plain["summary"]["counts"],
    )
    assert re.sub(r'"failed_at":"[^"]*"', "", standard.read_text()) == held
    trials = done.json["trend_vs_last"]["explanation"]["trials"]
    assert done.json["calls"] == plain["calls"] + trials
    assert done.json["usage"]["input_tokens"] == 10 * done.json["calls"]


@pytest.mark.parametrize("option", [GATE, "--compare-last"])
@pytest.mark.parametrize("broken", [3, 60])
def test_one_culprit_among_16_changes_takes_at_most_40_trials(project, run, option, broken):
    run.cases(**{f"fact{n}": "true" for n in range(broken)})
    project.write("USER.md", " ".join(f"fact{n} is true." for n in range(broken)))
    run(option)
    project.write("USER.md", "Nothing.")
    for n in range(15):
        project.write(f"skills/tides/{n}.py", "")
    done = run(option, "--explain")
    change = done.json["trend_vs_last"]
    assert (len(change["agent_changes"]), list(culprits(done))) == (16, ["USER.md"])
    trials = done.json["calls"] - broken - len(done.json["extra_trials"])
    assert change["explanation"]["trials"] == trials <= 40
    untried = [c for each in change["explanation"].get("unexplained", []) for c in each["cases"]]
    assert len(culprits(done)["USER.md"]) + len(untried) == broken
    assert bool(untried) == (broken == 60)


def test_two_changes_that_are_both_needed(project, run):
    run()
    project.write("MEMORY.md", "The boat is Heron.")
    project.write("AGENTS.md", "Our currency is euro. Harmless.")
    project.write("skills/pets/SKILL.md", "---\ndescription: The dog is Rex.\n---\n")
    report = run("--explain", "--format", "markdown").out
    assert "Restoring MEMORY.md, skills/pets/SKILL.md together mends 1 of 1" in report


def test_the_model_or_a_setting_as_the_cause(project, run):
    first = run().json["run_id"]
    project.write("USER.md", "Harmless.")
    done = run("--explain", model="forgetful")
    assert culprits(done) == {"model": ["boat", "currency", "dog"]}
    assert "The model is the cause" in project.run("show", "--format", "markdown").out
    project.write("smartness-eval.yaml", "agent: {workspace: ., system: The boat is Heron.}")
    project.write("MEMORY.md", "The dog is Biscuit.")
    assert culprits(run("--explain", "--baseline", first)) == {}
    project.write("smartness-eval.yaml", "agent: {workspace: ., system: Be brief.}")
    assert culprits(run("--explain")) == {"agent.system": ["boat"]}


def test_without_the_option_it_prints_a_command_that_works(project, run):
    project.write("smartness-eval.yaml", "agent: {workspace: ., prices: {input: 1000, output: 0}}")
    run()
    project.write("MEMORY.md", "The boat is Heron.")
    done = run("--compare-last")
    offer = done.json["trend_vs_last"]["explain_offer"]
    assert (offer["command"] in done.err, "$0.43" in done.err) == (True, True)
    assert culprits(run("--compare-last", "--explain")) == {"MEMORY.md": ["dog"]}
    assert culprits(project.run(*shlex.split(offer["command"])[1:])) == {"MEMORY.md": ["dog"]}


@pytest.mark.parametrize("limit", [("--budget", 6), ("--max-cost", 0.055)])
def test_it_keeps_to_the_budget(project, run, limit):
    project.write("smartness-eval.yaml", "agent: {workspace: ., prices: {input: 1000, output: 0}}")
    run()
    project.write("MEMORY.md", "The boat is Heron.")
    done = run("--explain", "--concurrency", 1, *limit)
    assert (done.code, done.json["complete"], done.json["calls"]) == (0, True, 6)
    assert (culprits(done), reasons(done)) == ({}, ["stopped"])


def test_it_blames_no_file_for_noise_or_for_the_provider(project, run):
    run.cases(dog="Biscuit")
    first = ("--explain", "--baseline", run().json["run_id"])
    run.server.answer = lambda _: "No."
    assert reasons(run(*first)) == ["unchanged"]
    project.write("USER.md", "Harmless.")
    assert reasons(run(*first)) == ["not_mended"]
    replies = cycle(["No.", "No.", "No.", "Biscuit"])
    run.server.answer = lambda _: next(replies)
    assert reasons(run(*first)) == ["noise"]


CHANGES = [f"{n:02}" for n in range(16)]


@given(st.lists(st.frozensets(st.sampled_from(CHANGES), min_size=1, max_size=3), max_size=5))
def test_the_search_finds_exactly_what_each_case_needs(needs):
    search = Search(lambda undone, ids: [needs[int(i)] <= undone for i in ids], CHANGES, True)
    search.run([str(n) for n in range(len(needs))])
    assert set(search.unexplained.values()) <= {"not_tried"}
    for found, cases in search.mended.items():
        assert all(needs[int(case)] == found for case in cases)
    assert bool(search.mended) == bool(needs)


@pytest.mark.parametrize("rate", [0.2, 0.4, 0.6])
def test_chance_alone_seldom_makes_a_culprit(rate):
    draw, named = Random(1), 0
    for _ in range(1000):
        search = Search(lambda _, ids: [draw.random() < rate for _ in ids], CHANGES, False)
        search.run(["a"])
        named += len(search.mended)
    assert named <= 15
