"""Measures the set-up of throwaway folders and the cost of a confined shell call.

python -m benchmarks.folder_speed
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.environments.throwaway.tools import lent_tools
from skills_eval.inputs.settings.sandbox import SandboxSettings

FILES, FILE_BYTES, TRIALS = 2000, 25_000, 100


def make_workspace(root: Path) -> None:
    generator = random.Random(0)
    for number in range(FILES):
        path = root / f"skills/s{number % 100}/file{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(generator.randbytes(FILE_BYTES))


def measure(workspace: Path, command: str, trials: int) -> dict[str, list[float]]:
    """Returns the seconds of each step of each trial. The first set-up copies the workspace."""
    seconds: dict[str, list[float]] = {"set-up": [], "command": [], "empty call": [], "changes": []}
    with FolderFactory(workspace, SandboxSettings()) as factory:
        for trial in range(trials):
            marks = [time.perf_counter()]
            with factory.folder({"input.txt": str(trial)}) as folder:
                shell = lent_tools(folder, timeout=60)[0]
                marks.append(time.perf_counter())
                for line in (command, "true"):
                    shell.run({"command": line})
                    marks.append(time.perf_counter())
                folder.changes()
                marks.append(time.perf_counter())
            for times, start, end in zip(seconds.values(), marks, marks[1:], strict=False):
                times.append(end - start)
    return seconds


def main() -> None:
    commands = {
        "echo x >> skills/s0/file0.md; rm -r skills/s1; cp input.txt out.txt": TRIALS,
        "cat skills/*/* > /dev/null": TRIALS // 10,
    }
    with tempfile.TemporaryDirectory() as workspace:
        make_workspace(Path(workspace))
        for command, trials in commands.items():
            print(f"{trials} trials of `{command}`, in ms (mean, median, first)")
            for step, times in measure(Path(workspace), command, trials).items():
                figures = (statistics.mean(times), statistics.median(times), times[0])
                print(f"  {step:11}", *(f"{1000 * figure:8.1f}" for figure in figures))


if __name__ == "__main__":
    main()
