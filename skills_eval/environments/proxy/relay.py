"""Handles one connection to the proxy: checks each call, passes it on and streams the reply."""

import re
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import TYPE_CHECKING, Any

import orjson

from skills_eval.common.http_client import Head, NotConnected
from skills_eval.common.text import clip
from skills_eval.environments.proxy.endpoint import MAX_BODY_MB, UNREACHABLE, Failure
from skills_eval.environments.proxy.meter import Meter
from skills_eval.environments.proxy.usage import ReplyReader

if TYPE_CHECKING:
    from skills_eval.environments.proxy.server import ModelProxy

_CALL = r"(/v1)?/(chat/completions|responses(/compact)?|messages(/count_tokens)?)(\?[!-~]*)?"
_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_NOT_PASSED_ON = re.compile(
    r"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|(set-)?cookie|location|date"
    r"|server|alt-svc|www-authenticate|content-length|(content|transfer|accept)-encoding",
    re.IGNORECASE,
)


class _Reply:
    """Takes a reply as it comes. A stream is passed on, and anything else is kept whole."""

    def __init__(self, begin: Callable[[Head], None], pass_on: Callable[[bytes], None]) -> None:
        self.head: Head | None = None
        self.streamed = False
        self.kept = bytearray()
        self.reader = ReplyReader()
        self.broken: Failure | None = None
        self._begin, self._pass_on = begin, pass_on

    def add(self, head: Head, chunk: bytes) -> None:
        if self.head is None:
            self.head = head
            kinds = (value for name, value in head.headers if name.lower() == "content-type")
            self.streamed = head.status == 200 and "event-stream" in next(kinds, "")
            if self.streamed:
                self._begin(head)
        # Only whole lines go on, so that no key is split between two pieces.
        lines, newline, rest = chunk.rpartition(b"\n") if self.streamed else (b"", b"", chunk)
        if newline:
            self._pass_on(bytes(self.kept + lines + newline))
            self.kept.clear()
        self.kept += rest


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "ModelProxy"

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,12}", length) or int(length) > MAX_BODY_MB * 2**20:
            return self._refuse(413, f"A call needs a Content-Length of at most {MAX_BODY_MB} MB.")
        body = self.rfile.read(int(length))
        tokens = [self.headers.get(name, "").removeprefix("Bearer ") for name in _KEY_HEADERS]
        meter = next(filter(None, map(self.server.meter_for, tokens)), None)
        if meter is None:
            # Not 401, after which a gateway would stop using its token for later trials too.
            return self._refuse(400, "The token is not that of a running trial.")
        if not re.fullmatch(re.escape(self.server.upstream.path) + _CALL, self.path):
            return self._refuse(404, "Only model calls are passed on.")
        try:
            call = {**orjson.loads(body)}
        except (orjson.JSONDecodeError, TypeError):
            return self._refuse(400, "The body is not a JSON object.")
        return self._serve(meter, call, body)

    def log_message(self, format: str, *args: Any) -> None:
        return

    def _serve(self, meter: Meter, call: dict[str, Any], body: bytes) -> None:
        # A Chat Completions stream has no token counts unless it is asked for them.
        uncounted = "/chat/" in self.path and call.get("stream") and "stream_options" not in call
        ask = bool(uncounted and self.server.asks_for_usage)
        sent = orjson.dumps(call | {"stream_options": {"include_usage": True}}) if ask else body
        with meter.call() as allowed:
            if not allowed:
                return self._refuse(400, "This trial may make no more model calls.")
            reply = self._call(meter, sent)
            if reply.head is None:
                assert reply.broken
                meter.record(None, reply.broken)
                return self._answer_for(reply.broken)
            self.server.reached = True
            if not (ask and reply.head.status in (400, 422)):
                return self._pass_back(meter, reply.head, reply, str(call.get("model")))
        self.server.asks_for_usage = False  # perhaps it does not know the option
        return self._serve(meter, call, body)

    def _headers(self, meter: Meter) -> dict[str, str]:
        """Returns the call's headers, with the key wherever the program put the token."""
        key = self.server.upstream.key
        headers = {}
        for name, value in self.headers.items():
            if name.lower() in _KEY_HEADERS:
                if key and value.removeprefix("Bearer ") == meter.token:
                    headers[name] = value.replace(meter.token, key)
            elif not _NOT_PASSED_ON.fullmatch(name):
                headers[name] = " ".join(value.split())
        return headers

    def _call(self, meter: Meter, body: bytes) -> _Reply:
        """Makes the call. It is read to its end even if the program has gone, as it is billed."""
        upstream = self.server.upstream

        def pass_on(lines: bytes) -> None:
            lines = upstream.masked(lines)
            reply.reader.read_events(lines)
            self._write(b"%x\r\n%b\r\n" % (len(lines), lines))

        reply = _Reply(lambda head: self._begin(head, "Transfer-Encoding", "chunked"), pass_on)
        try:
            reply.head = upstream.post(self.path, self._headers(meter), body, reply.add)
        except OSError as error:
            reply.broken = self._broken(error)
            self.close_connection = True
        if reply.streamed and reply.kept and not reply.broken:
            pass_on(bytes(reply.kept))
        return reply

    def _pass_back(self, meter: Meter, head: Head, reply: _Reply, model: str) -> None:
        upstream, reader, failure = self.server.upstream, reply.reader, reply.broken
        content = b""
        if not (reply.streamed or failure):
            content = upstream.masked(bytes(reply.kept))
            reader.read_json(content)
        if head.status != 200 or reader.error:
            failure = upstream.read_failure(head.status, reader.error or content)
        self.server.served_model = reader.model or self.server.served_model
        meter.record(reader.usage(upstream.rates_for(model)), failure)
        if reply.streamed:
            if not reply.broken:
                self._write(b"0\r\n\r\n")
        elif failure and (reply.broken or failure.status in (401, 402, 403)):
            self._answer_for(failure)
        else:
            self._begin(head, "Content-Length", str(len(content)))
            self._write(content)

    def _begin(self, head: Head, name: str, value: str) -> None:
        kept = [pair for pair in head.headers if not _NOT_PASSED_ON.fullmatch(pair[0])]
        lines = [f"HTTP/1.1 {head.status} ", *map(": ".join, [*kept, (name, value)])]
        self._write(self.server.upstream.masked("\r\n".join([*lines, "", ""]).encode("latin-1")))

    def _write(self, content: bytes) -> None:
        try:
            self.wfile.write(content)
        except OSError:
            self.close_connection = True

    def _broken(self, error: OSError) -> Failure:
        why = str(error).encode(errors="replace")
        never = isinstance(error, NotConnected) and not self.server.reached
        status = UNREACHABLE if never else 502
        return Failure(status, clip(self.server.upstream.masked(why).decode(), 300))

    def _answer_for(self, failure: Failure) -> None:
        """Answers in the proxy's own words: a provider that refuses a key may quote parts of it.

        What a retry cannot mend is answered with 400, which programs do not retry.
        """
        self._refuse(502 if failure.transient else 400, "The model's endpoint failed.")

    def _refuse(self, status: int, message: str) -> None:
        kind = "api_error" if status >= 500 else "invalid_request_error"
        error = {"type": kind, "message": f"smartness-eval: {message}"}
        content = orjson.dumps({"type": "error", "error": error})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Connection", "close")
        self.end_headers()
        self._write(content)
