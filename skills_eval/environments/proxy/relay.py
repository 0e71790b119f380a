"""Handles one connection to the proxy: checks each call, passes it on and streams the reply."""

import re
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import TYPE_CHECKING, Any

import orjson
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProxyError, SSLError

from skills_eval.common.text import clip
from skills_eval.environments.proxy.endpoint import UNREACHABLE, Failure
from skills_eval.environments.proxy.meter import Meter
from skills_eval.environments.proxy.usage import ReplyReader

if TYPE_CHECKING:
    from skills_eval.environments.proxy.server import ModelProxy

MAX_BODY_MB = 64

_CALL = r"(/v1)?/(chat/completions|responses(/compact)?|messages(/count_tokens)?)(\?[!-~]*)?"
_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_NOT_PASSED_ON = re.compile(
    r"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|(set-)?cookie|location|date"
    r"|server|alt-svc|www-authenticate|content-length|(content|transfer|accept)-encoding",
    re.IGNORECASE,
)
_BROKEN = (OSError, HTTPError)
_NEVER_CONNECTED = (ConnectTimeoutError, SSLError, ProxyError)


def _whole_lines(response: BaseHTTPResponse) -> Iterator[bytes]:
    """Yields each line as soon as it is complete, so that no key is split between two pieces."""
    pending = bytearray()
    size = 0
    while chunk := response.read1(2**16, decode_content=True):
        size += len(chunk)
        if size > MAX_BODY_MB * 2**20:
            raise OSError(f"the reply is larger than {MAX_BODY_MB} MB")
        lines, newline, rest = chunk.rpartition(b"\n")
        if newline:
            yield bytes(pending + lines + newline)
            pending.clear()
        pending += rest
    if pending:
        yield bytes(pending)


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
            upstream = self.server.upstream
            try:
                response = upstream.post(self.path, self._headers(meter), sent)
            except _BROKEN as error:
                return self._fail(meter, self._broken(error))
            self.server.reached = True
            with response:
                if not (ask and response.status in (400, 422)):
                    return self._pass_back(meter, response, str(call.get("model")))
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

    def _pass_back(self, meter: Meter, response: BaseHTTPResponse, model: str) -> None:
        upstream, status = self.server.upstream, response.status
        streamed = status == 200 and "event-stream" in response.headers.get("Content-Type", "")
        reader, content, failure = ReplyReader(), b"", None
        pieces = map(upstream.masked, _whole_lines(response))
        try:
            if streamed:
                self._stream(response, pieces, reader)
            else:
                content = b"".join(pieces)
                reader.read_json(content)
        except _BROKEN as error:
            failure = self._broken(error)
            self.close_connection = True
        if status != 200 or reader.error:
            failure = upstream.read_failure(status, reader.error or content)
        self.server.served_model = reader.model or self.server.served_model
        meter.record(reader.usage(upstream.rates_for(model)), failure)
        if streamed:
            if not self.close_connection or not failure:
                self._write(b"0\r\n\r\n")
        elif failure and (self.close_connection or failure.status in (401, 402, 403)):
            self._answer_for(failure)
        else:
            self._begin(response, "Content-Length", str(len(content)))
            self._write(content)

    def _stream(
        self, response: BaseHTTPResponse, pieces: Iterator[bytes], reader: ReplyReader
    ) -> None:
        self._begin(response, "Transfer-Encoding", "chunked")
        for lines in pieces:
            reader.read_events(lines)
            # The reply is read to its end even if the program has gone, since it is billed anyway.
            self._write(b"%x\r\n%b\r\n" % (len(lines), lines))

    def _begin(self, response: BaseHTTPResponse, name: str, value: str) -> None:
        kept = [pair for pair in response.headers.items() if not _NOT_PASSED_ON.fullmatch(pair[0])]
        lines = [f"HTTP/1.1 {response.status} ", *map(": ".join, [*kept, (name, value)])]
        self._write(self.server.upstream.masked("\r\n".join([*lines, "", ""]).encode("latin-1")))

    def _write(self, content: bytes) -> None:
        try:
            self.wfile.write(content)
        except OSError:
            self.close_connection = True

    def _broken(self, error: Exception) -> Failure:
        why = str(error.__cause__ or error).encode(errors="replace")
        never = isinstance(error, _NEVER_CONNECTED) and not self.server.reached
        status = UNREACHABLE if never else 502
        return Failure(status, clip(self.server.upstream.masked(why).decode(), 300))

    def _fail(self, meter: Meter, failure: Failure) -> None:
        meter.record(None, failure)
        self._answer_for(failure)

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
