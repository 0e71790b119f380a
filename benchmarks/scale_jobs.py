"""The commands that benchmarks.scale times. Each fails unless its work was really done."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.endpoint import EVAL
from benchmarks.measure import ROOT, Cost, NoFigure, timed
from benchmarks.scale_inputs import REMEMBERED, Size, add_earlier_runs, write_logs, write_workspace
from benchmarks.team_speed import write_team
from benchmarks.telemetry_data import END
from skills_eval.store.runs import Store

GATE = "--suite cases.json --fail-on-regression"
_EXPECTING_RED = ["sh", "-c", '"$@"; test $? = 1', "sh"]
_API = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from skills_eval import assert_passed, evaluate, evaluate_variants
"""


class Project:
    """A workspace in which the gate has a standard, and a regressed run is stored."""

    def __init__(self, folder: Path, size: Size, base_url: str) -> None:
        self.folder, self.size = folder, size
        write_workspace(folder, size, base_url)
        self._logs = f"--mode deep --as-of {END:.0f} --telemetry openclaw:{folder.parent}/logs"
        if size.log_mb:
            write_logs(folder.parent / "logs", size.log_mb)
        elif size.agents:
            (folder.parent / "team").mkdir()
            write_team(folder.parent / "team", size.agents)
        else:
            self._runs = self._store_runs()

    def command(self, line: str) -> Cost:
        """Times a command on stored runs. GOOD and BAD stand for their ids."""
        good, bad = self._runs
        return timed([*EVAL, *line.replace("GOOD", good).replace("BAD", bad).split()], self.folder)[
            0
        ]

    def evaluate(self, line: str) -> Cost:
        return self._checked(line, lambda run: run["summary"]["counts"]["passed"], self.size.cases)

    def variants(self) -> Cost:
        line = "--suite cases.json --variant current --variant terse"
        return self._checked(line, lambda r: [v["overall_score"] for v in r["variants"]], [100] * 2)

    def explain(self) -> Cost:
        with self._memory_lost():
            cost, output = timed([*_EXPECTING_RED, *EVAL, *GATE.split(), "--explain"], self.folder)
        culprits = json.loads(output)["trend_vs_last"]["culprits"]
        _require([(c["path"], len(c["cases"])) for c in culprits], [("MEMORY.md", REMEMBERED)])
        return cost

    def api(self, call: str) -> Cost:
        return timed([sys.executable, "-c", _API + call], self.folder)[0]

    def draft(self) -> Cost:
        (self.folder / "own.yaml").unlink(missing_ok=True)
        most = 1 + min(self.size.facts, 60) + min(self.size.skills, 30)
        return self._checked("cases draft -o own.yaml", lambda done: len(done["added"]), most)

    def skills(self) -> Cost:
        return self._checked("skills", lambda found: len(found["skills"]), self.size.skills)

    def skill_test(self) -> Cost:
        return self._checked("skills test tool-0", lambda found: found["verdict"], "keep")

    def review(self) -> Cost:
        return self._checked(f"review {self._logs}", lambda found: bool(found["findings"]), True)

    def case_from_turn(self) -> Cost:
        (self.folder / "turns.yaml").unlink(missing_ok=True)
        turn = self._json(f"review {self._logs}")["findings"][0]["turn_ids"][0]
        line = f"cases from {turn} -o turns.yaml {self._logs}"
        return self._checked(line, lambda added: bool(added["id"]), True)

    def team(self) -> Cost:
        line = f"team check {self.folder.parent}/team --format json"
        return self._checked(line, lambda found: len(found["agents"]), self.size.agents)

    def _json(self, line: str) -> Any:
        return json.loads(timed([*EVAL, *line.split()], self.folder)[1])

    def _checked(self, line: str, part: Callable[[Any], object], expected: object) -> Cost:
        cost, output = timed([*EVAL, *line.split()], self.folder)
        _require(part(json.loads(output)), expected)
        return cost

    def _store_runs(self) -> list[str]:
        first = self._json("--suite cases.json")["run_id"]
        add_earlier_runs(Store(self.folder), self.size.runs)
        self._json(GATE)  # spends the trials that establish each record
        with self._memory_lost():
            return [first, self._json(f"--suite cases.json --baseline {first}")["run_id"]]

    @contextmanager
    def _memory_lost(self) -> Iterator[None]:
        path = self.folder / "MEMORY.md"
        whole = path.read_text()
        path.write_text("- Nothing yet.\n")
        yield
        path.write_text(whole)


def _require(found: object, expected: object) -> None:
    if found != expected:
        raise NoFigure(f"The result is {found} instead of {expected}, so there is no figure.")
