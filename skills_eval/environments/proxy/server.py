"""A loopback server that holds the model's key and meters an agent program's calls.

    proxy = ModelProxy(Upstream("https://api.anthropic.com", key))  # from agents.programs.upstream
    with proxy.turn(request) as meter:
        run_the_program(base_url=proxy.url, api_key=meter.token)
    meter.raise_if_refused()
    if the_program_failed:
        meter.raise_if_upstream_failed()

A gateway that serves one trial after another is configured once with a `new_token()`, and each of
its turns is `proxy.turn(request, token)`. Outside a turn, a token is worth nothing.
"""

import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from typing import Any

from skills_eval.environments.proxy.endpoint import ModelEndpoint
from skills_eval.environments.proxy.meter import Meter
from skills_eval.environments.proxy.relay import Relay
from skills_eval.model.agent import Request

MAX_CALLS_PER_TRIAL = 100
SETTLE_SECONDS = 2.0


def new_token() -> str:
    """Returns a placeholder for an agent program to use as its key."""
    return f"smartness-eval-{secrets.token_hex(16)}"


class ModelProxy(ThreadingHTTPServer):
    """Serves from the moment it is made until `close`."""

    request_queue_size = 256

    def __init__(self, upstream: ModelEndpoint, max_calls: int = MAX_CALLS_PER_TRIAL) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream = upstream
        self.port = self.server_port
        self.url = f"http://127.0.0.1:{self.port}{upstream.path}"  # in place of the base URL
        self.served_model = ""
        self.reached = False
        self.asks_for_usage = True
        self._max_calls = max_calls
        self._meters: dict[str, Meter] = {}
        self._calls_by_session: dict[str, int] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @contextmanager
    def turn(self, request: Request, token: str = "") -> Iterator[Meter]:
        """Accepts calls with the meter's token while the block runs, and bills them to `request`.

        The turns of one `request.session` share the cap on a trial's calls.
        """
        made = self._calls_by_session.get(request.session, 0)
        meter = Meter(self.upstream, token or new_token(), request.allowance, self._max_calls, made)
        if self._meters.setdefault(meter.token, meter) is not meter:
            raise RuntimeError("A token serves one turn at a time.")
        try:
            yield meter
        finally:
            del self._meters[meter.token]
            meter.settle(0 if request.allowance.stopped.is_set() else SETTLE_SECONDS)
            if request.session:
                self._calls_by_session[request.session] = made + meter.calls

    def meter_for(self, token: str) -> Meter | None:
        return self._meters.get(token)

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        self.upstream.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a program that is ended hangs up
            super().handle_error(request, client_address)
