"""Reads the sources, and returns their evidence, metrics and findings."""

from collections.abc import Iterator, Sequence

from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Source, Telemetry, Window
from skills_eval.telemetry.findings import findings_of
from skills_eval.telemetry.metrics import evidence_of, metrics_of
from skills_eval.telemetry.records import Records
from skills_eval.telemetry.turns import count_turns
from skills_eval.telemetry.workspace import read_workspace
from skills_eval.traces.period import Period
from skills_eval.traces.readers import places, read_sources
from skills_eval.traces.reading import Reading


def collect(sources: Sequence[Source], window: Window, latency: LatencyScale) -> Telemetry:
    """Reads the workspace and the built-in kinds of log, and leaves other kinds to plugins."""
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


def _read(sources: Sequence[Source], period: Period) -> Iterator[Records]:
    for workspace in places(sources, "workspace"):
        yield from read_workspace(workspace, period)
    reading = Reading(period)
    for name, turns in read_sources(sources, reading):
        records = count_turns(name, turns)
        records.damage, records.cron_jobs = reading.damage, reading.cron_jobs
        if reading.unknown:
            records.counts["unknown_records"] = reading.unknown
        reading.damage, reading.cron_jobs, reading.unknown = [], [], 0
        yield records
