import json
import shutil
import time
from threading import Lock

import pytest
import yaml
from jsonschema import validate

from skills_eval.common.paths import CONFIG_DIR, SKILL_ROOT
from skills_eval.schemas import schemas

QUICK = ["--mode", "quick"]


def references(project, mode):
    rows = map(json.loads, project.run("tasks", "--answers", "--mode", mode).out.splitlines())
    return {row["prompt"]: row["reference"] for row in rows if "reference" in row}


def probes(run):
    return [result["prompt"] for result in run["task_results"] if result["kind"] == "probe"]


def test_the_example_runs_where_there_is_nothing_else(project):
    run = project.run(*QUICK).json
    validate(run, schemas()["run.schema.json"])
    assert run["agent"]["example"]
    assert run["evidence"]["p50_latency_ms"] > 0
    assert all(dimension["score"] is not None for dimension in run["dimensions"].values())
    low, high = run["confidence_interval"]
    assert low < run["overall_score"] < high
    assert {result["kind"] for result in run["task_results"]} == {"agent", "command", "probe"}
    for form in ("terminal", "markdown"):
        assert "example" in project.run("show", "--format", form).out.splitlines()[0].lower()


def test_sample_telemetry_counts_for_no_other_agent(project):
    shutil.copytree(
        SKILL_ROOT / "state", project.path / "state", ignore=lambda *_: ["smartness-eval"]
    )
    options = [*QUICK, "--as-of", "2026-12-31", "--agent", "none"]
    assert project.run(*options).json["evidence"]
    project.write("skills_eval/api.py", "")  # now it is a copy of the project
    assert project.run(*options).json["evidence"] == {}


def test_a_damaged_telemetry_file_is_named_and_the_rest_scored(project):
    project.write("state/error-tracker.json", '{"errors": [')
    records = [{"timestamp": time.time() - 60, "latency_ms": 900}] * 30
    project.write("state/response-latency-metrics.json", {"records": records})
    done = project.run(*QUICK)
    assert (done.code, done.json["agent"]["spec"], done.json["grade"]) == (0, "none", None)
    assert done.json["dimensions"]["responsiveness"]["score"] == 100
    assert any("error-tracker.json" in message for message in done.flags.values())


def test_a_memoriser_is_flagged_and_scored_from_fresh_tasks(project, chat_server):
    known = references(project, "standard")
    done = project.run(*chat_server(lambda call: known.get(call.prompt, "?")).options)
    assert "overfitting" in done.flags
    assert done.json["dimensions"]["reasoning"]["score"] < 20


def test_probes_are_fresh_unless_the_seed_is_given(project, chat_server):
    options = [*QUICK, *chat_server(lambda call: "42").options]
    first, other = (project.run(*options).json for _ in "12")
    again = project.run(*options, "--seed", first["seed"]).json
    assert probes(first) == probes(again) != probes(other)
    assert first["dimensions"] == again["dimensions"]


def test_no_probe_is_on_disk_while_it_can_be_used(project, chat_server):
    seen = []

    def looks_around(call):
        stored = "".join(path.read_text() for path in project.results.rglob("*.json*"))
        seen.append((call.prompt, stored))
        return "42"

    run = project.run(*QUICK, *chat_server(looks_around).options, "--concurrency", 1).json
    # Work can have the same request as a fixed task. What differs then is in its files.
    fresh = set(probes(run)) - {r["prompt"] for r in run["task_results"] if r["kind"] != "probe"}
    asked = [(prompt, stored) for prompt, stored in seen if prompt in fresh]
    assert asked
    for prompt, stored in asked:
        assert str(run["seed"]) not in stored
        assert json.dumps(prompt, ensure_ascii=False) not in stored


def test_waiting_in_our_own_queue_costs_no_responsiveness(project, chat_server):
    known, one_at_a_time = references(project, "quick"), Lock()

    def serial(call):
        with one_at_a_time:
            time.sleep(0.04)
        return known.get(call.prompt, "?")

    project.write("smartness-eval.yaml", "latency: {fast_ms: 1, slow_ms: 1000}")
    run = project.run(*QUICK, *chat_server(serial).options, "--concurrency", 16).json
    assert run["load_factor"] < 0.6


def test_inside_openclaws_exec_tool_the_agent_is_left_alone(project, chat_server, monkeypatch):
    full = project.run(*QUICK, *chat_server().options).json
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    done = project.run(*QUICK, "--agent", "openclaw")
    assert (done.code, done.json["calls"]) == (0, 0)
    assert full["run_id"] in done.flags["latest_full_run"]
    assert any("cron" in step for step in done.json["upgrade_recommendations"])


@pytest.mark.parametrize("name", schemas())
def test_the_published_schemas_are_current(name):
    published = json.loads((CONFIG_DIR / name).read_text(encoding="utf-8"))
    assert published == schemas()[name], "run: python -m skills_eval.schemas"


def test_the_shipped_files_fit_their_schemas():
    validate(json.loads((CONFIG_DIR / "config.json").read_text()), schemas()["config.schema.json"])
    for path in (CONFIG_DIR / "task-suite.json", *CONFIG_DIR.glob("suites/*.yaml")):
        validate(yaml.safe_load(path.read_text(encoding="utf-8")), schemas()["suite.schema.json"])


def test_a_handful_of_records_earns_no_grade(project):
    now = time.time() - 60
    project.write("state/feedback.jsonl", {"timestamp": now, "kind": "up"})
    project.write("state/v5-finalize-log.json", [{"timestamp": now, "approved": True}])
    project.write("state/error-tracker.json", {"errors": [{"lastSeen": now, "fixApplied": True}]})
    project.write("state/benchmark-results/history.jsonl", {"timestamp": now, "pass_rate_pct": 99})
    done = project.run(*QUICK, "--fail-under", 90)
    measured = [d["weight"] for d in done.json["dimensions"].values() if d["score"] is not None]
    assert (sum(measured) > 0.5, done.json["grade"], done.code) == (True, None, 3)
