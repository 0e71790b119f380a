"""What telemetry hands to scoring."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from skills_eval.common.text import Text


@dataclass(frozen=True, slots=True)
class Window:
    start: datetime  # both are timezone-aware
    end: datetime


@dataclass(frozen=True, slots=True)
class Source:
    """A place to read: kind `workspace`, `openclaw`, `claude-code` or a plugin's own."""

    kind: str
    path: Path
    agent_id: str | None = None  # where the source holds several agents, the one that counts


@dataclass(frozen=True, slots=True)
class Measurement:
    """One telemetry metric, ready to blend."""

    score: float  # 0 to 1, higher is better
    n: int  # the records behind it, which set its sampling error
    source: str = ""  # the file that they came from


@dataclass(frozen=True, slots=True)
class Finding:
    """A risk that names the thing to fix, and the step that fixes it."""

    code: str
    message: Text | str
    next_step: Text | str = ""


@dataclass(slots=True)
class Telemetry:
    evidence: dict[str, int | float] = field(default_factory=dict)  # absent where unknown
    metrics: dict[str, Measurement] = field(default_factory=dict)  # by the names used in `blend`
    findings: list[Finding] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # what was found and read
