"""An OpenAI-compatible endpoint on loopback that adds two numbers, for timing and fault tests.

Asked to sort a file, it calls the shell tool once. Run as a script, it prints its base URL and
serves until its standard input closes.
"""

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

EVAL = [sys.executable, str(Path(__file__).parent.parent / "scripts" / "eval.py")]


def sum_cases(count: int) -> list[dict[str, str]]:
    pairs = [(100 + n, 7 * n % 991) for n in range(count)]
    return [
        {"id": f"sum-{a}", "input": f"What is {a} + {b}?", "expected": str(a + b)} for a, b in pairs
    ]


def sort_cases(count: int) -> list[dict[str, Any]]:
    """Returns folder cases with one input file and one file to check."""
    return [
        {
            "id": f"sort-{n}",
            "input": "Sort in.txt into out.txt.",
            "files": {"in.txt": f"b{n}\na{n}\n"},
            "checks": [
                {
                    "type": "file",
                    "path": "out.txt",
                    "checks": [{"type": "equals", "value": f"a{n}\nb{n}"}],
                }
            ],
        }
        for n in range(count)
    ]


def _message(request: bytes) -> dict[str, Any]:
    if terms := re.search(rb"(\d+) \+ (\d+)\?", request):
        return {"role": "assistant", "content": str(sum(map(int, terms.groups())))}
    shell = re.search(rb'"name": ?"(shell|bash)"', request)
    if not shell or b"Sort in.txt" not in request or b"tool_call_id" in request:
        return {"role": "assistant", "content": "?"}
    function = {"name": shell[1].decode(), "arguments": '{"command": "sort in.txt > out.txt"}'}
    call = {"id": "sort", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def _response(request: bytes) -> bytes:
    message = _message(request)
    reason = "tool_calls" if "tool_calls" in message else "stop"
    completion = {
        "id": "sum",
        "object": "chat.completion",
        "created": 0,
        "model": "sum",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 8, "completion_tokens": 1, "total_tokens": 9},
    }
    body = orjson.dumps(completion)
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\n\r\n" + body


class _Connection(asyncio.Protocol):
    def __init__(self, delay: float) -> None:
        self._delay, self._received = delay, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, ended, body = self._received.partition(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head.lower())
        if ended and len(body) >= (int(length[1]) if length else 0):
            self._received = b""
            asyncio.get_running_loop().call_later(self._delay, self._send, _response(body))

    def _send(self, response: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(response)


async def _serve(delay: float) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: _Connection(delay), "127.0.0.1", 0, backlog=512)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await asyncio.to_thread(sys.stdin.read)


@contextmanager
def serving(delay: float = 0.0) -> Iterator[str]:
    """The base URL of an endpoint in a process of its own."""
    command = [sys.executable, __file__, str(delay)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield server.stdout.readline().decode().strip()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))
