"""How the standard begins, grows and is replaced. Only `accepted` can lower it."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import structs

from skills_eval.model.run import FORMAT, MODES, Run, TaskResult
from skills_eval.model.standard import CaseRecord, Standard
from skills_eval.scoring.regression import trials_by_task
from skills_eval.scoring.retrials import shows_noise, tally
from skills_eval.scoring.trials import is_scored

# A full record takes no more trials, so that a slow slide cannot pull it along.
FULL_RECORD = 8
_CLEAR_RISE = 0.002  # a p-value; from there on, new trials displace the oldest


def _summary(run: Run) -> Run:
    return structs.replace(run, task_results=[], extra_trials=[], trend_vs_last=None)


def _evidence(trials: Sequence[TaskResult]) -> list[TaskResult]:
    return [result for result in trials if result.purpose != "retrial" and is_scored(result)]


def _was_established(trials: Sequence[TaskResult]) -> bool:
    return any(result.purpose == "establish" for result in trials)


def records_of(run: Run) -> dict[str, CaseRecord]:
    """Returns a record for each task that the run scored."""
    return {
        name: CaseRecord(scored[:FULL_RECORD], run.mode, _was_established(trials))
        for name, trials in trials_by_task(run).items()
        if (scored := _evidence(trials))
    }


def begun_with(runs: Sequence[Run]) -> Standard:
    """Returns the standard that the first run sets. The others add the tasks that it lacks."""
    cases: dict[str, CaseRecord] = {}
    used = []
    for run in runs:
        if new := {name: each for name, each in records_of(run).items() if name not in cases}:
            cases |= new
            used.append(run.run_id)
    noisy = any(shows_noise(trials_by_task(run).values()) for run in runs)
    return Standard(format=FORMAT, latest=_summary(runs[0]), run_ids=used, cases=cases, noisy=noisy)


def as_baseline(standard: Standard, cases: Mapping[str, CaseRecord]) -> Run:
    """Returns these records as one run, which `compare` can take."""
    trials = [result for record in cases.values() for result in record.trials]
    return structs.replace(standard.latest, task_results=trials)


def removed_cases(cases: Mapping[str, CaseRecord], run: Run) -> list[str]:
    """Returns the user's cases that the run should have had. A smaller mode has fewer."""
    present, elsewhere = {result.id for result in run.task_results}, set(run.other_cases)
    return [
        name
        for name, record in cases.items()
        if name not in present and is_users(record.trials[0])
        if name not in elsewhere or MODES.index(record.mode) <= MODES.index(run.mode)
    ]


def is_users(result: TaskResult) -> bool:
    return not (result.shipped or result.family)


def accepted(standard: Standard | None, run: Run) -> Standard:
    """Returns the standard that the run sets. What it could not score keeps its record."""
    new = begun_with([run])
    if standard and standard.latest.agent.get("twin") == run.agent.get("twin"):
        gone = set(removed_cases(standard.cases, run))
        digests = {result.id: result.digest for result in run.task_results}
        kept = {
            name: record
            for name, record in standard.cases.items()
            if name not in gone and name not in new.cases
            if digests.get(name, record.trials[-1].digest) == record.trials[-1].digest
        }
        new.cases |= kept
    return new


def _grown(record: CaseRecord, now: Sequence[TaskResult], noisy: bool, rose: bool) -> CaseRecord:
    scored, trials = _evidence(now), record.trials
    if not noisy and min(r.score or 0 for r in scored) > max(r.score or 0 for r in trials):
        trials = scored  # without noise, a better score is a mended case
    else:
        trials = [*trials, *scored][-FULL_RECORD:] if rose else [*trials, *scored][:FULL_RECORD]
    passes, failures = tally(now)
    streak = 0 if failures else record.streak + passes
    last_pass = scored[-1] if streak and tally(trials)[1] else None
    return structs.replace(record, trials=trials, streak=streak, last_pass=last_pass)


def _add_passed_run(standard: Standard, run: Run, replaced: Collection[str]) -> None:
    change = run.trend_vs_last
    rose = bool(change and change.verdict == "improved" and (change.p_value or 0) < _CLEAR_RISE)
    now, added = trials_by_task(run), False
    for name, new in records_of(run).items():
        if (old := standard.cases.get(name)) and name not in replaced:
            mode = min(old.mode, run.mode, key=MODES.index)
            new = structs.replace(_grown(old, now[name], standard.noisy, rose), mode=mode)
        added = added or old is None or new.trials != old.trials
        standard.cases[name] = new
    standard.run_ids += [run.run_id] if added else []
    standard.latest, standard.to_clear = _summary(run), []


def after_gate(standard: Standard, run: Run, replaced: Collection[str] = ()) -> None:
    """Notes a gated run in the standard. Only one that passed every gate adds evidence.

    `replaced` are built-in tasks that we have changed, whose records begin anew.
    """
    now, change = trials_by_task(run), run.trend_vs_last
    standard.noisy = standard.noisy or shows_noise(now.values())
    broken = set(change.broken if change else ())
    for name, trials in now.items():
        if record := standard.cases.get(name):
            record.established = record.established or _was_established(trials)
            record.broken = name in broken or (record.broken and not tally(trials)[0])
    if run.complete and all(gate.outcome == "passed" for gate in run.gates):
        _add_passed_run(standard, run, replaced)
    elif change and change.verdict == "regressed":
        fell = [flip.id for flip in change.flipped if flip.after < flip.before]
        failing = (name for name in (*broken, *fell) if not tally(now[name])[0])
        absent = (name for name in standard.to_clear if name not in now)
        standard.failed_at, standard.to_clear = run.timestamp, sorted({*failing, *absent})
