"""Invented telemetry in bulk, with the fields and sizes of real files. It spans 30 days."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import orjson
import zstandard

END = datetime(2026, 12, 31, tzinfo=UTC).timestamp()
SPAN = 29 * 86_400
START = END - SPAN - 43_200
Event = dict[str, Any]

_WORDS = 'the of return self value = import for in if error file "name": {} result 文件 def'.split()  # noqa: SIM905
_SEED = Random(0)
_TEXT = "\n".join(
    " " * _SEED.choice((0, 4, 8))
    + " ".join(_SEED.choices(_WORDS, k=_SEED.randint(3, 14)))
    + f" item_{_SEED.getrandbits(24):x}"
    for _ in range(8000)
)


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def text(random: Random, median: int) -> str:
    start = random.randrange(len(_TEXT) // 2)
    return _TEXT[start : start + min(50_000, int(median * random.lognormvariate(0, 1.2)))]


def _write_list(path: Path, head: str, records: Iterator[Event], tail: str) -> None:
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        file.write(head.encode())
        for index, record in enumerate(records):
            file.write(b",\n" * bool(index) + orjson.dumps(record))
        file.write(tail.encode())


def latency_file(folder: Path, scale: float) -> None:
    random, total = Random(1), int(2_000_000 * scale)
    records = (
        {
            "timestamp": iso(START + SPAN * index / total),
            "latency_ms": round(random.lognormvariate(8, 0.8)),
            "channel": "web",
            "model": "large-1-chat",
        }
        for index in range(total)
    )
    _write_list(folder / "state/response-latency-metrics.json", '{"records": [', records, "]}")


def finalize_log(folder: Path, scale: float) -> None:
    random, total = Random(2), int(300_000 * scale)
    records = (
        {
            "timestamp": iso(START + SPAN * index / total),
            "approved": random.random() < 0.8,
            "checks": [{"name": name, "ok": True} for name in ("facts", "tone", "length")],
            "draft": text(random, 350),
        }
        for index in range(total)
    )
    _write_list(folder / "state/v5-finalize-log.json", "[", records, "]")


def _steps(random: Random, time: float) -> Iterator[tuple[str, str, float]]:
    """Role, call id and time of each step of a session."""
    for _ in range(random.randint(1, 60)):
        yield "prompt", "", (time := time + 20)
        for _ in range(random.randint(0, 6)):
            call = f"call_{random.getrandbits(64):x}"
            yield "call", call, (time := time + random.uniform(1, 4))
            yield "result", call, (time := time + 0.3)
        yield "answer", "", (time := time + random.uniform(1, 8))


def _openclaw_session(random: Random, start: float) -> Iterator[Event]:
    yield {"type": "session", "version": 4, "timestamp": iso(start), "cwd": "/home/user"}
    cost = {"input": 0.003, "output": 0.001, "cacheRead": 0, "cacheWrite": 0, "total": 0.004}
    usage = {"input": 1000, "output": 50, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 1050}
    for step, call, time in _steps(random, start):
        message: Event = {"role": "user", "content": [{"type": "text", "text": text(random, 150)}]}
        if step == "result":
            output, code = text(random, 900), int(random.random() < 0.05)
            message = {"role": "toolResult", "toolCallId": call, "toolName": "exec"}
            message["content"] = [{"type": "text", "text": output}]
            message["details"] = {"status": "completed", "exitCode": code, "aggregated": output}
            message["isError"] = False
        elif step != "prompt":
            message |= {"role": "assistant", "api": "messages", "provider": "p", "model": "large-1"}
            message |= {"usage": usage | {"cost": cost}, "stopReason": "stop"}
        if step == "call":
            block = {"id": call, "name": "exec", "arguments": {"command": text(random, 80)}}
            message["content"].append({"type": "toolCall", **block})
            message["stopReason"] = "toolUse"
        message |= {"timestamp": int(time * 1000), "__openclaw": {"runId": f"{start:f}" * 2}}
        ids = {"id": random.randbytes(18).hex(), "parentId": random.randbytes(18).hex()}
        yield {"type": "message", **ids, "timestamp": iso(time), "message": message}


def _claude_session(random: Random, start: float) -> Iterator[Event]:
    usage = {"input_tokens": 4, "cache_creation_input_tokens": 300, "cache_read_input_tokens": 9000}
    usage |= {"output_tokens": 80}
    cache = {"cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 0}}
    for step, call, time in _steps(random, start):
        row: Event = {"parentUuid": random.randbytes(18).hex(), "isSidechain": False}
        row |= {"userType": "external", "cwd": "/home/user/project", "sessionId": f"{start:f}" * 2}
        row |= {"version": "2.1.0", "gitBranch": "main", "type": "user", "timestamp": iso(time)}
        if step == "prompt":
            messages: list[Event] = [{"role": "user", "content": text(random, 150)}]
        elif step == "result":
            output = text(random, 900)
            result = {"tool_use_id": call, "content": output, "is_error": random.random() < 0.05}
            messages = [{"role": "user", "content": [{"type": "tool_result", **result}]}]
            row["toolUseResult"] = {"stdout": output, "stderr": "", "interrupted": False}
        else:
            row |= {"type": "assistant", "requestId": random.randbytes(14).hex()}
            reply: Event = {"id": random.randbytes(14).hex(), "type": "message", "model": "large-1"}
            reply |= {"role": "assistant", "stop_reason": None, "usage": usage | cache}
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"c": text(random, 80)}}
            blocks = [{"type": "text", "text": text(random, 150)}, *[use] * bool(call)]
            messages = [reply | {"content": [block]} for block in blocks]
        for message in messages:
            yield row | {"uuid": random.randbytes(18).hex(), "message": message}


def _span(trace: str, parent: str, time: float, random: Random, attributes: Event) -> Event:
    def typed(value: object) -> Event:
        if isinstance(value, int):
            return {"intValue": str(value)}
        return {"stringValue": value if isinstance(value, str) else orjson.dumps(value).decode()}

    span: Event = {"traceId": trace, "spanId": random.randbytes(8).hex() if parent else trace[:16]}
    span |= {"parentSpanId": parent, "name": "step", "kind": 3, "status": {}}
    span |= {"startTimeUnixNano": f"{time * 1e9:.0f}", "endTimeUnixNano": f"{(time + 1) * 1e9:.0f}"}
    shared = {"gen_ai.agent.name": "support", "gen_ai.provider.name": "p", "server.port": 443}
    pairs = (attributes | shared).items()
    return span | {"attributes": [{"key": key, "value": typed(value)} for key, value in pairs]}


def _otel_session(random: Random, start: float) -> Iterator[Event]:
    """Yields one export for each turn. As in real traces, a request repeats its turn so far."""
    operation, trace = "gen_ai.operation.name", ""
    spans: list[Event] = []
    sent: list[Event] = []
    began = start
    for step, call, time in _steps(random, start):
        if step == "prompt":
            trace, spans, began = random.randbytes(16).hex(), [], time
            sent = [{"role": "user", "parts": [{"type": "text", "content": text(random, 150)}]}]
            continue
        if step == "result":
            output = text(random, 900)
            said: Event = {"type": "tool_call_response", "id": call, "result": output}
            found: Event = {operation: "execute_tool", "gen_ai.tool.name": "exec"}
            found |= {"gen_ai.tool.call.id": call, "gen_ai.tool.call.result": output}
        else:
            said = {"type": "text", "content": text(random, 150)}
            if call:
                arguments = {"command": text(random, 80)}
                said = {"type": "tool_call", "id": call, "name": "exec", "arguments": arguments}
            found = {operation: "chat", "gen_ai.request.model": "large-1"}
            found |= {"gen_ai.usage.input_tokens": 1000, "gen_ai.usage.output_tokens": 50}
            answer = [{"role": "assistant", "parts": [said]}]
            found |= {"gen_ai.input.messages": sent, "gen_ai.output.messages": answer}
        spans.append(_span(trace, trace[:16], time, random, found))
        sent.append({"role": "tool" if step == "result" else "assistant", "parts": [said]})
        if step == "answer":
            spans.append(_span(trace, "", began, random, {operation: "invoke_agent"}))
            yield {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def _sessions(
    make: Callable[[Random, float], Iterator[Event]], scale: float
) -> Iterator[tuple[str, list[tuple[str, bytes]]]]:
    """Each session's name and its events with their times, until there is 1 GB of JSON."""
    random, size, goal = Random(3), 0, 1e9 * scale
    for number in count():
        if size >= goal:
            return
        events = make(random, START + SPAN * size / goal)
        lines = [(event.get("timestamp", ""), orjson.dumps(event)) for event in events]
        size += sum(len(line) for _, line in lines)
        yield f"session-{number}", lines


def _write_files(
    folder: Path, make: Callable[[Random, float], Iterator[Event]], scale: float
) -> None:
    folder.mkdir(parents=True)
    for name, lines in _sessions(make, scale):
        (folder / f"{name}.jsonl").write_bytes(b"".join(line + b"\n" for _, line in lines))


def openclaw_files(folder: Path, scale: float) -> None:
    _write_files(folder / "agents/main/sessions", _openclaw_session, scale)


def claude_code_files(folder: Path, scale: float) -> None:
    _write_files(folder / "projects/project", _claude_session, scale)


def otel_files(folder: Path, scale: float) -> None:
    _write_files(folder / "traces", _otel_session, scale)


def openclaw_database(folder: Path, scale: float) -> None:
    """Events from 1 KiB are compressed, as OpenClaw does it."""
    path = folder / "agents/main/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True)
    pack = zstandard.ZstdCompressor(level=1).compress
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT,"
            " created_at INTEGER, event_zstd BLOB, PRIMARY KEY (session_id, seq))"
        )
        for name, lines in _sessions(_openclaw_session, scale):
            for seq, (time, line) in enumerate(lines):
                plain, packed = (line.decode(), None) if len(line) < 1024 else (None, pack(line))
                created = round(datetime.fromisoformat(time).timestamp() * 1000)
                row = (name, seq, plain, created, packed)
                database.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", row)
