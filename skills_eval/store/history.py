"""`history.jsonl`: a line for each run, and the choice of a baseline from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from skills_eval.common.digest import digest
from skills_eval.common.secrets import MASK
from skills_eval.common.text import Text
from skills_eval.model.run import FORMAT, MODES, HistoryLine, Run

_TIME_IN_ID = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)-(\d{3})")
_DECODER = msgspec.json.Decoder(HistoryLine)


@dataclass
class History:
    path: Path
    lines: list[HistoryLine] = field(default_factory=list)  # oldest first
    damaged: list[int] = field(default_factory=list)  # line numbers

    @property
    def damage(self) -> Text | None:
        if not self.damaged:
            return None
        return Text("store.damaged_history", path=self.path, lines=self.damaged[:10])


def _is_foreign(line: bytes) -> bool:
    """Tells whether another tool, which writes no `format`, or a later release wrote the line."""
    try:
        return bool(msgspec.json.decode(line, type=dict).get("format") != FORMAT)
    except (ValueError, RecursionError):
        return False


def mended_time(timestamp: str, run_id: str) -> str:
    """Returns a run's time. Release 0.1 could mask part of it, and then the id still has it."""
    found = _TIME_IN_ID.match(run_id) if MASK in timestamp else None
    return "{}-{}-{}T{}:{}:{}.{}000Z".format(*found.groups()) if found else timestamp


def read_history(path: Path) -> History:
    history = History(path)
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf") if path.exists() else b""
    for number, line in enumerate(content.splitlines(), 1):
        try:
            entry = _DECODER.decode(line)
        except (ValueError, RecursionError):
            if line.strip() and not _is_foreign(line):
                history.damaged.append(number)
        else:
            entry.timestamp = mended_time(entry.timestamp, entry.run_id)
            history.lines += [entry] if entry.format == FORMAT else []
    history.lines.sort(key=lambda entry: entry.timestamp)
    return history


def _held_back(run: Run) -> bool:
    """Tells whether the run fell, and a gate stopped it for that or together with that."""
    change = run.trend_vs_last
    fell = change is not None and ((change.overall_delta or 0) < 0 or change.degradation_alert)
    return fell and any(
        gate.outcome == "failed" or (gate.name == "fail_on_regression" and gate.outcome != "passed")
        for gate in run.gates
    )


def history_line(run: Run) -> HistoryLine:
    answered = {r.id for r in run.task_results if r.kind == "agent" and r.score is not None}
    change = run.trend_vs_last
    return HistoryLine(
        format=run.format,
        run_id=run.run_id,
        timestamp=run.timestamp,
        mode=run.mode,
        agent=run.agent["name"],
        suite=run.suite,
        lang=run.lang,
        overall_score=run.overall_score,
        confidence_interval=run.confidence_interval,
        grade=run.grade,
        dimension_scores={name: dimension.score for name, dimension in run.dimensions.items()},
        model=run.agent.get("model"),
        complete=run.complete,
        failed_regression_gate=_held_back(run),
        overfitted=bool(run.overfitting and run.overfitting.significant),
        basis=digest(
            [(n, d.weight, bool(d.breakdown.telemetry)) for n, d in run.dimensions.items()]
        ),
        tasks=len(answered),
        regraded_from=run.regraded_from,
        experiment=run.experiment,
        partial=run.partial,
        version=run.version,
        snapshot=run.snapshot,
        regressed=bool(change and change.verdict == "regressed"),
        broken=len(change.broken) if change else 0,
    )


def alike(lines: Sequence[HistoryLine], run: Run) -> list[HistoryLine]:
    key = (run.agent["name"], run.suite, run.lang)
    return [line for line in lines if (line.agent, line.suite, line.lang) == key]


def has_agent(run: Run) -> bool:
    return bool(run.agent["spec"] != "none")


def baseline_candidates(lines: Sequence[HistoryLine], run: Run, before: str) -> list[HistoryLine]:
    """Returns the runs that could be "the last run", best first. One that fell at a gate is not."""
    with_agent = any(r.kind == "agent" and r.status != "skipped" for r in run.task_results)
    usable = [
        line
        for line in reversed(alike(lines, run))
        if line.complete and not (line.failed_regression_gate or line.overfitted)
        if line.is_in_series and (run.partial or not line.partial)
        if line.timestamp < before and bool(line.tasks) == with_agent
    ]
    # Daily quick runs must not become the baseline of the weekly one.
    return sorted(usable, key=lambda line: -min(MODES.index(line.mode), MODES.index(run.mode)))
