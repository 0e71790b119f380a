"""A scripted model on loopback for benchmarks.scale. It knows only what its prompt tells it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

_CHATTER = "I have looked through the notes, and this is what they say on the matter. " * 8


def code_case(topic: str, code: str) -> dict[str, Any]:
    return {"input": f"Find {topic}.", "checks": [{"type": "contains", "value": code}]}


def _drafts(items: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for item in items:
        if found := re.search(r"of ([\w-]+) is (K\d+)", json.dumps(item)):
            yield {"item": item["item"], **code_case(*found.groups())}


def _answer(messages: list[dict[str, Any]]) -> dict[str, Any]:
    system, last = messages[0]["content"], messages[-1]["content"]
    if "You write regression tests" in system:
        return {"content": json.dumps({"cases": list(_drafts(json.loads(last)["items"]))})}
    if messages[-1]["role"] == "tool":
        return {"content": _CHATTER + last}
    topic = last.removeprefix("Find ").rstrip(".")
    if (path := f"skills/{topic}/SKILL.md") in system:
        function = {"name": "read_file", "arguments": json.dumps({"path": path})}
        return {"tool_calls": [{"id": "1", "type": "function", "function": function}]}
    known = system.partition(f"of {topic} is ")[2].partition(".")[0]
    return {"content": _CHATTER + (known or topic[::-1])}


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        choice = {"message": {"role": "assistant", **_answer(request["messages"])}}
        usage = {"prompt_tokens": 2000, "completion_tokens": 150}
        body = json.dumps({"choices": [choice], "usage": usage}).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serving() -> Iterator[str]:
    """Yields the model's base URL."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
