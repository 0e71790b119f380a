"""Telemetry against a plain `json` loop, on Linux: python -m benchmarks.telemetry_speed

At full scale each file set takes up to 1 GB in the temporary folder, one at a time.
"""

import argparse
import json
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import telemetry_data as data
from benchmarks.measure import ROOT, Cost, NoFigure, print_table, take_turns, timed

FORMS = {
    "latency": ("Latency file", data.latency_file),
    "log": ("Finalize log", data.finalize_log),
    "jsonl": ("OpenClaw, JSONL", data.openclaw_files),
    "sqlite": ("OpenClaw, SQLite", data.openclaw_database),
    "claude": ("Claude Code", data.claude_code_files),
    "otel": ("OpenTelemetry", data.otel_files),
}
WINDOWS = {"all": 30, "a tenth": 3.4, "none": 0.25}  # how much of the data lies in so many days


@dataclass(frozen=True, slots=True)
class Row:
    work: str
    size_mb: float  # on disk
    in_window: str
    plain: Cost
    ours: Cost


@dataclass(frozen=True, slots=True)
class Files:
    form: str
    folder: Path

    def read(self, side: str, share: str) -> tuple[Cost, dict[str, Any]]:
        """The cost to one side, and the evidence that it found."""
        arguments = [side, self.form, str(self.folder), str(WINDOWS[share])]
        cost, output = timed([sys.executable, "-m", "benchmarks.telemetry_sides", *arguments], ROOT)
        return cost, json.loads(output)

    def compare(self, share: str, repeats: int) -> Row:
        evidence = {}

        def run(side: str) -> Cost:
            cost, evidence[side] = self.read(side, share)
            return cost

        costs = take_turns({side: partial(run, side) for side in ("plain", "ours")}, repeats)
        if any(evidence["ours"].get(name, 0) != value for name, value in evidence["plain"].items()):
            raise NoFigure(f"The two sides disagree on {self.form}: {evidence}")
        size = sum(path.stat().st_size for path in self.folder.rglob("*")) / 1e6
        return Row(FORMS[self.form][0], size, share, **costs)


def written(forms: Collection[str], scale: float = 1.0) -> Iterator[Files]:
    """Each file set is deleted before the next is written."""
    for form in forms:
        with TemporaryDirectory() as folder:
            FORMS[form][1](Path(folder), scale)
            yield Files(form, Path(folder))


def _cells(row: Row) -> list[str]:
    plain, ours = row.plain, row.ours
    ratios = (plain.seconds / ours.seconds, plain.cpu_seconds / ours.cpu_seconds)
    cells = [row.work, f"{row.size_mb:.0f} MB", row.in_window, str(plain), str(ours)]
    return cells + [f"{ratio:.1f}x" for ratio in ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full size")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=FORMS, default=FORMS)
    options = parser.parse_args()
    rows = (
        _cells(files.compare(share, options.repeats))
        for files in written(options.only, options.scale)
        for share in WINDOWS
    )
    header = ["Work", "Size", "In the window", "Plain loop", "Ours", "Speed", "By CPU time"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
