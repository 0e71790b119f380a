"""Counts how often real conversations used each skill, and how often that went wrong."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from skills_eval.common.text import Text
from skills_eval.grading.checks.skills import used_skills
from skills_eval.model.evidence import Source, Window
from skills_eval.review.detectors import problems_in
from skills_eval.telemetry.findings import damage_findings
from skills_eval.traces.period import Period
from skills_eval.traces.readers import read_sources
from skills_eval.traces.reading import Reading
from skills_eval.workspace.skills import Skill


@dataclass(slots=True)
class SkillUsage:
    turns: int = 0
    warnings: list[Text | str] = field(default_factory=list)
    # By the names that a turn used, as one turn may show both a skill's name and its folder's.
    _used: Counter[frozenset[str]] = field(default_factory=Counter)
    _failed: Counter[frozenset[str]] = field(default_factory=Counter)

    def add(self, names: Iterable[str], failed: bool) -> None:
        self._used[key := frozenset(names)] += 1
        self._failed[key] += failed

    def of(self, skill: Skill) -> tuple[int, int]:
        """Returns the turns that used the skill, and those of them that went wrong."""
        own = [names for names in self._used if not names.isdisjoint(skill.aliases)]
        return sum(self._used[names] for names in own), sum(self._failed[names] for names in own)


def read_usage(sources: Sequence[Source], window: Window) -> SkillUsage:
    usage, reading = SkillUsage(), Reading(Period(window), with_text=True)
    for _, turns in read_sources(sources, reading):
        for turn in turns:
            transcript = turn.transcript
            # A trace that leaves out its content cannot show which skills were used.
            if turn.time is None or not transcript or not transcript.calls_visible:
                continue
            usage.turns += any(m.content for m in transcript.messages[transcript.given :])
            if names := used_skills(transcript):
                usage.add(names, bool(turn.failed_results or next(problems_in(turn), None)))
    usage.warnings = [finding.message for finding in damage_findings(reading.damage)]
    return usage
