"""Proves drafted cases: the agent passes each as it is, and fails it with its subject taken out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from skills_eval.common.text import Text, clip
from skills_eval.drafting.drafts import DraftedCase
from skills_eval.drafting.script_results import result_checks
from skills_eval.drafting.subjects import Subject, Subjects
from skills_eval.model.run import TaskResult
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.trial import Trial, Variant

# An agent that passes by chance, at any rate, gets a case through at most 1 time in 64.
TRIALS = 3


@dataclass(slots=True)
class Proof:
    drafted: DraftedCase
    passes: list[TaskResult] = field(default_factory=list)
    problem: Text | None = None  # why the case is not kept
    measured: bool = True  # False: an outage or a limit came first, so it is worth another try


def _unmeasured(proof: Proof, result: TaskResult | None) -> None:
    proof.measured = False
    proof.problem = Text("drafting.stopped")
    if result:
        proof.problem = Text("drafting.not_measured", reason=clip(result.reason, 200))


def _failed_a_check(result: TaskResult) -> bool:
    """Tells a wrong reply from a time-out or an outage, which say nothing of the case."""
    return any(check.status == "failed" for check in result.checks)


def _must_pass(proof: Proof, result: TaskResult | None) -> None:
    if result and result.status == "passed":
        proof.passes.append(result)
    elif result and _failed_a_check(result):
        key = "drafting.unsteady" if proof.passes else "drafting.fails_now"
        proof.problem = Text(key, reason=clip(result.reason, 200))
    else:
        _unmeasured(proof, result)


def _must_fail(proof: Proof, result: TaskResult | None) -> None:
    if result and result.status == "passed":
        proof.problem = Text("drafting.passes_without")
    elif not (result and _failed_a_check(result)):
        _unmeasured(proof, result)


@dataclass(frozen=True, slots=True)
class Prover:
    coordinator: Coordinator
    variant: Variant  # the agent as it is
    found: Subjects
    trials: int

    def prove(self, cases: Sequence[DraftedCase]) -> list[Proof]:
        """Returns a proof for each case. A case gets no further trial once one has gone wrong."""
        proofs = [Proof(case) for case in cases]
        for number in range(self.trials):
            self._round(proofs, number, _must_pass, {})
        scripted = [each for each in proofs if each.drafted.script_result and not each.problem]
        for proof in scripted:
            checks = result_checks(proof.passes)
            proof.drafted.case["checks"] += checks
            proof.drafted.result_checks = len(checks)
        # Checks that were taken from the replies need a trial that they were not taken from.
        self._round([p for p in scripted if p.drafted.result_checks], self.trials, _must_pass, {})
        subjects = {p.drafted.subject.id: p.drafted.subject for p in proofs if not p.problem}
        with ExitStack() as stack:
            without = {key: stack.enter_context(self._without(s)) for key, s in subjects.items()}
            for number in range(self.trials):
                self._round(proofs, number, _must_fail, without)
        return proofs

    def _round(
        self,
        proofs: Sequence[Proof],
        number: int,
        note: Callable[[Proof, TaskResult | None], None],
        variants: Mapping[str, Variant],
    ) -> None:
        standing = [proof for proof in proofs if not proof.problem]
        types = self.coordinator.worker.registry.checks
        trials = [
            Trial(p.drafted.task(types), variants.get(p.drafted.subject.id, self.variant), number)
            for p in standing
        ]
        for proof, result in zip(standing, self.coordinator.run(trials), strict=True):
            note(proof, result)

    @contextmanager
    def _without(self, subject: Subject) -> Iterator[Variant]:
        """Yields the agent without the subject, and then removes its copies of the workspace."""
        worker = self.coordinator.worker
        with TemporaryDirectory(prefix="smartness-eval-") as scratch:
            text, edited = self.found.without(subject), Path(scratch, "edited.md")
            edited.write_text(text or "", encoding="utf-8")
            files = {subject.place: None if text is None else str(edited)}
            variant = Variant(
                f"{self.variant.name} without {subject.id}", self.variant.agent, files
            )
            agent = worker.agent(variant)
            assert agent
            with closing(worker.workspace(variant, agent)):
                yield variant
