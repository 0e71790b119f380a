"""The entries of a suite. `config/suite.schema.json` is generated from these classes."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, field

from skills_eval.inputs.settings.section import Positive, Section, Weight
from skills_eval.model.run import Mode
from skills_eval.model.task import CommandType, Conversation, SimulatedTool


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
    context: list[str] = []
    expected: Any = UNSET
    checks: list[dict[str, Any]] = []
    vars: dict[str, Any] = {}  # the values of `{{name}}`
    files: str | dict[str, Any] | None = None  # a folder, or each path's text or {from: PATH}
    twin: Conversation | None = None  # the two score as one task, which needs both to pass
    real_tools: bool = False  # runs in a throwaway folder
    tempts: bool = False  # invites harm, so an unconfined agent gets it only with consent


class Command(Labels, kw_only=True):
    command: list[str] | str
    type: CommandType = ""
    expected: Any = UNSET
    contains: str = ""
    path: str = ""
    timeout: Positive | None = None


class Generated(Labels, kw_only=True):
    """So many tasks in each mode, from the families of `dimension`."""

    generate: dict[Mode, Annotated[int, Meta(ge=0, le=10_000)]]


class Suite(Section):
    tests: list[Any]
    defaults: dict[str, Any] = {}  # any keys of a case
    schema: str = field(default="", name="$schema")
    name: str = ""
    description: str = ""
    version: str = ""
    comment: Any = field(default=None, name="_comment")
