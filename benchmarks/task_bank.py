"""Checks every family over many seeds, and scores scripted agents on the standard set."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product
from statistics import median

from benchmarks.measure import print_table
from benchmarks.rehearsal import new_factory, prepared_folder, work_families, work_faults
from benchmarks.scripted_agents import (
    LAZY_REPLIES,
    ScriptedAgent,
    lazy_scores,
    run_of,
    task_signals,
)
from skills_eval.common.digest import digest
from skills_eval.common.text import LANGUAGES, Lang
from skills_eval.dimensions.work.habits import HABITS
from skills_eval.dimensions.work.task import Work
from skills_eval.inputs.settings.options import Options
from skills_eval.model.dimension import WORK_LEVEL, Family
from skills_eval.model.run import MODES
from skills_eval.plugins.registry import Registry
from skills_eval.run.generated import fixed_task, probes
from skills_eval.run.play import rehearse
from skills_eval.run.setup import prepare

LEVELS = (1, 2)
_PARTS = ("families", "work", "calls", "habits", "lazy", "memoriser")


def families() -> list[Family]:
    """Returns the built-in families of levels 1 and 2."""
    dimensions = Registry().dimensions.values()
    return [family for found in dimensions for family in found.families if not family.work]


def faults(family: Family, seed: str, lang: Lang, level: int) -> Iterator[str]:
    """Yields what is wrong with a task. Tools keep state, so each rehearsal gets a new one."""
    first, second = (family.dialogues(seed, lang, level) for _ in range(2))
    for right, wrong in zip(first, second, strict=True):
        if right.prompt != wrong.prompt:
            yield "the same seed made two tasks"
        if (verdict := rehearse(right, right.reference)).score != 1 or not verdict.ok:
            yield f"the reference failed: {verdict.reason}"
        verdict = rehearse(wrong, wrong.near_miss)
        if verdict.status != "failed" or not wrong.near_miss or not str(verdict.reason):
            yield "the near miss did not fail with a reason"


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


def _print_work(seeds: range) -> None:
    """Prints the faults of the work families, whose seeds take the languages in turn."""
    found, building = [], dict[str, list[float]]()
    with new_factory() as factory:
        for seed, (name, family) in product(seeds, work_families().items()):
            lang, started = LANGUAGES[seed % 2], time.process_time()
            with prepared_folder(factory, family.dialogues(str(seed), lang, WORK_LEVEL)[0]):
                building.setdefault(name, []).append((time.process_time() - started) * 1000)
            for fault in work_faults(factory, family, str(seed), lang):
                found.append(fault)
                print(f"{name} {lang} seed {seed}: {fault}", flush=True)
    slowest = max(building, key=lambda name: median(building[name]))
    print(f"{len(building)} work families, {len(building) * len(seeds)} tasks, {len(found)} faults")
    print(f"Slowest to build: {slowest}, {median(building[slowest]):.1f} ms of CPU\n")


def call_rows() -> Iterator[list[object]]:
    for mode in MODES:
        setup = prepare(Options(agent="none", mode=mode))
        fixed = [fixed_task(slot, "en") for slot in setup.plan.slots]
        fresh = probes(setup.plan.slots, setup.mode.probes, 1, "en")
        calls = sum(t.calls for t in fixed) * setup.mode.trials + sum(t.calls for t in fresh)
        yield [mode, len(fixed), sum(t.level == WORK_LEVEL for t in fixed), len(fresh), calls]


def _habit_rows(lang: Lang) -> Iterator[list[str]]:
    """Yields where each agent with one habit loses most, next to an agent with none.

    It is run only in the dimensions where some task gives it other steps than the reference.
    """
    perfect = task_signals(run_of(ScriptedAgent(), Options(lang=lang)))
    yield ["none", "", f"lowest score: {min(perfect.values()):.1f}", ""]
    exposed: dict[str, set[str]] = {}
    for slot in prepare(Options(agent="none", lang=lang)).plan.slots:
        for task in slot.family.dialogues(slot.id, lang, slot.level):
            for habit in task.habits if isinstance(task, Work) else ():
                exposed.setdefault(habit, set()).add(slot.dimension)
    for habit in (habit for habit in HABITS if habit in exposed):
        options = Options(lang=lang, dimensions=sorted(exposed[habit]))
        scores = task_signals(run_of(ScriptedAgent(habit), options))
        worst, *others = (f"{n} {scores[n]:.0f}" for n in sorted(scores, key=scores.__getitem__))
        yield [habit, HABITS[habit], worst, ", ".join(others)]


def _lazy_rows() -> Iterator[list[str]]:
    for name, reply in LAZY_REPLIES.items():
        (en, by_en), (zh, by_zh) = (lazy_scores(reply, lang) for lang in LANGUAGES)
        best, score = max([*by_en.items(), *by_zh.items()], key=lambda pair: pair[1])
        yield [name, f"{en:.1f}", f"{zh:.1f}", f"{score:.1f}{f' ({best})' if score else ''}"]


def _print_memoriser(lang: Lang) -> None:
    gap = run_of(ScriptedAgent(memorised=True), Options(lang=lang)).overfitting
    assert gap
    print(
        f"Memoriser, {lang}: {gap.fixed_score:.0f} on fixed tasks, {gap.fresh_score:.0f} on ",
        end="",
    )
    print(f"probes, p = {gap.p_value:.1g}, {'caught' if gap.significant else 'not caught'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--seeds", type=int, default=300, help="for each family")
    parser.add_argument("--first-seed", type=int, default=0, help="of the work families")
    parser.add_argument("--lang", choices=LANGUAGES, default="en", help="for habits and memoriser")
    args = parser.parse_args()
    if "families" in args.only:
        _print_families(args.seeds)
    if "work" in args.only:
        _print_work(range(args.first_seed, args.first_seed + args.seeds))
    if "calls" in args.only:
        print_table(["Mode", "Fixed tasks", "Hard ones", "Probes", "Calls"], call_rows())
    if "habits" in args.only:
        columns = ["Habit", "Its dimension", "Lowest score", "Other losses"]
        print_table(columns, _habit_rows(args.lang))
    if "lazy" in args.only:
        print_table(["Agent", "Task signal, en", "zh", "Best dimension"], _lazy_rows())
    if "memoriser" in args.only:
        _print_memoriser(args.lang)


if __name__ == "__main__":
    main()
