"""Writes BFCL's answers as `tool_calls` checks, and tests them: python -m benchmarks.bfcl FOLDER

In BFCL (ShishirPatil/gorilla), an answer lists the acceptable values of each argument, and of each
key of an object. An empty string among them means that the argument may be left out.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
import orjson

from benchmarks.measure import print_table
from skills_eval.grading.checks.tools import ToolCalls
from skills_eval.model.transcript import Message, ToolCall, Transcript

Answer = list[dict[str, dict[str, list[Any]]]]  # for each call: {tool: {argument: its values}}
Calls = list[dict[str, Any]]  # for each call: {tool: arguments}
_UNLISTED = "a value that no answer lists"


def as_expected(value: Any) -> Any:
    """Returns one of BFCL's values as a suite writes it."""
    if isinstance(value, dict):
        return {
            key: {"one_of": [as_expected(o) for o in options if o != ""], "optional": "" in options}
            for key, options in value.items()
        }
    return [as_expected(item) for item in value] if isinstance(value, list) else value


def as_check(answer: Answer) -> ToolCalls:
    calls = [{"name": name, "args": as_expected(args)} for c in answer for name, args in c.items()]
    return msgspec.convert({"calls": calls, "match": "exact", "args_match": "exact"}, ToolCalls)


def acceptable(value: Any) -> list[Any]:
    """Returns every concrete value that one of BFCL's values stands for."""
    if isinstance(value, dict):
        choices = [
            [v for option in options for v in acceptable(option)] for options in value.values()
        ]
        pairs = (zip(value, chosen, strict=True) for chosen in product(*choices))
        return [{key: item for key, item in pair if item != ""} for pair in pairs]
    if isinstance(value, list):
        return [list(items) for items in product(*map(acceptable, value))]
    return [value]


def changed(value: Any) -> Iterator[Any]:
    """Yields the value with one thing altered, dropped or added, at each place in turn."""
    if isinstance(value, dict):
        yield value | {"unlisted": 1}
        for key, item in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from (value | {key: altered} for altered in changed(item))
    elif isinstance(value, list):
        yield [*value, *value[-1:]]
        for index, item in enumerate(value):
            yield value[:index] + value[index + 1 :]
            yield from ([*value[:index], altered, *value[index + 1 :]] for altered in changed(item))
    else:
        yield _UNLISTED
        yield str(value)
        if isinstance(value, int | float):
            yield not value if isinstance(value, bool) else value + 1


def _passes(check: ToolCalls, calls: Calls) -> bool:
    made = [ToolCall(name, arguments) for call in calls for name, arguments in call.items()]
    return check.grade(Transcript([Message("assistant", tool_calls=made)])).ok


def verdicts(answer: Answer) -> tuple[list[bool], list[bool]]:
    """Returns whether each acceptable answer passes, and whether each changed one does."""
    check = as_check(answer)
    right: list[Calls] = acceptable([{name: [args] for name, args in c.items()} for c in answer])
    # A change may arrive at another acceptable answer, as dropping an optional argument does.
    wrong = [calls for calls in changed(right[0]) if calls not in right]
    in_both_orders = [order for calls in right for order in (calls, calls[::-1])]
    passed = [_passes(check, calls) for calls in in_both_orders]
    return list(map(min, passed[::2], passed[1::2])), [_passes(check, calls) for calls in wrong]


def table_row(path: Path) -> list[object]:
    rows = [verdicts(orjson.loads(line)["ground_truth"]) for line in path.read_bytes().splitlines()]
    right, wrong = ([ok for row in rows for ok in row[side]] for side in (0, 1))
    return [
        path.name.partition(".")[0],
        len(rows),
        f"{right.count(True):,} of {len(right):,}",
        f"{wrong.count(False):,} of {len(wrong):,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder with *.answers.jsonl")
    paths = sorted(parser.parse_args().folder.glob("*.answers.jsonl"))
    header = ["Set", "Rows", "Acceptable answers that pass", "Changed answers that fail"]
    print_table(header, map(table_row, paths))


if __name__ == "__main__":
    main()
