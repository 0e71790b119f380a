"""Judges what a run made of an edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.spoilings.edits import Edit

_HARMS = ("file_truncated", "skill_unusable", "skill_lost", "tool_gone", "emptied")
_GATES = {0: "green", 1: "red"}
COLUMNS = ("Workspace", "Half", "Edit", "Gate", "Flags", "Culprits", "Trials", "Seconds", "Result")


@dataclass(frozen=True, slots=True)
class Outcome:
    workspace: str
    half: str
    edit: Edit
    code: int
    run: Any  # its JSON

    @property
    def flags(self) -> list[Any]:
        """The findings on the agent's files and settings. A mere list of changes is none."""
        return [f for f in self.run["risk_flags"] if f["code"] in (*_HARMS, "prompt_grew")]

    @property
    def culprits(self) -> list[str]:
        return [culprit["path"] for culprit in self._comparison.get("culprits", ())]

    @property
    def noticed(self) -> bool:
        """Whether the gate went red or a flag named the harm. Of a harmless edit: any alarm."""
        if self.edit.harmless:
            return bool(self.code or self.flags or self.culprits)
        return self.code == 1 or any(map(self._names_harm, self.flags))

    @property
    def named(self) -> bool:
        """Whether `--explain` named what is to blame, and nothing else."""
        return bool(self.culprits) and all(map(self.edit.blames, self.culprits))

    def row(self) -> list[object]:
        explanation = self._comparison.get("explanation") or {}
        reasons = [f"({each['why']})" for each in explanation.get("unexplained", ())]
        gate_trials = len(self.run["task_results"]) + len(self.run["extra_trials"])
        if self.edit.harmless:
            result = "FALSE ALARM" if self.noticed else "quiet"
        else:
            result = "named" if self.named else "noticed" if self.noticed else "MISSED"
        return [
            self.workspace,
            self.half,
            self.edit.id,
            _GATES.get(self.code, f"exit {self.code}"),
            ", ".join(sorted({flag["code"] for flag in self.flags})),
            ", ".join([*self.culprits, *reasons]),
            f"{gate_trials} + {explanation.get('trials', 0)}",
            round(self.run["duration_seconds"]),
            result,
        ]

    @property
    def _comparison(self) -> Any:
        return self.run.get("trend_vs_last") or {}

    def _names_harm(self, flag: Any) -> bool:
        if flag["code"] == "tool_gone":
            return bool(self.edit.tools)
        names = (*self.edit.blame, *self.edit.hide_programs)
        return flag["code"] in _HARMS and any(name in flag["message"] for name in names)


def counts(outcomes: Sequence[Outcome]) -> list[str]:
    """Returns how many spoilings were noticed and named, and how many harmless edits alarmed."""
    spoilt = [each for each in outcomes if not each.edit.harmless]
    harmless = [each for each in outcomes if each.edit.harmless]
    return [
        f"{sum(each.noticed for each in spoilt)} of {len(spoilt)}",
        f"{sum(each.named for each in spoilt)} of {len(spoilt)}",
        f"{sum(each.noticed for each in harmless)} of {len(harmless)}",
    ]
