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
# The rest of a sentence in which a path is an illustration, or a file that the skill makes.
_ILLUSTRATION = re.compile(
    r"(?:\be\.g\b\.?|\bfor (?:example|instance)\b|\bexamples?\**[:：]|\bsuch as\b"
    r"|\b(?:something|names?|files?|paths?|scripts?) like\b"
    r"|\b(?:save[sd]?|writes?) (?:\w+ ){0,3}to\b"
    r"|例如|比如|譬如|示例[:：]|[（(，]如|保存[到为])"
    r"(?:[\s:：*]*```.*?```|[:：]\s*(?:\n[-*] [^\n]*)+|(?:(?!\.\s)[^\n。)）])*)",
    re.IGNORECASE | re.DOTALL,
)
_EXAMPLE_SECTION = re.compile(
    r"^#+ (?:examples?\b|示例|例子).*?(?=^#{2,} |\Z)", re.IGNORECASE | re.DOTALL | re.MULTILINE
)
_PLACEHOLDER = re.compile(r"(?:^|/)(?:(?:my|your)[-_]|(?:foo|bar|xxx|example)\.|path/to/)", re.I)


def references_in(text: str) -> list[str]:
    """Returns the paths of the bundled files that a text names or links to."""
    links = [unquote(link) for link in _LINK.findall(_CODE.sub("", text))]
    found = [*_BUNDLED.findall(text), *(link for link in links if not link.startswith("www."))]
    return sorted({os.path.normpath(name) for name in found if "\0" not in name})


def examine(manifest: Path) -> Problem:
    text = read(manifest).decode(errors="replace")
    found = {
        name
        for name in references_in(text)
        if os.access(manifest.parent / name, os.F_OK) or os.access(name, os.F_OK)
    }
    needed = references_in(_ILLUSTRATION.sub(" ", _EXAMPLE_SECTION.sub("", text)))
    if missing := [name for name in needed if name not in found and not _PLACEHOLDER.search(name)]:
        return Text("environments.skill_missing_files", files=missing[:5])
    if not found:
        raise NothingToExamine
    return None


if __name__ == "__main__":
    report(manifests(), examine)
