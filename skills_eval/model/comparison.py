"""One run against a baseline: the stored `trend_vs_last`."""

from typing import Literal

from msgspec import Struct

from skills_eval.model.transcript import Message


class DimensionChange(Struct):
    delta: float
    n: int  # shared tasks
    p_value: float  # after Holm's correction
    significant: bool
    before: float | None = None  # the mean score of the shared tasks
    after: float | None = None


class Flip(Struct):
    id: str
    dimension: str
    before: float
    after: float
    prompt: str
    reply_before: str
    reply_after: str
    reason: str
    transcript_before: list[Message] = []  # of one conversation, where the replies say too little
    transcript_after: list[Message] = []


class Difference(Struct):
    """Something else that differs between the runs: model, versions, weights, suite."""

    what: str
    before: str
    after: str


class Comparison(Struct, kw_only=True):
    verdict: Literal["regressed", "improved", "no_detectable_change", "not_comparable"]
    overall_delta: float | None = None
    confidence_interval: tuple[float, float] | None = None  # at 90%, to agree with the verdict
    p_value: float | None = None
    detectable_drop: float | None = None
    dimension_deltas: dict[str, float] = {}
    degradation_alert: bool = False
    reason: str = ""  # why the runs are not comparable
    broken: list[str] = []  # cases that used to pass, and failed every retrial
    undecided: list[str] = []  # cases whose missing results could change the verdict
    edited: list[str] = []  # the user's cases that changed since the baseline
    removed: list[str] = []
    system_changed: list[str] = []  # cases that stay paired though their system prompt changed
    baseline_run_ids: list[str] = []
    shared_tasks: int = 0
    dimension_changes: dict[str, DimensionChange] = {}
    flipped: list[Flip] = []
    also_changed: list[Difference] = []
    untested_deltas: dict[str, float] = {}  # latency and telemetry, outside the test
