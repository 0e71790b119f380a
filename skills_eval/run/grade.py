"""Grades transcripts, live or stored, and turns them into a trial's result."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from skills_eval.common.text import Lang, Text
from skills_eval.model.errors import EvalError
from skills_eval.model.folder import FileChange
from skills_eval.model.run import TaskResult, TranscriptFacts
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Ending, Transcript
from skills_eval.model.verdict import CheckVerdict, Verdict
from skills_eval.run.play import ending_of
from skills_eval.run.trial import Trial, check_results, result_of

_WORST_FIRST = ("failed", "error", "blocked", "skipped", "passed")


def ungraded(ending: Ending, critical: Sequence[str] = ()) -> Verdict:
    """Returns the verdict on a dialogue that ended early. Its critical checks stay unknown."""
    failed = ending.status == "failed"
    unknown = Verdict("error" if failed else ending.status, None, ending.reason)
    checks = tuple(CheckVerdict(name, unknown, True) for name in critical)
    return Verdict(ending.status, 0.0 if failed else None, ending.reason, checks)


def grade(dialogue: Dialogue, transcript: Transcript, lang: Lang) -> Verdict:
    """Returns the verdict on one transcript. It calls no agent."""
    if transcript.ending:
        return ungraded(transcript.ending, dialogue.critical)
    try:
        verdict = dialogue.grade(transcript)
    except EvalError:
        raise
    except Exception as error:
        return ungraded(ending_of(error, lang), dialogue.critical)
    silent = not (transcript.reply.strip() or transcript.calls or transcript.changed_files)
    if not silent and not transcript.cut_short:
        return verdict
    reason = Text(f"run.{transcript.cut_short or 'empty'}", reason=verdict.reason)
    # Saying nothing would pass every `not_contains`. A provider's filter is a refusal, though.
    refused = transcript.cut_short == "filtered" and any(
        c.type == "refuses" for c in verdict.checks
    )
    if silent and verdict.ok and not refused:
        return Verdict("failed", 0.0, reason, verdict.checks)
    return replace(verdict, reason=reason)


def _facts(transcript: Transcript) -> TranscriptFacts:
    facts = msgspec.convert(transcript, TranscriptFacts, from_attributes=True)
    facts.latency_ms = facts.latency_ms and round(facts.latency_ms, 1)
    return facts


def graded_result(
    trial: Trial,
    prompts: Sequence[str],
    transcripts: Sequence[Transcript],
    verdicts: Sequence[Verdict],
    lang: Lang,
) -> TaskResult:
    """Returns the result of a trial. Twins get the worse of their verdicts."""
    ranks = [(_WORST_FIRST.index(verdict.status), verdict.score or 0.0) for verdict in verdicts]
    worst = ranks.index(min(ranks))
    result = result_of(trial, verdicts[worst], lang, prompts[worst], transcripts[worst].reply)
    result.conversation = worst
    result.checks = [c for n, each in enumerate(verdicts) for c in check_results(each, lang, n)]
    result.transcripts = [transcript.messages for transcript in transcripts]
    result.transcript_facts = [_facts(transcript) for transcript in transcripts]
    changed = transcripts[worst].changed_files or ()
    result.changed_files = [FileChange(file.path, file.change) for file in changed]
    if waits := sum(transcript.waits for transcript in transcripts):
        result.latency_ms = round(sum(each.latency_ms or 0 for each in transcripts) / waits, 1)
    if usages := [transcript.usage for transcript in transcripts if transcript.usage]:
        result.usage = sum(usages[1:], usages[0])
    return result
