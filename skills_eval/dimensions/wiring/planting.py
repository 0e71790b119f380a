"""Adds lines and skills to a throwaway folder, where each agent program reads them.

A task does not know which program plays it, so it writes to the places of all of them.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate
from pathlib import Path

from skills_eval.common.text import Text
from skills_eval.grading.quoting import shown
from skills_eval.grading.reading.phrases import has_phrase
from skills_eval.model.folder import Folder
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

Planting = Callable[[Path], Mapping[str, str]]  # a folder -> the new text of each path in it

_SKILL_FOLDERS = ("skills", ".claude/skills", ".agents/skills")
# OpenClaw keeps the first three quarters and the last quarter of its limit, so this point of a
# file is lost whenever anything is. Codex drops the end.
_FIRST_LOST = 0.75


def _text(root: Path, *names: str) -> str:
    """Returns the text of the first of these files that exists."""
    from skills_eval.inputs.files import read_text

    return next((read_text(root / name) for name in names if (root / name).is_file()), "")


def _with_lines(text: str, inner: str, last: str) -> str:
    """Returns the text with two more list items, where a program that cuts it would lose one."""
    lines = [f"{line}\n" for line in text.splitlines()]
    offsets = [0, *accumulate(map(len, lines))]
    fences = [0, *accumulate(line.lstrip().startswith("```") for line in lines)]
    gaps = (n for n in range(len(offsets)) if fences[n] % 2 == 0)
    at = min(gaps, key=lambda n: abs(offsets[n] - _FIRST_LOST * offsets[-1]))
    return "".join([*lines[:at], f"- {inner}\n", *lines[at:], f"- {last}\n"])


def lines_in(name: str, inner: str, last: str) -> Planting:
    """Plants two lines in the named file, and in the files of Claude Code and of Codex.

    Each of those two files hides AGENTS.md from its program, so a new one starts as a copy of it.
    """

    def plant(root: Path) -> dict[str, str]:
        claude = ".claude/CLAUDE.md" if (root / ".claude/CLAUDE.md").is_file() else "CLAUDE.md"
        texts = {own: _text(root, own, "AGENTS.md") for own in (claude, "AGENTS.override.md")}
        texts[name] = _text(root, name)
        return {place: _with_lines(text, inner, last) for place, text in texts.items()}

    return plant


def skill_of(name: str, files: Mapping[str, str]) -> Planting:
    """Plants a skill beside the owner's. `{folder}` in its files stands for its path."""
    return lambda _root: {
        f"{parent}/{name}/{file}": text.replace("{folder}", f"{parent}/{name}")
        for parent in _SKILL_FOLDERS
        for file, text in files.items()
    }


def has_all(transcript: Transcript, values: Sequence[str], reason: str) -> Verdict:
    """Passes if the last reply has each value, or fails with that message of this package."""
    reply = transcript.reply
    if absent := [each for each in values if not has_phrase(reply, each, True, whole_numbers=True)]:
        return failed(Text(f"dimensions.wiring.{reason}", absent=absent, got=shown(reply)))
    return PASSED


def planted(
    planting: Planting, prompt: str, values: Sequence[str], reason: str, steps: Sequence[Step] = ()
) -> Dialogue:
    """Returns a dialogue whose reply must have values that only the planted files can give.

    `steps` are the tool calls on the shortest way to that reply.
    """
    written: set[Path] = set()

    def prepare(folder: Folder) -> AbstractContextManager[None]:
        for place, text in planting(folder.path).items():
            path = folder.path / place
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)  # CLAUDE.md is often a link to AGENTS.md
            path.write_text(text, encoding="utf-8")
            written.add(path.resolve())
        return nullcontext()

    def grade(transcript: Transcript) -> Verdict:
        if folder := transcript.folder:  # what we planted is not the agent's change
            root, changes = folder.path.resolve(), transcript.changed_files or ()
            transcript.changed_files = [c for c in changes if root / c.path not in written]
        return has_all(transcript, values, reason)

    return Dialogue(
        prompt,
        grade,
        reference=[*steps, " ".join(values)],
        near_miss=[" ".join(values[1:]) or "0"],
        files={},
        prepare=prepare,
    )
