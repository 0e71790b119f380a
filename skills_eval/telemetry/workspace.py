"""Reads the files that some workspaces keep in `state/` and `.reasoning/`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from skills_eval.common.text import Text
from skills_eval.inputs.files import read_text
from skills_eval.telemetry import workspace_shapes as shapes
from skills_eval.telemetry.records import Records, TrackedError
from skills_eval.traces.damage import Damage, Unreadable, label, noting_damage
from skills_eval.traces.database import as_text, read_only
from skills_eval.traces.decoding import document, is_yes
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import find_list, read_list, stream_list
from skills_eval.traces.period import Period
from skills_eval.traces.times import DAY, parse_time, seconds

T = TypeVar("T")
D = TypeVar("D", bound=shapes.Dated)
_LIST_KEYS = ("records", "entries", "logs")
_DATE = re.compile(r"20\d\d[-_.]?\d\d[-_.]?\d\d")
_WHOLE_NUMBER = re.compile(r"([1-9]\d{0,8})(?:\.0*)?")
_FEEDBACK = {
    "up": "ratings_up",
    "down": "ratings_down",
    "regenerate": "regenerations",
    "report": "reports",
}


@dataclass(frozen=True, slots=True)
class _File:
    path: Path
    period: Period
    damage: Damage

    def batches(self, kind: type[T], *keys: str) -> Iterator[list[T]]:
        if self.path.suffix == ".jsonl":
            yield from read_lines(self.path, kind, self.damage)
        else:
            yield from read_list(self.path, kind, keys or _LIST_KEYS, self.damage)

    def in_window(self, kind: type[D], *, time_optional: bool = False) -> Iterator[list[D]]:
        def by_other_key(record: D) -> bool:
            if time := record.time:
                return time in self.period
            if not time_optional:
                self.damage.skip_for("timestamp")
            return time_optional

        return (self.period.select(batch, by_other_key) for batch in self.batches(kind))


def _latency(file: _File, records: Records) -> None:
    for batch in file.in_window(shapes.Latency):
        records.add_latencies([record.latency_ms for record in batch])


def _errors(file: _File, records: Records) -> None:
    # Its names are shown, so it is read like a file that a person wrote, in any code page.
    text = StringIO(read_text(file.path))
    key = find_list(text, ("", "errors").__contains__, "errors")
    errors = [] if key is None else stream_list(text, shapes.Error, key, file.damage)
    for number, error in enumerate(chain.from_iterable(errors), 1):
        seen = [seconds(time) for time in (error.first_seen, error.last_seen) if time]
        if not seen:
            file.damage.skip_for("firstSeen")
        elif min(seen) <= file.period.end and max(seen) >= file.period.start:
            fixed, verified = is_yes(error.fix_applied), is_yes(error.fix_verified)
            records.counts.update(errors_tracked=1, errors_fixed=int(fixed))
            records.counts.update(errors_verified=int(fixed and verified))
            name = label(error.id or error.kind or error.type or error.category or f"#{number}")
            priority = str(error.priority).strip().upper()
            since = max(min(seen), file.period.start)
            records.tracked_errors.append(
                TrackedError(name, error.count or 1, priority, verified, since)
            )


def _patterns(file: _File, records: Records) -> None:
    for pattern in chain.from_iterable(file.batches(shapes.Pattern, "patterns")):
        high = shapes.is_high(pattern.confidence)
        if high is None:
            file.damage.skip_for("confidence")
            continue
        promoted = high and is_yes(pattern.promoted)
        records.counts.update(
            patterns=1, patterns_high_confidence=int(high), patterns_promoted=int(promoted)
        )


def _cron_report(file: _File, records: Records) -> None:
    report: shapes.CronReport = document(read_text(file.path), shapes.CronReport)
    time = report.time or report.generated_at
    if time is None or time in file.period:
        records.values["cron_jobs"] = report.summary.enabled_jobs
        records.values["cron_failing_jobs"] = report.summary.erroring_jobs
        if report.summary.thin_script_jobs is not None:
            records.values["cron_thin_script_jobs"] = report.summary.thin_script_jobs


def _benchmarks(file: _File, records: Records) -> None:
    for run in chain.from_iterable(file.in_window(shapes.Benchmark)):
        records.counts["benchmark_runs"] += 1
        records.values["benchmark_pass_rate"] = run.pass_rate_pct
        records.values.pop("benchmark_tests", None)
        if tests := _WHOLE_NUMBER.fullmatch(str(run.total)):
            records.values["benchmark_tests"] = int(tests[1])


def _orchestrator(file: _File, records: Records) -> None:
    for batch in file.in_window(shapes.Orchestrated, time_optional=True):
        outcomes = Counter(run.succeeded() for run in batch)
        records.counts["orchestrator_runs"] += len(batch)
        if decided := outcomes[True] + outcomes[False]:
            records.counts.update(
                orchestrator_outcomes=decided, orchestrator_successes=outcomes[True]
            )


def _finalize(file: _File, records: Records) -> None:
    for batch in file.in_window(shapes.Finalized, time_optional=True):
        verdicts = [is_yes(record.approved) for record in batch if record.approved is not None]
        records.counts.update(finalize_decisions=len(verdicts), finalize_approvals=sum(verdicts))


def _messages(file: _File, records: Records) -> None:
    intents: set[str] = set()
    for batch in file.in_window(shapes.Analyzed):
        intents.update(message.detail("intent", "primary") for message in batch)
        risks = Counter(message.detail("strategy", "risk_level") for message in batch)
        risky = risks["high"] + risks["critical"]
        records.counts.update(messages_analyzed=len(batch), high_risk_messages=risky)
        records.values["distinct_intents"] = len(intents) - ("" in intents)


def _alerts(file: _File, records: Records) -> None:
    for alert in chain.from_iterable(file.in_window(shapes.Dated)):
        age = file.period.end - seconds(alert.time or 0)
        records.alert_days[int(max(0, age - 0.001) // DAY)] += 1
    if records.alert_days or not file.damage.skipped:  # an unreadable log is not a quiet one
        records.counts["alerts"] = records.alert_days.total()


def _rule_candidates(file: _File, records: Records) -> None:
    found = document(read_text(file.path), shapes.RuleCount | list[Any])
    if not isinstance(found, list):
        found = found.candidates if found.count is None else found.count
    if found is None:
        raise Unreadable(Text("traces.no_list", key="candidates"))
    records.counts["rule_candidates"] = found if isinstance(found, int) else len(found)


def _reflections(file: _File, records: Records) -> None:
    for path in file.path.iterdir():
        if path.match("reflection-*.md") and path.is_file():
            begin = end = path.stat().st_mtime
            if date := _DATE.search(path.name):
                with suppress(ValueError):
                    begin = parse_time(re.sub(r"\D", "", date[0])).timestamp()
                    end = begin + DAY - 1
            if begin < file.period.end and end >= file.period.start:
                records.reflections.append(end)
    records.counts["reflections"] = len(records.reflections)


def _reasoning_store(file: _File, records: Records) -> None:
    levels: Counter[bool] = Counter()
    with read_only(file.path) as store:
        for confidence, created in store.execute(
            "SELECT confidence, created_at FROM reasoning_logs"
        ):
            try:
                if parse_time(as_text(created)) not in file.period:
                    continue
            except ValueError:
                file.damage.skip_for("created_at")
                continue
            high = shapes.is_high(as_text(confidence))
            if high is None:
                file.damage.skip_for("confidence")
            else:
                levels[high] += 1
    records.counts["reasoning_store_size"] = levels.total()
    records.counts["reasoning_store_high_confidence"] = levels[True]


def _feedback(file: _File, records: Records) -> None:
    for entry in chain.from_iterable(file.in_window(shapes.Feedback)):
        if name := _FEEDBACK.get(entry.kind.strip().lower()):
            records.counts[name] += 1
        else:
            file.damage.skip_for("kind")
    if records.counts:
        records.counts.update(dict.fromkeys(_FEEDBACK.values(), 0))


READERS: dict[str, Callable[[_File, Records], None]] = {
    "state/response-latency-metrics.json": _latency,
    "state/error-tracker.json": _errors,
    "state/pattern-library.json": _patterns,
    "state/cron-governor-report.json": _cron_report,
    "state/benchmark-results/history.jsonl": _benchmarks,
    "state/v5-orchestrator-log.json": _orchestrator,
    "state/v5-finalize-log.json": _finalize,
    "state/message-analyzer-log.json": _messages,
    "state/alerts.jsonl": _alerts,
    "state/rule-candidates.json": _rule_candidates,
    "state/reflection-reports": _reflections,
    ".reasoning/reasoning-store.sqlite": _reasoning_store,
    "state/feedback.jsonl": _feedback,
}


def read_workspace(workspace: Path, period: Period) -> Iterator[Records]:
    """Yields one set of records for each file that is there."""
    for name, read in READERS.items():
        path, records, found = workspace / name, Records(name), True
        with noting_damage(path, records.damage) as damage:
            if found := path.exists():
                if not (path.is_file() or path.is_dir()):  # a pipe would never end
                    raise Unreadable(Text("traces.no_file"))
                read(_File(path, period, damage), records)
        if found:
            yield records
