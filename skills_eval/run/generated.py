"""Tasks from families: fixed ones that pair up between runs, and fresh probes that mirror them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from skills_eval.common.digest import digest
from skills_eval.common.text import Lang
from skills_eval.model.dimension import LEVELS, Dimension, Family
from skills_eval.model.task import AgentTask, Dialogue, Kind


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in the plan. Its id is also the seed of its fixed task."""

    id: str
    dimension: str
    family: Family
    level: int
    weight: float = 1.0


def _endless_slots(dimension: Dimension, offset: int, weight: float) -> Iterator[Slot]:
    for lap in count():
        for position, family in enumerate(dimension.families):
            level = LEVELS[(offset + position + lap) % len(LEVELS)]
            name = f"{dimension.id}.{family.name}.L{level}.{lap // len(LEVELS) + 1}"
            yield Slot(name, dimension.id, family, level, weight)


def slots(dimension: Dimension, number: int, offset: int = 0, weight: float = 1.0) -> list[Slot]:
    """Families and levels take turns, so that a smaller mode is an even sample of a larger one."""
    return list(
        islice(_endless_slots(dimension, offset, weight), number if dimension.families else 0)
    )


def _content(dialogue: Dialogue) -> object:
    said = [turn for turn in dialogue.follow_ups if isinstance(turn, str)]
    tools = [(tool.name, tool.description, tool.parameters) for tool in dialogue.tools]
    return dialogue.prompt, dialogue.history, said, tools, dialogue.reference


def _task(slot: Slot, task_id: str, kind: Kind, seed: str, lang: Lang) -> AgentTask:
    dialogues = slot.family.dialogues(seed, lang, slot.level)
    unplayed = iter([dialogues])

    def build() -> Sequence[Dialogue]:
        """A hard task takes a search to make, so the first trial gets the one that is made."""
        return next(unplayed, None) or slot.family.dialogues(seed, lang, slot.level)

    return AgentTask(
        id=task_id,
        digest=digest([_content(dialogue) for dialogue in dialogues]),
        dimensions={slot.dimension: 1.0},
        weight=slot.weight,
        build=build,
        kind=kind,
        family=slot.family.name,
        level=slot.level,
        calls=sum(len(dialogue.reference) or 1 for dialogue in dialogues),
        tempts=slot.family.tempts,
    )


def fixed_task(slot: Slot, lang: Lang) -> AgentTask:
    return _task(slot, slot.id, "agent", slot.id, lang)


def _spread(fixed: Sequence[Slot], number: int) -> list[Slot]:
    """An even sample in which dimensions and levels take turns. It is the same in every run."""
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


def probes(fixed: Sequence[Slot], number: int, seed: int, lang: Lang) -> list[AgentTask]:
    """Each has the family and level of a fixed task. Its id tells nothing of the seed."""
    return [
        _task(slot, f"probe.{slot.id}", "probe", f"{seed}:{slot.id}", lang)
        for slot in _spread(fixed, number)
    ]
