"""Finds the risks that the records show. Each names the thing to fix, in counts and names only."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skills_eval.common.text import Text
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Finding
from skills_eval.telemetry.metrics import REPEATED, Evidence
from skills_eval.telemetry.records import Records
from skills_eval.traces.damage import Damage, label

_MOST_NAMED = 5
_MOST_FILES_NAMED = 20
_FEWEST_FAILURES = 3  # fewer may be bad luck
_TOOL_FAILURE_SHARE = 0.1
_PROVIDER_ERROR_SHARE = 0.02


def findings_of(records: Records, evidence: Evidence, latency: LatencyScale) -> list[Finding]:
    return [
        *damage_findings(records.damage),
        *_cron(records, evidence),
        *_tracked_errors(records),
        *_tools(records),
        *_providers(records, evidence),
        *_experience(evidence, latency),
    ]


def _finding(code: str, message: str = "", **values: object) -> Finding:
    key = f"telemetry.{message or code}"
    return Finding(code, Text(key, **values), Text(f"{key}_step", **values))


def _some(items: Sequence[Text | str], most: int = _MOST_NAMED) -> list[Text | str]:
    rest = [Text("telemetry.more", count=len(items) - most)] if len(items) > most else []
    return [*items[:most], *rest]


def _kind(name: str) -> Text:
    return Text(f"telemetry.kind_{name}")


def damage_findings(damage: Sequence[Damage]) -> Iterator[Finding]:
    for each in damage[:_MOST_FILES_NAMED]:
        path = str(each.path).encode(errors="replace").decode()
        if each.problem:
            yield _finding("telemetry_damaged", "unreadable", path=path, problem=each.problem)
        if each.skipped:
            yield _finding(
                "telemetry_damaged", "skipped", path=path, count=each.skipped, place=each.first
            )
    if rest := damage[_MOST_FILES_NAMED:]:
        files = _some([label(each.path.name) for each in rest])
        yield _finding("telemetry_damaged", "more_damaged", count=len(rest), files=files)


def _cron(records: Records, evidence: Evidence) -> Iterator[Finding]:
    jobs = sorted(records.cron_jobs, key=lambda job: (-job.failures, job.name))
    failing = [job for job in jobs if job.failing]
    for job in failing[:_MOST_NAMED]:
        yield _finding("cron_failing", **job._asdict())
    if rest := [job.name for job in failing[_MOST_NAMED:]]:
        yield _finding("cron_failing", "more_cron", jobs=_some(rest, _MOST_FILES_NAMED))
    flaky = [job for job in jobs if not job.failing and job.failures >= max(2, job.runs / 4)]
    for job in flaky[:_MOST_NAMED]:
        yield _finding("cron_flaky", **job._asdict())
    if not jobs and (count := evidence.get("cron_failing_jobs")):
        yield _finding("cron_failing", "cron_report", count=count, total=evidence["cron_jobs"])


def _tracked_errors(records: Records) -> Iterator[Finding]:
    errors = [error for error in records.tracked_errors if not error.verified]
    errors.sort(key=lambda error: (error.priority, -error.times))
    if urgent := [error for error in errors if error.priority in ("P0", "P1")]:
        named = [Text("telemetry.urgent_item", **error._asdict()) for error in urgent]
        yield _finding("urgent_error_open", errors=_some(named), first=urgent[0].name)
    errors.sort(key=lambda error: -error.times)
    if repeated := [error for error in errors if error.times >= REPEATED]:
        named = [Text("telemetry.repeated_item", **error._asdict()) for error in repeated]
        yield _finding("repeated_error", errors=_some(named), first=repeated[0].name)


def _tools(records: Records) -> Iterator[Finding]:
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for failure, count in records.tool_failures.items():
        kinds[failure.tool][failure.kind] += count
    calls = records.tool_calls
    tools = sorted(kinds, key=lambda tool: (-kinds[tool].total(), tool))
    if not _often(records.tool_failures.total(), calls.total(), _TOOL_FAILURE_SHARE):
        tools = [t for t in tools if _often(kinds[t].total(), calls[t], _TOOL_FAILURE_SHARE)]
    if tools:
        commonest = {tool: kinds[tool].most_common(1)[0][0] for tool in tools}
        named = [
            Text(
                "telemetry.tool_item",
                tool=label(tool),
                failures=kinds[tool].total(),
                calls=calls[tool],
                kind=_kind(commonest[tool]),
            )
            for tool in tools
        ]
        remedy = Text(f"telemetry.remedy_{commonest[tools[0]]}")
        yield _finding("tool_failures", tools=_some(named), tool=label(tools[0]), remedy=remedy)
    for (tool, kind, _), count in records.tool_failures.most_common(2):
        if count >= REPEATED:
            values = {"tool": label(tool), "kind": _kind(kind), "count": count}
            yield _finding("repeated_error", "repeated_tool_error", **values)


def _often(failures: float, attempts: float, share: float) -> bool:
    return failures >= _FEWEST_FAILURES and failures >= share * attempts


def _providers(records: Records, evidence: Evidence) -> Iterator[Finding]:
    errors, requests = records.provider_errors, evidence.get("model_requests", 0)
    if _often(errors.total(), requests, _PROVIDER_ERROR_SHARE):
        ranked = errors.most_common()
        named = [
            Text("telemetry.provider_item", model=label(model or "?"), kind=_kind(kind), count=n)
            for (model, kind), n in ranked
        ]
        yield _finding(
            "provider_errors",
            count=errors.total(),
            requests=requests,
            errors=_some(named),
            remedy=Text(f"telemetry.remedy_{ranked[0][0].kind}"),
        )


def _experience(evidence: Evidence, latency: LatencyScale) -> Iterator[Finding]:
    if (p95 := evidence.get("p95_latency_ms", 0)) > latency.slow_ms:
        p50, limit = evidence["p50_latency_ms"] / 1000, latency.slow_ms / 1000
        yield _finding("slow_replies", p50=p50, p95=p95 / 1000, limit=limit)
    if reports := evidence.get("reports"):
        yield _finding("replies_reported", count=reports)
    days, watched = evidence.get("alert_days", 0), evidence.get("days_watched", 0)
    if _often(days, watched, 0.5):
        yield _finding("frequent_alerts", count=evidence["alerts"], days=days, watched=watched)
