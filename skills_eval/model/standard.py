"""The standard: the record that `--fail-on-regression` holds an agent to."""

from msgspec import Struct

from skills_eval.model.run import Mode, Run, TaskResult


class CaseRecord(Struct, omit_defaults=True):
    """What is known of one task."""

    trials: list[TaskResult]  # scored ones, never retrials, so that their mean is unbiased
    mode: Mode  # the smallest that it has run in
    established: bool = False  # its extra trials have been spent
    streak: int = 0  # passes in a row, in the latest runs that passed the gate
    last_pass: TaskResult | None = None  # of that streak, where `trials` does not hold it
    broken: bool = False  # until it passes again


class Standard(Struct, kw_only=True):
    format: int
    latest: Run  # the last run that added to it, without its trials
    run_ids: list[str]  # of the runs that its trials come from
    cases: dict[str, CaseRecord]
    noisy: bool = False  # a task has had different scores within one run
    failed_at: str = ""  # when the gate last failed
    to_clear: list[str] = []  # the tasks that fell then; a run without them cannot pass
