"""A stored run, format 1. `config/run.schema.json` is generated from these classes.

Scores run from 0 to 100 (a trial's from 0 to 1), and an interval is `[low, high]` at 95%.
"""

import re
from typing import Any, Literal, get_args

from msgspec import Struct, json

from skills_eval.common.text import Lang
from skills_eval.model.comparison import Comparison
from skills_eval.model.folder import FileChange
from skills_eval.model.task import Kind
from skills_eval.model.transcript import Ending, Message, Usage
from skills_eval.model.verdict import Status

FORMAT = 1
Mode = Literal["quick", "standard", "deep"]
MODES: tuple[Mode, ...] = get_args(Mode)  # each holds the tasks of those before it
Interval = tuple[float, float]
# Only "score" counts. A gate asks for "retrial" and "establish". The others are not stored.
Purpose = Literal[
    "score", "retrial", "establish", "timing", "regrade", "opinion", "ping", "explain"
]


class CheckResult(Struct, omit_defaults=True):
    type: str
    status: Status
    score: float | None
    reason: str = ""
    critical: bool = False
    criterion: str = ""
    conversation: int = 0  # 1 for a check of the twin


class TranscriptFacts(Struct, omit_defaults=True):
    """The fields of a `Transcript` that are stored beside its messages."""

    given: int = 0
    latency_ms: float | None = None
    calls_visible: bool = True
    offered_tools: list[str] = []
    cut_short: str = ""
    context: list[str] = []
    skills_used: list[str] = []
    changed_files: list[FileChange] | None = None
    ending: Ending | None = None


class TaskResult(Struct, kw_only=True, omit_defaults=True):
    """One trial of one task. Of twins, `prompt` and `reply` are those of the worse one."""

    id: str
    kind: Kind
    dimension: str
    trial: int
    status: Status
    score: float | None
    prompt: str
    reply: str
    reason: str
    digest: str
    weight: float = 1.0
    dimensions: dict[str, float] = {}  # shares, where the task counts toward several
    family: str = ""
    level: int = 0
    latency_ms: float | None = None  # the mean wait for one reply
    transcripts: list[list[Message]] = []  # release 0.1 left out a single prompt and reply
    transcript_facts: list[TranscriptFacts] = []  # one for each transcript, from release 0.2 on
    conversation: int = 0  # the transcript that `prompt` and `reply` come from
    checks: list[CheckResult] = []
    usage: Usage | None = None
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None
    asked: str = ""  # of a written case: see `CaseTask`
    graded: str = ""
    shipped: bool = False
    purpose: Purpose = "score"
    changed_files: list[FileChange] = []  # their diffs are in `transcript_facts`
    habit: str = ""  # see `Verdict`
    regraded: bool = False
    judge: str = ""  # the model that was asked to grade it
    judge_usage: Usage | None = None

    @property
    def shares(self) -> dict[str, float]:
        """Returns its share in each dimension that it counts toward."""
        return self.dimensions or {self.dimension: 1.0}


class MetricScore(Struct):
    score: float
    weight: float  # its share of the dimension
    n: int
    source: str = ""


class Signal(Struct):
    score: float
    weight: float  # its share of the dimension, once missing signals are left out
    n: int
    confidence_interval: Interval
    metrics: dict[str, MetricScore] = {}  # the parts of telemetry


class Breakdown(Struct):
    tasks: Signal | None = None
    telemetry: Signal | None = None
    probes: Signal | None = None


class Opinion(Struct):
    """The judge's view of a dimension by its rubric. It never enters the score."""

    grade: float | None  # 0 to 10; None where the judge gave no readable grade
    reason: str


class DimensionScore(Struct):
    score: float | None
    confidence_interval: Interval | None
    weight: float  # all dimensions' weights sum to 1, measured or not
    breakdown: Breakdown
    judge: Opinion | None = None


class Wording(Struct):
    message: str
    next_step: str


class RiskFlag(Struct):
    code: str
    message: str
    next_step: str = ""
    translations: dict[Lang, Wording] = {}  # the other languages, for `show --lang`


class Overfitting(Struct):
    """Fixed tasks against fresh probes of the same families and levels."""

    fixed_score: float
    fresh_score: float
    p_value: float
    significant: bool


class Summary(Struct, kw_only=True):
    counts: dict[Status, int]  # trials
    criteria: dict[str, float] = {}  # the judge's mean grade for each criterion, 0 to 10
    tool_call_accuracy: float | None = None
    mean_latency_ms: float | None = None
    skipped_checks: int = 0
    critical_failures: list[str] = []  # task ids


class Gate(Struct):
    name: Literal["fail_under", "fail_on_regression", "critical"]
    outcome: Literal["passed", "failed", "not_evaluated"]
    message: str


class Run(Struct, kw_only=True):
    format: int
    run_id: str
    timestamp: str  # ISO, UTC
    version: str  # of smartness-eval
    mode: Mode
    window_days: int
    seed: int
    lang: Lang
    suite: str  # "builtin", or the name of the file given to --suite
    suite_file: str = ""  # where `regrade` finds it, from the workspace
    other_cases: list[str] = []  # the suite's cases that run only in a larger mode
    regraded_from: str = ""  # the run whose transcripts these are
    experiment: str = ""  # shared by variants that ran together, which no gate or trend uses
    agent: dict[str, Any]  # name, spec, example; model and versions where known
    snapshot: str = ""  # the key of the record of what shaped the agent
    complete: bool  # an incomplete run is never a baseline
    incomplete_reason: str = ""
    partial: bool = False  # its real-tool tasks were skipped, as this machine cannot confine them
    overall_score: float | None
    confidence_interval: Interval | None
    grade: str | None
    score_range: Interval | None = None  # had every unscored trial failed, and had each passed
    dimensions: dict[str, DimensionScore]
    summary: Summary
    overfitting: Overfitting | None = None
    evidence: dict[str, int | float] = {}
    telemetry_sources: list[str] = []
    risk_flags: list[RiskFlag] = []
    upgrade_recommendations: list[str] = []
    pass_at_k: dict[str, float] = {}
    pass_hat_k: dict[str, float] = {}
    flaky_tasks: list[str] = []
    trend_vs_last: Comparison | None = None
    gates: list[Gate] = []
    calls: int = 0
    usage: Usage | None = None  # the agent's; it has a cost only if every call had a price
    partial_cost_usd: float | None = None  # otherwise, the cost of the calls that had one
    judge_usage: Usage | None = None
    duration_seconds: float = 0.0
    # Below 1 where calls made alone were that much faster: the rest was our own queue.
    load_factor: float = 1.0
    sandbox: list[str] = []  # what was enforced, where anything ran in the sandbox
    task_results: list[TaskResult]
    extra_trials: list[TaskResult] = []  # those that a gate asked for, which are not scored


class HistoryLine(Struct, kw_only=True):
    """A line of `history.jsonl`: enough for `trend` and to choose a baseline."""

    format: int
    run_id: str
    timestamp: str
    mode: Mode
    agent: str  # the run's --name
    suite: str
    lang: Lang
    overall_score: float | None
    confidence_interval: Interval | None
    grade: str | None
    dimension_scores: dict[str, float | None]
    model: str | None = None
    complete: bool = True
    failed_regression_gate: bool = False
    overfitted: bool = False
    basis: str = ""  # a hash of the weights and of where telemetry counted: a trend needs the same
    tasks: int = 0  # scored tasks that the agent answered; 0 for telemetry and commands alone
    regraded_from: str = ""
    experiment: str = ""
    partial: bool = False
    version: str = ""  # release 0.1 wrote none
    snapshot: str = ""
    regressed: bool = False  # its comparison's verdict
    broken: int = 0  # cases

    @property
    def is_in_series(self) -> bool:
        """Tells whether it is a state of the agent: no variant, and no second grading."""
        return not (self.experiment or self.regraded_from)


def encode_json(record: object) -> bytes:
    """Returns indented JSON, with C1 control characters escaped, as a terminal would obey them."""
    encoded = json.format(json.encode(record), indent=2) + b"\n"
    return re.sub(rb"\xc2([\x80-\x9f])", lambda found: b"\\u%04x" % found[1][0], encoded)
