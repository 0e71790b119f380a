"""Blocks as GitHub's Markdown, short enough for a pull-request comment.

Every run is rendered this way, so nothing slow is imported here.
"""

import re
from collections.abc import Iterable, Iterator

from skills_eval.common.text import Lang, Text
from skills_eval.model.run import Run
from skills_eval.reports import blocks
from skills_eval.reports.content.limits import COMMENT
from skills_eval.reports.content.pages import run_report

# GitHub takes 65,536 characters in a comment. No one section may crowd out the others.
_MAX_PAGE, _SHARED = 60_000, 48_000
_MAX_SECTION, _RESERVED = 12_000, 2_000
_MAX_TEXT = 600
_BAR_WIDTH = 20
_MARKS = {"good": "✅ ", "bad": "❌ ", "warn": "⚠️ "}
_CODE_OR_WORD = re.compile(rf"{blocks.TYPED.pattern}|[!-_a-~]+")
# A backslash does not stop GitHub from making links, mentions, references and emoji of these.
_ACTIVE = re.compile(r"@|://|www\.|#\d|\bgh-\d|:[a-z+-][\w+-]*:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?=[-+= ]|$)")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;", "|": "&#124;"})


def code(line: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}" if line.strip() else line


def escape(line: str) -> str:
    """Escapes a line, so that it can only be read as text or code."""
    parts: list[str] = []
    done = 0
    for found in _CODE_OR_WORD.finditer(line):
        if found[1] or _ACTIVE.search(found[0]):
            between = _inert(line[done : found.start()])
            # Two code spans that touch would read as one longer fence.
            parts += [between or " " * bool(parts), code(found[1] or found[0])]
            done = found.end()
    return "".join(parts) + _inert(line[done:])


def _inert(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text)).translate(_ENTITIES)


def _table_line(cells: Iterable[str]) -> str:
    # Only a code span can still hold a bar, and there it would end the cell.
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _within(lines: Iterable[str], limit: int, cut: str) -> Iterator[str]:
    for line in lines:
        if (limit := limit - len(line) - 1) < 0:
            yield from ("", cut, "")
            return
        yield line


class _Writer:
    def __init__(self, lang: Lang) -> None:
        self._lang = lang

    def report(self, report: blocks.Report) -> str:
        cut = self._cell(Text("reports.cut_short"))
        page = [f"> {self._cell(report.notice)}", ""] if report.notice else []
        page += [f"## {self._cell(report.title)}", "", *self._block(report.subtitle), ""]
        sections = [section for section in report.sections if section.blocks]
        left = _SHARED
        for index, section in enumerate(sections, 1):
            later = len(sections) - index
            limit = min(max(left - later * _RESERVED, left // (later + 1)), _MAX_SECTION)
            page.append("\n".join(self._section(section, limit, cut)))
            left -= len(page[-1])
        return "\n".join(_within(page, _MAX_PAGE, cut))

    def _section(self, section: blocks.Section, limit: int, cut: str) -> Iterator[str]:
        title = self._cell(section.title)
        if section.folded:
            # Backslashes and backticks mean nothing inside an HTML tag.
            plain = blocks.one_line(section.title, self._lang)[:_MAX_TEXT].translate(_ENTITIES)
            yield from (f"<details><summary>{plain}</summary>", "")
        elif title:
            yield from (f"### {title}", "")
        drawn = filter(None, map(self._block, section.blocks))
        yield from _within((line for lines in drawn for line in (*lines, "")), limit, cut)
        if section.folded:
            yield from ("</details>", "")

    def _block(self, block: blocks.Block) -> list[str]:
        cell = self._cell
        match block:
            case blocks.Paragraph(parts):
                return [" · ".join(map(cell, parts))]
            case blocks.Headline(figure, caption, badge):
                strong = (f"**{cell(part)}**" for part in (figure, badge) if part)
                return [" · ".join([*strong, cell(caption)])]
            case blocks.Callout(title, text, tone):
                return [
                    f"{_MARKS.get(tone, '')}**{cell(title)}** · {cell(text)}".removesuffix(" · ")
                ]
            case blocks.Items(items):
                return [
                    f"- {cell(item.text)}" + (f"<br>→ {cell(item.detail)}" if item.detail else "")
                    for item in items
                ]
            case blocks.Facts(pairs):
                return [f"- **{cell(label)}**: {cell(value)}" for label, value in pairs]
            case blocks.Table():
                return self._table(block)
            case blocks.SideBySide(name, change, note, quotes):
                heading = filter(None, map(cell, (blocks.Span(name, code=True), change, note)))
                columns = [blocks.Column(label) for label, _ in quotes]
                row = blocks.Row([blocks.Span(quote, code=True) for _, quote in quotes])
                return [" · ".join(heading), "", *self._table(blocks.Table(columns, [row]))]
            case blocks.Transcripts():
                return list(self._transcripts(block))
        return []

    def _transcripts(self, pair: blocks.Transcripts) -> Iterator[str]:
        heading = (blocks.Span(pair.name, code=True), pair.change, pair.note)
        yield from (" · ".join(filter(None, map(self._cell, heading))), "")
        yield from (f"- {self._turn(turn)}" for turn in pair.shared)
        rows = [
            [blocks.FIRST_DIFFERENCE * (not number), *map(self._turn, step.sides)]
            for number, step in enumerate(pair.steps)
        ]
        if rows:
            titles = ["", self._cell(blocks.BEFORE), self._cell(blocks.AFTER)]
            yield from ("", *map(_table_line, [titles, ["---"] * 3, *rows]))
        if pair.footnote:
            yield from ("", self._cell(pair.footnote))

    def _turn(self, turn: blocks.Turn | None) -> str:
        if turn is None:
            return self._cell(blocks.NO_TURN)
        return f"{self._cell(turn.label)}: {self._cell(blocks.Span(turn.text, code=True))}"

    def _table(self, table: blocks.Table) -> list[str]:
        rows = [
            [self._cell(column.title) for column in table.columns],
            ["--:" if column.numeric else "---" for column in table.columns],
            *([self._cell(cell) for cell in row.cells] for row in table.rows),
        ]
        return [_table_line(row) for row in rows]

    def _cell(self, cell: blocks.Cell) -> str:
        if isinstance(cell, blocks.Bar):
            return code("".join(cell.drawn(_BAR_WIDTH)))
        if isinstance(cell, blocks.Spark):
            return code(cell.drawn())
        span = blocks.as_span(cell)
        line = blocks.abridged(blocks.one_line(span.text, self._lang), _MAX_TEXT)
        text = code(line) if span.code else escape(line)
        return f"**{text}**" if span.strong and text else text


def to_markdown(report: blocks.Report, lang: Lang) -> str:
    return _Writer(lang).report(report)


def render_markdown(run: Run, lang: Lang) -> str:
    return to_markdown(run_report(run, lang, COMMENT), lang)
