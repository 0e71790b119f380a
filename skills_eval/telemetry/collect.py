"""From sources to evidence, metrics and findings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Source, Telemetry, Window
from skills_eval.telemetry.findings import findings_of
from skills_eval.telemetry.metrics import evidence_of, metrics_of
from skills_eval.telemetry.workspace import read_workspace
from skills_eval.traces.period import Period
from skills_eval.traces.records import Records


def collect(sources: Sequence[Source], window: Window, latency: LatencyScale) -> Telemetry:
    """Reads the kinds `workspace`, `openclaw` and `claude-code`, and leaves others to plugins."""
    period = Period(window)
    parts = list(_read(sources, period))
    records = Records()
    for part in parts:
        records.add(part)
    evidence = evidence_of(records, period)
    metrics = metrics_of(evidence, records, parts, latency)
    if records.damage:
        evidence["damaged_files"] = len(records.damage)
        evidence["damaged_records"] = sum(damage.skipped for damage in records.damage)
    return Telemetry(
        evidence=dict(sorted(evidence.items())),
        metrics=metrics,
        findings=findings_of(records, evidence, latency),
        sources=[part.source for part in parts],
    )


def _places(sources: Sequence[Source], kind: str) -> dict[Path, set[str | None]]:
    """Each folder once, however it was spelled, with the agents that were named for it."""
    places: dict[Path, set[str | None]] = {}
    for source in sources:
        if source.kind == kind:
            places.setdefault(source.path.expanduser().resolve(), set()).add(source.agent_id)
    return places


def _read(sources: Sequence[Source], period: Period) -> Iterator[Records]:
    for workspace in _places(sources, "workspace"):
        yield from read_workspace(workspace, period)
    if states := _places(sources, "openclaw"):
        from skills_eval.traces.openclaw import read_openclaw

        yield from (read_openclaw(state, agents, period) for state, agents in states.items())
    if folders := _places(sources, "claude-code"):
        from skills_eval.traces.claude_code import Seen, read_claude_code

        seen = Seen()
        yield from (read_claude_code(folder, period, seen) for folder in folders)
