"""Splits Markdown into passages that can each be taken out: list items, paragraphs, table rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_ITEM = re.compile(r"\s*(?:[-*+•]\s|\d{1,3}(?:[.)]\s|、))")
_DECORATION = re.compile(r"[\s|:=*_-]*|\s*<!--.*-->\s*")
_ENDINGS = (".", "!", "?", "。", "！", "？", "；", "|")


@dataclass(slots=True)
class Passage:
    start: int  # the index of its first line
    end: int
    context: list[str]  # the headings and list items that it stands under

    def text(self, lines: Sequence[str]) -> str:
        first, *rest = lines[self.start : self.end]
        marker = _ITEM.match(first)
        return "\n".join([first[marker.end() if marker else 0 :], *rest]).strip()


def _continues(line: str, previous: str) -> bool:
    """Tells whether a line belongs with the one before it, as in wrapped text."""
    if _ITEM.match(line) or line.lstrip().startswith("|"):
        return False
    return line[0].isspace() or not previous.rstrip().endswith(_ENDINGS)


def split_passages(lines: Sequence[str]) -> list[Passage]:
    """Returns the passages in order. A code block belongs to the passage that leads up to it."""
    passages: list[Passage] = []
    above: dict[int, str] = {}  # by depth: headings from 1 to 6, then list items by their indent
    fenced = leads_up = False
    for number, line in enumerate(lines):
        fence = line.lstrip().startswith("```")
        code, fenced = fenced or fence, fenced != fence
        if not code and _DECORATION.fullmatch(line):
            continue
        heading = None if code else _HEADING.match(line)
        adjoins = leads_up and passages[-1].end == number
        if leads_up and (code or (adjoins and not heading and _continues(line, lines[number - 1]))):
            passages[-1].end = number + 1
            continue
        depth = len(heading[1]) if heading else 7 + min(len(line) - len(line.lstrip()), 16)
        above = {level: text for level, text in above.items() if level < depth}
        if leads_up := not heading:
            passages.append(Passage(number, number + 1, list(above.values())))
        above[depth] = (heading[2] if heading else line).strip()[:80]
    return passages
