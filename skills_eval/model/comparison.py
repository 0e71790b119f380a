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


class AgentChange(Struct, omit_defaults=True):
    """A file or setting that shapes the agent, and differs from the baseline's."""

    path: str  # from `agent.workspace`, or the name of a setting
    change: Literal["added", "modified", "deleted", "grown"]  # only memory is "grown"
    files: int = 0  # where it stands for several notes in `memory/`


class Culprit(Struct, omit_defaults=True):
    """A change whose undoing mends these cases."""

    path: str
    cases: list[str]
    together_with: list[str] = []  # changes that must be undone as well


Obstacle = Literal[
    "no_snapshot",
    "unchanged",
    "hashes_only",
    "not_restorable",
    "not_mended",
    "too_many",
    "noise",
    "stopped",
    "not_tried",
]


class Unexplained(Struct, omit_defaults=True):
    """Cases for which no culprit was found."""

    why: Obstacle
    cases: list[str]
    details: list[str] = []  # the changes that could not be undone, or what stopped the search


class Explanation(Struct, omit_defaults=True):
    """What `--explain` did, apart from naming culprits."""

    cases: int
    trials: int
    unexplained: list[Unexplained] = []


class ExplainOffer(Struct, omit_defaults=True):
    """The command that would find the culprit, and what it would take."""

    command: str
    run_trials: int  # for the run itself
    search_trials: int  # at most, for one culprit
    cost_usd: float | None = None  # of both, at this run's prices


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
    changes_since: str = ""  # the run that `agent_changes` start from; none if it has no snapshot
    agent_changes: list[AgentChange] = []
    agent_diffs: dict[str, str] = {}  # by path, where the snapshots hold the content
    culprits: list[Culprit] = []
    explanation: Explanation | None = None
    explain_offer: ExplainOffer | None = None
    untested_deltas: dict[str, float] = {}  # latency and telemetry, outside the test
