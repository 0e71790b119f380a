"""Runs cases on copies of the agent in which some changes are undone."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec
from msgspec import structs

from skills_eval.common.secrets import MASK
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.agent import Agent
from skills_eval.model.errors import RunStopped
from skills_eval.model.run import TaskResult
from skills_eval.model.task import Task
from skills_eval.run.coordinator import Coordinator
from skills_eval.run.listener import Listener
from skills_eval.run.prices import require_price
from skills_eval.run.snapshot import is_model
from skills_eval.run.snapshot_history import AgentHistory
from skills_eval.run.trial import Trial, Variant
from skills_eval.run.worker import Worker
from skills_eval.store.snapshots import key_of
from skills_eval.workspace.changes import Change
from skills_eval.workspace.snapshot import Snapshot, storable

if TYPE_CHECKING:
    from skills_eval.run.cluster.join import StandIn


class WorkerWithAgent(Worker):
    """Gives every variant an agent that is connected already, as starting one can take long."""

    def __init__(self, main: Worker, agent: Agent) -> None:
        super().__init__(main.job, main.registry, main.allowance)
        self.judge, self._agent = main.judge, agent

    def agent(self, variant: Variant) -> Agent:
        return self._agent


class Reruns:
    """Spends the run's budget, and keeps its results out of the run and its journal."""

    def __init__(
        self,
        main: Coordinator,
        variant: Variant,
        tasks: Mapping[str, Task],
        history: AgentHistory,
        on_cluster: bool,
    ) -> None:
        self.count = 0
        self._main, self._variant, self._tasks, self._history = main, variant, tasks, history
        self._on_cluster = on_cluster
        self._numbers = Counter[str]()
        self._undone: Sequence[Change] | None = None
        self._copy = ExitStack()  # what `_undone` needs
        self._settings_undone: Sequence[Change] = ()
        self._other_agent: Agent | None = None

    def earlier_content(self, change: Change) -> bytes | None:
        """Returns what it held before. A masked line that the file still has is taken from it."""
        assert change.before
        content = self._history.store.read(change.before.key)
        now = self._history.capture.contents.get(change.after.key) if change.after else None
        if content is None or now is None or MASK.encode() not in content:
            return content
        unmasked = {storable(line): line for line in now.splitlines(keepends=True)}
        return b"".join(unmasked.get(line, line) for line in content.splitlines(keepends=True))

    def is_masked(self, change: Change) -> bool:
        """Tells whether undoing it leaves out a secret that it held."""
        before = change.before
        return bool(before and key_of(self.earlier_content(change) or b"") != before.key)

    def can_undo(self, change: Change, changes: Sequence[Change]) -> bool:
        if "source" in (part.kind for part in (change.before, change.after) if part):
            return False
        if not change.before:
            return change.part.kind != "configuration" and change.name != "agent.base_url"
        content = self.earlier_content(change)
        if content is None or change.name != "agent.spec":
            return content is not None and (
                change.part.kind != "configuration" or bool(change.after)
            )
        # The key in use must not go to another provider.
        then, now = msgspec.json.decode(content, type=str), self._variant.agent.spec
        same_kind = is_model(now) and then.partition(":")[0] == now.partition(":")[0]
        return same_kind and all(each.name != "agent.base_url" for each in changes)

    def run(
        self, undone: Sequence[Change], before: Snapshot, ids: Sequence[str]
    ) -> list[TaskResult]:
        """Returns a scored result for each id. Raises EvalError if there cannot be one."""
        if undone != self._undone:
            self._copy.close()
            self._coordinator, self._probe = self._prepare(undone, before)
            self._undone = undone
        trials = []
        for name in ids:
            self._numbers[name] += 1
            trials.append(Trial(self._tasks[name], self._probe, self._numbers[name], "explain"))
        results = [result for result in self._coordinator.run(trials) if result]
        self.count += len(results)
        if self._coordinator.stop:
            raise self._coordinator.stop
        if unscored := [result.reason for result in results if result.status == "error"]:
            raise RunStopped(unscored[0])
        return results

    def close(self) -> None:
        self._copy.close()
        self._close_other_agent()

    def _prepare(self, undone: Sequence[Change], before: Snapshot) -> tuple[Coordinator, Variant]:
        folder = Path(self._copy.enter_context(tempfile.TemporaryDirectory()))
        files = dict(self._variant.files)
        for number, change in enumerate(undone):
            if change.part.kind in ("file", "mentioned"):
                files[change.name] = self._write(change, folder / str(number))
        variant = Variant(self._variant.name, self._earlier_settings(undone, before), files)
        agent = self._agent_for(variant, undone)
        worker = WorkerWithAgent(self._main.worker, agent)
        coordinator = self._copy.enter_context(closing(Coordinator(worker, Listener())))
        if self._on_cluster:
            stand_in = cast("StandIn", self._main.worker.agent(self._variant))
            coordinator.run_on(stand_in.executor_for(worker, variant, agent))
        coordinator.agent_usage = self._main.agent_usage
        coordinator.judge_usage = self._main.judge_usage
        return coordinator, variant

    def _write(self, change: Change, path: Path) -> str | None:
        if not change.before:
            return None
        path.write_bytes(self.earlier_content(change) or b"")
        path.chmod(0o755 if change.before.executable else 0o644)
        return str(path)

    def _earlier_settings(self, undone: Sequence[Change], before: Snapshot) -> AgentSettings:
        values: dict[str, object] = {}
        for change in (each for each in undone if each.part.kind == "setting"):
            name = change.name.removeprefix("agent.")
            if not (content := change.before and self.earlier_content(change)):
                values[name] = getattr(AgentSettings(), name)
            else:
                values[name] = (
                    content.decode() if name == "system" else msgspec.json.decode(content)
                )
        if any(change.path == "model" for change in undone):
            values["prices"] = before.prices
        return structs.replace(self._variant.agent, **values)

    def _agent_for(self, variant: Variant, undone: Sequence[Change]) -> Agent:
        """Returns the run's own agent, unless settings that it has been made with are undone."""
        main = self._main.worker
        settings = [c for c in undone if c.part.kind in ("setting", "configuration")]
        settings = [change for change in settings if change.name != "agent.system"]
        if settings and settings != self._settings_undone:
            self._close_other_agent()
            agent = main.registry.agent(variant.agent, main.job.settings, Path(main.job.workspace))
            agent.overrides = {
                change.name: (self.earlier_content(change) or b"").decode()
                for change in settings
                if change.part.kind == "configuration"
            }
            if main.allowance.max_cost is not None:
                require_price(variant.agent, agent, "agent")
            self._other_agent, self._settings_undone = agent, settings
            if not self._on_cluster:
                agent.connect()
        chosen = self._other_agent if settings else main.agent(self._variant)
        assert chosen
        return chosen

    def _close_other_agent(self) -> None:
        if self._other_agent:
            self._other_agent.close()
        self._other_agent, self._settings_undone = None, ()
