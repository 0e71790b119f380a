"""Renders every question and reply of `team test`, as Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from skills_eval.common.secrets import redact
from skills_eval.common.text import Lang, Text, printable
from skills_eval.reports.blocks import one_line
from skills_eval.reports.markdown import code, escape
from skills_eval.team.measures import Exchange


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{printable(text)}\n{fence}"


def _reading(exchange: Exchange) -> Text:
    if not exchange.reply:
        return Text("team.read_error", problem=exchange.problem)
    if exchange.refused:
        return Text("team.read_refused")
    if exchange.right is None:
        return Text("team.read_answered")
    return Text("team.read_right" if exchange.right else "team.read_wrong")


def _paragraphs(exchanges: Sequence[Exchange], names: Sequence[str], lang: Lang) -> Iterator[str]:
    def line(key: str, **values: object) -> str:
        return escape(one_line(Text(key, **values), lang))

    yield f"# {line('team.transcript')}"
    order = {planned: n for n, planned in enumerate(dict.fromkeys(e.planned for e in exchanges))}
    ordered = sorted(exchanges, key=lambda e: (e.planned.agent, order[e.planned], e.run))
    for agent, own in groupby(ordered, lambda exchange: exchange.planned.agent):
        yield f"## {code(one_line(names[agent], lang))}"
        for (planned, prompt), runs in groupby(own, lambda e: (e.planned, e.prompt)):
            yield from (f"### {line(f'team.zone_{planned.zone}')}", _fenced(prompt))
            if answer := planned.question.answer:
                yield line("team.known_answer", answer=answer.reference)
            for exchange in runs:
                yield line("team.run", run=exchange.run + 1, reading=_reading(exchange))
                if exchange.reply:
                    yield _fenced(exchange.reply)


def render_transcript(exchanges: Sequence[Exchange], names: Sequence[str], lang: Lang) -> str:
    return redact("\n\n".join(_paragraphs(exchanges, names, lang))) + "\n"
