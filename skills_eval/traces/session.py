"""Builds turns from the events of one conversation, the same way for every source."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from time import gmtime, strftime
from typing import TypeVar

from skills_eval.common.digest import digest
from skills_eval.model.transcript import Message, ToolCall, Transcript, without_thinking
from skills_eval.traces.failures import failed_call, provider_error_kind
from skills_eval.traces.reading import Reading
from skills_eval.traces.times import Time, seconds
from skills_eval.traces.turn import FailedRequest, LoggedTurn, ToolOutcome

T = TypeVar("T")
_EARLIER_TURNS = 20  # kept as a turn's history
_MAX_RESULT = 100_000  # characters
_SKILL_FILE = re.compile(r"([\w.-]+)[/\\]SKILL\.md")


class Session:
    """Takes a reader's events in order of time. The reader adds usage and calls to `turn`.

    Only where `with_text` is true does a reader decode text and hand it over.
    """

    def __init__(self, reading: Reading) -> None:
        self.with_text = reading.with_text
        self.turn = LoggedTurn(reading.source)
        self._finished: list[LoggedTurn] = []
        self._last: LoggedTurn | None = None  # held back until the next prompt is answered
        self._history: deque[list[Message]] = deque(maxlen=_EARLIER_TURNS)

    def begin_turn(
        self, time: Time, key: object, prompt: str = "", history: Sequence[Message] = ()
    ) -> None:
        """Begins a turn, whose id follows from `key`. A log may give the `history` itself."""
        began = seconds(time)
        self._replace_turn(LoggedTurn(self.turn.source, began))
        if not self.with_text:
            return
        if self._last and self._last.time and self._last.time <= began:
            self._last.follow_up, self._last.follow_up_after = prompt, began - self._last.time
        else:
            self._release()
        self.name_turn(digest(str(key).encode(errors="replace")))
        earlier = [*(history or chain.from_iterable(self._history))]
        self.turn.transcript = Transcript([*earlier, Message("user", prompt)], len(earlier))

    def name_turn(self, name: str) -> None:
        self.turn.id = f"{strftime('%Y%m%d', gmtime(self.turn.time))}-{name}"

    def end_turn(self) -> None:
        """Ends the turn, so that what follows before the next prompt belongs to none."""
        if self.turn.time or self.turn.outcomes:
            self._replace_turn(LoggedTurn(self.turn.source))

    def _replace_turn(self, new: LoggedTurn) -> None:
        turn, self.turn = self.turn, new
        if turn.transcript is None:
            self._finished.append(turn)
        else:
            self._release()
            turn.transcript.latency_ms, turn.transcript.skills_used = turn.latency_ms, turn.skills
            self._history.append(turn.transcript.messages[turn.transcript.given :])
            self._last = turn

    def _release(self) -> None:
        if self._last:
            self._finished.append(self._last)
            self._last = None

    def answered(self, time: Time | None) -> None:
        """Notes the first answer. A turn without one has no latency, however fast it failed."""
        turn = self.turn
        turn.error = ""
        if time and turn.time and turn.latency_ms is None:
            wait = seconds(time) - turn.time
            if wait >= 0:
                turn.latency_ms = round(wait * 1000, 0)

    def request_failed(self, model: str, error: str) -> None:
        """Notes a failed model request. It is the turn's error unless an answer follows."""
        self.turn.failed_requests.append(FailedRequest(model, provider_error_kind(error)))
        if self.turn.latency_ms is None:
            self.turn_failed(error)

    def turn_failed(self, error: str) -> None:
        self.turn.error = provider_error_kind(error)
        if self.with_text:
            self.turn.error_text = error[:_MAX_RESULT]

    def tool_succeeded(self, tool: str) -> None:
        if self.turn.outcomes:
            self.turn.outcomes.append(ToolOutcome(tool, self.turn.messages, None))

    def tool_failed(self, tool: str, error: str, arguments: Callable[[], object]) -> bool:
        """Notes a result that is marked as an error, and returns whether it is a failure."""
        failure = failed_call(tool, error, arguments)
        if failure or self.turn.outcomes:
            self.turn.outcomes.append(ToolOutcome(tool, self.turn.messages, failure))
        return failure is not None

    def add_reply(self, text: str, calls: Sequence[ToolCall] = (), continued: bool = False) -> None:
        """Adds a model message to the transcript or, if `continued`, a further part of the last."""
        if self.turn.transcript is None or not (text or calls):
            return
        messages = self.turn.transcript.messages
        if continued and messages[-1].role == "assistant":
            earlier = messages.pop()
            text, calls = f"{earlier.content}\n{text}".strip(), [*earlier.tool_calls, *calls]
        message = Message("assistant", text, list(calls))
        messages.append(without_thinking(message) if "think" in text else message)
        if self._last and messages[-1].content:
            self._last.follow_up_reply = messages[-1].content
            self._release()
        for call in calls:
            self._note_skills(call)

    def add_result(self, call_id: str | None, text: str, failed: bool) -> None:
        if self.turn.transcript is not None:
            messages = self.turn.transcript.messages
            if failed:
                self.turn.failed_results.append(len(messages))
            messages.append(Message("tool", text[:_MAX_RESULT], tool_call_id=call_id or ""))

    def add_skill(self, name: str) -> None:
        if name not in self.turn.skills:
            self.turn.skills.append(name)

    def _note_skills(self, call: ToolCall) -> None:
        """Notes a skill that is used through a tool for skills, or by reading its file."""
        for key, value in call.object_arguments.items():
            if (call.name, key) == ("Skill", "skill"):
                self.add_skill(str(value))
            elif call.name.lower() not in ("write", "edit") and "SKILL.md" in str(value):
                for name in _SKILL_FILE.findall(str(value)[:1000]):
                    self.add_skill(name)

    def finished(self, closing: bool = False) -> list[LoggedTurn]:
        """Hands over the turns that are complete: all of them when the log is `closing`."""
        if closing:
            self._replace_turn(LoggedTurn(self.turn.source))
            self._release()
        turns, self._finished = self._finished, []
        return turns


def follow(
    batches: Iterable[T], take: Callable[[T], None], *sessions: Session
) -> Iterator[LoggedTurn]:
    """Gives each batch to `take`, and yields the sessions' turns as they finish.

    A log that breaks off still gives the turns that it had.
    """
    failure = None
    try:
        for batch in batches:
            take(batch)
            for session in sessions:
                yield from session.finished()
    except Exception as error:
        failure = error
    for session in sessions:
        yield from session.finished(closing=True)
    if failure:
        raise failure
