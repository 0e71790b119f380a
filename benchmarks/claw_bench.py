"""Converts claw-bench's folder tasks into a suite, and runs it with two scripted models.

One sends each task's reference to the lent shell, and the other does nothing. The tasks' graders
need pytest, numpy, pandas, SciPy and scikit-learn in this Python. Their set-up scripts run here,
unconfined, so use only a copy of claw-bench that you trust.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measure import print_table
from skills_eval import Agent, Message, Reply, Request, Run
from skills_eval.inputs.settings.options import Options
from skills_eval.model.transcript import ToolCall
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare

_GRADER = """import os, sys, pytest
here = os.path.dirname(__file__)
options = ["-q", "-x", "-p", "no:cacheprovider", "--tb=line", "--capture=sys", "--rootdir", here]
options += ["--confcutdir", here, "-c", os.devnull, "--workspace", os.path.abspath("workspace")]
sys.exit(pytest.main([os.path.join(here, sys.argv[1], "verifier", "test_output.py"), *options]))
"""


def _fixture(task: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    if (task / "environment/setup.sh").exists():
        setup = ["bash", "environment/setup.sh", str(folder)]
        subprocess.run(setup, cwd=task, check=True, capture_output=True)
    if (task / "environment/data").is_dir():
        shutil.copytree(task / "environment/data", folder, dirs_exist_ok=True)


def convert(tasks: Path, folder: Path) -> Path:
    """Writes the suite, its fixtures and its graders into a new folder, and returns the suite."""
    copied = shutil.copytree(tasks, folder / "tasks", copy_function=shutil.copyfile)
    (copied / "grade.py").write_text(_GRADER)
    cases = []
    for task in sorted(path.parent for path in copied.glob("*/*/task.toml")):
        _fixture(task, folder / "fixtures" / task.name)
        command = f"python3 tasks/grade.py {task.relative_to(copied)}"
        case = {
            "id": task.name,
            "input": (task / "instruction.md").read_text(encoding="utf-8"),
            "dimension": f"claw_{task.parent.name}",
            "files": {"workspace": {"from": f"fixtures/{task.name}"}},
            "checks": [{"type": "verify", "command": command}],
        }
        cases.append(case)
    (folder / "claw-bench.json").write_text(json.dumps(cases, indent=1))
    return folder / "claw-bench.json"


class Scripted(Agent):
    """Runs each task's reference, if it is given the tasks, and then says that it is done."""

    native_tools = calls_visible = True

    def __init__(self, tasks: Path | None) -> None:
        self._tasks = tasks

    def respond(self, request: Request) -> Reply:
        if not self._tasks or request.messages[-1].role == "tool":
            return Reply([Message("assistant", "Done.")])
        script = next(self._tasks.glob(f"*/{request.dialogue_id}/solution/solve.sh")).read_text()
        command = f"cat > $TMPDIR/solve.sh <<'END_OF_REFERENCE'\n{script}\nEND_OF_REFERENCE\n"
        call = ToolCall("shell", {"command": command + "bash $TMPDIR/solve.sh $PWD/workspace"})
        return Reply([Message("assistant", tool_calls=[call])])


def _evaluate(suite: Path, agent: Agent, ids: list[str]) -> Run:
    options = Options(
        workspace=suite.parent, suite=suite, agent="python:scripted", concurrency=2, ids=ids
    )
    return Evaluation(prepare(options), Listener(), save=False).run(agent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="claw-bench's tasks/ folder")
    parser.add_argument("--keep", type=Path, help="only convert, into this new folder")
    parser.add_argument("--id", action="append", default=[], help="only this task; repeatable")
    args = parser.parse_args()
    if args.keep:
        print(convert(args.tasks, args.keep.absolute()))
        return
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        suite = convert(args.tasks, Path(folder))
        for name, tasks, expected in (
            ("The reference", args.tasks, "passed"),
            ("Nothing", None, "failed"),
        ):
            run = _evaluate(suite, Scripted(tasks), args.id)
            for result in (each for each in run.task_results if each.status != expected):
                said = result.transcripts[0][-2].content[-300:] if tasks else ""
                print(f"{name}: {result.id} {result.status}: {result.reason}\n{said}")
            rows.append([name, len(run.task_results), run.summary.counts["passed"]])
    print_table(["The model does", "Tasks", "Passed"], rows)


if __name__ == "__main__":
    main()
