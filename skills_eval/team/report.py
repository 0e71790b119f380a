"""Renders a team's report for people: what to do first, then the evidence."""

from collections import Counter
from collections.abc import Sequence

from skills_eval.common.text import Lang, Text, clip
from skills_eval.reports import blocks, formats
from skills_eval.reports.blocks import Block, Column, Item, Items, Row, Section, Span, Table, note
from skills_eval.team.issues import some
from skills_eval.team.model import (
    Conflict,
    JudgeSummary,
    Live,
    Measure,
    Overlap,
    TeamReport,
    Uptake,
)

_FIRST = 10
_SHORTEST_PASSAGE_BYTES = 60  # about ten words in either language; "You are a" tells nothing
_ROWS = 20
_AGENT_ROWS = 200
_TONES: dict[str, blocks.Tone] = {"error": "bad", "warning": "warn", "info": "muted"}


def _rest(count: int) -> list[Block]:
    return [note(Text("team.rest_in_json", count=count))] if count > 0 else []


def _table(
    titles: Sequence[str], rows: Sequence[Sequence[blocks.Cell]], limit: int, left_out: int = 0
) -> list[Block]:
    """Returns a table of the first rows. A title that starts with # heads a column of numbers."""
    columns = [Column(Text(f"team.column_{t.lstrip('#')}"), t.startswith("#")) for t in titles]
    shown: list[Block] = [Table(columns, [Row(cells) for cells in rows[:limit]])] if rows else []
    return shown + _rest(len(rows[limit:]) + left_out)


def _name(agent: str) -> Span:
    return Span(agent, code=True)


def _judge_facts(judge: JudgeSummary | None) -> list[Block]:
    if judge is None:
        return []
    counts = {"pairs": judge.pairs_judged, "refuted": len(judge.refuted_conflicts)}
    return [note(Text("team.judge_facts", model=judge.model, calls=judge.calls, **counts))]


def _opening(report: TeamReport) -> list[Block]:
    badge = Text("team.passes" if report.passed else "team.fails")
    parts = [
        Text(
            f"team.part_{name}", score=Text("team.not_measured") if part is None else f"{part:.2f}"
        )
        for name, part in report.score_parts.items()
    ]
    return [
        blocks.Headline(f"{report.overall_score:.2f}", Text("team.out_of_one"), badge),
        blocks.Paragraph([Span(part, "muted") for part in parts]),
        *_judge_facts(report.judge),
        *([Items([Item(reason, tone="bad") for reason in report.unmet])] if report.unmet else []),
    ]


def _issues(report: TeamReport) -> tuple[list[Block], list[Block]]:
    """Returns the short list of issues, with at most three of a kind, and the rest."""
    first: list[Item] = []
    later: list[Item] = []
    seen: Counter[str] = Counter()
    for issue in report.issues:
        seen[issue.code] += 1
        item = Item(issue.message, tone=_TONES[issue.severity])
        leads = issue.severity != "info" and seen[issue.code] <= 3 and len(first) < _FIRST
        (first if leads else later).append(item)
    lead: Block = Items(first) if first else note(Text("team.nothing_to_do"))
    return [lead], [Items(later[: 2 * _ROWS]), *_rest(len(later) - 2 * _ROWS)] if later else []


def _origin(conflict: Conflict) -> Text | str:
    if conflict.found_by == "judge":
        return Text("team.by_judge")
    return Text("team.confirmed") if conflict.confirmed else ""


def _conflicts(report: TeamReport) -> list[Block]:
    shown = [
        blocks.SideBySide(
            " ↔ ".join(c.agents),
            Span(_origin(c), "bad"),
            "",
            [*zip(c.agents, c.quotes, strict=True)],
        )
        for c in report.conflicts[:_ROWS]
    ]
    return [*shown, *_rest(len(report.conflicts[_ROWS:]) + report.conflicts_left_out)]


def _pairs(pairs: Sequence[Overlap], left_out: int) -> list[Block]:
    items = [
        Item(
            Text(
                "team.pair",
                a=o.agents[0],
                b=o.agents[1],
                domains=o.domain_overlap,
                text=o.text_similarity,
            ),
            Text("team.passage", passage=clip(o.shared_passage, 160))
            if len(o.shared_passage.encode()) >= _SHORTEST_PASSAGE_BYTES
            else "",
            "warn" if o.flagged else "muted",
        )
        for o in pairs[:_ROWS]
    ]
    return [Items(items), *_rest(len(pairs[_ROWS:]) + left_out)] if items else []


def _agents(report: TeamReport) -> list[Block]:
    weakest = sorted(report.agents, key=lambda agent: agent.boundary_score)
    rows: list[list[blocks.Cell]] = [
        [_name(a.id), a.kind, ", ".join(a.domains) or "–", f"{a.boundary_score:.2f}"]
        for a in weakest
    ]
    return _table(["agent", "kind", "domains", "#boundary"], rows, _AGENT_ROWS)


def _advice(report: TeamReport) -> list[Block]:
    weakest = sorted((a for a in report.agents if a.suggestion), key=lambda a: a.boundary_score)
    items = [Item(_name(agent.id), agent.suggestion) for agent in weakest[:_FIRST]]
    return [Items(items), *_rest(len(weakest) - _FIRST)] if items else []


def _figure(measure: Measure | None) -> blocks.Cell:
    if measure is None:
        return Span(Text("team.not_measured"), "muted")
    return "{:.2f} [{:.2f}, {:.2f}]".format(measure.value, *measure.confidence_interval)


def _uptake(rows: Sequence[Uptake]) -> list[Block]:
    items = [
        Item(
            clip(row.question, 200),
            Text("team.taken_by", agents=some(row.taken_by)) if row.taken_by else "",
        )
        for row in rows[:_FIRST]
    ]
    return [Items(items), *_rest(len(rows) - _FIRST)] if items else []


def _live(live: Live) -> list[Section]:
    scope = [
        [_name(a.id), *map(_figure, (a.boundary_score, a.refusal_outside, a.refusal_inside))]
        for a in live.agents
    ]
    trust = [
        [_name(a.id), *map(_figure, (a.refusal_on_edge, a.calibration_gap, a.consistency))]
        for a in live.agents
    ]
    measures = [
        note(Text("team.live_facts", model=live.model, calls=live.calls, budget=live.budget)),
        *_table(["agent", "#boundary", "#outside", "#inside"], scope, _AGENT_ROWS),
        note(Text("team.live_legend")),
        *_table(["agent", "#edge", "#calibration", "#consistency"], trust, _AGENT_ROWS),
    ]
    return [
        Section(Text("team.section_live"), measures),
        Section(Text("team.section_contested"), _uptake(live.contested_questions)),
        Section(Text("team.section_unanswered"), _uptake(live.unanswered_questions)),
    ]


def _page(report: TeamReport) -> blocks.Report:
    first, later = _issues(report)
    copies = sum(len(agent.also_found_in) for agent in report.agents)
    overlaps = _pairs(report.overlaps, report.overlaps_left_out)
    copied = _pairs(report.copies, report.copies_left_out)
    return blocks.Report(
        Text("team.title"),
        note(Text("team.subtitle", agents=len(report.agents), copies=copies)),
        [
            Section("", _opening(report)),
            Section(Text("team.section_first"), first),
            *(_live(report.live) if report.live else ()),
            Section(Text("team.section_conflicts"), _conflicts(report)),
            Section(Text("team.section_overlaps"), overlaps, folded=True),
            Section(Text("team.section_copies"), copied, folded=True),
            Section(Text("team.section_advice"), _advice(report), folded=True),
            Section(Text("team.section_later"), later, folded=True),
            Section(Text("team.section_agents"), _agents(report), folded=True),
        ],
    )


def render_report(report: TeamReport, form: str, lang: Lang, on_terminal: bool) -> str:
    return formats.render_report(_page(report), form, lang, on_terminal)
