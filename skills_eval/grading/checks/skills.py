"""The checks on which skills an agent used."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Any

from skills_eval.common.text import Text
from skills_eval.grading.checks.expectation import Expectation
from skills_eval.grading.quoting import shown
from skills_eval.model.check import Check
from skills_eval.model.errors import TrialBlocked
from skills_eval.model.transcript import ToolCall, Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed

_MANIFEST = re.compile(r"([^/]+)/SKILL\.md$")
_IN_SKILL = re.compile(r"(?:^|[/-])skills/([^/]+)/.")
_DECLARED_NAME = re.compile(r"""^[\s\d]*---\s*\n(?:.*\n){0,5}?[\s\d]*name: *["']?([\w.-]+)""")
_READING_TOOL = re.compile(r"read|view|open|^cat$", re.IGNORECASE)
_READERS = re.compile(r"cat|head|tail|sed|awk|less|more|nl|bat|grep|rg")
_INTERPRETERS = re.compile(r"python[\d.]*|node|bun|deno|tsx|ruby|perl|php|(ba|z|da)?sh|source|\.")
# What may stand before the program itself: variables, wrappers, and their options and durations.
_PREFIX = re.compile(r"\w+=.*|-.*|\d+\w?|env|exec|time|timeout|nohup|uv|npx|run|if|then|do|else")
_HERE_DOCUMENT = re.compile(
    r"""<<-? *["']?(\w++)["']?(.*+)\n(?s:.*?)(?:^\t*\1$|\Z)""", re.MULTILINE
)
_SEPARATORS = "();|&\n"
_COMMENT = re.compile(r"^[ \t]*+#.*", re.MULTILINE)


def used_skills(transcript: Transcript) -> list[str]:
    """Returns the names of the skills that the agent loaded, read or ran, in lower case."""
    results = {m.tool_call_id: m.content for m in transcript.messages if m.tool_call_id}
    names = list(transcript.skills_used)
    for call in transcript.calls:
        found = list(_skills_in_call(call))
        # A skill's name may differ from its folder's.
        declared = _DECLARED_NAME.match(results.get(call.id, "")[:2000]) if found else None
        names += [*found, declared[1]] if declared else found
    return list(dict.fromkeys(name.rpartition(":")[2].strip("/$ ").casefold() for name in names))


def _skills_in_call(call: ToolCall) -> Iterator[str]:
    arguments: dict[str, Any] = call.object_arguments
    if call.name.casefold() == "skill":
        yield str(arguments.get("skill") or arguments.get("name") or arguments.get("command"))
    elif _READING_TOOL.search(call.name):
        for value in arguments.values():
            yield from _MANIFEST.findall(value) if isinstance(value, str) else ()
    elif command := arguments.get("command") or arguments.get("cmd"):
        line = shlex.join(map(str, command)) if isinstance(command, list) else str(command)
        yield from _skills_in_line(
            line, str(arguments.get("workdir") or arguments.get("cwd") or "")
        )


def _skills_in_line(line: str, folder: str) -> Iterator[str]:
    for words in _simple_commands(line):
        program, arguments = posixpath.basename(words[0]), words[1:]
        operands = [word for word in arguments if not word.startswith("-") and word != "run"]
        paths = [posixpath.normpath(posixpath.join(folder, word)) for word in operands]
        if program == "cd" and paths:
            folder = paths[0]
        elif _READERS.fullmatch(program):
            yield from (name for path in paths for name in _MANIFEST.findall(path))
        elif program.endswith("sh") and operands and re.fullmatch(r"-\w*c", arguments[0]):
            yield from _skills_in_line(operands[0], folder)
        elif _INTERPRETERS.fullmatch(program) and paths:
            yield from _IN_SKILL.findall(paths[0])
        elif "/" in words[0]:
            yield from _IN_SKILL.findall(posixpath.normpath(posixpath.join(folder, words[0])))


def _simple_commands(line: str) -> list[list[str]]:
    """Returns the words of each command in a shell line, from its program to any `>`."""
    line = _COMMENT.sub("", _HERE_DOCUMENT.sub(r"\2", f"{line}\n")).replace("\\\n", " ")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=f"{_SEPARATORS}>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    with suppress(ValueError):  # an open quote: the commands before it still count
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                commands.append([])
            elif commands[-1] or not _PREFIX.fullmatch(word):
                commands[-1].append(word)
    kept = (list(takewhile(lambda word: not word.startswith(">"), words)) for words in commands)
    return [words for words in kept if words]


class _SkillCheck(Check):
    value: str | list[str]

    def __post_init__(self) -> None:
        if not self._names() or not all(self._names()):
            raise ValueError("`value` must name a skill")

    def _names(self) -> list[str]:
        return [
            name.strip() for name in ([self.value] if isinstance(self.value, str) else self.value)
        ]

    def _among(self, used: list[str]) -> list[str]:
        """Returns the named skills that were used. `cat skills/*/SKILL.md` reads them all."""
        return [
            name
            for name in self._names()
            if any(fnmatchcase(name.rpartition(":")[2].casefold(), one) for one in used)
        ]


def _require_visible(transcript: Transcript) -> None:
    if not transcript.calls_visible:
        raise TrialBlocked(Text("grading.checks.skills_unseen"))


class SkillUsed(_SkillCheck):
    """Passes when the agent used each of the named skills."""

    def grade(self, transcript: Transcript) -> Verdict:
        used = used_skills(transcript)
        found = self._among(used)
        if not (unused := [name for name in self._names() if name not in found]):
            return PASSED
        _require_visible(transcript)
        key = "grading.checks.other_skill" if used else "grading.checks.no_skill"
        return failed(Text(key, skills=shown(unused), used=shown(used)))


class SkillNotUsed(_SkillCheck):
    """Passes when the agent used none of the named skills."""

    @property
    def is_ban(self) -> bool:
        return True

    def grade(self, transcript: Transcript) -> Verdict:
        if found := self._among(used_skills(transcript)):
            return failed(Text("grading.checks.unwanted_skill", skills=shown(found)))
        _require_visible(transcript)
        return PASSED


CHECKS: dict[str, type[Check]] = {
    "skill_used": SkillUsed,
    "skill_not_used": SkillNotUsed,
    "expectation": Expectation,
}
