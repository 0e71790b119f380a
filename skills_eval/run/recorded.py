"""Turns a stored result back into transcripts, and tells whether it still fits a task."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import structs

from skills_eval.common.secrets import MASK
from skills_eval.inputs.suites.cases import opening_messages
from skills_eval.model.check import Check
from skills_eval.model.errors import AgentFailed, TrialSkipped
from skills_eval.model.run import CheckResult, TaskResult
from skills_eval.model.task import CaseTask, Conversation, Dialogue, Task, case_digest
from skills_eval.model.transcript import Message, Transcript
from skills_eval.model.verdict import Verdict
from skills_eval.run.dialogues import Checks
from skills_eval.run.play import new_transcript, take_turns


def stored_messages(result: TaskResult) -> list[list[Message]]:
    plain = [Message("user", result.prompt), Message("assistant", result.reply)]
    return result.transcripts or [plain]


def _with_system_of(part: Conversation, messages: Sequence[Message]) -> Conversation:
    system = messages[0].content if messages and messages[0].role == "system" else ""
    return structs.replace(part, system=system)


def is_unedited(task: Task, result: TaskResult) -> bool:
    """Tells whether the result is of this task as it is now, but for its system prompt."""
    if result.digest == task.digest or not isinstance(task, CaseTask):
        return result.digest == task.digest
    if result.asked:
        return (result.asked, result.graded) == (task.asked, task.graded)
    # Release 0.1 stored one digest of everything, so it is made again with the old prompt.
    as_then = list(map(_with_system_of, task.conversations, stored_messages(result)))
    return any(
        result.digest == case_digest(parts, judged)
        for parts in (task.conversations, as_then)
        for judged in (False, True)
    )


def asks_the_same(task: Task, result: TaskResult) -> bool:
    """Tells whether the result answers what the task asks now, however it is graded."""
    if is_unedited(task, result) or not isinstance(task, CaseTask):
        return is_unedited(task, result)
    if result.asked:
        return result.asked == task.asked
    now = [
        [*(m.content for m in opening_messages(part) if m.role == "user"), *part.follow_ups]
        for part in task.conversations
    ]
    return now == [
        [m.content for m in each if m.role == "user"] for each in stored_messages(result)
    ]


def _old_transcript(result: TaskResult, messages: list[Message], dialogue: Dialogue) -> Transcript:
    """Rebuilds a transcript that release 0.1 stored, which lacks its facts."""
    replies = sum(message.role == "assistant" for message in messages)
    last = messages[-1] if messages else Message("user")
    if result.score is None or last.role != "assistant" or not (last.content or last.tool_calls):
        raise TrialSkipped  # there is no telling why it ended
    transcript = new_transcript(dialogue)
    transcript.messages = messages
    transcript.given += sum(m.role == "system" for m in messages)
    transcript.given -= sum(m.role == "system" for m in dialogue.history)
    transcript.latency_ms = result.latency_ms and result.latency_ms * replies
    transcript.calls_visible = any(m.tool_calls for m in messages) or result.usage is not None
    return transcript


def stored_transcripts(result: TaskResult, dialogues: Sequence[Dialogue]) -> list[Transcript]:
    """Returns the result's transcripts. Raises TrialSkipped if they cannot be graded again."""
    stored = stored_messages(result)
    # The masked text may be the very leak that a check looks for.
    if len(stored) != len(dialogues) or MASK in repr((stored, result.transcript_facts)):
        raise TrialSkipped
    if result.status == "blocked" and not any(c.status == "blocked" for c in result.checks):
        raise TrialSkipped  # by our sandbox, which no check can undo
    if not result.transcript_facts:
        return [_old_transcript(result, *pair) for pair in zip(stored, dialogues, strict=True)]
    return [
        Transcript(messages, **structs.asdict(facts))
        for messages, facts in zip(stored, result.transcript_facts, strict=True)
    ]


def restore_state(dialogue: Dialogue, transcript: Transcript) -> None:
    """Repeats the agent's messages to a fresh dialogue, whose tools then end as they did."""
    if dialogue.files is not None:
        raise TrialSkipped  # its folder is gone
    offered = {tool.name for tool in dialogue.tools}

    def ask(so_far: Sequence[Message]) -> Sequence[Message]:
        rest = list(takewhile(lambda m: m.role != "user", transcript.messages[len(so_far) :]))
        ours = (n for n, m in enumerate(rest, 1) if any(c.name in offered for c in m.tool_calls))
        return rest[: next(ours, None)] or [Message("assistant")]

    again = new_transcript(dialogue)
    again.messages, again.given = transcript.messages[: transcript.given], transcript.given
    try:
        take_turns(dialogue, again, ask)
    except AgentFailed:
        raise TrialSkipped from None
    if [m.content for m in again.messages] != [m.content for m in transcript.messages]:
        raise TrialSkipped


class _StoredVerdict(Check):
    """Stands in for an unchanged check, where that cannot be run again or need not be."""

    stored: CheckResult
    check: Check | None  # tried first
    criterion: str

    def grade(self, transcript: Transcript) -> Verdict:
        try:
            if self.check:
                return self.check.grade(transcript)
        except TrialSkipped:
            if self.stored.score is None:
                raise
        return Verdict(self.stored.status, self.stored.score, self.stored.reason)


def with_stored_verdicts(result: TaskResult, rejudge: bool, number: int, checks: Checks) -> Checks:
    """Returns an unedited conversation's checks, each able to fall back on its stored verdict."""
    stored = [check for check in result.checks if check.conversation == number]
    if [check.type for check in stored] != [name for name, _ in checks]:
        if not rejudge and any(name == "judge" for name, _ in checks):
            raise TrialSkipped
        return checks
    return [
        (
            name,
            _StoredVerdict(
                was,
                None if name == "judge" and not rejudge and was.score is not None else check,
                was.criterion,
                critical=check.critical,
            ),
        )
        for was, (name, check) in zip(stored, checks, strict=True)
    ]
