import json
import resource
import signal
import stat
import threading
from pathlib import Path

import pytest
from jsonschema import validate

from benchmarks.durability import kill_repeatedly, run_at_once
from skills_eval.common.paths import CONFIG_DIR

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1"


def test_a_spent_budget_resumes_where_it_stopped(project, chat_server):
    server = chat_server()
    command = [*project.sums(30), *server.options]
    first = project.run(*command, "--budget", 12)
    assert (first.code, first.json["complete"], len(server.calls)) == (3, False, 12)
    second = project.run(*command, "--resume")
    assert (second.code, second.json["summary"]["counts"]["passed"]) == (0, 30)
    assert len(server.calls) == 30
    assert not list(project.results.glob("journal/*"))


def test_resume_repeats_errors_but_not_failures(project, chat_server):
    server = chat_server(
        lambda call: {"7": (200, {"no": "reply"}), "8": "wrong"}.get(call.sum, call.sum)
    )
    command = [*project.sums(10), *server.options]
    project.run(*command)
    server.answer = lambda call: call.sum
    done = project.run(*command, "--resume", "--compare-last")
    assert (done.json["overall_score"], len(server.calls)) == (90, 11)
    assert done.json["trend_vs_last"] is None  # its own first attempt is no baseline


def test_resume_refuses_other_settings(project, chat_server):
    server = chat_server()
    project.run(*project.sums(9), *server.options, "--budget", 3)
    other = ("--agent", "openai:other", "--base-url", server.url)
    done = project.run(*project.sums(9), *other, "--resume")
    assert (done.code, len(server.calls)) == (2, 3)
    assert "then openai:model, now openai:other" in done.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_only_the_call_in_flight(project, chat_server, stop):
    reached, released = threading.Event(), threading.Event()

    def answer(call):
        if call.sum == "12":
            reached.set()
            released.wait(60)
        return call.sum

    server = chat_server(answer)
    command = [*project.sums(10), *server.options, "--concurrency", 1]
    process = project.start(*command)
    assert reached.wait(60)
    process.send_signal(stop)
    _, err = process.communicate(timeout=30)
    released.set()
    assert process.returncode == (-9 if stop == signal.SIGKILL else 130)
    assert "Traceback" not in err
    assert project.run(*command, "--resume").json["overall_score"] == 100
    assert len(server.calls) == 11


def test_random_kills_lose_nothing(tmp_path):
    tally = kill_repeatedly(tmp_path, kills=4)
    assert (tally.kills, tally.lost_trials, tally.unreadable_files) == (4, 0, 0)


def test_runs_at_once_all_survive(tmp_path):
    tally = run_at_once(tmp_path, runs=4)
    assert (tally.stored_runs, tally.lost_trials, tally.unreadable_files) == (4, 0, 0)


def test_a_torn_line_and_another_tools_files_are_left_alone(project):
    command = [*project.sums(1), *project.replay(c0=7), "--compare-last"]
    today = project.run(*command).json["timestamp"][:10]
    theirs = project.write(f"state/smartness-eval/reports/{today}.md", "# Theirs")
    history = project.results / "history.jsonl"
    before = history.read_text() + '{"overall_score": 17.15}\n{"format": 1, "run_i'
    history.write_text(before)
    done = project.run(*command)
    assert "damaged line 3" in done.err
    assert history.read_text().startswith(before + "\n")
    assert json.loads(history.read_text().splitlines()[3])["run_id"] == done.json["run_id"]
    assert theirs.read_text() == "# Theirs"


def test_each_run_of_a_day_keeps_its_report_privately(project):
    first, second = (project.run(*project.sums(1), *project.replay(c0=7)).json for _ in "12")
    assert first["run_id"] in (project.results / f"reports/{first['run_id']}.md").read_text()
    assert second["run_id"] in next(project.results.glob("reports/????-??-??.md")).read_text()
    for path in (project.results, *project.results.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_full_disk_still_prints_the_result_and_damages_nothing(project, chat_server):
    command = [*project.sums(40), *chat_server().options]
    project.run(*command)
    stored = {path: path.read_bytes() for path in project.results.rglob("*.json*")}
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))}
    done = project.spawn(
        "-B", Path(CONFIG_DIR.parent, "scripts/eval.py"), *command, script="-u", **full
    )
    assert (done.code, done.json["overall_score"]) == (0, 100)
    assert "could not be stored" in done.err
    assert all(path.read_bytes() == content for path, content in stored.items())
    assert len(list(project.results.glob("runs/*"))) == 1


def test_a_folder_that_cannot_be_made_still_prints_the_result(project):
    project.write("state", "a file is in the way")
    done = project.run(*project.sums(1), *project.replay(c0=7), "--compare-last")
    assert (done.code, done.json["overall_score"]) == (0, 100)


def keeps(stored, shown):
    """Later releases may add fields, and must keep each one that was stored."""
    if isinstance(stored, dict):
        return all(keeps(value, shown[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return all(keeps(*pair) for pair in zip(stored, shown, strict=True))
    return stored == shown


def test_format_1_opens_whole(project):
    for path in FORMAT_1.rglob("*.json*"):
        project.write(project.results / path.relative_to(FORMAT_1), path.read_bytes())
    runs = [json.loads(path.read_text()) for path in sorted(FORMAT_1.glob("runs/*"))]
    for run in runs:
        validate(run, json.loads((CONFIG_DIR / "run.schema.json").read_text()))
        assert keeps(run, project.run("show", run["run_id"]).json)
        for form in ("terminal", "markdown", "html", "junit"):
            assert project.run("show", run["run_id"], "--format", form).code == 0
    assert sum(len(series["runs"]) for series in project.run("trend").json) == len(runs) > 1
