"""Folds logged turns into counts."""

from collections.abc import Iterable, Sequence

from skills_eval.telemetry.records import Records
from skills_eval.traces.turn import LoggedTurn, ToolOutcome

_BATCH = 4096  # a Counter is far faster on a long list than on many short ones


def count_turns(source: str, turns: Iterable[LoggedTurn]) -> Records:
    """Returns the counts of one source's turns."""
    records = Records(source)
    prompts = messages = tokens = 0
    tools: list[str] = []
    latencies: list[float] = []
    for turn in turns:
        prompts += turn.time is not None
        messages += turn.messages
        tokens += turn.tokens
        records.cost_usd += turn.cost_usd
        tools += turn.tools
        if turn.latency_ms is not None:
            latencies.append(turn.latency_ms)
        if turn.outcomes:
            _count_outcomes(turn.outcomes, records)
        if turn.failed_requests:
            records.provider_errors.update(turn.failed_requests)
        if len(tools) + len(latencies) > _BATCH:
            _add(tools, latencies, records)
    _add(tools, latencies, records)
    if prompts or messages or tokens:
        records.counts.update(turns=prompts, model_messages=messages)
    if tokens:  # some providers report no usage
        records.counts["total_tokens"] = tokens
    return records


def _add(tools: list[str], latencies: list[float], records: Records) -> None:
    records.tool_calls.update(tools)
    records.add_latencies(latencies)
    tools.clear()
    latencies.clear()


def _count_outcomes(outcomes: Sequence[ToolOutcome], records: Records) -> None:
    """Counts one turn's failures, the tools that were tried again, and those that then worked."""
    failed: dict[str, int] = {}  # by tool: the request in which it failed
    retried: set[str] = set()
    for tool, request, failure in outcomes:
        if failure:
            records.tool_failures[failure] += 1
            failed.setdefault(tool, request)
        if request <= failed.get(tool, request):  # a parallel call is no answer to the failure
            continue
        records.counts["tool_retries"] += tool not in retried
        records.counts["tool_recoveries"] += not failure
        retried.add(tool)
        if not failure:
            del failed[tool]
            retried.remove(tool)
