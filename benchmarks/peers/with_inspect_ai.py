"""The cases in Inspect AI, run by its own Python: CASES BASE_URL CONCURRENCY.

Prints how many cases passed.
"""

# mypy: disable-error-code="import-not-found"

import json
import sys
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, match, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import bash
from inspect_ai.util import sandbox


def _file_matches() -> Any:
    async def score(state: Any, target: Any) -> Any:
        written = await sandbox().read_file("out.txt")
        return Score(value=CORRECT if written.strip() == target.text else INCORRECT)

    return score


def _task(cases: list[dict[str, Any]]) -> Any:
    if "files" not in cases[0]:
        samples = [Sample(id=c["id"], input=c["input"], target=c["expected"]) for c in cases]
        return inspect_ai.Task(dataset=samples, scorer=match(location="exact"))
    samples = [
        Sample(
            id=case["id"],
            input=case["input"],
            files=case["files"],
            target=case["checks"][0]["checks"][0]["value"],
        )
        for case in cases
    ]
    return inspect_ai.Task(
        dataset=samples,
        solver=[use_tools(bash()), generate()],
        scorer=scorer(metrics=[accuracy()])(_file_matches)(),
        sandbox="local",
    )


def count_passed(path: Path, base_url: str, concurrency: int) -> int:
    [log] = inspect_ai.eval(
        _task(json.loads(path.read_bytes())),
        model="openai-api/local/sum",
        model_base_url=base_url,
        model_args={"api_key": "unused"},
        max_connections=concurrency,
        display="none",
        ctl_server=False,
        log_realtime=False,
        log_samples=False,
        score_display=False,
    )
    [score] = log.results.scores
    passed: float = score.metrics["accuracy"].value * score.scored_samples
    return round(passed)


if __name__ == "__main__":
    print(count_passed(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])), "passed")
