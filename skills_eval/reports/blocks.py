"""What a report is made of, whatever its format.

All text in a block is plain and untrusted: each renderer translates and escapes it. The one
convention is that `backticks` in a sentence mark something to type.
"""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from skills_eval.common.text import Lang, Text, printable, render

Words = Text | str
Tone = Literal["plain", "good", "bad", "warn", "muted"]

MARKS: dict[Tone, str] = {"good": "✓", "bad": "✗", "warn": "!", "plain": "•", "muted": "•"}
FIRST_DIFFERENCE = "≠"
BEFORE, AFTER, NO_TURN = Text("reports.before"), Text("reports.after"), Text("reports.no_turn")
TYPED = re.compile(r"`([^`\n]+)`")
_SPARK_LEVELS = "▁▂▃▄▅▆▇█"
_LEAST_SPARK_RANGE = 20.0  # points, so that noise is not drawn as a cliff


class Span(Struct):
    text: Words
    tone: Tone = "plain"
    strong: bool = False
    code: bool = False  # an id, a path or a quotation, shown to the letter


class Bar(Struct):
    """A score from 0 to 100 within its interval."""

    score: float
    low: float
    high: float
    tone: Tone = "plain"

    def drawn(self, width: int) -> tuple[str, str, str]:
        """Returns the track before the interval, the interval, and the track after it."""
        low, at, high = (
            min(max(int(value / 100 * width), 0), width - 1)
            for value in (self.low, self.score, self.high)
        )
        return "·" * low, "━" * (at - low) + "●" + "━" * (high - at), "·" * (width - 1 - high)


class Spark(Struct):
    """Scores in order of time; None where one was not measured."""

    scores: Sequence[float | None]
    tone: Tone = "plain"

    def heights(self) -> list[float | None]:
        """Returns each score's height, from 0 to 1."""
        known = [score for score in self.scores if score is not None] or [0.0]
        span = max(max(known) - min(known), _LEAST_SPARK_RANGE)
        floor = min(max((max(known) + min(known) - span) / 2, 0), 100 - span)
        return [None if score is None else (score - floor) / span for score in self.scores]

    def drawn(self) -> str:
        top = len(_SPARK_LEVELS) - 1
        return "".join("·" if h is None else _SPARK_LEVELS[round(h * top)] for h in self.heights())


Cell = Words | Span | Bar | Spark


class Paragraph(Struct):
    parts: Sequence[Words | Span]  # with " · " between them


class Headline(Struct):
    figure: Words
    caption: Words
    badge: Words = ""
    bar: Bar | None = None


class Callout(Struct):
    title: Words
    text: Words
    tone: Tone = "plain"


class Item(Struct):
    text: Words | Span
    detail: Words = ""
    tone: Tone = "plain"


class Items(Struct):
    items: Sequence[Item]


class Facts(Struct):
    pairs: Sequence[tuple[Words, Words | Span]]


class Column(Struct):
    title: Words = ""
    numeric: bool = False
    minor: bool = False  # left out on a phone or a narrow terminal


class Row(Struct):
    cells: Sequence[Cell]
    details: Sequence["Block"] = ()  # opened from the row, in HTML only


class Table(Struct):
    columns: Sequence[Column]
    rows: Sequence[Row]


class SideBySide(Struct):
    name: str
    change: Span
    note: Words
    quotes: Sequence[tuple[Words, str]]  # each under its label
    context: tuple[Words, str] | None = None  # opened on request, in HTML only


class Turn(Struct, array_like=True):
    role: str  # a message's, or "tool_call", "reasoning", "command" or "output"
    text: str
    tool: str = ""
    place: str = ""  # as in "1/3", among calls that were made together

    @property
    def label(self) -> Text:
        return Text("reports.pair", name=Text(f"reports.role_{self.role}"), value=self.tool)


class Step(Struct):
    """Two turns that stand side by side. One is None where only the other side has a turn."""

    before: Turn | None
    after: Turn | None

    @property
    def sides(self) -> tuple[Turn | None, Turn | None]:
        return self.before, self.after

    @property
    def differs(self) -> bool:
        return len({turn and (turn.role, turn.tool, turn.text) for turn in self.sides}) > 1


class Transcripts(Struct):
    """One conversation of a task, before and after. `steps` begin at the first difference."""

    name: str
    change: Span
    note: Words
    shared: Sequence[Turn]
    steps: Sequence[Step]
    footnote: Words = ""


class Diff(Struct):
    """HTML only: lines that begin with `+` were added, and those with `-` removed."""

    name: str
    change: Words
    lines: Sequence[str]
    folded: bool = False


class Radar(Struct):
    """HTML only: a score on each axis."""

    label: Words
    axes: Sequence[tuple[Words, Bar]]


class Chart(Struct):
    """HTML only: scores within their band, each with its ISO time."""

    label: Words
    points: Sequence[tuple[str, Bar]]
    falls: Sequence[int] = ()  # the points at which a fall happened


class TrialsLink(Struct):
    """HTML only: filters the list of trials."""

    label: Words
    filters: dict[str, str]


Block = (
    Paragraph
    | Headline
    | Callout
    | Items
    | Facts
    | Table
    | SideBySide
    | Transcripts
    | Diff
    | Radar
    | Chart
    | TrialsLink
)


class Section(Struct):
    title: Words  # "" for the opening one
    blocks: Sequence[Block]  # a section with none is left out
    folded: bool = False  # closed until asked for, where the format can do that


class Report(Struct):
    title: Words
    subtitle: Paragraph
    sections: Sequence[Section]
    notice: Words = ""  # the very first line
    recap: Paragraph | None = None  # ends a terminal report whose top has scrolled away
    labels: dict[str, list[str]] = {}  # the "broken" and "flaky" cases, for a page's list of trials


def note(text: Words) -> Paragraph:
    return Paragraph([Span(text, "muted")])


def as_span(text: Words | Span) -> Span:
    return text if isinstance(text, Span) else Span(text)


def shown(text: Words, lang: Lang) -> str:
    return printable(render(text, lang))


def one_line(text: Words, lang: Lang) -> str:
    return " ".join(shown(text, lang).split())


def abridged(text: str, limit: int) -> str:
    """Cuts out the middle. More of the end is kept, as a reply's answer tends to come last."""
    if len(text) <= limit:
        return text
    start = limit // 3
    return f"{text[:start]} … {text[start + 3 - limit :]}"
