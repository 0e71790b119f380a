"""Reads a window and the one before it in one pass, and groups what went wrong."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import median

from skills_eval.common.text import Lang, render
from skills_eval.model.evidence import Source, Window
from skills_eval.review.detectors import KINDS, Problem, problems_in
from skills_eval.review.examples import example_of
from skills_eval.review.masking import masked
from skills_eval.review.model import Change, Example, Group, Review
from skills_eval.telemetry.findings import damage_findings
from skills_eval.traces.damage import label
from skills_eval.traces.period import Period
from skills_eval.traces.readers import read_sources
from skills_eval.traces.reading import Reading
from skills_eval.traces.turn import LoggedTurn

FEW_EXAMPLES = 3  # for each group
_MOST_EXAMPLES, _MOST_TRANSCRIPTS = 100, 500  # in HTML: for each group, and in all
_COSTLY_FACTOR, _COSTLY_TOKENS, _FEWEST_TURNS = 10, 20_000, 5


def review_logs(
    sources: Sequence[Source],
    window: Window,
    lang: Lang = "en",
    *,
    with_transcripts: bool = False,
    with_previous: bool = True,
    watch: Callable[[LoggedTurn], None] = lambda turn: None,
) -> Review:
    """Returns the review of a window. `watch` is shown each of its turns that has text."""
    before = window.start - (window.end - window.start) * with_previous
    reading = Reading(Period(Window(before, window.end)), with_text=True)
    collector = _Collector(window.start.timestamp(), with_transcripts, watch)
    review = collector.review
    for name, turns in read_sources(sources, reading):
        review.sources.append(name)
        for turn in turns:
            collector.add(turn)
        collector.add_costly_turns()
    collector.rank()
    review.window = window.start.isoformat(), window.end.isoformat()
    review.unknown_records = reading.unknown
    review.warnings = [render(each.message, lang) for each in damage_findings(reading.damage)]
    return review


def _has_text(turn: LoggedTurn) -> bool:
    return bool(turn.transcript and (turn.prompt or turn.transcript.reply))


class _Collector:
    def __init__(self, start: float, with_transcripts: bool, watch: Callable[[LoggedTurn], None]):
        self.review = Review()
        self._start, self._with_transcripts, self._watch = start, with_transcripts, watch
        self._groups: dict[tuple[str, str, str], Group] = {}
        self._examples = 0
        # Of the present source, since what is costly is known only when all of it is read.
        self._tokens: list[int] = []
        self._large: list[tuple[int, str, str, str]] = []  # tokens, id if current, tool, skill
        self._largest: list[tuple[int, int, Example]] = []  # a heap

    def add(self, turn: LoggedTurn) -> None:
        if turn.time is None:
            return
        current = turn.time >= self._start
        self.review.turns += current
        self.review.previous_turns += not current
        if current and _has_text(turn):
            self._watch(turn)
        else:
            self.review.turns_without_text += current
        skill = turn.skills[0] if turn.skills else ""
        for problem in problems_in(turn):
            group = self._count(problem, skill, turn.id if current else "")
            if current and len(group.examples) < self._room():
                self._examples += 1
                group.examples.append(example_of(turn, problem.evidence, self._with_transcripts))
        if turn.tokens:
            self._note_cost(turn, skill, current)

    def _room(self) -> int:
        many = self._with_transcripts and self._examples < _MOST_TRANSCRIPTS
        return _MOST_EXAMPLES if many else FEW_EXAMPLES

    def _count(self, problem: Problem, skill: str, turn_id: str) -> Group:
        """Adds a turn to its group. One from the window before comes without its id."""
        key = problem.kind, problem.tool, skill
        if (group := self._groups.get(key)) is None:
            names = masked(label(problem.tool)), masked(label(skill))
            group = self._groups[key] = Group(problem.kind, *names)
        if turn_id:
            group.count += 1
            group.turn_ids.append(turn_id)
        else:
            group.previous += 1
        return group

    def _note_cost(self, turn: LoggedTurn, skill: str, current: bool) -> None:
        self._tokens.append(turn.tokens)
        if turn.tokens < _COSTLY_TOKENS:
            return
        tool = Counter(turn.tools).most_common(1)[0][0] if turn.tools else ""
        self._large.append((turn.tokens, turn.id if current else "", tool, skill))
        full = len(self._largest) >= self._room()
        if current and not (full and turn.tokens <= self._largest[0][0]):
            example = example_of(turn, f"{turn.tokens:,} tokens", self._with_transcripts)
            keep = heapq.heapreplace if full else heapq.heappush
            keep(self._largest, (turn.tokens, len(self._large), example))

    def add_costly_turns(self) -> None:
        """Adds the turns of the source just read that took many times the usual tokens."""
        if len(self._tokens) >= _FEWEST_TURNS:
            limit = _COSTLY_FACTOR * median(self._tokens)
            examples = {example.id: example for _, _, example in self._largest}
            for tokens, turn_id, tool, skill in sorted(self._large, reverse=True):
                if tokens >= limit:
                    group = self._count(Problem("costly_turn", tool), skill, turn_id)
                    group.examples += [examples[turn_id]] if turn_id in examples else []
        self._tokens, self._large, self._largest = [], [], []

    def rank(self) -> None:
        review, groups = self.review, self._groups.values()
        totals: dict[str, Change] = defaultdict(lambda: Change(0, 0))
        for group in groups:
            totals[group.kind].count += group.count
            totals[group.kind].previous += group.previous
        review.kinds = {kind: totals[kind] for kind in KINDS}
        review.findings = sorted(
            (group for group in groups if group.count),
            key=lambda group: (-KINDS[group.kind] * group.count, group.kind, group.tool),
        )
        review.flagged_turns = len({each for group in groups for each in group.turn_ids})
