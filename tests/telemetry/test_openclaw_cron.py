import json
import sqlite3
from contextlib import closing

import pytest

from skills_eval.model.evidence import Source

LAST = 1_798_600_000_000  # a day before the window's end
HOUR, MONTH = 3_600_000, 2_592_000_000
# A job's own fields, and its runs from the oldest.
JOBS = {
    "steady": ({}, ["ok", "skipped", "ok"]),
    "digest": ({}, ["ok", "error"]),
    "flaky": ({"agentId": "work"}, ["error", "error", "error", "ok"]),
    "disabled": ({"enabled": False}, ["error"]),
    "twin": ({"agentId": "smartness-eval-main"}, ["error"]),
    "weekly": ({"name": "smartness-eval"}, ["error"]),
    "never-ran": ({}, []),
}


def state(statuses):
    return {"lastRunAtMs": LAST, "lastRunStatus": statuses[-1]} if statuses else {}


def runs(name):
    statuses = JOBS[name][1]
    starts = [LAST - HOUR * back for back in reversed(range(len(statuses)))]
    return [
        {"jobId": name, "status": status, "runAtMs": start, "error": "PRIVATE"}
        for start, status in [(LAST - MONTH, "error"), *zip(starts, statuses, strict=True)]
    ]


def in_files(folder):
    jobs = [{"id": name, "state": state(ran), **more} for name, (more, ran) in JOBS.items()]
    folder.write("cron/jobs.json", {"version": 1, "jobs": jobs})
    for name in JOBS:
        folder.write(f"cron/runs/{name}.jsonl", runs(name))


def in_task_runs(folder, logs=False):
    with closing(sqlite3.connect(folder.write("state/openclaw.sqlite", ""))) as db, db:
        db.execute("CREATE TABLE cron_jobs (job_json, state_json)")
        db.execute(
            "CREATE TABLE task_runs (runtime, source_id, status, started_at, created_at,"
            " child_session_key, detail_json)"
        )
        if logs:
            db.execute("CREATE TABLE cron_run_logs (entry_json)")
        for name, (more, ran) in JOBS.items():
            job = [json.dumps({"id": name, **more}), json.dumps(state(ran))]
            db.execute("INSERT INTO cron_jobs VALUES (?, ?)", job)
            for run in runs(name):
                status = "succeeded" if run["status"] == "ok" else "failed"
                row = [name, status, run["runAtMs"] + logs, json.dumps(run)]
                db.execute("INSERT INTO task_runs VALUES ('cron', ?, ?, ?, NULL, NULL, ?)", row)
                if logs:
                    db.execute("INSERT INTO cron_run_logs VALUES (?)", row[-1:])


def everywhere(folder):
    in_files(folder)
    in_task_runs(folder, logs=True)


@pytest.mark.parametrize("layout", [in_files, in_task_runs, everywhere])
def test_each_layout_gives_the_same(folder, layout):
    layout(folder)
    folder.expect("openclaw", cron_jobs=3, cron_failing_jobs=1, cron_runs=8, cron_failed_runs=4)
    assert folder.scores == {"cron_health": (0.583, 3)}
    assert folder.codes == ["cron_failing", "cron_flaky"]
    assert "“digest” is failing" in folder.said
    assert "PRIVATE" not in folder.said
    folder.expect(Source("openclaw", folder.path, "main"), cron_jobs=2)


def test_a_job_remembers_its_last_run_in_a_separate_file(folder):
    folder.write("cron/jobs.json", {"jobs": [{"id": "a", "name": "每日简报"}, {"name": "no id"}]})
    folder.write("cron/jobs-state.json", {"jobs": {"a": {"state": state(["error"])}}})
    folder.expect("openclaw", cron_failing_jobs=1, damaged_records=1)
    assert "每日简报" in folder.said


def test_first_hand_runs_replace_the_governors_report(folder):
    in_files(folder)
    summary = {"enabled_jobs": 10, "erroring_jobs": 4}
    folder.write("state/cron-governor-report.json", {"summary": summary})
    folder.expect("workspace", cron_failing_jobs=4)
    assert folder.scores == {"cron_health": (0.6, 10)}
    folder.expect("workspace", "openclaw", cron_jobs=3, cron_failing_jobs=1)
