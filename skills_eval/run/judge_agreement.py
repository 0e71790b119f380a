"""Measures how often the judge agrees with a user's own labels."""

from contextlib import closing
from pathlib import Path

from msgspec import Struct

from skills_eval.common.secrets import redacted
from skills_eval.inputs.suites.cases import opening_messages, validate
from skills_eval.inputs.suites.files import Entry
from skills_eval.inputs.suites.labels import Labelled, read_labels
from skills_eval.model.run import Interval, TaskResult, TranscriptFacts
from skills_eval.model.task import CaseTask, Conversation
from skills_eval.model.transcript import Message
from skills_eval.model.verdict import PASSED
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.listener import Listener
from skills_eval.run.setup import Setup, make_judge
from skills_eval.run.trial import Trial, result_of
from skills_eval.scoring.intervals import wilson


class Rate(Struct):
    """A share from 0 to 1 of `n` replies, with its 95% interval."""

    value: float
    confidence_interval: Interval
    n: int


class Disagreement(Struct):
    id: str
    label: str
    judge: str
    reason: str
    prompt: str
    reply: str


class Agreement(Struct, kw_only=True):
    """A rate is None where no reply of its kind was graded."""

    judge: str
    agreement: Rate | None
    on_passes: Rate | None
    on_failures: Rate | None  # a judge that passes everything shows here
    disagreements: list[Disagreement]
    ungraded: list[str]
    problem: str = ""  # why some were not graded


def _trial(row: Labelled, entry: Entry, criterion: str, setup: Setup, number: int) -> Trial:
    given = {"criterion": row.criterion or criterion, "reference": row.reference, "min": row.min}
    check = {"type": "judge", **{key: value for key, value in given.items() if value is not None}}
    case = Conversation(input=row.input, system=row.system, context=row.context, checks=[check])
    validate(case, entry, setup.registry.checks)
    task = CaseTask(id=row.id, digest="new", dimensions={"": 1.0}, conversations=[case])
    asked = opening_messages(case)
    recorded = result_of(Trial(task, setup.variant), PASSED, setup.settings.lang)
    recorded.transcripts = [[*asked, Message("assistant", row.reply)]]
    recorded.transcript_facts = [TranscriptFacts(len(asked) - 1, context=row.context)]
    return Trial(task, setup.variant, number, "regrade", recorded=recorded)


def _rate(agreed: list[bool]) -> Rate | None:
    if not agreed:
        return None
    low, high = wilson(share := sum(agreed) / len(agreed), len(agreed))
    return Rate(round(share, 4), (round(low, 4), round(high, 4)), len(agreed))


def _disagreement(row: Labelled, result: TaskResult) -> Disagreement:
    label, judge = ("pass", "fail") if row.label else ("fail", "pass")
    reason = result.checks[0].reason
    return Disagreement(row.id, label, judge, reason, result.prompt, result.reply)


def judge_agreement(setup: Setup, labels: Path, criterion: str, listener: Listener) -> Agreement:
    """Has the judge grade each labelled reply, by its own criterion or else by `criterion`."""
    rows = read_labels(labels)
    trials = [_trial(row, entry, criterion, setup, n) for n, (row, entry) in enumerate(rows)]
    with closing(Coordinator(setup.worker("judge"), listener)) as coordinator:
        coordinator.worker.add_judge(judge := make_judge(setup))
        results = coordinator.run(trials)
    pairs = [(row, result) for (row, _), result in zip(rows, results, strict=True)]
    graded = [(row, result) for row, result in pairs if result and result.score is not None]
    agreed = [(row.label, row.label == (result.status == "passed")) for row, result in graded]
    reasons = (result.reason for _, result in pairs if result and result.score is None)
    found = Agreement(
        judge=str(judge.describe().get("model")) if judge else "",
        agreement=_rate([same for _, same in agreed]),
        on_passes=_rate([same for label, same in agreed if label]),
        on_failures=_rate([same for label, same in agreed if not label]),
        disagreements=[
            _disagreement(*pair) for pair, (_, same) in zip(graded, agreed, strict=True) if not same
        ],
        ungraded=[row.id for row, result in pairs if not result or result.score is None],
        problem=str(coordinator.stop or next(reasons, "")),
    )
    return redacted(found)
