"""The data that goes to a worker, and what comes back. All of it can travel to another machine."""

from msgspec import Struct

from skills_eval.common.text import Lang, render
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.run import CheckResult, Purpose, TaskResult
from skills_eval.model.task import BaseTask, CaseTask, Conversation, GeneratedTask, Kind, Task
from skills_eval.model.verdict import Verdict

TrialKey = tuple[str, int, Purpose]


class Variant(Struct, frozen=True):
    """An agent under test."""

    name: str
    agent: AgentSettings
    # Laid over its workspace: the file or folder to put at each path, or None to leave it out.
    files: dict[str, str | None] = {}


class OpinionTask(BaseTask, frozen=True, kw_only=True):
    """Asks the judge for its opinion of the results in one dimension."""

    results: list[TaskResult]
    kind: Kind = "agent"


class Trial(Struct, frozen=True):
    """One attempt of one variant at one task."""

    task: Task | OpinionTask
    variant: Variant
    number: int = 0
    purpose: Purpose = "score"
    timeout: float | None = None  # in place of the one in the settings
    recorded: TaskResult | None = None  # for "regrade": its transcripts take the agent's place
    rejudge: bool = True  # False: the recorded verdicts of the judge stand

    @property
    def key(self) -> TrialKey:
        return self.task.id, self.number, self.purpose


class Job(Struct, frozen=True):
    """What the trials of one run have in common."""

    id: str
    workspace: str  # where the agent's files and the commands' scripts are
    settings: Settings
    judge: AgentSettings | None = None
    hidden: list[str] = []  # paths that no throwaway folder may hold


def question(task_id: str, prompt: str, system: str = "") -> CaseTask:
    """Returns a task that has no checks, so that any reply passes."""
    conversations = [Conversation(input=prompt, system=system)]
    return CaseTask(id=task_id, digest="", dimensions={"": 1.0}, conversations=conversations)


def check_results(verdict: Verdict, lang: Lang, conversation: int = 0) -> list[CheckResult]:
    return [
        CheckResult(
            check.type,
            check.verdict.status,
            check.verdict.score,
            render(check.verdict.reason, lang),
            check.critical,
            check.criterion,
            conversation,
        )
        for check in verdict.checks
    ]


def result_of(
    trial: Trial, verdict: Verdict, lang: Lang, prompt: str = "", reply: str = ""
) -> TaskResult:
    """Returns the stored form of a trial's verdict, without its transcripts."""
    task = trial.task
    result = TaskResult(
        id=task.id,
        kind=task.kind,
        dimension=next(iter(task.dimensions)),
        dimensions={} if list(task.dimensions.values()) == [1] else task.dimensions,
        trial=trial.number,
        status=verdict.status,
        score=verdict.score,
        prompt=prompt,
        reply=reply,
        reason=render(verdict.reason, lang).strip(),
        digest=task.digest,
        weight=task.weight,
        shipped=task.shipped,
        purpose=trial.purpose,
        habit=verdict.habit,
    )
    if isinstance(task, GeneratedTask):
        result.family, result.level = task.family, task.level
    elif isinstance(task, CaseTask):
        result.asked, result.graded = task.asked, task.graded
    return result
