"""Finds the earlier runs that a run is held against."""

from contextlib import suppress

from msgspec import structs

from skills_eval.common.text import Text, render
from skills_eval.model.errors import InputError
from skills_eval.model.evidence import Finding
from skills_eval.model.run import MODES, Run
from skills_eval.run.listener import Listener
from skills_eval.store.history import alike, baseline_candidates
from skills_eval.store.runs import Store, read_run


def last_run(store: Store, run: Run, before: str, listener: Listener) -> Run | None:
    history = store.history()
    if history.damage:
        listener.note(render(history.damage, run.lang))
    for line in baseline_candidates(history.lines, run, before):
        try:
            return read_run(store.run_path(line.run_id))
        except InputError as error:
            listener.note(render(Text("run.passed_over", problem=error), run.lang))
    listener.note(render(Text("run.no_earlier_run"), run.lang))
    return None


def released_baselines(store: Store, run: Run, before: str) -> list[Run]:
    """Returns the baseline that release 0.1 would use for this run, then those of larger modes."""
    lines = [line for line in store.history().lines if not line.version]
    found: dict[str, Run] = {}
    for mode in MODES[MODES.index(run.mode) :]:
        for line in baseline_candidates(lines, structs.replace(run, mode=mode), before):
            with suppress(InputError):
                found[line.run_id] = found.get(line.run_id) or read_run(store.run_path(line.run_id))
                break
    return list(found.values())


def latest_full_run(store: Store, run: Run) -> Finding | None:
    """Points a run that has no agent, such as one from a chat, to the last that had."""
    for line in reversed(alike(store.history().lines, run)):
        if line.complete and line.tasks and line.confidence_interval:
            low, high = line.confidence_interval
            figures = {"score": line.overall_score, "low": low, "high": high}
            message = Text("run.latest_full_run", run_id=line.run_id, **figures)
            return Finding("latest_full_run", message, Text("run.show_run", run_id=line.run_id))
    return None
