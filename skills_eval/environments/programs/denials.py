"""Reads from a program's output what the sandbox denied it, and names the grant that allows it."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from skills_eval.common.text import Text, clip
from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.programs.command import Command
from skills_eval.environments.programs.hosts import REFUSAL
from skills_eval.environments.sandbox.policy import real

_TAIL, _MAX_LINE, _MAX_DENIALS = 8000, 600, 3
_REFUSED = re.compile(r"Permission denied|Operation not permitted|\bEACCES\b|\bEPERM\b")
_MISSING = re.compile(r"No such file|\bENOENT\b")
_WORD = re.compile(r"""['‘"]([^'’"\0]+)['’"]|([^\s'‘’":,()\0]+)""")
_NO_ROUTE = re.compile(
    r"Could not resolve host|failure in name resolution|nodename nor servname|EAI_AGAIN"
    rf"|unable to resolve host|CONNECT tunnel failed, response 403|{REFUSAL}"
)
_HOST = re.compile(
    rf"(?:resolve host:|host address|EAI_AGAIN|host=|{REFUSAL}) ?['‘]?(\w[\w.:-]*\w)"
)
_VARIABLE = re.compile(r"KeyError: '(\w+)'|\b(\w+): (?:unbound variable|parameter not set)")
_SKILL = re.compile(r"\bskills/([\w.-]+)/")

Denial = tuple[str, str]  # the kind, and what was asked for


def find_denials(
    output: str, command: Command, workspace: Path | None, refused: Iterable[Denial] = ()
) -> list[Text]:
    """Returns the denials in a program's output, and those that the supervisor `refused`."""
    output = output[-_TAIL:]
    found = list(refused)
    for line in output.splitlines():
        found += _denials_in(line[-_MAX_LINE:], command, workspace)
    if _NO_ROUTE.search(output):
        host = _HOST.search(output)
        found.append(("hosts", host[1] if host else "HOST"))
    if "SemLock" in output and _REFUSED.search(output):  # the locks of Python's multiprocessing
        found.append(("write", "/dev/shm"))
    skill = _SKILL.search(f"{' '.join(command.argv)} {output}")
    place = f"sandbox.skills.{skill[1] if skill else 'NAME'}"
    return [_sentence(*denial, place) for denial in dict.fromkeys(found)][:_MAX_DENIALS]


def _denials_in(line: str, command: Command, workspace: Path | None) -> Iterator[Denial]:
    variable = _VARIABLE.search(line)
    if variable and (name := variable[1] or variable[2]) in os.environ.keys() - command.env.keys():
        yield "env", name
    words = [quoted or bare for quoted, bare in _WORD.findall(line)]
    if workspace and _MISSING.search(line):
        for word in words:
            name = word.removeprefix(f"{command.cwd}/")
            if is_key_file(name) and os.access(workspace / name, os.F_OK):
                yield "key_file", name
    # The first word is the program's own name, as in "/bin/sh: ./run: Permission denied".
    names = [word for word in words[1:] if word.startswith(("/", "../"))]
    if names and _REFUSED.search(line):
        path = real(command.cwd / names[-1])
        if any(map(path.is_relative_to, command.writable)):
            return  # a file's own mode stopped it
        if not os.access(path, os.F_OK):
            # Granting the shared temporary folder would open the other trials.
            shared = path.parent in (real("/tmp"), real(tempfile.gettempdir()))
            yield "shared_tmp" if shared else "write", str(path.parent)
        else:
            yield "write" if any(map(path.is_relative_to, command.readable)) else "read", str(path)


def _sentence(kind: str, name: str, place: str) -> Text:
    what = Text(f"environments.denied_{kind}", name=clip(name))
    if kind in ("listen", "socket", "key_file", "shared_tmp"):
        return what
    setting = json.dumps({kind: [clip(name, 300)]}, ensure_ascii=False)
    return Text("environments.denied", what=what, place=place, setting=setting)
