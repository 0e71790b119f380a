"""Drafts and proves cases, within one budget."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from msgspec import structs

from skills_eval.common.text import Text, clip
from skills_eval.drafting.drafts import DraftedCase, Drafts, read_drafts
from skills_eval.drafting.outcome import Outcome, Untested
from skills_eval.drafting.proof import TRIALS, Proof, Prover
from skills_eval.drafting.questions import DraftingCall, drafting_calls, spread
from skills_eval.drafting.subjects import Kind, Subject, Subjects
from skills_eval.inputs.document import suggest
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.run import TaskResult
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.forecast import Forecast, forecast
from skills_eval.run.listener import Listener
from skills_eval.run.prices import require_price
from skills_eval.run.setup import Setup, make_agent, make_judge
from skills_eval.run.start import Start
from skills_eval.run.trial import Trial, Variant, question
from skills_eval.run.variant_workspace import workspace_of
from skills_eval.run.worker import Worker

MOST_IN_A_RUN: dict[Kind, int] = {"skill": 30, "rule": 180, "fact": 60}
_PROVED_TOGETHER = 8  # subjects, each of which needs its own copy of the workspace
_SKILL_CALLS = 3  # the agent reads the skill, runs its script and replies


class _SharingWorker(Worker):
    """Plays every variant with one agent, since they differ only in their files."""

    tested: Agent
    judges: dict[str, Agent]  # by the name of a variant

    def agent(self, variant: Variant) -> Agent:
        return self.judges.get(variant.name, self.tested)


class Drafter:
    """Reads the workspace when it is made, and calls nothing until `run`. Close it afterwards."""

    def __init__(self, setup: Setup, hidden: Sequence[Path] = ()) -> None:
        self._setup, settings = setup, setup.settings
        agent = make_agent(setup) if settings.agent.spec != "none" else None
        if not (agent and agent.live):
            raise InputError(
                "Drafting needs an agent that it can call. Name one with --agent or run `init`, "
                "and start this in a terminal, not from the agent's own chat."
            )
        if not (root := workspace_of(setup.variant, agent, setup.workspace)):
            raise InputError(
                "This agent has no workspace to draft cases from. In smartness-eval.yaml, set "
                "`agent.workspace` to the folder with its AGENTS.md, MEMORY.md and skills."
            )
        usual = setup.worker(Start.now().run_id)
        job = structs.replace(usual.job, hidden=[*usual.job.hidden, *map(str, hidden)])
        self._worker = _SharingWorker(job, setup.registry, usual.allowance)
        self._worker.tested, self._worker.judges = agent, {}
        self._trials = setup.options.repeats or TRIALS
        self.found = Subjects(root.resolve(), settings, setup.workspace, job.hidden)
        self.outcome = Outcome()
        self._calls: list[DraftingCall] = []

    def choose(self, subjects: Collection[Subject]) -> None:
        """Plans the drafting calls for these subjects, and notes those that get none."""
        testable = [subject for subject in subjects if not self._note_obstacle(subject)]
        for kind, most in MOST_IN_A_RUN.items():
            own = [subject for subject in testable if subject.kind == kind]
            chosen = spread(own, most)
            self._calls += drafting_calls(kind, chosen, self.found)
            later, ids = Text("drafting.over_limit", most=most), {each.id for each in chosen}
            self.outcome.untested += [Untested(s, later, False) for s in own if s.id not in ids]

    def forecast(self) -> Forecast:
        """Returns what it takes if each rule and fact gets one case, and each skill two."""
        variant = self._setup.variant
        trials = [Trial(call.task, variant) for call in self._calls]
        for subject in (subject for call in self._calls for subject in call.subjects):
            calls = _SKILL_CALLS if subject.skill else 1
            task = structs.replace(question(subject.id, ""), calls=calls)
            repeats = _trials_for_skill(self._trials) if subject.skill else 2 * self._trials
            trials += [Trial(task, variant)] * repeats
        return forecast(self._setup, self._worker.tested, trials)

    def run(self, listener: Listener) -> Outcome:
        """Returns the outcome, which `outcome` also holds as far as it got if this is interrupted.

        Raises EvalError if the agent or the drafting model cannot be connected.
        """
        if not self._calls:
            return self.outcome
        worker, variant = self._worker, self._setup.variant
        with closing(Coordinator(worker, listener)) as coordinator:
            worker.workspace(variant, worker.tested).check()
            worker.add_agent(variant, worker.tested)
            author = self._author()
            listener.begin(self.forecast().trials, 0)
            try:
                prover = Prover(coordinator, variant, self.found, self._trials)
                for batch in _batches(self._draft(coordinator, author)):
                    self._note_proofs(prover.prove(batch))
            finally:
                listener.end()
                self.outcome.calls, self.outcome.stop = worker.allowance.calls, coordinator.stop
                self.outcome.cost_usd = worker.allowance.cost_usd
        return self.outcome

    def close(self) -> None:
        self._worker.tested.close()

    def _note_obstacle(self, subject: Subject) -> bool:
        if subject.skill and (not subject.skill.usable or subject.skill.manual):
            reason = Text("drafting.unusable_skill")
        elif not self.found.can_take_out(subject):
            reason = Text("drafting.outside_workspace")
        else:
            return False
        self.outcome.untested.append(Untested(subject, reason, False))
        return True

    def _author(self) -> Variant:
        """Returns who drafts. A judge in the settings alone is not sent the owner's files."""
        setup, worker = self._setup, self._worker
        own = setup.settings.agent
        if setup.options.judge:
            judged = replace(setup, options=replace(setup.options, llm_judge=True))
            judge, named = make_judge(judged), judged.worker("").job.judge
            assert judge and named
            if setup.settings.max_cost is not None:
                require_price(named, judge, "judge")
            own, worker.judges[f"{setup.settings.name} drafting"] = named, worker.connect(judge)
        elif worker.tested.has_tools:
            return setup.variant
        own = structs.replace(own, workspace=None, system="")
        return Variant(f"{setup.settings.name} drafting", own)

    def _draft(self, coordinator: Coordinator, author: Variant) -> list[DraftedCase]:
        confined = self._worker.agent(author).has_tools
        tasks = (structs.replace(call.task, needs_real_tools=confined) for call in self._calls)
        results = coordinator.run([Trial(task, author) for task in tasks])
        pairs = zip(self._calls, results, strict=True)
        return [case for call, result in pairs for case in self._read(call.subjects, result)]

    def _read(self, subjects: Sequence[Subject], result: TaskResult | None) -> list[DraftedCase]:
        outcome, types = self.outcome, self._setup.registry.checks
        try:
            drafts = read_drafts(
                result.reply if result else "", subjects, self._worker.tested, types
            )
        except ValueError as error:
            reason = _unreadable(result, error)
            outcome.untested += [Untested(subject, reason, False) for subject in subjects]
            outcome.unmeasured += len(subjects)
            return []
        outcome.invalid += drafts.invalid
        drafted = {case.subject.id for case in drafts.cases}
        for subject in (subject for subject in subjects if subject.id not in drafted):
            skipped = subject.id in drafts.skipped
            outcome.untested.append(Untested(subject, _undrafted(subject, drafts), skipped))
        return sorted(drafts.cases, key=lambda case: subjects.index(case.subject))

    def _note_proofs(self, proofs: Sequence[Proof]) -> None:
        outcome = self.outcome
        for _, group in groupby(proofs, lambda proof: proof.drafted.subject.id):
            own = list(group)
            outcome.cases += [proof.drafted for proof in own if not proof.problem]
            outcome.unproved += sum(bool(proof.problem) for proof in own)
            outcome.unmeasured += sum(not proof.measured for proof in own)
            worst = min(own, key=lambda proof: proof.measured)
            if worst.problem and all(proof.problem for proof in own):
                untested = Untested(worst.drafted.subject, worst.problem, worst.measured)
                outcome.untested.append(untested)


def _trials_for_skill(repeats: int) -> int:
    return 2 * (2 * repeats + 1)  # two cases, each with and without it, and one more trial


def skill_forecast(setup: Setup) -> Forecast:
    """Returns what it takes to draft and prove the cases of one skill."""
    trials = _trials_for_skill(setup.options.repeats or TRIALS)
    return Forecast(trials=1 + trials, calls=1 + _SKILL_CALLS * trials)


def _unreadable(result: TaskResult | None, error: ValueError) -> Text:
    """Returns why a drafting call gave no drafts."""
    if result is None:
        return Text("drafting.stopped")
    if result.score is None:
        return Text("drafting.no_answer", problem=clip(result.reason))
    if not result.reply.strip():
        return Text("drafting.empty_reply")
    problem = clip(result.reason or str(error))  # the trial knows if the reply was cut off
    return Text("drafting.invalid_reply", problem=problem, reply=clip(result.reply, 80))


def _undrafted(subject: Subject, drafts: Drafts) -> Text:
    """Returns why a readable reply has no case for the subject."""
    if subject.id in drafts.skipped:
        return Text("drafting.skipped", reason=clip(drafts.skipped[subject.id], 200))
    if subject.id in drafts.faults:
        return Text("drafting.invalid_draft", problem=clip(drafts.faults[subject.id], 200))
    return Text("drafting.no_draft")


def _batches(cases: Sequence[DraftedCase]) -> Iterator[list[DraftedCase]]:
    """Yields the cases of a few subjects at a time, so that a spent budget leaves proved ones."""
    groups = [list(group) for _, group in groupby(cases, lambda case: case.subject.id)]
    for start in range(0, len(groups), _PROVED_TOGETHER):
        yield [case for group in groups[start : start + _PROVED_TOGETHER] for case in group]


def draft_for_skill(
    setup: Setup, name: str, listener: Listener, hidden: Sequence[Path] = ()
) -> Outcome:
    """Returns proved cases for one of the agent's skills. Raises InputError if it has no such."""
    with closing(Drafter(setup, hidden)) as drafter:
        named = [each for each in drafter.found.all if each.skill and each.skill.is_called(name)]
        if not named:
            remedy = suggest(name, [skill.name for skill in drafter.found.skills])
            raise InputError(f"The agent has no skill `{name}`. {remedy}")
        drafter.choose(named[:1])
        return drafter.run(listener)
