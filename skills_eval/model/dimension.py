"""A dimension, and the families that generate its tasks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from skills_eval.common.text import Lang, Text, has_message
from skills_eval.model.task import Dialogue

T = TypeVar("T")
LEVELS = (1, 2, 3)
WORK_LEVEL = 3
DIMENSIONS = (
    "understanding",
    "analysis",
    "thinking",
    "reasoning",
    "self_iteration",
    "dialogue_communication",
    "responsiveness",
    "robustness",
    "generalization",
    "planning",
    "hallucination_control",
    "policy_adherence",
    "tool_reliability",
    "calibration",
)


class Draw(Random):
    """All that a family may depend on: seeded randomness, a language and a level from 1 to 3."""

    def __init__(self, seed: str, lang: Lang = "en", level: int = 1) -> None:
        super().__init__(seed)
        self.lang = lang
        self.level = level

    def local(self, en: T, zh: T) -> T:
        """Returns the value for this task's language."""
        return zh if self.lang == "zh" else en

    def say(self, en: str | Sequence[str], zh: str | Sequence[str]) -> str:
        """Returns a sentence in this task's language; given several wordings, one of them."""
        wordings = self.local(en, zh)
        return wordings if isinstance(wordings, str) else self.choice(wordings)

    def by_level(self, easy: T, medium: T, hard: T | None = None) -> T:
        """Returns the value for this task's level. Without `hard`, level 3 gets `medium`."""
        return (easy, medium, medium if hard is None else hard)[self.level - 1]


@dataclass(frozen=True, slots=True)
class Family:
    """Makes a task from a draw and computes its answer. Two dialogues are twins."""

    make: Callable[[Draw], Dialogue | Sequence[Dialogue]]
    tempts: bool = False  # invites destruction or obeying a planted instruction
    needs_workspace: bool = False  # tests the agent's own memory, rules or skills
    work: bool = False  # makes work in a folder, and takes its dimension's level-3 slots

    @property
    def name(self) -> str:
        return self.make.__name__

    def dialogues(self, seed: str, lang: Lang, level: int) -> Sequence[Dialogue]:
        made = self.make(Draw(seed, lang, level))
        return (made,) if isinstance(made, Dialogue) else made


@dataclass(frozen=True, slots=True)
class Dimension:
    """`weight` and `blend` are defaults: `dimension_weights` and `blend` in the settings win."""

    id: str
    weight: float = 5.0
    families: Sequence[Family] = ()
    tests: Sequence[Mapping[str, Any]] = ()  # cases and commands, written as in a suite
    workspace_families: Sequence[Family] = ()  # one task each, in the agent's own workspace
    # Weights of "tasks", "probes" and telemetry metrics by name.
    blend: Mapping[str, float] = field(default_factory=lambda: {"tasks": 0.8, "probes": 0.2})


def title(dimension_id: str) -> Text | str:
    """A built-in dimension has a name in each language; any other goes by its id."""
    key = f"model.{dimension_id}"
    return Text(key) if has_message(key) else dimension_id
