import msgspec
import pytest

from skills_eval.model.run import HistoryLine, Run
from tests.reports import harbour

MARKUP = (
    "</script><script>document.title='ran'</script> <img src=/leak onerror=alert(1)> "
    "[bold red]![x](/leak)[/] @someone www.example.invalid | ``` ]]> <!-- \x1b[2J\x00\u202e 好"
)


@pytest.fixture
def markup():
    return MARKUP


@pytest.fixture
def as_run():
    return lambda finished: msgspec.json.decode(finished.out, type=Run)


@pytest.fixture
def regressed(project, as_run):
    """The second of two stored runs: 8 of the 20 sums now fail, and `c0` replies with markup."""
    cases = [
        {"id": f"c{n}", "input": f"{n} + 7?", "expected": n + 7, "dimension": dimension}
        for n, dimension in enumerate(["reasoning"] * 10 + ["planning", "billing"] * 5)
    ]
    suite = ["--suite", project.write("sums.json", cases).name]
    right = {case["id"]: str(case["expected"]) for case in cases}
    project.run(*suite, *project.replay(**right))
    wrong = {f"c{n}": f"wrong-{n}" for n in range(8)} | {"c0": MARKUP}
    gates = ["--fail-on-regression", "--fail-under", "50"]
    run = as_run(project.run(*suite, *project.replay(**right | wrong), *gates))
    # Ten tasks are too few for the gate's strict test of a dimension, which reports must show.
    run.trend_vs_last.dimension_changes["reasoning"].significant = True
    return run


@pytest.fixture
def history():
    def lines(scores, agent="default", **fields):
        return [
            HistoryLine(
                format=1,
                run_id=f"r{n}",
                timestamp=f"2026-01-{1 + n // 1440:02}T{n // 60 % 24:02}:{n % 60:02}:00Z",
                mode="standard",
                agent=agent,
                suite="builtin",
                lang="en",
                overall_score=score,
                confidence_interval=(score - 5, score + 5),
                grade="C",
                dimension_scores={"reasoning": score, "planning": 70.0, "calibration": None},
                **{"tasks": 120, **fields},
            )
            for n, score in enumerate(scores)
        ]

    return lines


@pytest.fixture
def spoiled(project, chat_server, as_run):
    """The harbour's gated run, after an edit to AGENTS.md broke its three longer cases."""
    suite = harbour.set_up(project, chat_server(harbour.answer))
    project.run(*suite, "--fail-on-regression")
    project.write("AGENTS.md", harbour.HASTY)
    return as_run(project.run(*suite, "--fail-on-regression"))
