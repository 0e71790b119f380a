"""Runs a skill's tests with and without it. No run is stored, so no standard or trend moves."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from skills_eval.common.digest import file_digest
from skills_eval.common.text import Text, render
from skills_eval.environments.throwaway.contents import workspace_contents
from skills_eval.grading.checks.python import allow_modules
from skills_eval.model.agent import Agent
from skills_eval.model.errors import AgentUnavailable, BudgetSpent, InputError
from skills_eval.model.run import Run, TaskResult
from skills_eval.run import assemble
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.forecast import Forecast, forecast
from skills_eval.run.hidden import hidden_paths
from skills_eval.run.listener import Listener
from skills_eval.run.plan import Plan
from skills_eval.run.resume import open_journal, run_identity
from skills_eval.run.setup import Setup, make_agent, make_judge, self_judging
from skills_eval.run.start import Start
from skills_eval.run.trial import Trial, Variant
from skills_eval.run.worker import Worker
from skills_eval.skills.arms import Arms, make_arms, require_confined
from skills_eval.skills.cases import EVALS, SkillCases, read_cases
from skills_eval.skills.findings import obstacle_findings
from skills_eval.skills.lookup import find_skill
from skills_eval.skills.measures import with_partial_credit
from skills_eval.store.journal import FILE_KEY, FOLDER, Journal
from skills_eval.store.runs import Store
from skills_eval.workspace.skills import Skill, SkillLoader

REPEATS = 3  # as a skill often has only a few cases


@dataclass(frozen=True, slots=True)
class Results:
    with_skill: Run
    without_skill: Run
    stop: str  # why some trials did not run
    notes: list[Text | str]
    calls: int
    cost_usd: float | None


@contextmanager
def _leaving_no_folder(workspace: Path) -> Iterator[None]:
    """Removes the folders that were made for a journal, once it is gone."""
    folder = Store(workspace).root / FOLDER
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    yield
    with suppress(OSError):
        for path in new:
            path.rmdir()


class Experiment:
    """Settles all that can be wrong before the first call. Raises InputError for it."""

    def __init__(self, setup: Setup, named: str) -> None:
        agent = setup.settings.agent
        self._loader = SkillLoader.of(agent, setup.workspace)
        self.installed = self._loader.skills()
        self.skill = find_skill(named, self.installed, setup.workspace, self._loader)
        require_confined(agent)
        if found := next(obstacle_findings(self.skill), None):
            said = (render(text, setup.settings.lang) for text in (found.message, found.next_step))
            raise InputError(" ".join(said))
        judged = setup.options.llm_judge or setup.settings.judge.spec != "none"
        self.setup = replace(setup, options=replace(setup.options, llm_judge=judged))
        if setup.workspace.resolve().is_relative_to(self.skill.folder.resolve()):
            # Its own files must not become check functions, which run outside the sandbox.
            allow_modules(Path(os.devnull), ())
        self.cases: SkillCases = read_cases(self.skill, setup.registry.checks, judged)

    @property
    def other_skills(self) -> list[Skill]:
        absent = [self.skill.name, *self.setup.settings.agent.without_skills]
        listed = (skill for skill in self.installed if skill.prompt_tokens)
        return [skill for skill in listed if not any(map(skill.is_called, absent))]

    def forecast(self) -> Forecast:
        agent, variant = make_agent(self.setup), self.setup.variant
        try:
            return forecast(self.setup, agent, self._trials(Arms(variant, variant)))
        finally:
            if agent:
                agent.close()

    def run(self, listener: Listener) -> Results:
        """Returns what was measured. Raises RunStopped if an outage left nothing."""
        start = Start.now()
        with _leaving_no_folder(self.setup.workspace), self._prepared(start) as (arms, worker):
            coordinator = Coordinator(worker, listener)
            with closing(coordinator):
                notes = self._connect(coordinator, arms)
                trials = self._trials(arms)
                journal = self._open_journal(coordinator, start, trials, listener)
                listener.begin(len(trials), sum(map(coordinator.is_done, trials)))
                try:
                    results = coordinator.run(trials)
                finally:
                    listener.end()
                stop = coordinator.stop
                scored = any(result and result.score is not None for result in results)
                if isinstance(stop, InputError) or not (
                    scored or not stop or isinstance(stop, BudgetSpent)
                ):
                    journal.discard_if_empty()
                    raise stop
                if all(result and result.status != "error" for result in results):
                    journal.discard()
                elif not journal.failure:
                    listener.note(render(Text("run.can_resume"), self.setup.settings.lang))
                runs = [self._run_of(arm, worker, start, trials, results) for arm in arms]
        cost = worker.allowance.cost_usd or None
        return Results(runs[0], runs[1], str(stop or ""), notes, worker.allowance.calls, cost)

    @contextmanager
    def _prepared(self, start: Start) -> Iterator[tuple[Arms, Worker]]:
        setup, folder = self.setup, self.skill.folder
        settings, tasks = setup.settings, [*self.cases.lift, *self.cases.triggers]
        worker = setup.worker(start.run_id)
        # skill-creator keeps its graded outputs beside the skill.
        hidden = [folder / EVALS, *folder.with_name(f"{folder.name}-workspace").glob("iteration-*")]
        own = hidden_paths(Plan("", hidden, every_case=tasks), settings, setup.workspace)
        worker.job = structs.replace(worker.job, hidden=sorted({*worker.job.hidden, *own}))
        with tempfile.TemporaryDirectory(prefix="smartness-eval-skill-") as name:
            scratch = Path(name).resolve()
            yield (
                make_arms(
                    self.skill,
                    self.installed,
                    settings.agent,
                    self._loader,
                    scratch,
                    settings.sandbox,
                ),
                worker,
            )

    def _connect(self, coordinator: Coordinator, arms: Arms) -> list[Text | str]:
        """Connects the judge and the agents. Returns what the report should say of them."""
        worker, used = coordinator.worker, arms if self.cases.lift else arms[:1]
        agents, judge = [self._checked_agent(worker, arm) for arm in used], make_judge(self.setup)
        if self.setup.options.cluster is not None:
            from skills_eval.run.cluster.join import join_variants

            variants = [(coordinator, *pair) for pair in zip(used, agents, strict=True)]
            agents, judge = join_variants(self.setup, variants, judge, self._trials(arms))
        for arm, agent in zip(used, agents, strict=True):
            worker.add_agent(arm, agent)
        worker.add_judge(judge)
        warning = self_judging(agents[-1], judge)
        return [warning.message] if warning else []

    def _open_journal(
        self, coordinator: Coordinator, start: Start, trials: Sequence[Trial], listener: Listener
    ) -> Journal:
        setup, worker = self.setup, coordinator.worker
        listed = workspace_contents(self.skill.folder, setup.settings.sandbox, (), ())
        files = {
            FILE_KEY + f"{self.skill.name}/{place}": file_digest(entry.source)
            for place, entry in listed.items()
            if isinstance(entry.source, Path)
        }
        identity = run_identity(setup, worker.agent(trials[0].variant), worker.judge, trials)
        identity |= {"suite": f"skills test {self.skill.name}", **files}
        store, resume = Store(setup.workspace), setup.options.resume
        return open_journal(coordinator, store, start, identity, resume, listener)

    def _checked_agent(self, worker: Worker, arm: Variant) -> Agent:
        if not (agent := make_agent(self._setup_of(arm))):
            raise InputError(render(Text("skills.from_a_terminal"), self.setup.settings.lang))
        workspace = worker.workspace(arm, agent)
        for task in [*self.cases.lift, *self.cases.triggers]:
            workspace.check(task.folder_files)
        if self.setup.options.cluster is None and workspace.unconfined:
            raise AgentUnavailable(render(workspace.unconfined, self.setup.settings.lang))
        return agent

    def _trials(self, arms: Arms) -> list[Trial]:
        """Returns the trials in rounds, each pair together, so that drift hits both arms alike.

        Those without the skill have odd numbers, which keeps the two apart in the journal.
        """
        trials = []
        for number in range(self.setup.settings.repeats or REPEATS):
            for index, task in enumerate(self.cases.lift):
                order = (1, 0) if (number + index) % 2 else (0, 1)
                trials += [Trial(task, arms[side], 2 * number + side) for side in order]
            trials += [Trial(task, arms.with_skill, 2 * number) for task in self.cases.triggers]
        return trials

    def _setup_of(self, arm: Variant) -> Setup:
        settings = structs.replace(self.setup.settings, name=arm.name, agent=arm.agent)
        return replace(self.setup, settings=settings)

    def _run_of(
        self,
        arm: Variant,
        worker: Worker,
        start: Start,
        trials: Sequence[Trial],
        results: Sequence[TaskResult | None],
    ) -> Run:
        pairs = zip(trials, results, strict=True)
        own = [
            with_partial_credit(structs.replace(result, trial=result.trial // 2))
            for trial, result in pairs
            if result and trial.variant is arm
        ]
        connected = arm if any(trial.variant is arm for trial in trials) else trials[0].variant
        run = assemble.new_run(self._setup_of(connected), worker, start, own, None)
        run.run_id, run.suite = f"{start.run_id}-{arm.name}", self.skill.name
        return run
