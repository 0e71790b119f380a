"""Quotes a logged turn for a review."""

from collections.abc import Iterator
from datetime import UTC, datetime

from skills_eval.grading.reading.json_values import as_typed
from skills_eval.model.transcript import Transcript
from skills_eval.review.masking import excerpt, masked_value
from skills_eval.review.model import Example
from skills_eval.traces.turn import LoggedTurn

_EVIDENCE, _QUOTE, _MESSAGE, _TRANSCRIPT = 200, 500, 2000, 20_000  # characters
_EARLIER_MESSAGES = 6


def example_of(turn: LoggedTurn, evidence: str, with_transcript: bool) -> Example:
    """Returns the masked quotations of a turn that has a transcript."""
    transcript = turn.transcript
    assert transcript
    return Example(
        turn.id,
        datetime.fromtimestamp(turn.time or 0, UTC).isoformat(timespec="seconds"),
        excerpt(evidence, _EVIDENCE),
        excerpt(turn.prompt, _QUOTE),
        excerpt(_error(turn) or transcript.reply, _QUOTE),
        excerpt("\n\n".join(_lines(turn, transcript)), _TRANSCRIPT) if with_transcript else "",
    )


def _error(turn: LoggedTurn) -> str:
    return f"✗ {turn.error_text}" if turn.error and turn.error_text else ""


def _lines(turn: LoggedTurn, transcript: Transcript) -> Iterator[str]:
    start = max(0, transcript.given - _EARLIER_MESSAGES)
    for at, message in enumerate(transcript.messages[start:], start):
        if at == transcript.given > 0:
            yield f"──── {turn.id} ────"
        if message.content or not message.tool_calls:
            mark = " ✗" if at in turn.failed_results else ""
            yield f"[{message.role}{mark}] {excerpt(message.content, _MESSAGE)}"
        for call in message.tool_calls:
            yield f"[→ {call.name}] {excerpt(as_typed(masked_value(call.arguments)), _MESSAGE)}"
    if error := _error(turn):
        yield excerpt(error, _MESSAGE)
    if turn.follow_up:
        yield f"────\n\n[user] {excerpt(turn.follow_up, _MESSAGE)}"
    if turn.follow_up_reply:
        yield f"[assistant] {excerpt(turn.follow_up_reply, _QUOTE)}"
