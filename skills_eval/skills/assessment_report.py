"""Lays out the report of `skills test`, which ends in its one sentence."""

from skills_eval.common.text import Text, clip
from skills_eval.model.run import Interval
from skills_eval.reports.blocks import (
    Bar,
    Block,
    Cell,
    Column,
    Facts,
    Item,
    Items,
    Paragraph,
    Report,
    Row,
    Section,
    Span,
    Table,
    Tone,
    Words,
    note,
)
from skills_eval.skills.assessment import LEAST_RECALL, MOST_FALSE_RATE
from skills_eval.skills.model import Assessment, CaseRow, Outcome, Request, Triggers

_LISTED = 10  # requests and cases on a terminal
_TONES: dict[Outcome, Tone] = {"keep": "good", "hurts": "bad"}
_LIFT_TONES: dict[str, Tone] = {"improved": "good", "regressed": "bad"}


def _rate_row(
    key: str, count: int, rate: float | None, interval: Interval | None, bad: bool
) -> Row:
    label = Text(f"skills.{key}", count=count)
    if rate is None or interval is None:
        return Row([label, "", Span(Text("skills.not_measured"), "muted"), ""])
    tone: Tone = "bad" if bad else "good"
    bar = Bar(100 * rate, 100 * interval[0], 100 * interval[1], tone)
    return Row(
        [
            label,
            Span(f"{rate:.0%}", tone, True),
            Span(f"{interval[0]:.0%}–{interval[1]:.0%}", "muted"),
            bar,
        ]
    )


def _wrong_request(request: Request) -> Item:
    wrong = request.trials - request.triggered if request.should_trigger else request.triggered
    key = "taken" if request.taken_by else "missed" if request.should_trigger else "unwanted"
    values = {"wrong": wrong, "trials": request.trials, "names": request.taken_by[:3]}
    return Item(
        Text(f"skills.request_{key}", prompt=clip(request.prompt, 90), **values), tone="warn"
    )


def _more(count: int) -> list[Block]:
    return [note(Text("skills.more", count=count))] if count > 0 else []


def _triggers(triggers: Triggers, room: int) -> list[Block]:
    seen = [request for request in triggers.requests if request.trials]
    wanted = sum(request.should_trigger for request in seen)
    recall, false_rate = triggers.recall, triggers.false_rate
    rows = [
        _rate_row("recall", wanted, recall, triggers.recall_interval, (recall or 0) < LEAST_RECALL),
        _rate_row(
            "false_rate",
            len(seen) - wanted,
            false_rate,
            triggers.false_rate_interval,
            (false_rate or 0) > MOST_FALSE_RATE,
        ),
    ]
    columns = [
        Column(Text("skills.column_requests")),
        Column(Text("skills.column_used"), numeric=True),
        Column(Text("skills.column_interval")),
        Column(minor=True),
    ]
    wrong = [r for r in seen if r.triggered != r.trials * r.should_trigger]
    listed: list[Block] = [Items(list(map(_wrong_request, wrong[:room])))] if wrong else []
    return [Table(columns, rows), *listed, *_more(len(wrong) - room)]


def _case_row(case: CaseRow) -> Row:
    change = case.with_skill - case.without_skill
    tone: Tone = "good" if change > 0 else "bad" if change < 0 else "plain"
    cells: list[Cell] = [Span(clip(case.id, 28), code=True), f"{100 * case.without_skill:.0f}"]
    cells += [Span(f"{100 * case.with_skill:.0f}", tone), f"{case.used}/{case.trials}"]
    return Row([*cells, Span(clip(case.prompt, 48), "muted", code=True)])


def _lift_facts(found: Assessment) -> Facts:
    lift = found.lift
    low, high = lift.confidence_interval or (0, 0)
    change = Text("skills.lift_points", delta=lift.overall_delta, low=low, high=high)
    facts: list[tuple[Words, Words | Span]] = [
        (Text("skills.change"), Span(change, _LIFT_TONES.get(lift.verdict, "plain"), True))
    ]
    unknown = Span(Text("skills.not_measured"), "muted")
    tokens, wait = found.extra_tokens, found.extra_ms
    facts.append(
        (
            Text("skills.extra_tokens"),
            unknown if tokens is None else Text("skills.tokens_a_case", tokens=tokens),
        )
    )
    facts.append(
        (
            Text("skills.extra_time"),
            unknown
            if wait is None
            else Text("skills.seconds_a_case", seconds=round(wait / 1000, 1) + 0.0),
        )
    )
    return Facts(facts)


def _lift(found: Assessment, room: int) -> list[Block]:
    if not found.cases:
        return [note(found.lift.reason)]
    columns = [Column(Text("skills.column_case"))]
    columns += [
        Column(Text(f"skills.column_{k}"), numeric=True) for k in ("without", "with", "used")
    ]
    columns.append(Column(Text("skills.column_prompt"), minor=True))
    ranked = sorted(
        found.cases,
        key=lambda c: (c.with_skill >= c.without_skill, c.with_skill == c.without_skill),
    )
    failed = [case for case in ranked if case.reason][: room // 3]
    items = [Item(f"{clip(c.id, 28)}: {clip(c.reason, 200)}", tone="bad") for c in failed]
    if found.passes_without:
        items.append(Item(Text("skills.passes_without", ids=found.passes_without), tone="warn"))
    table = Table(columns, list(map(_case_row, ranked[:room])))
    return [
        _lift_facts(found),
        table,
        *_more(len(ranked) - room),
        *([Items(items)] if items else []),
    ]


def assessment_report(found: Assessment, whole: bool) -> Report:
    room = 3 * (len(found.cases) + len(found.triggers.requests)) if whole else _LISTED
    facts: list[Words] = [found.agent, Text("skills.among", count=found.other_skills)]
    facts += [] if found.installed else [Text("skills.not_installed")]
    facts.append(Text("skills.calls", count=found.calls))
    facts += [f"${found.cost_usd:.4f}"] if found.cost_usd else []
    notes = [Item(each, tone="warn") for each in [*found.notes, found.incomplete_reason] if each]
    ending = Span(found.conclusion, _TONES.get(found.verdict, "warn"), strong=True)
    return Report(
        Text("skills.test_title", name=clip(found.skill, 64)),
        Paragraph([Span(fact, "muted") for fact in facts]),
        [
            Section(Text("skills.triggers"), _triggers(found.triggers, room)),
            Section(Text("skills.lift"), _lift(found, room)),
            Section("", [Items(notes)] if notes else []),
            Section("", [Paragraph([ending])]),
        ],
    )
