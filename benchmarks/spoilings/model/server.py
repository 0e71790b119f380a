"""Serves the scripted agent, and a drafting model's kept replies, as Chat Completions."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import orjson

from benchmarks.spoilings.model.agent import respond
from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import Message, ToolCall

_KINDS = {"agent's instructions": "rule", "agent's memory": "fact", "agent's skills": "skill"}


def _kept_draft(messages: Sequence[Message], drafts: Path) -> str | None:
    """Returns the drafting model's reply, if this is a drafting call."""
    system = messages[0].content
    if "You write regression tests" not in system:
        return None
    (kind,) = (kind for words, kind in _KINDS.items() if f"the {words}" in system.split("}]}")[-1])
    return (drafts / f"{kind}.json").read_text("utf-8")


def _choice(answer: ToolCall | str, key: str) -> dict[str, Any]:
    if isinstance(answer, str):
        return {"index": 0, key: {"role": "assistant", "content": answer}, "finish_reason": "stop"}
    function = {"name": answer.name, "arguments": orjson.dumps(answer.arguments).decode()}
    call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
    message = {"role": "assistant", "tool_calls": [call]}
    return {"index": 0, key: message, "finish_reason": "tool_calls"}


@contextmanager
def serving(drafts: Path) -> Iterator[str]:
    """Yields the base URL. `drafts` holds a reply for each kind of drafting call."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = orjson.loads(self.rfile.read(int(self.headers["Content-Length"])))
            messages = read_messages(asked["messages"])
            tools = [tool["function"]["name"] for tool in asked.get("tools") or ()]
            answer = _kept_draft(messages, drafts) or respond(messages, tools)
            streams = asked.get("stream")
            choice = _choice(answer, "delta" if streams else "message")
            body = orjson.dumps({"id": "scripted", "model": asked["model"], "choices": [choice]})
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
            self.end_headers()
            self.wfile.write(b"data: %b\n\ndata: [DONE]\n\n" % body if streams else body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
