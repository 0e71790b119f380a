"""Finds the transcripts in an OpenClaw state folder, by what exists rather than by version."""

import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from zstandard import ZstdDecompressor, ZstdError, frame_content_size

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage, Unreadable, label
from skills_eval.traces.database import as_text, read_only, tables
from skills_eval.traces.decoding import MAX_RECORD, UNREADABLE, decode, decoder_of, document
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import open_json
from skills_eval.traces.names import OWN_MARK
from skills_eval.traces.openclaw_cron import read_cron
from skills_eval.traces.openclaw_events import read_session
from skills_eval.traces.openclaw_shapes import Event
from skills_eval.traces.reading import Reading
from skills_eval.traces.times import seconds
from skills_eval.traces.turn import LoggedTurn

# A session that was reset or pruned keeps its transcript under a longer name.
_TRANSCRIPT = re.compile(r"(?P<session>.+)\.jsonl(?:\.(?:reset|deleted)\..+)?")
_NO_TRANSCRIPT = re.compile(r"\.trajectory\.jsonl|\.checkpoint\.")
_OF_SESSIONS = re.compile("session|transcript")
_BATCH = 2**19  # bytes of events

# Every 64th event and the last few: the index alone answers for all the others.
_PROBES = """
    SELECT seq, created_at FROM transcript_events WHERE session_id = CAST(:id AS TEXT) AND (
        seq % 64 = 0
        OR seq = (SELECT min(seq) FROM transcript_events WHERE session_id = CAST(:id AS TEXT))
        OR seq > (SELECT max(seq) FROM transcript_events WHERE session_id = CAST(:id AS TEXT)) - 3
    ) ORDER BY seq"""
_EVENTS = """
    SELECT seq, event_json, {packed} FROM transcript_events
    WHERE session_id = CAST(? AS TEXT) AND seq BETWEEN ? AND ? ORDER BY seq"""


class _Listed(Struct, rename="camel"):
    session_id: Any = None
    session_file: Any = None


def read(state: Path, agents: Collection[str | None], reading: Reading) -> Iterator[LoggedTurn]:
    """Yields the turns of the named agents, or of all for None, but never of our own copies."""
    named = {agent and agent.lower() for agent in agents}

    def wanted(agent: str) -> bool:
        return not agent.lower().startswith(OWN_MARK) and bool({None, agent.lower()} & named)

    with reading.file(state):
        present = {path.name for path in state.iterdir()}
        if not present & {"agents", "cron", "openclaw.json"} and not any(
            state.glob("state/openclaw.sqlite")
        ):
            raise Unreadable(Text("traces.no_state_folder"))
        for folder in sorted((state / "agents").iterdir()) if "agents" in present else ():
            if wanted(folder.name):
                with reading.file(folder):
                    yield from _read_agent(folder, reading)
        read_cron(state, wanted, reading)


def _read_agent(folder: Path, reading: Reading) -> Iterator[LoggedTurn]:
    database, sessions = folder / "agent" / "openclaw-agent.sqlite", folder / "sessions"
    files = sorted(sessions.iterdir()) if sessions.is_dir() else []
    files = [path for path in files if _TRANSCRIPT.fullmatch(path.name)]
    done: set[str] = set()  # a migrated session can be in both places
    if database.is_file():
        with reading.file(database) as damage, read_only(database) as connection:
            names = tables(connection)
            # Releases that still write files keep only keys and memory in this database.
            if "memory_index_meta" not in names or any(map(_OF_SESSIONS.search, names)):
                yield from _read_database(connection, reading, damage, done)
    done |= _own_sessions(sessions / "sessions.json", reading)
    for path in files:
        session = path.name.rpartition(".jsonl")[0]
        ours = OWN_MARK in session
        if not (ours or session in done or _NO_TRANSCRIPT.search(path.name)) and path.is_file():
            with reading.file(path) as damage:
                events = read_lines(path, Event, damage, reading.period)
                yield from read_session(session, events, reading, damage)


def _own_sessions(index: Path, reading: Reading) -> set[str]:
    own: set[str] = set()
    if index.is_file():
        with reading.file(index), open_json(index) as file:
            listed = document(file.read(), dict[str, _Listed | str | float | None])
            for key, entry in listed.items():
                if OWN_MARK in key and isinstance(entry, _Listed):
                    own |= {str(entry.session_id), Path(str(entry.session_file)).stem}
    return own


def _read_database(
    database: sqlite3.Connection, reading: Reading, damage: Damage, done: set[str]
) -> Iterator[LoggedTurn]:
    columns = {row[1] for row in database.execute("PRAGMA table_info(transcript_events)")}
    if not columns >= {b"session_id", b"seq", b"event_json", b"created_at"}:
        raise Unreadable(Text("traces.no_table", table="transcript_events"))
    query = _EVENTS.format(packed="event_zstd" if b"event_zstd" in columns else "NULL")
    for table in tables(database) & {"session_windows", "session_transcript_archives"}:
        own = f"SELECT session_id FROM {table} WHERE instr(session_key, ?)"
        done.update(as_text(session) for (session,) in database.execute(own, [OWN_MARK]))
    unpack = ZstdDecompressor().decompress
    # Short queries, so that the gateway's checkpoints never wait long for us.
    for (key,) in database.execute("SELECT DISTINCT session_id FROM transcript_events").fetchall():
        session = as_text(key)
        if session in done:
            continue
        done.add(session)
        try:
            probes = [(seq, _time(time)) for seq, time in database.execute(_PROBES, {"id": key})]
            if span := reading.period.span(probes + probes[-1:]):
                rows = database.execute(query, [key, *span])
                events = _events(rows, unpack, session, damage)
                yield from read_session(session, events, reading, damage)
        except sqlite3.DatabaseError as error:  # a broken page costs one session
            damage.problem = Text("traces.database_error", detail=label(error))


def _time(created_at: object) -> float:
    return seconds(created_at) if isinstance(created_at, int) else float("nan")


def _events(
    rows: sqlite3.Cursor, unpack: Callable[[bytes, int], bytes], session: str, damage: Damage
) -> Iterator[list[Event]]:
    """Yields batches of events. It is faster to unpack many and then decode them, than each."""
    fast = decoder_of(Event).decode
    for batch in _unpacked(rows, unpack):
        try:
            events = list(map(fast, batch.values()))
        except (*UNREADABLE, TypeError):
            events = []
            for seq, data in batch.items():
                try:
                    events.append(decode(data, Event))
                except (*UNREADABLE, TypeError):
                    damage.skip(Text("traces.at_event", number=seq, session=label(session)))
        yield events


def _unpacked(
    rows: sqlite3.Cursor, unpack: Callable[[bytes, int], bytes]
) -> Iterator[dict[int, bytes]]:
    """Yields batches of JSON by the event's number, with none where it cannot be unpacked."""
    batch, size = {}, 0
    for seq, data, packed in rows:
        try:
            if data is None and frame_content_size(packed) <= MAX_RECORD:
                data = unpack(packed, MAX_RECORD)
            size += len(data)
        except (ZstdError, TypeError):
            data = b""
        batch[seq] = data
        if size > _BATCH:
            yield batch
            batch, size = {}, 0
    yield batch
