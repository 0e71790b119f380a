"""Works out which files an agent's program puts into every prompt, and what it cuts from them.

The limits are those in the source of OpenClaw 2026.9.6 and of Codex.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skills_eval.agents.openclaw.installation import dig, roster
from skills_eval.common.text import Text, clip
from skills_eval.environments.throwaway.prompt import INSTRUCTION_FILES
from skills_eval.model.errors import EvalError
from skills_eval.model.evidence import Finding
from skills_eval.scoring.naming import some
from skills_eval.workspace.skill_roots import codex_home
from skills_eval.workspace.skills import SkillLoader

_OPENCLAW_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")  # in its order
_FILE_CHARACTERS, _TOTAL_CHARACTERS, _USER_CHARACTERS = 20_000, 60_000, 4_000
_CHECKED_RELEASE = (2026, 9, 6)  # earlier ones have other limits on USER.md and on the total
_CODEX_BYTES = 32 * 1024
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


@dataclass(frozen=True, slots=True)
class PromptFile:
    """A file of which the characters from `lost[0]` to `lost[1]` do not reach the model."""

    name: str
    text: str
    lost: tuple[int, int] = (0, 0)
    cause: str = ""  # names the message that says why
    limit: int = 0

    @property
    def kept(self) -> str:
        return self.text[: self.lost[0]] + self.text[self.lost[1] :]

    def finding(self, quote: bool) -> Finding | None:
        """Returns what is cut, if anything is. With `quote`, it names the lost headings."""
        from skills_eval.review.masking import masked

        start, end = self.lost
        if not self.text[start:end].strip():
            return None
        first, last = (self.text.count("\n", 0, at) + 1 for at in (start, end - 1))
        lines = [line for line in self.text.split("\n")[first : last - 1] if line.strip()]
        topics = [line.lstrip("# ") for line in lines if re.match(r"#+ ", line)] or lines[:1]
        named = some(f"“{clip(masked(topic), 60)}”" for topic in topics[:200])
        message = Text(
            f"workspace.findings.cut_{'rules' if self.cause == 'rules' else 'file'}",
            name=self.name,
            why=Text(f"workspace.findings.limit_{self.cause}", limit=self.limit),
            first=first,
            last=last,
            topics=Text("workspace.findings.topics", names=named) if quote and topics else "",
        )
        remedy = Text(f"workspace.findings.shorten_{self.cause}", name=self.name)
        return Finding("file_truncated", message, remedy)


def _read(path: Path) -> str:
    """Returns the text as the programs read it: as UTF-8, and with its own line ends."""
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes().decode(errors="replace").rstrip()
    return ""


def _characters_in(text: str, units: float) -> int:
    """Returns how many characters make up the first so many of JavaScript's UTF-16 units."""
    return len(text.encode("utf-16-le")[: 2 * int(units)].decode("utf-16-le", "ignore"))


def _is_checked_release() -> bool:
    from skills_eval.agents.openclaw.package import find_package

    with suppress(EvalError):
        version = find_package().version
        return tuple(map(int, re.findall(r"\d+", version)[:3])) >= _CHECKED_RELEASE
    return False


def _of_openclaw(loader: SkillLoader, root: Path) -> Iterator[PromptFile]:
    config = loader.installation.config if loader.installation else {}
    own, shared = roster(config).get(loader.agent_id), dig(config, "agents", "defaults")
    if (dig(own, "contextInjection") or dig(shared, "contextInjection")) == "never":
        return

    def setting(key: str, default: int) -> int:
        value = dig(own, key) or dig(shared, key)
        return int(value) if isinstance(value, int | float) and value >= 1 else default

    each = setting("bootstrapMaxChars", _FILE_CHARACTERS)
    room = total = setting("bootstrapTotalMaxChars", _TOTAL_CHARACTERS)
    checked = _is_checked_release()
    for name in _OPENCLAW_FILES:
        text = _read(root / name)
        limits = [(each, "file", each), *([(room, "total", total)] if checked else [])]
        if checked and name == "USER.md":
            limits.append((_USER_CHARACTERS, "user", _USER_CHARACTERS))
        allowed, cause, limit = min(limits)
        length = len(text.encode("utf-16-le")) // 2
        room -= min(length, allowed)
        if length <= allowed:
            yield PromptFile(name, text)
            continue
        head, tail = 0.75, 0.25
        if checked and name == "AGENTS.md" and cause == "file":  # the rest goes to an excerpt
            head, tail, cause = 0.45, 0.15, "rules"
        lost = _characters_in(text, head * allowed), _characters_in(text, length - tail * allowed)
        yield PromptFile(name, text, lost, cause, limit)


def _of_codex(root: Path) -> Iterator[PromptFile]:
    from skills_eval.agents.codex.config import read_config

    config = read_config(codex_home() / "config.toml") | read_config(root / ".codex/config.toml")
    limit = config.get("project_doc_max_bytes", _CODEX_BYTES)
    name = "AGENTS.override.md" if (root / "AGENTS.override.md").is_file() else "AGENTS.md"
    if isinstance(limit, int) and limit > 0:
        text = _read(root / name)
        kept = len(text.encode()[:limit].decode(errors="ignore"))
        yield PromptFile(name, text, (kept, len(text)), "codex", limit)


def prompt_files(loader: SkillLoader, root: Path) -> list[PromptFile]:
    """Returns the files that the agent's program loads, whether or not they exist."""
    if loader.host == "openclaw":
        return list(_of_openclaw(loader, root))
    if loader.host == "codex":
        return list(_of_codex(root))
    names = _CLAUDE_FILES if loader.host == "claude-code" else INSTRUCTION_FILES
    return [PromptFile(name, _read(root / name)) for name in names]
