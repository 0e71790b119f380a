"""Blocks as text for a terminal. Rich gets only `Text` objects, so it never reads markup."""

import re
import shutil
from collections.abc import Iterator
from io import StringIO

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from skills_eval.common.text import Lang
from skills_eval.reports import blocks

_WIDEST, _NARROW = 120, 78
_SHORTEST_BAR, _LONGEST_BAR = 10, 25
_QUOTED_LINES = 8
_WRAPS_FROM = 24  # a wider cell can wrap, so no column is dropped for it
_STYLES = {"plain": "none", "good": "green", "bad": "red", "warn": "yellow", "muted": "dim"}
# A line may break after a space or a Chinese character, but not before closing punctuation.
_UNBROKEN = re.compile(r"[（“]*(?:[^\s\u2e80-\uffef]+|.)[，。、；：！？）”]* *")


class _Prose:
    """Text that also wraps between Chinese characters, where Rich wraps only at spaces."""

    def __init__(self, text: Text) -> None:
        self._text = text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        breaks, used = [], 0
        for word in _UNBROKEN.finditer(self._text.plain):
            if used and used + cell_len(word[0].rstrip()) > options.max_width:
                breaks.append(word.start())
                used = 0
            used += cell_len(word[0])
        for line in self._text.divide(breaks):
            line.rstrip()
            line.overflow, line.end = "fold", "\n"
            yield line


def _hanging(*rows: tuple[Text, Text], gap: int = 1) -> Table:
    grid = Table.grid(padding=(0, gap), expand=True)
    grid.add_column(overflow="fold", max_width=28)
    grid.add_column(ratio=1)
    for lead, text in rows:
        grid.add_row(lead, _Prose(text))
    return grid


class _Writer:
    def __init__(self, lang: Lang, width: int) -> None:
        self._lang, self._width = lang, width

    def report(self, report: blocks.Report) -> Iterator[RenderableType]:
        yield _Prose(self.text(blocks.Span(report.title, strong=True)))
        yield from self.block(report.subtitle)
        for section in report.sections:
            if drawn := list(self._section(section)):
                yield Text()
                if section.title:
                    yield _Prose(self.text(section.title, "bold underline"))
                yield from drawn

    def _section(self, section: blocks.Section) -> Iterator[RenderableType]:
        for number, block in enumerate(section.blocks):
            if number and isinstance(block, blocks.Headline | blocks.Transcripts):
                yield Text()
            yield from self.block(block)

    def text(self, words: blocks.Words | blocks.Span, style: str = "") -> Text:
        span = blocks.as_span(words)
        own = f"bold {_STYLES[span.tone]}".removesuffix(" none") if span.strong else ""
        text = Text(blocks.one_line(span.text, self._lang))
        text.stylize(style or own or _STYLES[span.tone])
        if not span.code:
            text.highlight_regex(blocks.TYPED, "cyan")
        return text

    def block(self, block: blocks.Block) -> Iterator[RenderableType]:
        text = self.text
        match block:
            case blocks.Paragraph(parts) if parts:
                yield _Prose(Text.assemble((" · ", "dim")).join(map(text, parts)))
            case blocks.Headline(figure, caption, badge, bar):
                tone = bar.tone if bar else "warn"
                strong = [text(blocks.Span(part, tone, True)) for part in (figure, badge) if part]
                yield _Prose(Text("  ").join([*strong, text(caption)]))
            case blocks.Callout(title, body, tone):
                line = Text("  ").join([text(blocks.Span(title, tone, True)), text(body)])
                yield _hanging((self._mark(tone), line))
            case blocks.Items(items):
                for item in items:
                    yield _hanging((self._mark(item.tone), text(item.text)))
                    if item.detail:
                        yield Padding(_hanging((Text("→", "dim"), text(item.detail))), (0, 0, 0, 2))
            case blocks.Facts(pairs):
                yield _hanging(*((text(label, "dim"), text(fact)) for label, fact in pairs), gap=2)
            case blocks.Table():
                yield self._table(block)
            case blocks.SideBySide():
                yield from self._side_by_side(block)
            case blocks.Transcripts():
                yield from self._transcripts(block)

    def _mark(self, tone: blocks.Tone) -> Text:
        return self.text(blocks.Span(blocks.MARKS[tone], tone))

    def _fitting_columns(self, table: blocks.Table) -> list[int]:
        """Returns the columns to draw. Minor ones are dropped, the last first, to make room."""
        kept = [i for i, c in enumerate(table.columns) if self._width >= _NARROW or not c.minor]
        rows = [[column.title for column in table.columns], *(row.cells for row in table.rows)]
        widths = {i: max(self._cell(row[i], _SHORTEST_BAR).cell_len for row in rows) for i in kept}
        for minor in [i for i in reversed(kept) if table.columns[i].minor]:
            if sum(min(widths[i], _WRAPS_FROM) + 1 for i in kept) > self._width + 1:
                kept.remove(minor)
        return kept

    def _table(self, table: blocks.Table) -> Table:
        kept = self._fitting_columns(table)
        columns = [table.columns[i] for i in kept]
        titles = [self.text(column.title, "dim") for column in columns]
        rows = [[row.cells[i] for i in kept] for row in table.rows]
        # Bars take the room that the other cells leave.
        drawn = [titles, *([self._cell(cell, _SHORTEST_BAR) for cell in row] for row in rows)]
        widths = [max(cell.cell_len for cell in cells) for cells in zip(*drawn, strict=True)]
        spare, gaps = self._width - sum(widths), len(columns) - 1
        gap = 1 if gaps <= spare < 2 * gaps else 2
        bar = min(_SHORTEST_BAR + max(spare - gap * gaps, 0), _LONGEST_BAR)
        wrapped = widths.index(max(widths)) if spare < gaps else None
        grid = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="none")
        for column, title in zip(columns, titles, strict=True):
            side: JustifyMethod = "right" if column.numeric else "left"
            grid.add_column(title, justify=side, overflow="fold", no_wrap=column.numeric)
        for row in rows:
            cells = (self._cell(cell, bar) for cell in row)
            grid.add_row(*(_Prose(c) if i == wrapped else c for i, c in enumerate(cells)))
        return grid

    def _cell(self, cell: blocks.Cell, bar_width: int) -> Text:
        if isinstance(cell, blocks.Bar):
            before, interval, after = cell.drawn(bar_width)
            return Text.assemble((before, "dim"), (interval, _STYLES[cell.tone]), (after, "dim"))
        if isinstance(cell, blocks.Spark):
            return Text(cell.drawn(), "red" if cell.tone == "bad" else "cyan")
        return self.text(cell)

    def _heading(self, pair: blocks.SideBySide | blocks.Transcripts) -> Table:
        name = blocks.Span(pair.name, strong=True, code=True)
        heading = Text("  ").join(self.text(part) for part in (name, pair.change, pair.note))
        return _hanging((self._mark(pair.change.tone), heading))

    def _transcripts(self, pair: blocks.Transcripts) -> Iterator[RenderableType]:
        yield self._heading(pair)
        shared = [(self.text(turn.label, "dim"), self.text(turn.text)) for turn in pair.shared]
        yield Padding(_hanging(*shared, gap=2), (0, 0, 0, 2))
        grid = Table(box=box.MINIMAL, show_edge=False, expand=True, border_style="dim")
        for label in (blocks.BEFORE, blocks.AFTER):
            grid.add_column(self.text(label, "dim not bold"), ratio=1, overflow="fold")
        for number, step in enumerate(pair.steps):
            grid.add_row(*(self._turn(turn, first=not number) for turn in step.sides))
        if pair.steps:
            yield Padding(grid, (0, 0, 0, 1))
        if pair.footnote:
            yield Padding(_Prose(self.text(pair.footnote, "dim")), (0, 0, 0, 2))

    def _turn(self, turn: blocks.Turn | None, first: bool) -> Text:
        label = self.text(turn.label if turn else blocks.NO_TURN, "dim")
        mark = Text(f"{blocks.FIRST_DIFFERENCE} " * first, "bold yellow")
        return Text.assemble(mark, label, "  ", self._quote(turn.text if turn else ""))

    def _side_by_side(self, pair: blocks.SideBySide) -> Iterator[RenderableType]:
        yield self._heading(pair)
        grid = Table(box=box.MINIMAL, show_edge=False, expand=True, border_style="dim")
        for label, _ in pair.quotes:
            grid.add_column(self.text(label, "dim not bold"), ratio=1, overflow="fold")
        grid.add_row(*(self._quote(quote) for _, quote in pair.quotes))
        yield Padding(grid, (0, 0, 0, 1))

    def _quote(self, quote: str) -> Text:
        lines = [line for line in blocks.shown(quote, self._lang).splitlines() if line.strip()]
        if len(lines) > _QUOTED_LINES:
            lines[2 : 3 - _QUOTED_LINES] = ["…"]
        return Text("\n".join(lines).expandtabs(4))


def to_terminal(report: blocks.Report, lang: Lang, on_terminal: bool) -> str:
    screen = shutil.get_terminal_size((100, 24))
    width = min(screen.columns, _WIDEST)
    page = StringIO()
    console = Console(
        file=page,
        width=width,
        height=screen.lines,
        force_terminal=on_terminal,
        color_system="auto" if on_terminal else None,
    )
    writer = _Writer(lang, width)
    if report.notice:
        console.print(writer.text(blocks.Span(report.notice, "warn", True)), soft_wrap=True)
        console.print()
    for renderable in writer.report(report):
        console.print(renderable)
    if on_terminal and report.recap and page.getvalue().count("\n") > screen.lines:
        console.print()
        console.print(*writer.block(report.recap))
    return "".join(line.rstrip() + "\n" for line in page.getvalue().splitlines())
