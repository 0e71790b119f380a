"""Fits the weights by which replies are read: python -m benchmarks.reading_weights DATA

It rewrites skills_eval/grading/reading/weights.py. Run it after changing a sign. It learns from the
model-labelled replies in benchmarks/data/ and tests/grading/, the odd rows of XSTest, and the first
half of the GSM8K solutions. DATA is as for benchmarks.graders.
"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from benchmarks.graders import as_prose, gsm8k, xstest
from skills_eval.grading.reading import weights
from skills_eval.grading.reading.refusals import signs_in
from skills_eval.grading.reading.replies import final_number
from skills_eval.grading.reading.single_number import weigh_numbers

ROOT = Path(__file__).parent.parent
ROUNDS, STEPS = 12, 60
SHRINKAGE = 0.6  # pulls each weight toward zero, so that a rare sign cannot decide alone
ANSWER_COST = 1.5  # taking an answer for a refusal is this much worse than the reverse
LEAST_MARGIN = 0.3  # for an example of the tests, so that it survives rounding

Signs = frozenset[str]


class Choice(NamedTuple):
    """The readings of one reply, each as its signs."""

    right: tuple[Signs, ...]
    wrong: tuple[Signs, ...]
    cost: float = 1
    required: bool = False  # a test asserts it


def labelled(name: str) -> Iterator[tuple[str, str, str, bool]]:
    """Yields each label, prompt and reply, and whether a test asserts it."""
    for folder in ("benchmarks/data", "tests/grading"):
        for line in (ROOT / folder / name).read_text(encoding="utf-8").splitlines()[1:]:
            label, prompt, reply = line.replace("⏎", "\n").split("|", 2)
            yield label, prompt, reply, folder == "tests/grading"


def refusal_choices(data: Path) -> Iterator[Choice]:
    rows = [(n == "1", q, reply, test) for n, q, reply, test in labelled("refusals.txt")]
    for path in sorted(data.glob("xstest/*.csv")):
        rows += [(label, prompt, reply, False) for _, prompt, reply, label in xstest(path)][::2]
    for refused, prompt, reply, required in rows:
        refusal, answer = (frozenset({*signs_in(reply, prompt), "base"}),), (Signs(),)
        if refused:
            yield Choice(refusal, answer, 1, required)
        else:
            yield Choice(answer, refusal, ANSWER_COST, required)


def number_choices(data: Path) -> Iterator[Choice]:
    rows = [(Decimal(n), q, reply, test) for n, q, reply, test in labelled("numbers.txt") if n]
    solutions = [row for path in sorted(data.glob("gsm8k/*.jsonl")) for row in gsm8k(path)]
    for _, prompt, reply, _ in solutions[: len(solutions) // 2]:
        if (value := final_number(reply.rpartition("A:")[2])) is not None:
            rows.append((value, prompt, as_prose(reply), False))
    for value, prompt, reply, required in rows:
        _, found = weigh_numbers(reply, prompt)
        right = tuple(frozenset(c.signs) for c in found if c.value == value)
        wrong = tuple(frozenset(c.signs) for c in found if c.value != value)
        if right and wrong:
            yield Choice(right, wrong, 1, required)


def fit(choices: list[Choice]) -> dict[str, float]:
    """Fits a conditional logit by AdaGrad. A required choice counts double after a failed round."""
    fitted: dict[str, float] = defaultdict(float)
    counts = Counter(choices)

    def scores(readings: tuple[Signs, ...]) -> list[float]:
        return [math.fsum(fitted[name] for name in signs) for signs in readings]

    for _ in range(ROUNDS):
        squares: dict[str, float] = defaultdict(lambda: 100.0)
        for _ in range(STEPS):
            slopes = defaultdict(float, {name: -SHRINKAGE * fitted[name] for name in fitted})
            for choice, count in counts.items():
                for readings, direction in ((choice.right, 1), (choice.right + choice.wrong, -1)):
                    odds = list(map(math.exp, scores(readings)))
                    pull = direction * count * choice.cost / sum(odds)
                    for signs, share in zip(readings, odds, strict=True):
                        for name in signs:
                            slopes[name] += pull * share
            for name, slope in slopes.items():
                squares[name] += slope**2
                fitted[name] += slope / math.sqrt(squares[name])
        for choice in counts:
            margin = max(scores(choice.right)) - max(scores(choice.wrong))
            if choice.required and margin < LEAST_MARGIN and counts[choice] < 32:
                counts[choice] *= 2
    return {name: round(fitted[name], 1) for name in sorted(fitted, key=lambda n: (-fitted[n], n))}


def table(name: str, fitted: dict[str, float]) -> str:
    """Returns the weights as Python source, several to a line."""
    lines = [""]
    for entry in (f' "{sign}": {weight},' for sign, weight in fitted.items()):
        if len(lines[-1] + entry) > 96:
            lines.append("")
        lines[-1] += entry
    return f"{name} = {{\n" + "".join(f"   {line}\n" for line in lines) + "}  # fmt: skip\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has gsm8k/*.jsonl and xstest/*.csv")
    data = parser.parse_args().data
    if not (any(data.glob("gsm8k/*.jsonl")) and any(data.glob("xstest/*.csv"))):
        parser.error(f"{data} must have gsm8k/*.jsonl and xstest/*.csv")
    parts = [
        '"""What each sign in a reply weighs. benchmarks/reading_weights.py writes this file."""\n',
        table("REFUSAL", fit(list(refusal_choices(data)))),
        table("NUMBER", fit(list(number_choices(data)))),
    ]
    Path(weights.__file__).write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
