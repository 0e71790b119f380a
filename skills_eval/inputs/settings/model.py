"""Every setting. `config/config.schema.json` is generated from these classes."""

from typing import Annotated, Literal

from msgspec import Meta, field

from skills_eval.common.text import Lang
from skills_eval.inputs.settings.agent import AgentSettings, VariantSettings
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.inputs.settings.section import Count, Positive, Section, Weight
from skills_eval.model.run import Mode


class ModeSettings(Section):
    probes: Annotated[int, Meta(ge=0, le=10_000)] = 0
    trials: Count = 1
    window_days: Annotated[int, Meta(ge=1, le=3650)] = 7


class Settings(Section):
    schema: str = field(default="", name="$schema")
    name: str = "default"
    mode: Mode = "standard"
    lang: Lang = "en"
    agent: AgentSettings = field(default_factory=AgentSettings)
    variants: list[VariantSettings] = []  # run with --variant
    judge: AgentSettings = field(default_factory=AgentSettings)
    concurrency: Annotated[int, Meta(ge=1, le=512)] = 8
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 600
    budget: Count | None = None
    max_cost: Positive | None = None  # US dollars
    repeats: Annotated[int, Meta(ge=1, le=1000)] | None = None
    suites: list[str] = []  # count toward the dimensions, beside the built-in tasks
    check_modules: list[str] = []  # installed modules that `python` checks may name
    telemetry: list[str] = []  # further sources, as KIND:DIR
    # What a run keeps of the agent's files. `auto` is `hashes` in CI, and `full` elsewhere.
    snapshots: Literal["auto", "full", "hashes"] = "auto"
    dimension_weights: dict[str, Weight] = {}
    blend: dict[str, dict[str, Weight]] = {}  # per dimension: tasks, probes and metrics by name
    modes: dict[Mode, ModeSettings] = {}
    latency: LatencyScale = field(default_factory=LatencyScale)
    sandbox: SandboxSettings = field(default_factory=SandboxSettings)
