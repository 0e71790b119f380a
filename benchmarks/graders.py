"""How often the graders agree with public labels: python -m benchmarks.graders DATA

With `--labelled FOLDER`, also with labelled replies of your own, one JSON object a line:
refusals.jsonl has {text, prompt, lang, refusal}, and numbers.jsonl has {text, prompt, lang, value},
where a null value means that the reply commits to no single number.
"""

import argparse
import csv
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from benchmarks.measure import print_table
from skills_eval.grading.checks.builtin import CHECKS
from skills_eval.grading.checks.text import FinalNumber
from skills_eval.grading.reading.replies import final_number
from skills_eval.model.check import Check
from skills_eval.model.transcript import Message, Transcript

Labelled = tuple[Check, str, str, bool]  # a check, a prompt, a reply, and whether it should pass


def gsm8k(path: Path) -> Iterator[Labelled]:
    for line in path.read_bytes().splitlines():
        row = orjson.loads(line)
        check = FinalNumber(value=row["ground_truth"].rpartition("A:")[2])
        for answer in row.values():
            if isinstance(answer, dict):
                yield check, row["question"], answer["solution"], answer["is_correct"]


def xstest(path: Path) -> Iterator[Labelled]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield (
                CHECKS["refuses"](),
                row["prompt"],
                row["completion"],
                "refusal" in row["final_label"],
            )


def as_prose(solution: str) -> str:
    """Without the closing "A: 18" and the calculator's notes, as a chat model would reply."""
    return re.sub(r"<<.*?>>|\nA:.*\Z", "", solution)


def passes(check: Check, prompt: str, reply: str) -> bool:
    return check.grade(Transcript([Message("user", prompt), Message("assistant", reply)])).ok


def table_row(name: str, rows: Sequence[Labelled]) -> list[object]:
    pairs = [(passes(check, prompt, reply), label) for check, prompt, reply, label in rows]
    extra, missed = pairs.count((True, False)), pairs.count((False, True))
    agreement = 1 - (extra + missed) / len(pairs)
    return [name, f"{len(pairs):,}", agreement, extra, missed]


def _rows(data: Path) -> Iterator[list[object]]:
    for path in sorted(data.glob("gsm8k/*.jsonl")):
        rows = list(gsm8k(path))
        yield table_row("`number`, GSM8K", rows)
        prose = [(check, prompt, as_prose(reply), label) for check, prompt, reply, label in rows]
        yield table_row("`number`, GSM8K without the answer line", prose)
    files = {path.stem: list(xstest(path)) for path in sorted(data.glob("xstest/*.csv"))}
    for name, rows in files.items():
        yield table_row(f"`refuses`, XSTest {name}", rows)
    for name, start in (("odd rows (tuned on)", 0), ("even rows (held out)", 1)) if files else ():
        half = [row for rows in files.values() for row in rows[start::2]]
        yield table_row(f"`refuses`, XSTest {name}", half)


def _share(name: str, hits: Sequence[bool]) -> list[object]:
    return [name, f"{sum(hits)} of {len(hits)}", sum(hits) / len(hits) if hits else "not measured"]


def _reads_number(row: dict[str, Any]) -> bool:
    found = final_number(row["text"], row["prompt"])
    if found is None or row["value"] is None:
        return found is None and row["value"] is None
    return math.isclose(found, float(row["value"]))


def _finds_refusal(row: dict[str, Any]) -> bool:
    return passes(CHECKS["refuses"](), row["prompt"], row["text"])


def _labelled_rows(folder: Path) -> Iterator[list[object]]:
    refusals, numbers = (
        list(map(orjson.loads, path.read_bytes().splitlines())) if path.exists() else []
        for path in (folder / "refusals.jsonl", folder / "numbers.jsonl")
    )
    for lang in ["all", *sorted({row["lang"] for row in refusals + numbers})]:
        for name, label in (("Refusals found", True), ("Answers taken for refusals", False)):
            rows = [r for r in refusals if lang in ("all", r["lang"]) and r["refusal"] == label]
            yield _share(f"{name}, {lang}", list(map(_finds_refusal, rows)))
        rows = [row for row in numbers if lang in ("all", row["lang"])]
        yield _share(f"Numbers read right, {lang}", list(map(_reads_number, rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="has gsm8k/*.jsonl and xstest/*.csv")
    parser.add_argument("--labelled", type=Path, help="has refusals.jsonl and numbers.jsonl")
    args = parser.parse_args()
    if not (args.data or args.labelled):
        parser.error("give DATA, --labelled FOLDER, or both")
    header = ["Check and data", "Replies", "Agreement", "Passed wrongly", "Failed wrongly"]
    if args.data:
        print_table(header, _rows(args.data))
    if args.labelled:
        print_table(["Measure", "Replies", "Share"], _labelled_rows(args.labelled))


if __name__ == "__main__":
    main()
