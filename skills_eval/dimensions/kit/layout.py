"""Lays out a prompt's material as paragraphs, lists and tables."""

from collections.abc import Iterable, Mapping, Sequence

from skills_eval.model.dimension import Draw


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(" | ".join(map(str, row)) for row in (header, *rows))


def listing(draw: Draw, items: Iterable[object]) -> str:
    return draw.local(", ", "、").join(map(str, items))


def labelled(draw: Draw, label: str, text: object) -> str:
    return f"{label}{draw.local(': ', '：')}{text}"


def quantities(draw: Draw, counts: Mapping[str, int]) -> str:
    return listing(draw, (f"{item} × {count}" for item, count in counts.items()))
