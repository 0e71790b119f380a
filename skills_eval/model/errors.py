"""What can go wrong, sorted by whose fault it is, because that decides what gets scored."""

from enum import IntEnum

from skills_eval.common.text import Text, clip


class ExitCode(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_USAGE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


class EvalError(Exception):
    """Ends the program with a message and no traceback."""

    exit_code = ExitCode.INCOMPLETE


class InputError(EvalError):
    """A mistake in options, settings or a suite. The message has the file, place and remedy."""

    exit_code = ExitCode.BAD_USAGE


class RunStopped(EvalError):
    """No further call makes sense. Finished trials stay in the journal for `--resume`."""


class AgentUnavailable(RunStopped):
    """The agent cannot be reached, refuses the key, has no quota left or is unsafe to drive."""


class BudgetSpent(RunStopped):
    """The run has made as many calls as it was allowed."""


class TrialEnded(Exception):
    """Ends one trial without a grader's verdict."""

    def __init__(self, reason: Text | str = "") -> None:
        super().__init__(reason)
        self.reason = reason


class AgentFailed(TrialEnded):
    """The agent's own fault, such as a crash. The trial is `failed` and scores 0."""


class AgentTimedOut(AgentFailed):
    """No reply in time. The trial is tried once more alone, in case our load was the cause."""


class EndpointTimedOut(AgentTimedOut):
    """A time-out over the network, which is an outage if a trivial prompt times out too."""


class TrialError(TrialEnded):
    """Not the agent's fault: an outage, a rate limit, a broken grader. `error`, unscored."""


class RequestRejected(TrialError):
    """The provider will not serve this request. If it serves others, a repeat is `failed`."""


class TrialSkipped(TrialEnded):
    """The trial does not apply to this agent or these options. `skipped`, unscored."""


class TrialBlocked(TrialEnded):
    """Our sandbox stopped it, or a check cannot see what it must judge. `blocked`, unscored."""


def summary_of(error: BaseException) -> str:
    """An exception from somebody else's code, in one line."""
    return clip(f"{type(error).__name__}: {error}", 300)
