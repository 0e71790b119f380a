"""Reads OpenClaw's cron jobs and their runs: in files, in `cron_run_logs` or in `task_runs`."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from skills_eval.common.text import Text
from skills_eval.traces.damage import Damage, Unreadable, label
from skills_eval.traces.database import as_text, read_only, tables
from skills_eval.traces.decoding import UNREADABLE, Amount, decode, document
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import open_json, read_list
from skills_eval.traces.names import OWN_MARK
from skills_eval.traces.period import Period
from skills_eval.traces.reading import CronJob, Reading

T = TypeVar("T")
# A run that was skipped or cancelled, or is still going, has no outcome.
_FAILED = {"ok": False, "succeeded": False}
_FAILED |= {"error": True, "failed": True, "timed_out": True, "lost": True}

_LOGGED_RUNS = "SELECT entry_json FROM cron_run_logs"
_TASK_RUNS = """
    SELECT source_id, status, coalesce(started_at, created_at), child_session_key, detail_json
    FROM task_runs WHERE runtime = 'cron'"""


class _State(Struct, rename="camel"):
    last_run_at_ms: Amount | None = None
    last_run_status: str | None = None
    last_status: str | None = None


class _Job(Struct, rename="camel"):
    id: str
    name: Any = None
    enabled: bool = True
    agent_id: str | None = None
    declaration_key: str | None = None  # of a job that OpenClaw made, such as `review:AGENT`
    state: _State | None = None


class _SplitState(Struct):
    state: _State | None = None


class _StateFile(Struct):
    jobs: dict[str, _SplitState]


class _Run(Struct, rename="camel"):
    job_id: str = ""
    status: str | None = None
    run_at_ms: Amount | None = None
    ts: Amount | None = None
    session_key: str | None = None


@dataclass(slots=True)
class _Cron:
    period: Period
    jobs: dict[str, _Job] = field(default_factory=dict)
    # By job, then by start, so that a run which is written down twice counts once.
    failed: dict[str, dict[float, bool]] = field(default_factory=lambda: defaultdict(dict))
    agents: dict[str, str] = field(default_factory=dict)  # by job: who ran it

    def add(self, run: _Run) -> None:
        if run.session_key and run.session_key.startswith("agent:"):
            self.agents[run.job_id] = run.session_key.split(":")[1]
        start = run.run_at_ms or run.ts
        if start and start in self.period and run.status in _FAILED:
            self.failed[run.job_id][start] = _FAILED[run.status]

    def outcomes(self, job: _Job) -> list[bool]:
        """Returns whether each run failed. History is pruned, but a job keeps its last run."""
        runs, state = self.failed[job.id], job.state or _State()
        if (state.last_run_at_ms or 0) > max(runs, default=0) + 1000:
            self.add(_Run(job.id, state.last_run_status or state.last_status, state.last_run_at_ms))
        return [runs[start] for start in sorted(runs)]


def read_cron(state: Path, wanted: Callable[[str], bool], reading: Reading) -> None:
    cron = _Cron(reading.period)
    database = state / "state" / "openclaw.sqlite"
    has_files = (state / "cron" / "jobs.json").is_file()
    if database.is_file():
        with reading.file(database) as damage, read_only(database) as connection:
            if not has_files or "cron_jobs" in tables(connection):
                _read_database(connection, cron, damage)
    if has_files and not cron.jobs:  # else they were left behind by the move to the database
        _read_files(state / "cron", cron, reading)
    for job in cron.jobs.values():
        agent = job.agent_id or cron.agents.get(job.id)
        # A twin's job, or the one that runs the evaluation.
        ours = OWN_MARK in (job.declaration_key or "") or str(job.name).startswith(OWN_MARK)
        counts = job.enabled and not ours and (not agent or wanted(agent))
        if counts and (failed := cron.outcomes(job)):
            name = label(job.name or job.id)
            reading.cron_jobs.append(
                CronJob(label(job.id), name, len(failed), sum(failed), failed[-1])
            )


def _read_files(folder: Path, cron: _Cron, reading: Reading) -> None:
    with reading.file(folder / "jobs.json") as damage:
        for jobs in read_list(damage.path, _Job, ["jobs"], damage):
            cron.jobs.update((job.id, job) for job in jobs)
    if (states := folder / "jobs-state.json").is_file():
        with reading.file(states), open_json(states) as file:
            split = document(file.read(), _StateFile).jobs
            for key in split.keys() & cron.jobs.keys():
                cron.jobs[key].state = split[key].state or cron.jobs[key].state
    for path in filter(Path.is_file, sorted(folder.glob("runs/*.jsonl"))):
        with reading.file(path) as damage:
            for runs in read_lines(path, _Run, damage):
                for run in runs:
                    run.job_id = run.job_id or path.stem
                    cron.add(run)


def _read_database(database: sqlite3.Connection, cron: _Cron, damage: Damage) -> None:
    present = tables(database)
    if "cron_jobs" not in present:
        raise Unreadable(Text("traces.no_table", table="cron_jobs"))
    for definition, state in database.execute("SELECT job_json, state_json FROM cron_jobs"):
        for job in _decoded(definition, _Job, damage, "job_json"):
            if state:
                job.state = next(_decoded(state, _State, damage, "state_json"), None)
            cron.jobs[job.id] = job
    if "cron_run_logs" in present:
        for (entry,) in database.execute(_LOGGED_RUNS):
            for run in _decoded(entry, _Run, damage, "entry_json"):
                cron.add(run)
    if "task_runs" in present and not cron.failed:  # where both exist, they hold the same runs
        for job_id, status, start, key, detail in database.execute(_TASK_RUNS):
            details = next(_decoded(detail or b"{}", _Run, damage, "detail_json"), _Run())
            start = start if isinstance(start, int) else None
            outcome = details.status or as_text(status)
            cron.add(_Run(as_text(job_id), outcome, start, session_key=as_text(key)))


def _decoded(data: object, kind: type[T], damage: Damage, column: str) -> Iterator[T]:
    """Yields the record, or nothing where it is damaged."""
    try:
        yield decode(as_text(data), kind)
    except UNREADABLE:
        damage.skip_for(column)
