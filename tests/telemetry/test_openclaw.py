import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from unittest.mock import patch

import pytest
import zstandard

from skills_eval.model.evidence import Source
from skills_eval.traces import openclaw

DATABASE = "agents/{}/agent/openclaw-agent.sqlite"
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS session_windows (session_id TEXT, session_key TEXT);
    CREATE TABLE IF NOT EXISTS transcript_events (
        session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB,
        PRIMARY KEY (session_id, seq));"""

USER = {"role": "user", "content": "PRIVATE"}
USAGE = {"totalTokens": 100, "cost": {"total": 0.25}}
ANSWER = {"role": "assistant", "model": "big", "stopReason": "stop", "usage": USAGE}
CALL = ANSWER | {"stopReason": "toolUse"}


def result(tool, text="PRIVATE " * 200, **more):
    content = [{"type": "text", "text": text}]
    return {"role": "toolResult", "toolName": tool, "content": content, **more}


def error(text, reason="error"):
    return {"role": "assistant", "model": "big", "stopReason": reason, "errorMessage": text}


def events(folder, *messages, days=1):
    """One a second."""
    rows = [each if "type" in each else {"type": "message", "message": each} for each in messages]
    return [row | {"timestamp": folder.at(days, second)} for second, row in enumerate(rows)]


def to_file(folder, rows, session="s", agent="main", key=""):
    folder.write(f"agents/{agent}/sessions/sessions.json", {key: {"sessionId": session}})
    return folder.write(f"agents/{agent}/sessions/{session}.jsonl", rows)


def connect(folder, agent="main"):
    path = folder.path / DATABASE.format(agent)
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    database.executescript(SCHEMA)
    return database


def insert(database, rows, session="s", key=""):
    database.execute("INSERT INTO session_windows VALUES (?, ?)", (session, key))
    for seq, row in enumerate(rows):
        text, time = json.dumps(row), datetime.fromisoformat(row["timestamp"]).timestamp()
        plain, packed = (None, zstandard.compress(text.encode())) if text[1024:] else (text, None)
        values = (session, seq, plain, int(time * 1000), packed)
        database.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", values)


def to_database(folder, rows, session="s", agent="main", key=""):
    with closing(connect(folder, agent)) as database, database:
        insert(database, rows, session, key)


@pytest.fixture(params=[to_file, to_database])
def store(request):
    return request.param


def test_counts_latency_and_recovery(folder, store):
    failures = [
        result("read", isError=True),
        result("edit", details={"status": "error"}),
        result("exec", details={"exitCode": 3}),
    ]
    parallel = result("read", details=["odd"])
    retries = [result("exec", details={"exitCode": "0"}), failures[1]]
    mirror = ANSWER | {"provider": "openclaw", "model": "delivery-mirror"}
    turn = [USER, CALL, *failures, parallel, CALL, *retries, ANSWER, mirror]
    store(folder, events(folder, *turn, USER, error("429 PRIVATE"), USER, CALL))
    folder.expect("openclaw", turns=3, tool_calls=6, tool_failures=4, provider_errors=1)
    folder.expect("openclaw", total_tokens=400, cost_usd=1, p50_latency_ms=9000, latency_samples=1)
    assert folder.scores["recovery_rate"] == (0.5, 2)
    assert folder.scores["tool_failure_rate"] == (0.333, 6)
    assert folder.scores["provider_error_rate"] == (0.8, 5)
    assert "edit (2 of 2" in folder.said
    assert "private" not in folder.said.lower()


def test_time_outs_count_once_and_a_users_abort_is_no_error(folder, store):
    def failed(text):
        return {"type": "custom", "customType": "openclaw:prompt-error", "data": {"error": text}}

    turns = [USER, failed("LLM idle timeout"), error("Request timed out", "aborted")]
    turns += [USER, error("aborted", "aborted"), failed("aborted"), USER, *[error("503")] * 2]
    store(folder, events(folder, *turns, ANSWER | {"usage": {"input": 7, "output": 1}}))
    folder.expect("openclaw", timeouts=1, provider_errors=3, total_tokens=8, cost_usd=None)
    assert "big (outage: 2)" in folder.said


def test_the_same_error_is_told_from_different_ones(folder, store):
    texts = [f"ENOENT: report-{n}.txt" for n in range(3)] + ["ENOENT: other", "timed out"]
    store(folder, events(folder, USER, *(result("read", text, isError=True) for text in texts)))
    folder.expect("openclaw", distinct_errors=3, repeated_errors=1)
    assert "read failed 3 times with the same error (not found)" in folder.said


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Tool fly not found", "no such tool"),
        ("Validation failed for tool", "wrong arguments"),
        ("EACCES: permission denied", "permission denied"),
        ("boom (Command exited with code 3)", "non-zero exit code"),
        ("PRIVATE", "other error"),
    ],
)
def test_an_error_is_reported_by_its_kind(folder, text, kind):
    to_file(folder, events(folder, *[result("fly", text, isError=True)] * 3))
    folder.read("openclaw")
    assert f"fly (3 of 3; {kind})" in folder.said


def test_a_wrapped_call_counts_once_under_its_own_name(folder, store):
    call = CALL | {"content": [{"type": "toolCall", "id": "c", "arguments": {"id": "web_fetch"}}]}
    details = {"parentToolCallId": "c", "toolName": "web_fetch", "isError": True}
    nested = {"role": "custom", "customType": "openclaw.nested-tool.v1", "details": details}
    inner = {"tool": {"name": "web_fetch"}, "result": {"details": {"exitCode": 1}}}
    steps = [call, nested, result("tool_call", toolCallId="c")] * 2
    store(folder, events(folder, USER, *steps, result("tool_call", details=inner)))
    folder.expect("openclaw", tool_calls=3)
    assert "web_fetch (3 of 3" in folder.said


def test_an_evaluation_leaves_the_telemetry_unchanged(folder, store):
    rows = events(folder, USER, CALL, result("read", isError=True), ANSWER)
    store(folder, rows)
    before = folder.read("openclaw")
    store(folder, rows, agent="smartness-eval-main")
    store(folder, rows, session="trial", key="agent:main:smartness-eval-7")
    assert folder.read("openclaw") == before


def test_a_deleted_session_of_ours_stays_out(folder):
    with closing(connect(folder)) as database, database:
        database.execute("CREATE TABLE session_transcript_archives (session_id, session_key)")
        database.execute("INSERT INTO session_transcript_archives VALUES ('a', 'smartness-eval')")
    for session in "ab":
        folder.write(f"agents/main/sessions/{session}.jsonl.deleted.1", events(folder, USER))
    folder.expect("openclaw", turns=1)


def test_agents_are_chosen_and_counted_once(folder, store):
    store(folder, events(folder, USER, ANSWER))
    store(folder, events(folder, *[USER, ANSWER] * 2), agent="work")
    work = Source("openclaw", folder.path / "agents/..", "Work")
    folder.expect(work, turns=2)
    folder.expect(work, "openclaw", turns=3)


def test_a_fork_does_not_count_its_parents_turns_again(folder, store):
    parent = events(folder, USER, ANSWER, days=2)
    header, *own = events(folder, {"type": "session", "parentSession": "s"}, USER, ANSWER)
    store(folder, parent)
    store(folder, [header, *parent, *own], session="fork")
    folder.expect("openclaw", turns=2, total_tokens=200)


def test_of_a_long_session_little_but_the_window_is_read(folder, store):
    turn = [USER, CALL, result("read", "x" * 9000), ANSWER]
    days = [(300 - index) / 2 - 0.25 for index in range(600)]
    store(folder, [row for day in days for row in events(folder, *turn, days=day)])
    decoded, read = [], openclaw.read_session

    def spy(name, batches, *rest):
        return read(name, (decoded.extend(batch) or batch for batch in batches), *rest)

    with patch.object(openclaw, "read_session", spy):
        folder.expect("openclaw", turns=14, tool_calls=14)
    assert len(decoded) < 600


def test_archives_count_but_copies_and_trajectories_do_not(folder):
    rows = events(folder, USER, ANSWER)
    to_database(folder, rows, "migrated")
    path = to_file(folder, rows, "migrated")
    for name in ("a.jsonl.reset.2026", "a.trajectory.jsonl", "a.checkpoint.1.jsonl", "a.jsonl.bak"):
        os.utime(shutil.copy(path, path.with_name(name)), (0, 0))
    path.with_name("b.jsonl.deleted.2026.zst").write_bytes(zstandard.compress(path.read_bytes()))
    folder.expect("openclaw", turns=3, damaged_files=None)


def test_damaged_lines_are_counted_and_the_rest_is_read(folder):
    half_an_emoji = result("read", "cut \ud83d")
    negative = ANSWER | {"usage": {"totalTokens": -1}}
    path = to_file(folder, events(folder, USER, half_an_emoji, negative, ANSWER))
    path.write_bytes(path.read_bytes() + b'{"type": "message", "mess')
    folder.expect("openclaw", turns=1, tool_calls=1, total_tokens=100, damaged_records=2)
    assert "s.jsonl: damaged records left out: 2 (the first is line 3)" in folder.said


@pytest.mark.parametrize(
    "change", ["event_zstd = x'28b52ffd00'", "event_zstd = NULL", "event_json = '{'"]
)
def test_an_undecodable_event(folder, change):
    with closing(connect(folder)) as database, database:
        insert(database, events(folder, USER, result("read"), ANSWER))
        database.execute(f"UPDATE transcript_events SET {change} WHERE seq = 1")
    folder.expect("openclaw", turns=1, total_tokens=100, damaged_records=1)
    assert "event 1 of session s" in folder.said


def test_unknown_and_broken_databases_are_named(folder):
    to_file(folder, events(folder, USER, ANSWER))
    folder.write(DATABASE.format("broken"), "no database " * 99)
    with closing(connect(folder, "newer")) as database:
        database.execute("ALTER TABLE transcript_events RENAME TO events_v2")
    with closing(sqlite3.connect(folder.write(DATABASE.format("older"), ""))) as database:
        database.execute("CREATE TABLE memory_index_meta (key)")
    folder.expect("openclaw", turns=1, damaged_files=2)
    assert DATABASE.format("broken") in folder.said
    assert DATABASE.format("newer") in folder.said


@pytest.mark.parametrize("name", [".", "missing"])
def test_a_wrong_folder_is_named(folder, name):
    assert not folder.read(Source("openclaw", folder.path / name)).metrics
    assert folder.codes == ["telemetry_damaged"]


def test_beside_a_writer_committed_events_are_read(folder):
    with closing(connect(folder)) as gateway:
        insert(gateway, events(folder, USER, ANSWER))
        gateway.commit()
        insert(gateway, events(folder, USER, ANSWER), "open")
        folder.expect("openclaw", turns=1, damaged_files=None)
        gateway.commit()
        folder.expect("openclaw", turns=2)


@pytest.mark.parametrize("copied", [(), (".sqlite", "-wal"), (".sqlite", "-wal", "-shm")])
def test_reading_a_wal_database_changes_no_file(folder, copied):
    folder.path /= "odd ?#% 名"
    with closing(connect(folder)) as gateway:
        insert(gateway, events(folder, USER, ANSWER))
        gateway.commit()
        copy = folder.snapshot()
    for path, content in copy.items():
        if path.name.endswith(copied):
            path.write_bytes(content)
    before = folder.snapshot()
    folder.expect("openclaw", turns=1, damaged_files=None)
    after = folder.snapshot()
    assert after.keys() == before.keys()
    # Every reader of a WAL database notes its place in the shared index.
    assert all(after[path] == before[path] for path in before if not path.name.endswith("-shm"))


def test_turns_have_their_transcripts(folder, store):
    envelope = (
        'Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Wed 2026-12-30 08:00 UTC] '
    )
    wrapped = {"id": "fetch", "args": {"url": "u"}}
    block = {"type": "toolCall", "id": "c", "name": "tool_call", "arguments": wrapped}
    steps = [CALL | {"content": [block]}, result("tool_call", "boom", toolCallId="c", isError=True)]
    rows = [USER | {"content": f"{envelope}Total?"}, *steps, ANSWER | {"content": "42"}]
    store(folder, events(folder, *rows, USER, error("503")))
    first, second = folder.turns("openclaw")
    assert [m.content for m in first.transcript.messages] == ["Total?", "", "boom", "42"]
    assert [(c.name, c.arguments) for c in first.transcript.calls] == [("fetch", {"url": "u"})]
    assert (first.failed_results, first.error, second.error) == ([2], "", "outage")
