"""Finds what an agent has lost since an earlier snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from skills_eval.common.text import Text
from skills_eval.model.evidence import Finding
from skills_eval.workspace.snapshot import Snapshot

SKILL_LIST = "skills"  # among the parts of a prompt
_LEAST_WORDS = 10  # letters and digits; a file with fewer held nothing to lose
_JUMP_TOKENS, _JUMP_SHARE = 2000, 0.5  # a jump is at least both


@dataclass(frozen=True, slots=True)
class UnusableSkill:
    name: str
    path: str
    reasons: list[Text]
    meant: bool  # turned off or overridden, which is told only when it happens


@dataclass(slots=True)
class Faults:
    """What is wrong with an agent, whatever it was like before."""

    truncated: list[Finding] = field(default_factory=list)
    skills: list[UnusableSkill] = field(default_factory=list)


def _finding(code: str, **values: object) -> Finding:
    key = f"workspace.findings.{code}"
    return Finding(code, Text(key, **values), Text(f"{key}_next", **values))


def _words(snapshot: Snapshot, prefix: str = "") -> int:
    parts = (part for name, part in snapshot.parts.items() if name.startswith(prefix))
    return sum(part.words for part in parts if part.kind == "file")


def _emptied(before: Snapshot, now: Snapshot) -> Iterator[Finding]:
    """Yields each loaded file that has lost all its text, unless that has moved to another."""
    gained = sum(
        max(part.words - (before.parts[name].words if name in before.parts else 0), 0)
        for name, part in now.parts.items()
        if not name.startswith("memory/")  # which grows by itself, and is not in every prompt
    )
    loaded = [name for name in before.traits.prompt_tokens if name != SKILL_LIST]
    for name in (*loaded, "memory/"):
        lost = _words(before, name)
        if lost >= _LEAST_WORDS and not _words(now, name) and gained < lost / 2:
            yield _finding("emptied", name=name)


def _jump(before: Snapshot, now: Snapshot) -> Iterator[Finding]:
    old, new = before.traits.prompt_tokens, now.traits.prompt_tokens
    then, today = sum(old.values()), sum(new.values())
    if old and today - then >= max(_JUMP_TOKENS, _JUMP_SHARE * then):
        name = max(new, key=lambda name: new[name] - old.get(name, 0))
        part = Text("workspace.findings.skill_list") if name == SKILL_LIST else name
        yield _finding("prompt_grew", before=round(then, -1), after=round(today, -1), name=part)


def findings_since(before: Snapshot | None, now: Snapshot, faults: Faults) -> Iterator[Finding]:
    """Yields the agent's faults, and its losses if there is an earlier snapshot."""
    yield from faults.truncated
    lost = set(before.traits.usable_skills if before else ()) - set(now.traits.usable_skills)
    for skill in faults.skills:
        if skill.name in lost or not skill.meant:
            code = "skill_lost" if skill.name in lost else "skill_unusable"
            yield _finding(code, name=skill.name, path=skill.path, reasons=skill.reasons)
    if not (before and now.traits.prompt_tokens):  # that is empty without a workspace
        return
    tools = now.traits.tools
    if tools is not None and (gone := [t for t in before.traits.tools or () if t not in tools]):
        yield _finding("tool_gone", names=gone)
    yield from _emptied(before, now)
    yield from _jump(before, now)
