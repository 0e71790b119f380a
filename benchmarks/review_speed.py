"""The `review` command against a plain `json.loads` loop: python -m benchmarks.review_speed

At full scale each file set takes up to 1 GB in the temporary folder, one at a time.
"""

import argparse
import json
import sys
from collections.abc import Iterator

from benchmarks.measure import ROOT, NoFigure, print_table, timed
from benchmarks.telemetry_data import END
from benchmarks.telemetry_speed import FORMS, Files, written

KINDS = {"jsonl": "openclaw", "sqlite": "openclaw", "claude": "claude-code", "otel": "otel"}


def _rows(files: Files) -> Iterator[list[str]]:
    plain, _ = files.read("plain", "all")
    counting, evidence = files.read("ours", "all")
    command = [sys.executable, "-c", "from skills_eval.cli.main import main; main()", "review"]
    command += ["--workspace", str(files.folder), "--mode", "deep", "--as-of", str(int(END))]
    command += ["--telemetry", f"{KINDS[files.form]}:{files.folder}"]
    reviewing, output = timed(command, ROOT)
    if json.loads(output)["turns"] != evidence["turns"]:
        raise NoFigure(f"Review and telemetry disagree on the turns of {files.form}.")
    for name, cost in (("Plain loop", plain), ("Telemetry", counting), ("Review", reviewing)):
        figures = [f"{cost.cpu_seconds:.2f} s", f"{cost.cpu_seconds / plain.cpu_seconds:.2f}x"]
        yield [FORMS[files.form][0], name, *figures, f"{cost.peak_mb:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full size")
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args()
    rows = (row for files in written(options.only, options.scale) for row in _rows(files))
    print_table(["Logs", "Work", "CPU time", "Of the loop's", "Memory"], rows)


if __name__ == "__main__":
    main()
