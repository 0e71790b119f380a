"""Lays out the report of `skills`: first what to mend or remove, then every skill."""

from skills_eval.common.text import Text, clip
from skills_eval.reports.blocks import (
    Block,
    Callout,
    Column,
    Item,
    Items,
    Paragraph,
    Report,
    Row,
    Section,
    Span,
    Table,
    note,
)
from skills_eval.skills.model import SkillRow, Survey

_FINDINGS, _ROWS = 20, 40  # on a terminal


def _findings(survey: Survey, whole: bool) -> list[Block]:
    if not survey.findings:
        said = "nothing_to_mend" if survey.skills else "no_skills"
        return [
            Callout(
                Text(f"skills.{said}"),
                Text(f"skills.{said}_next"),
                "good" if survey.skills else "warn",
            )
        ]
    shown = survey.findings if whole else survey.findings[:_FINDINGS]
    items = [
        # Findings in a row that have the same remedy show it once, at their end.
        Item(
            each.message,
            "" if after and after.next_step == each.next_step else each.next_step,
            "bad" if each.kind in ("unusable", "failing") else "warn",
        )
        for each, after in zip(shown, [*shown[1:], None], strict=True)
    ]
    return [Items(items), *_more(len(survey.findings) - len(shown))]


def _more(count: int) -> list[Block]:
    return [note(Text("skills.more", count=count))] if count else []


def _row(skill: SkillRow) -> Row:
    if skill.usable:
        state = Span(Text("skills.yes"), "warn" if skill.problems else "good")
    else:
        state = Span(Text("skills.no"), "bad")
    cells = [Span(clip(skill.name, 48), code=True), state, Span(f"{skill.prompt_tokens:,}")]
    if skill.uses is not None:
        cells += [
            Span(f"{skill.uses:,}"),
            Span(f"{skill.failures:,}", "bad" if skill.failures else "muted"),
        ]
    return Row([*cells, Span(Text(f"skills.source_{skill.source}"), "muted")])


def _table(survey: Survey, whole: bool) -> list[Block]:
    if not survey.skills:
        return []
    counts = ["tokens", *(["uses", "failures"] if survey.turns else [])]
    columns = [Column(Text("skills.column_skill")), Column(Text("skills.column_usable"))]
    columns += [Column(Text(f"skills.column_{name}"), numeric=True) for name in counts]
    columns.append(Column(Text("skills.column_source"), minor=True))
    ranked = sorted(
        survey.skills,
        key=lambda s: (s.source == "bundled", s.usable, -(s.uses or 0), -s.prompt_tokens),
    )
    shown = ranked if whole else ranked[:_ROWS]
    blocks: list[Block] = [Table(columns, list(map(_row, shown))), *_more(len(ranked) - len(shown))]
    return [
        *blocks,
        *([] if survey.turns else [note(Text("skills.no_logs", days=survey.window_days))]),
    ]


def survey_report(survey: Survey, whole: bool) -> Report:
    usable = sum(skill.usable for skill in survey.skills)
    facts = [
        Text("skills.usable_count", usable=usable, count=len(survey.skills)),
        Text("skills.prompt_cost", tokens=survey.prompt_tokens),
    ]
    if survey.turns:
        facts.append(Text("skills.logged_turns", turns=survey.turns, days=survey.window_days))
    return Report(
        Text("skills.title"),
        Paragraph([Span(fact, "muted") for fact in facts]),
        [
            Section(Text("skills.to_mend") if survey.findings else "", _findings(survey, whole)),
            Section(Text("skills.every_skill"), _table(survey, whole)),
            Section(
                "",
                [Items([Item(each, tone="warn") for each in survey.warnings])]
                if survey.warnings
                else [],
            ),
        ],
    )
