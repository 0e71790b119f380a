"""`--explain`: names the changes that made cases fall."""

from collections import defaultdict
from collections.abc import Sequence

from skills_eval.model.comparison import Comparison, Culprit, Explanation, Obstacle, Unexplained
from skills_eval.model.errors import EvalError
from skills_eval.run.explain_search import Search, Undone
from skills_eval.run.explain_trials import Reruns
from skills_eval.run.snapshot_history import AgentHistory
from skills_eval.workspace.changes import Change, changes_between
from skills_eval.workspace.snapshot import Snapshot, load_snapshot

# These come last in the halving, so that few of its steps need an agent of their own.
_SETTINGS = ("setting", "configuration")


class Explainer:
    """Fills in the comparison's `culprits` and `explanation`."""

    def __init__(self, comparison: Comparison, history: AgentHistory, reruns: Reruns) -> None:
        self._comparison, self._history, self._reruns = comparison, history, reruns
        self._unexplained = defaultdict[tuple[Obstacle, tuple[str, ...]], list[str]](list)
        self._mended = defaultdict[tuple[str, ...], list[str]](list)
        # A case that never quite passed is mended once it is back at its earlier score.
        self._scores = {f.id: f.before for f in comparison.flipped if f.after < f.before}

    def explain(self, cases: Sequence[str]) -> None:
        by_snapshot = defaultdict(list)
        for case in cases:
            by_snapshot[self._history.snapshot_key_of(case)].append(case)
        for key, own in by_snapshot.items():
            if before := load_snapshot(self._history.store, key):
                self._explain_since(before, own)
            else:
                self._unexplained["no_snapshot", ()] += own
        self._comparison.culprits = [
            Culprit(path, mended, [other for other in paths if other != path])
            for paths, mended in sorted(self._mended.items(), key=lambda item: -len(item[1]))
            for path in paths
        ]
        left = [Unexplained(why, ids, [*more]) for (why, more), ids in self._unexplained.items()]
        self._comparison.explanation = Explanation(len(cases), self._reruns.count, left)

    def _explain_since(self, before: Snapshot, cases: list[str]) -> None:
        changes = changes_between(before, self._history.capture.snapshot)
        changes.sort(key=lambda change: change.part.kind in _SETTINGS)
        undoable = {each.name: each for each in changes if self._reruns.can_undo(each, changes)}
        stuck = [c for c in changes if c.name not in undoable or self._reruns.is_masked(c)]
        remaining = self._why_not_mended(stuck)
        if not undoable:
            self._unexplained[remaining if changes else ("unchanged", ())] += cases
            return

        def attempt(undone: Undone, ids: Sequence[str]) -> list[bool]:
            results = self._reruns.run([undoable[name] for name in sorted(undone)], before, ids)
            if self._comparison.broken:
                return [result.status == "passed" for result in results]
            return [r.status == "passed" or (r.score or 0) >= self._scores[r.id] for r in results]

        search = Search(attempt, list(undoable), proven=bool(self._comparison.broken))
        try:
            search.run(cases)
        except EvalError as stop:
            done = {*search.unexplained, *(c for each in search.mended.values() for c in each)}
            self._unexplained["stopped", (str(stop),)] += [c for c in cases if c not in done]
        for undone, mended in search.mended.items():
            self._mended[tuple(sorted({undoable[name].path for name in undone}))] += mended
        for case, why in search.unexplained.items():
            self._unexplained[remaining if why == "not_mended" else (why, ())].append(case)

    def _why_not_mended(self, stuck: Sequence[Change]) -> tuple[Obstacle, tuple[str, ...]]:
        """Returns what to say of a case that fails with all but these changes undone."""
        if not stuck:
            return "not_mended", ()
        kept = self._history.capture.contents
        # Today's content is one that a full snapshot would keep, so the earlier one was too.
        hashed = any(
            each.before
            and each.part.kind != "source"
            and not self._history.store.has(each.before.key)
            and (each.after.key in kept if each.after else not self._history.keeps_contents)
            for each in stuck
        )
        return "hashes_only" if hashed else "not_restorable", tuple(each.path for each in stuck)
