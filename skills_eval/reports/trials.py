"""The data from which a page's script draws its list of trials, or its grid of variants."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import msgspec

from skills_eval.common.text import Lang, Text, printable, render
from skills_eval.model.run import CheckResult, TaskResult
from skills_eval.reports.blocks import Turn, abridged
from skills_eval.reports.content.figures import STATUS_TONES, duration
from skills_eval.reports.content.problems import urgency
from skills_eval.reports.content.turns import turns

_MAX_TEXT = 100_000
_ROLES = ("system", "user", "assistant", "tool", "tool_call", "reasoning", "command", "output")
_WORDS = (
    *("showing", "trial", "critical", "conversation", "empty", "cause", "link", "not_run"),
    *("files_changed", "no_files_changed", "change_added", "change_modified", "change_deleted"),
    *("kind_retrial", "kind_establish", "status_flaky", "status_broken"),
    *("only_case", "no_such_trial"),
)


class Conversation(msgspec.Struct, omit_defaults=True):
    turns: list[Turn]
    checks: list[tuple[str, str, bool, str]]  # status, name, critical, reason
    files: list[tuple[str, str, str]] | None = None  # path, change, diff; None without a folder


class Trial(msgspec.Struct, omit_defaults=True):
    id: str
    trial: int
    status: str
    kind: str  # the task's, or the purpose of a trial that a gate asked for
    dimensions: list[str]
    figures: list[str]
    reason: str
    conversations: list[Conversation]
    labels: list[str] = []  # its case is "broken" or "flaky"
    extra: bool = False  # a gate asked for it, so it is not scored


def trials_of(results: Sequence[TaskResult], labels: Mapping[str, Sequence[str]]) -> list[Trial]:
    """Returns the scored trials, the most urgent first, and then those that a gate asked for."""
    by_case = defaultdict[str, list[str]](list)
    for label, ids in labels.items():
        for name in ids:
            by_case[name].append(label)
    scored = sorted(
        (result for result in results if not _is_extra(result)),
        key=lambda result: (
            urgency(result)[:2],
            "broken" not in by_case[result.id],
            urgency(result),
        ),
    )
    return [_trial(result, by_case[result.id]) for result in (*scored, *filter(_is_extra, results))]


def grid_of(
    variants: Collection[Sequence[TaskResult]],
) -> list[tuple[str, bool, list[list[Trial]]]]:
    """Returns each case's id, whether the variants differ in it, and each variant's trials."""
    cases = defaultdict[str, list[list[Trial]]](lambda: [[] for _ in variants])
    for column, results in enumerate(variants):
        for result in results:
            cases[_text(result.id)][column].append(_trial(result, []))
    rows = [(name, len({*map(_outcome, cells)}) > 1, cells) for name, cells in cases.items()]
    return sorted(rows, key=lambda row: not row[1])


def page_data(lang: Lang, **data: object) -> str:
    """Returns the data as JSON with no `<`, so that nothing in it can end its element."""
    encoded = msgspec.json.encode({"words": _words(lang), "tones": STATUS_TONES, **data})
    return encoded.replace(b"<", rb"\u003c").decode()


def _is_extra(result: TaskResult) -> bool:
    return result.purpose in ("retrial", "establish")


def _outcome(trials: Sequence[Trial]) -> tuple[str, ...]:
    return tuple(sorted(trial.status for trial in trials if not trial.extra))


def _text(text: str) -> str:
    return printable(abridged(text, _MAX_TEXT))


def _trial(result: TaskResult, labels: list[str]) -> Trial:
    extra = _is_extra(result)
    return Trial(
        _text(result.id),
        result.trial,
        result.status,
        result.purpose if extra else result.kind,
        [printable(name) for name in result.shares],
        list(_figures(result)),
        _text(result.reason),
        list(_conversations(result)),
        labels,
        extra,
    )


def _conversations(result: TaskResult) -> Iterator[Conversation]:
    asked, answered = ("command", "output") if result.kind == "command" else ("user", "assistant")
    exchange = [Turn(asked, result.prompt), Turn(answered, result.reply)]
    every = [list(turns(messages)) for messages in result.transcripts] or [exchange]
    files = dict(enumerate(facts.changed_files for facts in result.transcript_facts))
    for number, own in enumerate(every):
        changed = files.get(number)
        yield Conversation(
            [Turn(turn.role, _text(turn.text), _text(turn.tool), turn.place) for turn in own],
            [_check(c) for c in result.checks if min(c.conversation, len(every) - 1) == number],
            None
            if changed is None
            else [(_text(f.path), f.change, _text(f.diff)) for f in changed],
        )


def _check(check: CheckResult) -> tuple[str, str, bool, str]:
    graded = check.criterion and check.score is not None
    grade = f"{10 * (check.score or 0):.0f}/10" if graded else ""
    name = " ".join(filter(None, [check.type, check.criterion, grade]))
    return check.status, _text(name), check.critical, _text(check.reason)


def _figures(result: TaskResult) -> Iterator[str]:
    if result.score is not None:
        yield f"{100 * result.score:.0f}/100"
    if result.latency_ms is not None:
        yield duration(result.latency_ms)
    if result.usage:
        yield f"{result.usage.input_tokens:,} + {result.usage.output_tokens:,} tokens"
    if result.cpu_seconds is not None:
        yield f"CPU {duration(1000 * result.cpu_seconds)}"
    if result.peak_memory_mb is not None:
        yield f"{result.peak_memory_mb:.0f} MB"


def _words(lang: Lang) -> dict[str, str]:
    keys = {key: key for key in _WORDS}
    keys |= {role: f"role_{role}" for role in _ROLES}
    keys |= {status: f"status_{status}" for status in STATUS_TONES}
    later = {name: f"{{{name}}}" for name in ("shown", "total", "case")}  # the script fills them in
    return {name: render(Text(f"reports.{key}", **later), lang) for name, key in keys.items()}
