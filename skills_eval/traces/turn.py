"""A turn as a log has it, in one form for every source."""

from typing import NamedTuple

from msgspec import Struct

from skills_eval.model.transcript import Transcript, Usage


class FailedCall(NamedTuple):
    tool: str
    kind: str
    fingerprint: int  # equal where the error is the same


class FailedRequest(NamedTuple):
    model: str
    kind: str


class ToolOutcome(NamedTuple):
    tool: str
    request: int  # the number of the turn's model message that made the call
    failure: FailedCall | None


class LoggedTurn(Struct, gc=False):
    """A prompt, and all that the agent did about it.

    Work that answers no prompt in the window, such as a subagent's, has no `time`. It adds to the
    counts, but it is not counted or reviewed as a turn.
    """

    source: str
    time: float | None = None  # of the prompt, in epoch seconds
    latency_ms: float | None = None  # None where no answer came
    messages: int = 0  # model requests that were answered
    tokens: int = 0  # in and out, with the cache
    output_tokens: int = 0
    cost_usd: float = 0.0
    tools: list[str] = []  # a name for each call
    outcomes: list[ToolOutcome] = []  # from the first failed call on
    failed_requests: list[FailedRequest] = []
    error: str = ""  # the kind of error that the turn ended in

    # The rest is filled only in a reading with text.
    id: str = ""  # the date in UTC, a hyphen and a name that the log determines
    transcript: Transcript | None = None  # its `given` messages are the earlier turns
    failed_results: list[int] = []  # places in `transcript.messages`
    error_text: str = ""  # what the provider said, if the turn ended in an error
    skills: list[str] = []
    follow_up: str = ""  # the user's next prompt
    follow_up_reply: str = ""  # what the agent first said to that
    follow_up_after: float = 0.0  # seconds from this prompt to that one

    @property
    def prompt(self) -> str:
        return self.transcript.messages[self.transcript.given].content if self.transcript else ""

    @property
    def usage(self) -> Usage:
        return Usage(self.tokens - self.output_tokens, self.output_tokens, self.cost_usd or None)
