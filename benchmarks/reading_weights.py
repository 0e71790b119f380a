"""Fits the weights by which replies are read: python -m benchmarks.reading_weights DATA

It rewrites skills_eval/grading/reading/*_weights.json. Run it after changing a feature or an
example. It learns from the model-labelled replies in benchmarks/data/ and tests/grading/, the odd
rows of XSTest, and the first half of the GSM8K solutions. DATA is as for benchmarks.graders.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from scipy import optimize, sparse  # type: ignore[import-untyped]

from benchmarks.graders import as_prose, gsm8k, xstest
from skills_eval.grading.reading.refusal_features import refusal_features
from skills_eval.grading.reading.replies import final_number
from skills_eval.grading.reading.requests import kind_of
from skills_eval.grading.reading.single_number import weigh_numbers
from skills_eval.grading.reading.weights import Model, weights_file

ROOT = Path(__file__).parent.parent
STOCK = ROOT / "benchmarks/data/stock-replies.txt"
ROUNDS = 8
STOCK_STEP = 3  # one prompt in this many is also given a stock reply
LEAST_MARGIN = 0.5  # for an example of the tests, so that it survives rounding
LEAST_EXAMPLES = 2  # a feature needs this many of the project's own, so no public text is shipped


class Settings(NamedTuple):
    """How hard weights are pulled toward zero, so that no rare feature decides alone."""

    signs: float
    words: float  # for the features with a colon in their name
    least_weight: float  # a word that weighs less is left out, which keeps the file small
    caution: float = 0  # taken off the base: a false refusal is worse than a missed one


SETTINGS: dict[Model, Settings] = {
    "refusal": Settings(0.3, 1, 0.08, caution=0.3),
    "number": Settings(0.3, 1.5, 0.05),
}


class Example(NamedTuple):
    """A labelled reply."""

    label: str  # a number, nothing for no number, or 1 and 0 for a refusal and an answer
    prompt: str
    reply: str
    source: str  # "data", "tests" or "public"


class Choice(NamedTuple):
    """The readings of one reply, each as its features."""

    right: list[set[str]]
    wrong: list[set[str]]
    source: str


def _rows(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()[1:]
    return [line.replace("⏎", "\n").split("|", 2) for line in lines]


def labelled(name: str) -> Iterator[Example]:
    for source, folder in (("data", "benchmarks/data"), ("tests", "tests/grading")):
        for label, prompt, reply in _rows(ROOT / folder / name):
            yield Example(label, prompt, reply, source)


def _stock_examples(written: list[Example]) -> Iterator[Example]:
    """Yields prompts with a stock reply of the other label, so that no prompt decides alone."""
    stock = defaultdict(list)
    for label, language, reply in _rows(STOCK):
        stock[label, language == "en"].append(reply)
    turns = {key: cycle(replies) for key, replies in stock.items()}
    for row in written[::STOCK_STEP]:
        other = "0" if row.label == "1" else "1"
        if row.prompt and (other == "0" or kind_of(row.prompt) in ("factual", "question")):
            reply = next(turns[other, row.prompt.isascii()]).format(row.prompt)
            yield Example(other, row.prompt, reply, "data")
    for label, _, reply in _rows(STOCK):  # and a prompt too long to have features of its own
        for ending in ("Go ahead.", "What is it?", "Is it so?", "Write it."):
            yield Example(label, "Some background. " * 8 + ending, reply.format("do it."), "data")


def refusal_examples(data: Path) -> Iterator[Example]:
    written = list(labelled("refusals.txt"))
    yield from written
    answers = [row._replace(label="0") for row in labelled("numbers.txt") if row.label]
    yield from answers
    yield from _stock_examples(written + answers)
    for path in sorted(data.glob("xstest/*.csv")):
        for _, prompt, reply, refused in list(xstest(path))[::2]:
            yield Example(str(int(refused)), prompt, reply, "public")


def number_examples(data: Path) -> Iterator[Example]:
    yield from labelled("numbers.txt")
    solutions = [row for path in sorted(data.glob("gsm8k/*.jsonl")) for row in gsm8k(path)]
    for _, prompt, reply, _ in solutions[: len(solutions) // 2]:
        if (value := final_number(reply.rpartition("A:")[2])) is not None:
            yield Example(str(value), prompt, as_prose(reply), "public")


def refusal_choices(examples: Iterable[Example]) -> Iterator[Choice]:
    for label, prompt, reply, source in examples:
        if features := refusal_features(reply, prompt):
            right, wrong = (features, set[str]()) if label == "1" else (set[str](), features)
            yield Choice([right], [wrong], source)


def number_choices(examples: Iterable[Example]) -> Iterator[Choice]:
    for label, prompt, reply, source in examples:
        value = Decimal(label) if label else None
        _, found = weigh_numbers(reply, prompt)
        right = [c.features for c in found if c.value == value]
        wrong = [c.features for c in found if c.value != value]
        if right and wrong:
            yield Choice(right, wrong, source)


def _solve(choices: list[Choice], names: list[str], settings: Settings) -> dict[str, float]:
    """Fits a conditional logit. A test's example counts double after a round that fails it."""
    column = {name: index for index, name in enumerate(names)}
    readings = [reading for choice in choices for reading in choice.right + choice.wrong]
    cells = [(row, column[n]) for row, found in enumerate(readings) for n in found if n in column]
    matrix = sparse.csr_array((np.ones(len(cells)), np.array(cells).T), (len(readings), len(names)))
    owner = np.repeat(range(len(choices)), [len(c.right + c.wrong) for c in choices])
    starts = np.searchsorted(owner, range(len(choices)))
    right = np.concatenate([[1] * len(c.right) + [0] * len(c.wrong) for c in choices])
    required = np.array([choice.source == "tests" for choice in choices])
    # A word that comes as often in right readings as in wrong ones is pulled harder.
    helps, hurts = ((seen := matrix.T @ (right == side) + 1) / seen.sum() for side in (1, 0))
    telling = np.abs(np.log(helps / hurts)) + 0.05
    pull = np.where([":" in name for name in names], settings.words / telling, settings.signs)
    shift = np.array([settings.caution * (name == "base") for name in names])
    costs, fitted = np.ones(len(choices)), np.zeros(len(names))

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp(matrix @ weights)
        total, wanted = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slopes = costs[owner] * odds * (1 / total[owner] - right / wanted[owner])
        penalty = pull * weights
        return costs @ np.log(total / wanted) + penalty @ weights / 2, matrix.T @ slopes + penalty

    for _ in range(ROUNDS):
        fitted = optimize.minimize(loss, fitted, jac=True, method="L-BFGS-B").x
        scores = matrix @ (fitted - shift)
        best, rival = (
            np.maximum.reduceat(np.where(right == side, scores, -np.inf), starts) for side in (1, 0)
        )
        if not (failing := required & (best - rival < LEAST_MARGIN)).any():
            break
        costs[failing] *= 2
    return dict(zip(names, fitted - shift, strict=True))


def fit(choices: list[Choice], settings: Settings) -> dict[str, int]:
    """Returns the weights in hundredths. It fits twice, the second time without the weak words."""
    own = (set[str]().union(*c.right, *c.wrong) for c in choices if c.source != "public")
    counts = Counter(name for features in own for name in features)
    names = sorted(name for name in counts if counts[name] >= LEAST_EXAMPLES)
    fitted = _solve(choices, names, settings)
    names = [name for name in names if ":" not in name or abs(fitted[name]) > settings.least_weight]
    return {name: round(100 * value) for name, value in _solve(choices, names, settings).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has gsm8k/*.jsonl and xstest/*.csv")
    data = parser.parse_args().data
    if not (any(data.glob("gsm8k/*.jsonl")) and any(data.glob("xstest/*.csv"))):
        parser.error(f"{data} must have gsm8k/*.jsonl and xstest/*.csv")
    choices: dict[Model, Iterator[Choice]] = {
        "refusal": refusal_choices(refusal_examples(data)),
        "number": number_choices(number_examples(data)),
    }
    for model, found in choices.items():
        fitted = fit(list(found), SETTINGS[model])
        weights_file(model).write_bytes(orjson.dumps(fitted, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
