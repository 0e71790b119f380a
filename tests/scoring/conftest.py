import pytest

from benchmarks.simulation import BLENDS, WEIGHTS, unscored_run
from skills_eval.model.run import TaskResult
from skills_eval.scoring.blend import score_run
from skills_eval.scoring.summary import summarise


def _trial(name, outcome, **fields):
    """`outcome` is a score, or the status of an unscored trial."""
    unscored = isinstance(outcome, str)
    defaults = {
        "kind": "agent",
        "dimension": "reasoning",
        "trial": 0,
        "status": outcome if unscored else "passed" if outcome >= 0.5 else "failed",
        "score": None if unscored else float(outcome),
        "prompt": f"prompt of {name}",
        "reply": f"reply worth {outcome}",
        "reason": "",
        "digest": "same",
    }
    return TaskResult(id=name, **defaults | fields)


@pytest.fixture(scope="session")
def trial():
    return _trial


@pytest.fixture(scope="session")
def tasks():
    def make(outcomes, prefix="t", **fields):
        return [_trial(f"{prefix}{n}", outcome, **fields) for n, outcome in enumerate(outcomes)]

    return make


@pytest.fixture(scope="session")
def run_of():
    """A scored run of the dimensions that its results name, or of all the built-in ones."""
    made = []

    def make(results, builtin=False, metrics=None, latency=None, **fields):
        made.append(None)
        weights = WEIGHTS if builtin else dict.fromkeys((r.dimension for r in results), 1)
        scores = score_run(results, weights, BLENDS, metrics or {}, latency)
        run = unscored_run(f"run-{len(made)}", results)
        run.summary = summarise(results)
        for name in ("overall_score", "confidence_interval", "grade", "dimensions", "overfitting"):
            setattr(run, name, getattr(scores, name))
        for name, value in fields.items():
            setattr(run, name, value)
        return run

    return make


@pytest.fixture(scope="session")
def memorised(tasks):
    """Twenty fixed tasks passed, and their ten probes half failed."""
    return [
        result
        for n in range(10)
        for result in (
            *tasks([1, 1], f"fixed{n}-", family=f"f{n}", level=1),
            *tasks([n % 2], f"probe{n}-", family=f"f{n}", level=1, kind="probe"),
        )
    ]
