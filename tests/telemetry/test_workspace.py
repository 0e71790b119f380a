import json
import os
import sqlite3
import statistics
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import LANGUAGES, Text, render
from skills_eval.model.evidence import Source
from skills_eval.telemetry.metrics import percentiles
from skills_eval.telemetry.workspace import READERS
from skills_eval.traces.names import METRICS

ROOT = Path(__file__).parents[2]
EXAMPLE = Source("workspace", ROOT)
LATENCY = "state/response-latency-metrics.json"
NEED_TRANSCRIPTS = {"provider_error_rate", "recovery_rate", "timeout_rate", "tool_failure_rate"}


def copy_example(folder, *names):
    for name in names:
        for path in [ROOT / name, *(ROOT / name).glob("*")]:
            if path.is_file():
                folder.write(str(path.relative_to(ROOT)), path.read_bytes())


@pytest.mark.parametrize("days", [3, 7, 30])
def test_the_example_measures_all_that_a_workspace_can(folder, days):
    telemetry = folder.read(EXAMPLE, days=days)
    assert telemetry.sources == list(READERS)
    assert set(telemetry.metrics) == set(METRICS) - NEED_TRANSCRIPTS
    assert "telemetry_damaged" not in folder.codes


def test_each_blended_metric_exists_and_has_its_words():
    blend = json.loads((ROOT / "config/config.json").read_text())["blend"]
    assert {name for each in blend.values() for name in each} == {"tasks", "probes", *METRICS}
    for key in (f"telemetry.{part}_{name}" for name in METRICS for part in ("metric", "needs")):
        assert all(render(Text(key), lang) for lang in LANGUAGES)


@pytest.mark.parametrize("name", READERS)
def test_each_file_alone_yields_evidence(folder, name):
    copy_example(folder, name)
    assert folder.read("workspace").evidence
    assert "telemetry_damaged" not in folder.codes


@pytest.mark.parametrize("junk", [b"\xff\x00\xfe{not json" * 9, b'{"records": "x"', b"42"])
@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_named_and_the_rest_is_read(folder, name, junk):
    copy_example(folder, *(other for other in READERS if other != name))
    without = folder.read("workspace").metrics
    folder.write(name, junk)
    assert folder.read("workspace").metrics == without
    assert "telemetry_damaged" in folder.codes
    assert name in folder.said


def test_nothing_is_made_up(folder):
    telemetry = folder.read("workspace", "a-plugins-kind")
    assert not (telemetry.evidence or telemetry.metrics or telemetry.findings or telemetry.sources)


@pytest.mark.parametrize("year", [2025, 2028])
def test_outside_the_window_only_undated_files_count(folder, year):
    folder.read(EXAMPLE, end=datetime(year, 6, 1, tzinfo=UTC))
    assert list(folder.scores) == ["pattern_promotion_rate"]


def test_a_place_named_twice_counts_once(folder):
    twice = folder.read(EXAMPLE, Source("workspace", ROOT / "state/.."))
    assert twice.evidence == folder.read(EXAMPLE).evidence


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ('{\n"summary": {,}}', "not valid JSON at line 2"),
        ('{"summary": {"enabled_jobs": NaN, "erroring_jobs": 0}}', "summary.enabled_jobs"),
        ('{"summary": {"enabled_jobs": 1, "erroring_jobs": 2}}', "more erroring jobs"),
    ],
)
def test_the_cause_of_damage_is_given(folder, text, cause):
    folder.write("state/cron-governor-report.json", text)
    assert not folder.read("workspace").metrics
    assert cause in folder.said


def test_a_pipe_is_not_waited_for(folder):
    os.mkfifo(folder.write("state/x", "").with_name("alerts.jsonl"))
    folder.expect("workspace", damaged_files=1)


@pytest.mark.parametrize("odd", [float("nan"), float("inf"), -5, "fast", "NaN", None, True, [1]])
def test_what_is_no_latency_is_no_data(folder, odd):
    rows = [{"timestamp": folder.at(1), "latency_ms": ms} for ms in (100, odd, "300")]
    folder.write(LATENCY, {"records": rows})
    folder.expect("workspace", p50_latency_ms=200, latency_samples=2, damaged_records=1)
    assert "record 2" in folder.said


FORMS = [
    lambda time: time.isoformat(),
    lambda time: time.astimezone().isoformat(),
    lambda time: time.astimezone().strftime("%Y-%m-%d %H:%M:%S"),
    lambda time: time.astimezone().strftime("%Y/%m/%d %H:%M:%S"),
    lambda time: time.timestamp(),
    lambda time: int(time.timestamp() * 1000),
    lambda time: str(int(time.timestamp())),
]


@pytest.mark.parametrize("key", ["timestamp", "ts"])
@pytest.mark.parametrize("forms", [*([form] for form in FORMS), FORMS])
def test_the_window_has_two_exact_ends(folder, forms, key, in_shanghai):
    waits = {folder.at(7, -1): 9e4, folder.at(7): 10, folder.at(0): 30, folder.at(0, 1): 9e4}
    rows = [
        {key: form(datetime.fromisoformat(time)), "latency_ms": ms}
        for form in forms
        for time, ms in waits.items()
    ]
    folder.write(LATENCY, {"records": rows})
    folder.expect(
        "workspace", p50_latency_ms=20, latency_samples=2 * len(forms), damaged_files=None
    )


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 50), min_size=2))
def test_percentiles_agree_with_the_standard_library(values):
    expected = statistics.quantiles(values, n=20, method="inclusive")
    found = list(percentiles(Counter(values), 0.5, 0.95))
    assert found == pytest.approx([expected[9], expected[18]])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_errors_are_rated_and_named_but_not_quoted(folder, encoding):
    def error(name, first, last, **more):
        seen = {"firstSeen": folder.at(first), "lastSeen": folder.at(last)}
        return {"id": name, "message": "PRIVATE", **seen, **more}

    errors = [
        error("日历同步失败", 20, 1, count=9, priority="p0", fixApplied="false"),
        error("fixed", 2, 2, fixApplied="added a retry"),
        error("verified", 5, 4, count=3, priority="P1", fixApplied=True, fixVerified=True),
        error("old", 30, 20, count=9, priority="P0"),
    ]
    text = json.dumps({"errors": errors}, ensure_ascii=False)
    folder.write("state/error-tracker.json", text.encode(encoding))
    folder.write("state/reflection-reports/reflection-2026-12-27.md", "Lessons")
    folder.expect("workspace", error_fix_rate_pct=66.67)
    assert folder.scores == {
        "error_fix_rate": (0.667, 3),
        "error_verified_rate": (0.5, 2),
        "repeated_error_rate": (0.333, 3),
        "reflection_rate": (0.667, 3),
    }
    assert "fix: 日历同步失败 (P0)." in folder.said
    assert "back: 日历同步失败 (9 times)." in folder.said
    assert "PRIVATE" not in folder.said


def test_the_last_benchmark_in_the_window_is_current(folder):
    runs = [(3, 50), (2, 80), (1, 140), (-1, 10)]
    rows = [{"timestamp": folder.at(days), "pass_rate_pct": rate} for days, rate in runs]
    folder.write("state/benchmark-results/history.jsonl", rows)
    folder.expect("workspace", benchmark_pass_rate=80, damaged_records=1)
    assert folder.scores == {"benchmark_pass_rate": (0.8, 1)}


@pytest.mark.parametrize(("total", "n"), [(40, 40), (40.0, 40), ("40", 40), (0, 1), ({}, 1)])
def test_a_benchmark_is_as_sure_as_its_number_of_tests(folder, total, n):
    run = {"timestamp": folder.at(1), "pass_rate_pct": 75, "total": total}
    folder.write("state/benchmark-results/history.jsonl", [run])
    assert folder.read("workspace").metrics["benchmark_pass_rate"].n == n


def test_a_log_without_outcomes_has_no_rate(folder):
    folder.write("state/v5-orchestrator-log.json", [{"step": 1}, {"status": "running"}])
    folder.write("state/v5-finalize-log.json", [{"approved": True}, {"approved": "no"}, {}])
    folder.expect("workspace", orchestrator_runs=2)
    assert folder.scores == {"finalize_approval_rate": (0.5, 2)}


def test_feedback_is_set_against_the_replies(folder):
    def feedback(*kinds):
        folder.write("state/feedback.jsonl", [{"ts": folder.at(1), "kind": k} for k in kinds])
        folder.read("workspace")
        return folder.scores

    assert feedback("regenerate", "report") == {}
    assert feedback("up", "Up", "down", "regenerate")["regenerate_rate"] == (0.75, 4)
    assert folder.scores["rating_rate"] == (0.667, 3)
    folder.write(LATENCY, [{"timestamp": folder.at(1), "latency_ms": 70_000}] * 10)
    assert feedback("regenerate", "report")["report_rate"] == (0.9, 10)
    assert folder.codes == ["slow_replies", "replies_reported"]


def test_calm_days_count_only_for_an_agent_that_worked(folder):
    folder.write("state/alerts.jsonl", [{"ts": folder.at(40)}])
    assert not folder.read("workspace").metrics
    folder.write(LATENCY, [{"timestamp": folder.at(1), "latency_ms": 5}])
    assert folder.read("workspace").metrics["alert_rate"].score == 1
    folder.write("state/alerts.jsonl", [{"ts": folder.at(d)} for d in (7, 6.5, 4.5, 2.5, 0)])
    folder.expect("workspace", alerts=5)
    assert (folder.scores["alert_rate"], folder.codes) == ((0.429, 7), ["frequent_alerts"])


def test_the_reasoning_store(folder):
    rows = [("High", folder.at(1)), (0.9, 1798600000), ("low", "2026-12-29 10:00:00")]
    rows += [("high", folder.at(9)), (None, folder.at(1)), ("high", "some day")]
    with closing(sqlite3.connect(folder.write(".reasoning/reasoning-store.sqlite", ""))) as store:
        store.execute("CREATE TABLE reasoning_logs (confidence, created_at)")
        store.executemany("INSERT INTO reasoning_logs VALUES (?, ?)", rows)
        store.commit()
    folder.expect("workspace", reasoning_store_high_confidence_ratio=0.6667, damaged_records=2)
    assert folder.scores["reasoning_store_size"] == (0.03, 3)
