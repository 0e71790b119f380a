"""Scores the share of skills whose SKILL.md refers only to files that exist."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from findings import NothingToExamine, Problem, Text, manifests, read, report

# A skill's own scripts and reading matter. Other paths in its text are often files that it writes.
_BUNDLED = re.compile(
    r"(?<![a-z0-9_/.~}>$-])(?:\{baseDir\}/|\./)?"
    r"((?:scripts|references|assets)/[\w./-]{1,200}?\.[a-z][a-z0-9]{0,7})(?![a-z0-9_/*{<-]|\.\w)",
    re.IGNORECASE,
)
_LINK = re.compile(r"\]\((?:\{baseDir\}/)?([\w.%][\w./%-]{0,200}\.\w{1,8})(?:#[^)\s]{0,200})?\)")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{0,400}`", re.DOTALL)


def references_in(text: str) -> list[str]:
    links = [unquote(link) for link in _LINK.findall(_CODE.sub("", text))]
    found = [*_BUNDLED.findall(text), *(link for link in links if not link.startswith("www."))]
    return sorted({os.path.normpath(name) for name in found if "\0" not in name})


def examine(manifest: Path) -> Problem:
    references = references_in(read(manifest).decode(errors="replace"))
    if not references:
        raise NothingToExamine
    missing = [
        name
        for name in references
        if not os.access(manifest.parent / name, os.F_OK) and not os.access(name, os.F_OK)
    ]
    return Text("environments.skill_missing_files", files=missing[:5]) if missing else None


if __name__ == "__main__":
    report(manifests(), examine)
