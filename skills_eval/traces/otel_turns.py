"""Turns the spans of one agent run into a logged turn."""

from collections.abc import Iterator

from msgspec import Struct

from skills_eval.common.digest import digest
from skills_eval.model.message_formats import as_text
from skills_eval.model.transcript import Message, ToolCall
from skills_eval.traces.otel_messages import messages_of, parsed
from skills_eval.traces.otel_spans import Span
from skills_eval.traces.reading import Reading
from skills_eval.traces.session import Session
from skills_eval.traces.turn import LoggedTurn

_MOST_OPEN = 200  # conversations that wait for their next prompt


class TurnSpans(Struct, gc=False):
    root: Span | None = None  # the agent's own span
    steps: list[Span] = []  # requests and tool calls, in order of time
    wrapped: dict[str, Span] = {}  # by id: a span that reports it too
    delegated: set[str] = set()  # ids of the steps made inside a tool

    @property
    def first(self) -> Span:
        return self.root or self.steps[0]

    @property
    def start(self) -> float:
        return self.first.start if self.root or self.steps else 0

    def requests_and_calls(self) -> list[Span]:
        """Returns each step once, with what only the spans around or beside it say."""
        steps: list[Span] = []
        last = {outer.id: inner for inner, outer in self.wrapped.items()}
        for span in self.steps:
            inner = span
            while (
                last
                and (outer := self.wrapped.get(inner.id))
                and last.pop(outer.id, "") == inner.id
            ):
                _complete(span, inner := outer)
            twin = steps[-1] if steps and span.response_id else None
            if twin and twin.response_id == span.response_id and span.start < twin.end:
                _complete(twin, span)
            else:
                steps.append(span)
        return steps


def _complete(span: Span, other: Span) -> None:
    span.text = span.text or other.text
    span.cost_usd = span.cost_usd or other.cost_usd
    if not (span.input_tokens or span.output_tokens):
        span.input_tokens, span.output_tokens = other.input_tokens, other.output_tokens


class Conversations:
    """Gives each turn to the session of its conversation, so that its follow-up is known."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._open: dict[object, Session] = {}  # by the conversation's id, or its last exchange
        self._counting = Session(reading)  # without text, one session takes every turn

    def add(self, spans: TurnSpans) -> Iterator[LoggedTurn]:
        first, steps = spans.first, spans.requests_and_calls()
        if (
            not steps
            and spans.root
            and (first.input_tokens or first.output_tokens or first.reports_a_run)
        ):
            steps = [first]  # an agent that reports only its whole run
        steps = [span for span in steps if self._reading.first(span.trace, span.id)]
        new = self._reading.first(first.trace, spans.root and first.id, "turn")
        if not steps and not (new and first.error is not None):
            return  # a repeated export, or a chain that asked no model
        if self._reading.with_text:
            yield from self._add_with_text(spans, steps)
        else:
            self._counting.begin_turn(first.start, None)
            _Player(self._counting, spans).play(steps, [])
            yield from self._counting.finished()

    def _add_with_text(self, spans: TurnSpans, steps: list[Span]) -> Iterator[LoggedTurn]:
        first = spans.first
        own = [span for span in steps if span.role != "tool" and span.id not in spans.delegated]
        history, prompt, rest = _split(own[0] if own else first, first)
        conversation = next(filter(None, (span.conversation for span in (first, *steps))), "")
        key = conversation or _last_exchange(history)
        session = self._open.pop(key, None) or Session(self._reading)
        session.begin_turn(first.start, "", prompt, history)
        sole = self._reading.first(first.trace) and first.trace.isalnum()
        session.name_turn(first.trace[:32] if sole else digest(first.trace, first.id))
        _Player(session, spans).play(steps, rest)
        transcript = session.turn.transcript
        key = conversation or _last_exchange(transcript.messages if transcript else [])
        yield from session.finished(closing=not key)
        if key:
            yield from self._close(key)
            self._open[key] = session
        if len(self._open) > _MOST_OPEN:
            yield from self._close(next(iter(self._open)))

    def _close(self, key: object) -> list[LoggedTurn]:
        return self._open.pop(key).finished(closing=True) if key in self._open else []

    def close(self) -> Iterator[LoggedTurn]:
        if not self._reading.with_text:
            yield from self._counting.finished(closing=True)
        for key in list(self._open):
            yield from self._close(key)


def _last_exchange(messages: list[Message]) -> tuple[str, ...]:
    said = [m.content for m in messages if m.content and m.role in ("user", "assistant")]
    return tuple(said[-2:])


def _split(request: Span, root: Span) -> tuple[list[Message], str, list[Message]]:
    """Returns what a turn's first request was sent: before the prompt, the prompt, and after.

    Where the request has no prompt, the agent's own span may.
    """
    for span in (request, root):
        sent = messages_of(span.text, "input") if span.text else []
        for at in reversed(range(len(sent))):
            if sent[at].role == "user":
                return sent[:at], sent[at].content, sent[at + 1 :] if span is request else []
    return messages_of(request.text, "input"), as_text(root.text.get("input.value", "")), []


class _Player:
    """Plays the steps of one turn into a session."""

    def __init__(self, session: Session, spans: TurnSpans) -> None:
        self._session, self._spans = session, spans
        self._waiting: list[ToolCall] = []  # calls that have no result yet

    def play(self, steps: list[Span], sent_after_prompt: list[Message]) -> None:
        session, root = self._session, self._spans.root
        self._add(sent_after_prompt)
        for span in steps:
            shown = session.with_text and span.id not in self._spans.delegated
            (self._call if span.role == "tool" else self._request)(span, shown)
        last = root or steps[-1]
        if session.turn.error and steps[-1].role != "tool" and steps[-1].error is not None:
            return  # its last request failed
        if last.error is None:
            session.answered(last.end)
        elif last.role != "tool":
            session.turn_failed(last.error)

    def _add(self, messages: list[Message]) -> None:
        for message in messages:
            if message.role == "assistant":
                self._session.add_reply(message.content, message.tool_calls)
                self._waiting = list(message.tool_calls)
            elif message.role == "tool" and (call := self._take(message.tool_call_id, "")):
                self._session.add_result(call.id, message.content, False)

    def _take(self, call_id: object, name: str, arguments: object = None) -> ToolCall | None:
        """Removes and returns the waiting call with this id, or else the likest of this name."""
        found = [call for call in self._waiting if call_id and call.id == call_id]
        found += [c for c in self._waiting if (c.name, c.arguments) == (name, arguments)]
        found += [call for call in self._waiting if call.name == name]
        if found:
            self._waiting.remove(found[0])
        return found[0] if found else None

    def _request(self, span: Span, shown: bool) -> None:
        turn = self._session.turn
        turn.tokens += span.input_tokens + span.output_tokens
        turn.output_tokens += span.output_tokens
        turn.cost_usd += span.cost_usd
        if shown and self._waiting:  # the tools have no spans, so their results are only here
            sent = messages_of(span.text, "input")
            self._add([each for each in sent[-len(self._waiting) :] if each.role == "tool"])
        if span.error is not None:
            self._session.request_failed(span.name, span.error)
            return
        turn.messages += 1
        if shown:
            said = as_text(span.text.get("output.value", ""))
            self._add(messages_of(span.text, "output")[:1] or [Message("assistant", said)])

    def _call(self, span: Span, shown: bool) -> None:
        session, text = self._session, span.text
        session.turn.tools.append(span.name)
        if span.error is None:
            session.tool_succeeded(span.name)
            if not shown:
                return
        arguments = parsed(text.get("gen_ai.tool.call.arguments") or text.get("input.value"))
        result = as_text(text.get("gen_ai.tool.call.result", text.get("output.value", "")))
        failed = span.error is not None and session.tool_failed(
            span.name, result or span.error, lambda: arguments
        )
        if shown:
            call = self._take(text.get("gen_ai.tool.call.id"), span.name, arguments)
            if call is None:
                session.add_reply("", [call := ToolCall(span.name, arguments, span.id)])
            session.add_result(call.id, result or span.error or "", failed)
