"""Repeats a call that failed for a passing reason, within the run's budget."""

import random
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from skills_eval.model.agent import Allowance

if TYPE_CHECKING:
    from tenacity import RetryCallState

T = TypeVar("T")

MAX_ATTEMPTS = 10
MAX_WAIT_SECONDS = 90  # in all, for one call
MAX_RATE_LIMIT_SECONDS = 300  # the same under a rate limit, which is usually counted by the minute


class TransientError(Exception):
    """A failure that another attempt may not have."""

    def __init__(self, problem: str, rate_limited: bool = False, retry_after: float = 0.0) -> None:
        super().__init__(problem)
        self.rate_limited = rate_limited
        self.retry_after = retry_after


def _failure(state: "RetryCallState") -> TransientError:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, TransientError)
    return failure


def _pause(state: "RetryCallState") -> float:
    failure = _failure(state)
    first, longest = (0.25, 30) if failure.rate_limited else (0.05, 3)
    backoff: float = min(first * 2 ** (state.attempt_number - 1), longest)
    return max(failure.retry_after, backoff * random.uniform(0.7, 1))


def _is_hopeless(state: "RetryCallState") -> bool:
    failure = _failure(state)
    limit = MAX_RATE_LIMIT_SECONDS if failure.rate_limited else MAX_WAIT_SECONDS
    waited = (state.seconds_since_start or 0) + state.upcoming_sleep
    too_long = waited > limit or failure.retry_after > MAX_WAIT_SECONDS
    return too_long or state.attempt_number >= MAX_ATTEMPTS


def retry(call: Callable[[], T], failure: TransientError, allowance: Allowance) -> T:
    """Repeats `call`, which has just raised `failure`. Raises the last TransientError.

    The first attempt is the caller's, so a run without faults never imports tenacity.
    """
    from tenacity import Retrying, retry_if_exception_type

    known = [failure]

    def attempt() -> T:
        if known:
            raise known.pop()
        allowance.spend()
        return call()

    return Retrying(
        retry=retry_if_exception_type(TransientError),
        wait=_pause,
        stop=_is_hopeless,
        sleep=allowance.wait,
        reraise=True,
    )(attempt)
