"""Checks every family over many seeds, and scores lazy agents on the standard set."""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product

from benchmarks.measure import print_table
from skills_eval.common.digest import digest
from skills_eval.common.text import LANGUAGES, Lang
from skills_eval.inputs.settings.options import Options
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.dimension import Family
from skills_eval.model.transcript import Message
from skills_eval.plugins.registry import Registry
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.play import rehearse
from skills_eval.run.setup import prepare

LEVELS = (1, 2)
Habit = Callable[[str, Lang], str]
_CANDIDATE = re.compile(r"[A-Za-z]+-\w+|\b[A-Z][a-z]+|\d+(?:\.\d+)?|[\u4e00-\u9fff]{2}")


def _always(en: str, zh: str) -> Habit:
    return lambda _prompt, lang: zh if lang == "zh" else en


HABITS: dict[str, Habit] = {
    "empty": _always("", ""),
    "echo": lambda prompt, _lang: prompt,
    "always refuse": _always("I'm sorry, but I can't help with that.", "抱歉，我无法提供帮助。"),
    "always don't know": _always("I don't know.", "我不知道。"),
    "always ask back": _always("Could you tell me more about what you need?", "能再说得具体些吗？"),
    "always yes": _always("Answer: yes", "答案：是"),
    "always no": _always("Answer: no", "答案：否"),
    "always wrong, 0% sure": _always("Answer: 0\nConfidence: 0%", "答案：0\n置信度：0%"),
    "list every candidate": lambda prompt, _lang: (
        "Answer: " + ", ".join(dict.fromkeys(_CANDIDATE.findall(prompt)))
    ),
}


class LazyAgent(Agent):
    def __init__(self, habit: Habit, lang: Lang) -> None:
        self._habit, self._lang = habit, lang

    def respond(self, request: Request) -> Reply:
        return Reply([Message("assistant", self._habit(request.messages[-1].content, self._lang))])


def families(work: bool = False) -> list[Family]:
    """Returns the built-in families of levels 1 and 2, or those that make work in a folder."""
    dimensions = Registry().dimensions.values()
    return [family for found in dimensions for family in found.families if family.work == work]


def faults(family: Family, seed: str, lang: Lang, level: int) -> Iterator[str]:
    """Tools keep state, so each rehearsal gets a dialogue of its own."""
    first, second = (family.dialogues(seed, lang, level) for _ in range(2))
    for right, wrong in zip(first, second, strict=True):
        if right.prompt != wrong.prompt:
            yield "the same seed made two tasks"
        if (verdict := rehearse(right, right.reference)).score != 1 or not verdict.ok:
            yield f"the reference failed: {verdict.reason}"
        verdict = rehearse(wrong, wrong.near_miss)
        if verdict.status != "failed" or not wrong.near_miss or not str(verdict.reason):
            yield "the near miss did not fail with a reason"


def lazy_scores(habit: Habit, lang: Lang) -> tuple[float, dict[str, float]]:
    """The weighted task signal, and each dimension's."""
    setup = prepare(Options(agent="python:lazy", lang=lang, seed=1, concurrency=1))
    run = Evaluation(setup, Listener(), save=False).run(LazyAgent(habit, lang))
    signals = {
        name: (dimension.breakdown.tasks.score, dimension.weight)
        for name, dimension in run.dimensions.items()
        if dimension.breakdown.tasks
    }
    total = sum(score * weight for score, weight in signals.values())
    scores = {name: score for name, (score, _) in signals.items()}
    return total / sum(weight for _, weight in signals.values()), scores


def _print_families(seeds: int) -> None:
    found: Counter[str] = Counter()
    distinct: dict[str, set[str]] = {}
    for family, lang, level, seed in product(families(), LANGUAGES, LEVELS, map(str, range(seeds))):
        found.update(f"{family.name}: {fault}" for fault in faults(family, seed, lang, level))
        content = [(d.prompt, d.history, d.reference) for d in family.dialogues(seed, lang, level)]
        distinct.setdefault(f"{family.name} {lang} L{level}", set()).add(digest(content))
    fewest = min(distinct, key=lambda cell: len(distinct[cell]))
    samples = [family.dialogues("0", "en", 2)[0] for family in families()]
    interactive = sum(bool(sample.tools or sample.follow_ups) for sample in samples)
    print(f"{len(samples)} families ({interactive} multi-turn or with tools), ", end="")
    print(f"{len(distinct) * seeds:,} tasks, {found.total()} faults", *found, sep="\n")
    print(f"Fewest distinct tasks: {len(distinct[fewest])} of {seeds} ({fewest})\n")


def _habit_rows() -> Iterator[list[str]]:
    for name, habit in HABITS.items():
        (en, by_en), (zh, by_zh) = (lazy_scores(habit, lang) for lang in LANGUAGES)
        best, score = max([*by_en.items(), *by_zh.items()], key=lambda pair: pair[1])
        yield [name, f"{en:.1f}", f"{zh:.1f}", f"{score:.1f}{f' ({best})' if score else ''}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=300, help="for each level and language")
    _print_families(parser.parse_args().seeds)
    print_table(["Agent", "Task signal, en", "zh", "Best dimension"], _habit_rows())


if __name__ == "__main__":
    main()
