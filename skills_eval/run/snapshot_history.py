"""Holds a run's snapshot against earlier ones, and stores it for later runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skills_eval.common.digest import digest
from skills_eval.model.agent import Agent
from skills_eval.model.comparison import Comparison
from skills_eval.model.evidence import Finding
from skills_eval.model.run import Run
from skills_eval.model.standard import Standard
from skills_eval.run.setup import Setup
from skills_eval.run.snapshot import keeps_contents, take_snapshot
from skills_eval.store.history import has_agent
from skills_eval.store.runs import Store
from skills_eval.store.snapshots import Mark, SnapshotStore
from skills_eval.workspace.changes import Change, Read, changes_between, describe
from skills_eval.workspace.findings.losses import findings_since
from skills_eval.workspace.snapshot import Snapshot, load_snapshot


def _mark(run: Run) -> Mark:
    return Mark(run.timestamp, run.run_id, run.snapshot)


def _passes_name(run: Run) -> str:
    return digest("passes", run.agent["name"], run.suite, run.lang, has_agent(run))


def fallen_cases(change: Comparison) -> list[str]:
    """Returns the broken cases or, where none is proven to be, those that flipped for the worse."""
    return change.broken or [flip.id for flip in change.flipped if flip.after < flip.before]


def note_passes(root: Path, run: Run) -> None:
    """Notes the cases that passed in a run that met or set the standard. Raises OSError."""
    passed = (r.id for r in run.task_results if r.status == "passed" and r.kind != "probe")
    SnapshotStore(root).add_marks(_passes_name(run), dict.fromkeys(passed, _mark(run)))


def _list_changes(
    change: Comparison, earlier: Sequence[Snapshot], now: Snapshot, read: Read
) -> None:
    found: dict[str, Change] = {}
    for snapshot in reversed(earlier):
        found |= {each.name: each for each in changes_between(snapshot, now)}
    change.agent_changes, change.agent_diffs = describe(map(found.__getitem__, sorted(found)), read)


def add_stored_changes(change: Comparison, baselines: Sequence[Run], run: Run, root: Path) -> None:
    """Lists what changed in the agent between stored runs."""
    store = SnapshotStore(root)
    earlier = {each.run_id: s for each in baselines if (s := load_snapshot(store, each.snapshot))}
    if earlier and (now := load_snapshot(store, run.snapshot)):
        _list_changes(change, list(earlier.values()), now, store.read)
        change.changes_since = next(iter(earlier))


class AgentHistory:
    """The agent as it is in this run, and as it was in those that the run is compared with."""

    def __init__(self, setup: Setup, agent: Agent | None) -> None:
        self.capture, self._examined = take_snapshot(setup, agent)
        self.store = SnapshotStore(Store(setup.workspace).root)
        self.keeps_contents = keeps_contents(setup.settings)
        self._latest_name = digest("latest", setup.settings.name)
        # A run from chat has a mark of its own, so that a loss is told to a full run too.
        self._side = "with_agent" if agent else "without_agent"
        self._by_case: dict[str, Mark] = {}
        self._marks: list[Mark] = []  # the earliest first

    @property
    def key(self) -> str:
        """The key of this run's snapshot, which is empty where there is nothing to record."""
        return self.capture.key if self.capture.snapshot.parts else ""

    def compare_with_runs(self, change: Comparison, baselines: Sequence[Run]) -> None:
        fallen = set(fallen_cases(change))
        for run in sorted(baselines, key=_mark):
            passed = (r.id for r in run.task_results if r.status == "passed" and r.id in fallen)
            self._by_case |= dict.fromkeys(passed, _mark(run))
        self._compare(change, sorted(map(_mark, baselines)))

    def compare_with_standard(self, change: Comparison, standard: Standard, run: Run) -> None:
        """Lists the changes since the fallen cases last passed, or else since the gate did."""
        passes, latest = self.store.marks(_passes_name(run)), _mark(standard.latest)
        fallen = fallen_cases(change) if change.verdict == "regressed" else []
        self._by_case = {name: passes.get(name, latest) for name in fallen}
        self._compare(change, sorted(set(self._by_case.values())) or [latest])

    def snapshot_key_of(self, case: str) -> str:
        """Returns the key of the snapshot with which a fallen case passed, if there is one."""
        mark = self._by_case.get(case) or next(reversed(self._marks), None)
        return mark.snapshot if mark else ""

    def findings(self) -> Iterator[Finding]:
        """Yields the agent's losses since the compared run or else the last, then its faults."""
        if not self.capture.snapshot.parts:
            return
        marks = self._marks
        if not marks:
            latest = self.store.marks(self._latest_name)
            marks = [latest[side] for side in (self._side, *latest) if side in latest]
        before = load_snapshot(self.store, marks[0].snapshot) if marks else None
        yield from findings_since(before, self.capture.snapshot, self._examined)

    def save(self, run: Run) -> None:
        """Stores the snapshot. Raises OSError."""
        if not run.snapshot:
            return
        self.capture.save(self.store, self.keeps_contents)
        latest = self.store.marks(self._latest_name).get(self._side)
        if not run.experiment and (not latest or latest.snapshot != run.snapshot):
            self.store.add_marks(self._latest_name, {self._side: _mark(run)})

    def _compare(self, change: Comparison, marks: Sequence[Mark]) -> None:
        loaded = {mark: load_snapshot(self.store, mark.snapshot) for mark in marks}
        self._marks = [mark for mark in marks if loaded[mark]]
        if self._marks and self.capture.snapshot.parts:
            earlier = [snapshot for snapshot in loaded.values() if snapshot]
            _list_changes(change, earlier, self.capture.snapshot, self._read)
            change.changes_since = self._marks[0].run_id

    def _read(self, key: str) -> bytes | None:
        if not self.keeps_contents:
            return None  # a diff would put content into the stored run
        return self.capture.contents[key] if key in self.capture.contents else self.store.read(key)
