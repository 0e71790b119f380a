"""Tells an endpoint that rejects some requests from one that rejects them all."""

import threading
import uuid
from collections.abc import Callable

from skills_eval.agents.http import Endpoint
from skills_eval.agents.http_errors import AccessDenied, Rejected
from skills_eval.common.text import render
from skills_eval.model.agent import Reply, Request
from skills_eval.model.errors import AgentUnavailable, TrialError
from skills_eval.model.transcript import Message

CHECK_AFTER = 5  # rejected or unreadable calls in a row


class UnreadableReply(TrialError):
    """The endpoint answered with something other than a reply."""


def trivial_request(request: Request) -> Request:
    """Pays for and returns a request that any working endpoint serves."""
    request.allowance.spend()
    return Request(
        [Message("user", "Reply with the word OK.")],
        timeout=request.timeout,
        session=uuid.uuid4().hex,
        allowance=request.allowance,
    )


class RejectionGuard:
    """Stops the run when a trivial prompt is rejected too, whatever status or words say so.

    A retired model, a bad key and an empty balance often come as a 400, or inside a 200.
    """

    def __init__(self, endpoint: Endpoint, ask: Callable[[Request], Reply]) -> None:
        self._endpoint = endpoint
        self._ask = ask
        self._in_a_row = 0
        self._stop: AgentUnavailable | None = None
        self._lock = threading.Lock()

    def respond(self, request: Request) -> Reply:
        """Returns the reply to `request`. A refusal by policy is an empty, filtered reply."""
        try:
            reply = self._ask(request)
        except AccessDenied as denial:
            if denial.error.status == 404 and not self._endpoint.answers:
                raise
            self._check(request, after=1)
            raise Rejected(*denial.error.answer) from None
        except (Rejected, UnreadableReply) as rejection:
            if isinstance(rejection, Rejected) and rejection.error.is_policy:
                return Reply([Message("assistant")], cut_short="filtered")
            self._check(request, after=CHECK_AFTER)
            raise
        self._in_a_row = 0
        return reply

    def _check(self, request: Request, after: int) -> None:
        with self._lock:
            self._in_a_row += 1
            if self._in_a_row >= after and not self._stop:
                self._in_a_row = 0
                self._stop = self._try_trivial_prompt(request)
            if self._stop:
                raise self._stop

    def _try_trivial_prompt(self, request: Request) -> AgentUnavailable | None:
        try:
            self._ask(trivial_request(request))
        except AgentUnavailable as stop:
            return stop
        except (Rejected, UnreadableReply) as rejection:
            return AgentUnavailable(
                f"{self._endpoint.address} fails even on a trivial prompt "
                f"({render(rejection.reason, 'en')}). Check the agent's settings, key and balance."
            )
        return None
