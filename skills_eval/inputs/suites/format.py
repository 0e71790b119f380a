"""The entries of a suite. `config/suite.schema.json` is generated from these classes."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, field

from skills_eval.inputs.settings.section import Positive, Section, Weight
from skills_eval.model.run import Mode


class SimulatedTool(Section):
    """Gives `result` on every call, or `results` one after another, the last from then on."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})
    result: Any = "ok"
    results: list[Any] = []


class Conversation(Section, kw_only=True):
    input: str | list[Any]
    system: str = ""
    follow_ups: list[str] = []
    tools: list[SimulatedTool] = []
    expected: Any = UNSET
    checks: list[dict[str, Any]] = []


class Labels(Section, kw_only=True):
    """What any entry may have. None of it is part of a task's identity."""

    id: str = ""
    name: str = ""
    description: str = ""
    dimension: str = ""
    dimensions: dict[str, Weight] = {}
    weight: Weight = 1.0
    enabled: bool = True
    tags: list[str] = []
    comment: Any = field(default=None, name="_comment")


class Case(Labels, kw_only=True):
    input: str | list[Any]
    system: str = ""
    follow_ups: list[str] = []
    tools: list[SimulatedTool] = []
    expected: Any = UNSET
    checks: list[dict[str, Any]] = []
    twin: Conversation | None = None  # the two score as one task, which needs both to pass
    real_tools: bool = False  # needs the agent's own tools, which an OpenClaw twin lacks
    tempts: bool = False  # invites harm, so an unconfined agent gets it only with consent


class Command(Labels, kw_only=True):
    command: list[str] | str
    type: Literal["exit_code", "stdout_contains", "json_path_equals", "json_path_exists", ""] = ""
    expected: Any = UNSET
    contains: str = ""
    path: str = ""
    timeout: Positive | None = None


class Generated(Labels, kw_only=True):
    """So many tasks in each mode, from the families of `dimension`."""

    generate: dict[Mode, Annotated[int, Meta(ge=0, le=10_000)]]


class Suite(Section):
    tests: list[Any]
    schema: str = field(default="", name="$schema")
    name: str = ""
    description: str = ""
    version: str = ""
    comment: Any = field(default=None, name="_comment")
