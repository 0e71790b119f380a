"""The same cases for each tool, with its cache, telemetry and display off."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.endpoint import EVAL, sort_cases, sum_cases
from benchmarks.measure import Command, Cost, NoFigure, timed
from benchmarks.peers.install import INSPECT_AI, PROMPTFOO, PYDANTIC_EVALS, Package

IN_FLIGHT = 16
_PROMPTFOO_OFF = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG", "ERROR_LOG")


@dataclass(frozen=True, slots=True)
class Contest:
    """Each method runs one tool once, and raises NoFigure unless every case passed."""

    folder: Path
    base_url: str
    count: int
    in_folders: bool = False  # each case is a shell call in a folder; of the peers, Inspect AI only

    @property
    def in_flight(self) -> int:
        return IN_FLIGHT // 2 if self.in_folders else IN_FLIGHT

    def ours(self) -> Cost:
        agent = ["--agent", "openai:sum", "--base-url", self.base_url]
        options = ["--workspace", ".", "--concurrency", str(self.in_flight), "--format", "json"]
        cost, output = timed([*EVAL, "--suite", self._cases_file(), *agent, *options], self.folder)
        self._require_all(
            "smartness-eval", json.loads(output)["summary"]["counts"].get("passed", 0)
        )
        return cost

    def promptfoo(self, installed: Path) -> Cost:
        endpoint = {"apiBaseUrl": self.base_url, "apiKey": "unused"}
        config = {
            "prompts": ["{{input}}"],
            "providers": [{"id": "openai:chat:sum", "config": endpoint}],
            "tests": [
                {
                    "vars": {"input": case["input"]},
                    "assert": [{"type": "equals", "value": case["expected"]}],
                }
                for case in sum_cases(self.count)
            ],
        }
        (self.folder / "promptfoo.json").write_text(json.dumps(config))
        command: Command = [
            installed / "node_modules" / ".bin" / "promptfoo",
            *("eval", "--config", "promptfoo.json", "--max-concurrency", str(IN_FLIGHT)),
            *("--no-cache", "--no-share", "--no-table", "--no-progress-bar", "--no-write"),
        ]
        switches = {f"PROMPTFOO_DISABLE_{name}": "1" for name in _PROMPTFOO_OFF}
        return self._peer(PROMPTFOO.name, command, switches)

    def python_peer(self, installed: Path, script: str) -> Cost:
        python = [installed / "bin" / "python", Path(__file__).with_name(script)]
        arguments = [self._cases_file(), self.base_url, str(self.in_flight)]
        return self._peer(script, [*python, *arguments], {})

    def _cases_file(self) -> str:
        cases = sort_cases(self.count) if self.in_folders else sum_cases(self.count)
        (self.folder / "cases.json").write_text(json.dumps(cases))
        return "cases.json"

    def _peer(self, name: str, command: Command, switches: dict[str, str]) -> Cost:
        # A home of its own: it sees none of the user's keys or settings, and leaves nothing there.
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "NO_COLOR": "1"}
        cost, output = timed(command, self.folder, environment | switches)
        passed = re.search(r"([\d,]+) passed", output)
        self._require_all(name, int(passed[1].replace(",", "")) if passed else 0)
        return cost

    def _require_all(self, name: str, passed: int) -> None:
        if passed != self.count:
            raise NoFigure(f"{name} passed {passed} of {self.count} cases, so there is no figure.")


PEERS: dict[Package, Callable[[Contest, Path], Cost]] = {
    PROMPTFOO: Contest.promptfoo,
    PYDANTIC_EVALS: partial(Contest.python_peer, script="with_pydantic_evals.py"),
    INSPECT_AI: partial(Contest.python_peer, script="with_inspect_ai.py"),
}
