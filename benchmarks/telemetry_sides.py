"""One side of the telemetry benchmark, as a process: SIDE FORMAT FOLDER DAYS.

`plain` is what one would write with the standard library. Both sides print the same evidence,
so the benchmark also checks that they agree.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

END = datetime(2026, 12, 31, tzinfo=UTC)
Evidence = dict[str, Any]
when = datetime.fromisoformat


def ours(form: str, folder: Path, start: datetime) -> Evidence:
    from skills_eval.inputs.settings.scoring import LatencyScale
    from skills_eval.model.evidence import Source, Window
    from skills_eval.telemetry.collect import collect

    kinds = {"latency": "workspace", "log": "workspace", "claude": "claude-code", "otel": "otel"}
    kind = kinds.get(form)
    return collect(
        [Source(kind or "openclaw", folder)], Window(start, END), LatencyScale()
    ).evidence


def plain_latency(folder: Path, start: datetime) -> Evidence:
    with (folder / "state/response-latency-metrics.json").open(encoding="utf-8") as file:
        records = json.load(file)["records"]
    waits = sorted(r["latency_ms"] for r in records if start <= when(r["timestamp"]) <= END)
    middle = (waits[len(waits) // 2] + waits[(len(waits) - 1) // 2]) / 2 if waits else 0
    return {"latency_samples": len(waits), "p50_latency_ms": middle}


def plain_log(folder: Path, start: datetime) -> Evidence:
    with (folder / "state/v5-finalize-log.json").open(encoding="utf-8") as file:
        records = json.load(file)
    approved = sum(r["approved"] for r in records if start <= when(r["timestamp"]) <= END)
    return {"finalize_approvals": approved}


def _lines(folder: Path) -> Iterator[str | bytes]:
    for path in folder.rglob("*.jsonl"):
        with path.open(encoding="utf-8") as file:
            yield from file
    for path in folder.rglob("*.sqlite"):
        import sqlite3

        import zstandard

        unpack = zstandard.ZstdDecompressor().decompress
        query = "SELECT event_json, event_zstd FROM transcript_events"
        for plain, packed in sqlite3.connect(path).execute(query):
            yield plain or unpack(packed)


def plain_openclaw(folder: Path, start: datetime) -> Evidence:
    counts: Counter[str] = Counter()
    for line in _lines(folder):
        event = json.loads(line)
        if event["type"] == "message" and start <= when(event["timestamp"]) <= END:
            message = event["message"]
            if message["role"] == "user":
                counts["turns"] += 1
            elif message["role"] == "assistant":
                counts["total_tokens"] += message["usage"]["totalTokens"]
            else:
                counts["tool_calls"] += 1
                counts["tool_failures"] += bool(message["details"]["exitCode"])
    return counts


def plain_claude(folder: Path, start: datetime) -> Evidence:
    calls, tokens = 0, {}
    for line in _lines(folder):
        row = json.loads(line)
        if row["type"] == "assistant" and start <= when(row["timestamp"]) <= END:
            message = row["message"]
            usage = message["usage"].items()
            tokens[message["id"]] = sum(n for key, n in usage if key.endswith("_tokens"))
            calls += sum(block["type"] == "tool_use" for block in message["content"])
    return {"tool_calls": calls, "total_tokens": sum(tokens.values())}


def plain_otel(folder: Path, start: datetime) -> Evidence:
    counts: Counter[str] = Counter()
    for line in _lines(folder):
        spans = json.loads(line)["resourceSpans"][0]["scopeSpans"][0]["spans"]
        if start.timestamp() <= int(spans[-1]["startTimeUnixNano"]) / 1e9 <= END.timestamp():
            counts["turns"] += 1
            for span in spans:
                found = {each["key"]: each["value"] for each in span["attributes"]}
                counts["tool_calls"] += "gen_ai.tool.name" in found
    return counts


PLAIN = {"otel": plain_otel, "latency": plain_latency, "log": plain_log, "claude": plain_claude}


def main() -> None:
    side, form, path, days = sys.argv[1:]
    folder, start = Path(path), END - timedelta(days=float(days))
    plain = PLAIN.get(form, plain_openclaw)
    evidence = ours(form, folder, start) if side == "ours" else plain(folder, start)
    print(json.dumps(evidence))


if __name__ == "__main__":
    main()
