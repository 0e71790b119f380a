"""Measures the time of `skills`, and how often `skills test` finds a lift that is or is not there.

python -m benchmarks.skills [FOLDER_OF_SKILLS]
"""

import random
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.simulation import unscored_run
from skills_eval.common.paths import SKILL_ROOT
from skills_eval.model.run import Run, TaskResult
from skills_eval.skills.experiment import REPEATS
from skills_eval.skills.measures import lift_of

SKILLS, TIMINGS, SIMULATIONS = 200, 5, 1000


def write_skills(folder: Path, draw: random.Random) -> None:
    words = ["".join(draw.choices("abcdefghilmnoprstu", k=6)) for _ in range(3000)]
    for number in range(SKILLS):
        description = " ".join(draw.choices(words, k=40))
        body = "\n".join(" ".join(draw.choices(words, k=10)) for _ in range(150))
        (skill := folder / f"skill-{number}").mkdir()
        (skill / "SKILL.md").write_text(f"---\ndescription: {description}\n---\n{body}")


def time_listing(folder: Path, workspace: str) -> None:
    command = [sys.executable, str(SKILL_ROOT / "scripts/eval.py"), "skills", str(folder)]
    walls, cpus = [], []
    for _ in range(TIMINGS):
        began, before = perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*command, "--workspace", workspace], check=True, stdout=subprocess.DEVNULL)
        walls.append(perf_counter() - began)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    count = len(list(folder.rglob("SKILL.md")))
    print(f"{count} skills: {median(walls):.2f} s, {median(cpus):.2f} s of CPU")


def simulated_run(chances: list[float], draw: random.Random) -> Run:
    results = [
        TaskResult(
            id=str(case),
            kind="agent",
            dimension="skill",
            trial=trial,
            status="passed" if (passed := draw.random() < chance) else "failed",
            score=float(passed),
            prompt="",
            reply="",
            reason="",
            digest="",
        )
        for case, chance in enumerate(chances)
        for trial in range(REPEATS)
    ]
    return unscored_run("", results)


def simulate(cases: int, lift: float, draw: random.Random) -> None:
    verdicts: Counter[str] = Counter()
    for _ in range(SIMULATIONS):
        without = [draw.uniform(0.1, 0.7) for _ in range(cases)]
        having = simulated_run([chance + lift for chance in without], draw)
        verdicts[lift_of(having, simulated_run(without, draw)).verdict] += 1
    helps, hurts = (verdicts[name] / SIMULATIONS for name in ("improved", "regressed"))
    print(f"{cases:2} cases, true lift {100 * lift:2.0f}: helps {helps:.1%}, hurts {hurts:.1%}")


def main() -> None:
    draw = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) == 1:
            write_skills(Path(scratch), draw)
        time_listing(Path(sys.argv[1] if len(sys.argv) > 1 else scratch), scratch)
    for lift in (0.0, 0.3):
        for cases in (3, 10, 20):
            simulate(cases, lift, random.Random(cases))


if __name__ == "__main__":
    main()
