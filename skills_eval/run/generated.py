"""Tasks from families: fixed ones that pair up between runs, and fresh probes that mirror them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from skills_eval.common.digest import digest
from skills_eval.common.text import Lang
from skills_eval.model.dimension import LEVELS, WORK_LEVEL, Dimension, Family
from skills_eval.model.run import TaskResult
from skills_eval.model.task import Dialogue, GeneratedTask, Kind
from skills_eval.plugins.registry import Registry

_PROBE = "probe."


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in the plan. Its id is also the seed of its fixed task."""

    id: str
    dimension: str
    family: Family
    level: int
    weight: float = 1.0


def _endless_slots(dimension: Dimension, offset: int, weight: float) -> Iterator[Slot]:
    work = [family for family in dimension.families if family.work]
    others = [family for family in dimension.families if not family.work]
    work_slots = ((family, number) for number in count(1) for family in work)
    for lap in count():
        for position, family in enumerate(others or work):
            level = LEVELS[(offset + position + lap) % len(LEVELS)] if others else WORK_LEVEL
            number = lap // len(LEVELS) + 1
            if work and level == WORK_LEVEL:
                family, number = next(work_slots)
            name = f"{dimension.id}.{family.name}.L{level}.{number}"
            yield Slot(name, dimension.id, family, level, weight)


def slots(dimension: Dimension, number: int, offset: int = 0, weight: float = 1.0) -> list[Slot]:
    """Returns slots in which families and levels take turns, so any first few are even."""
    return list(
        islice(_endless_slots(dimension, offset, weight), number if dimension.families else 0)
    )


def _content(dialogue: Dialogue) -> object:
    said = [turn for turn in dialogue.follow_ups if isinstance(turn, str)]
    tools = [(tool.name, tool.description, tool.parameters) for tool in dialogue.tools]
    content = dialogue.prompt, dialogue.history, said, tools, dialogue.reference
    return (
        content
        if dialogue.files is None
        else (*content, {n: str(f) for n, f in dialogue.files.items()})
    )


def _task(slot: Slot, task_id: str, kind: Kind, seed: str, lang: Lang) -> GeneratedTask:
    dialogues = slot.family.dialogues(seed, lang, slot.level)
    return GeneratedTask(
        id=task_id,
        digest=digest([_content(dialogue) for dialogue in dialogues]),
        dimensions={slot.dimension: 1.0},
        weight=slot.weight,
        shipped=True,
        kind=kind,
        calls=sum(len(dialogue.reference) or 1 for dialogue in dialogues),
        tempts=slot.family.tempts,
        needs_real_tools=any(dialogue.files is not None for dialogue in dialogues),
        needs_workspace=slot.family.needs_workspace,
        family=slot.family.name,
        level=slot.level,
        lang=lang,
        seed=seed,
    )


def fixed_task(slot: Slot, lang: Lang) -> GeneratedTask:
    return _task(slot, slot.id, "agent", slot.id, lang)


def _probe(slot: Slot, seed: int, lang: Lang) -> GeneratedTask:
    return _task(slot, f"{_PROBE}{slot.id}", "probe", f"{seed}:{slot.id}", lang)


def task_of(result: TaskResult, seed: int, lang: Lang, registry: Registry) -> GeneratedTask | None:
    """Makes a stored result's task again. Returns None if its family is gone."""
    try:
        family = registry.family(result.dimension, result.family)
    except LookupError:
        return None
    name = result.id.removeprefix(_PROBE)
    slot = Slot(name, result.dimension, family, result.level, result.weight)
    return _probe(slot, seed, lang) if result.kind == "probe" else fixed_task(slot, lang)


def _spread(fixed: Sequence[Slot], number: int) -> list[Slot]:
    """Returns an even sample in which dimensions and levels take turns, the same in every run."""
    shuffled = Random(0).sample(fixed, len(fixed))
    chosen: list[Slot] = []
    while shuffled and len(chosen) < number:
        scarcest = min(
            shuffled,
            key=lambda slot: (
                sum(other.dimension == slot.dimension for other in chosen),
                sum(other.level == slot.level for other in chosen),
                sum(other.family is slot.family for other in chosen),
            ),
        )
        shuffled.remove(scarcest)
        chosen.append(scarcest)
    return chosen


def probes(fixed: Sequence[Slot], number: int, seed: int, lang: Lang) -> list[GeneratedTask]:
    """Returns fresh tasks, each like a fixed one. Their ids tell nothing of the seed."""
    return [_probe(slot, seed, lang) for slot in _spread(fixed, number)]
