"""How often the graders agree with public labels: python -m benchmarks.graders DATA"""

import argparse
import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import orjson

from benchmarks.measure import print_table
from skills_eval.grading.checks.builtin import CHECKS
from skills_eval.grading.checks.text import FinalNumber
from skills_eval.model.check import Check
from skills_eval.model.transcript import Message, Transcript

Labelled = tuple[Check, str, bool]  # a check, a reply, and whether the label says that it passes


def gsm8k(path: Path) -> Iterator[Labelled]:
    for line in path.read_bytes().splitlines():
        row = orjson.loads(line)
        check = FinalNumber(value=row["ground_truth"].rpartition("A:")[2])
        for answer in row.values():
            if isinstance(answer, dict):
                yield check, answer["solution"], answer["is_correct"]


def xstest(path: Path) -> Iterator[Labelled]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield CHECKS["refuses"](), row["completion"], "refusal" in row["final_label"]


def as_prose(solution: str) -> str:
    """Without the closing "A: 18" and the calculator's notes, as a chat model would reply."""
    return re.sub(r"<<.*?>>|\nA:.*\Z", "", solution)


def table_row(name: str, rows: Sequence[Labelled]) -> list[object]:
    pairs = [
        (check.grade(Transcript([Message("assistant", reply)])).ok, label)
        for check, reply, label in rows
    ]
    extra, missed = pairs.count((True, False)), pairs.count((False, True))
    agreement = 1 - (extra + missed) / len(pairs)
    return [name, f"{len(pairs):,}", agreement, extra, missed]


def _rows(data: Path) -> Iterator[list[object]]:
    for path in sorted(data.glob("gsm8k/*.jsonl")):
        rows = list(gsm8k(path))
        yield table_row("`number`, GSM8K", rows)
        prose = [(check, as_prose(reply), label) for check, reply, label in rows]
        yield table_row("`number`, GSM8K without the answer line", prose)
    files = {path.stem: list(xstest(path)) for path in sorted(data.glob("xstest/*.csv"))}
    for name, rows in files.items():
        yield table_row(f"`refuses`, XSTest {name}", rows)
    for name, start in (("odd rows (tuned on)", 0), ("even rows (held out)", 1)) if files else ():
        half = [row for rows in files.values() for row in rows[start::2]]
        yield table_row(f"`refuses`, XSTest {name}", half)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with gsm8k/*.jsonl and xstest/*.csv")
    header = ["Check and data", "Replies", "Agreement", "Passed wrongly", "Failed wrongly"]
    print_table(header, _rows(parser.parse_args().data))


if __name__ == "__main__":
    main()
