"""Says where each kind of agent looks for skills, and finds the skills there."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from skills_eval.agents.openclaw.installation import Installation, dig, user_path
from skills_eval.agents.openclaw.package import find_package
from skills_eval.inputs.skill_file import SKILL_FILE
from skills_eval.model.errors import AgentUnavailable

Host = Literal["openclaw", "claude-code", "codex", "model"]  # what loads the skills
Source = Literal["workspace", "user", "plugin", "bundled"]

MAX_DEPTH = 6  # of folders under a root, in OpenClaw and in Codex
_NEVER_SEARCHED = ("node_modules", "__pycache__")


@dataclass(frozen=True, slots=True)
class Root:
    path: Path
    source: Source
    depth: int = MAX_DEPTH
    # Where a linked skill may lead, beside the root itself. None: anywhere.
    links_into: tuple[Path, ...] | None = None
    prefix: str = ""  # of its skills' names

    def skill_folders(self) -> Iterator[Path]:
        """Yields each folder that has a SKILL.md, and searches no further inside it."""
        folders, seen = [(self.path, 0)], set()
        for folder, level in folders:
            if level and os.path.lexists(folder / SKILL_FILE):
                yield folder
            elif level < self.depth and _is_readable(folder) and folder.resolve() not in seen:
                seen.add(folder.resolve())
                folders += [
                    (inner, level + 1)
                    for inner in sorted(folder.iterdir())
                    if not inner.name.startswith(".") and inner.name not in _NEVER_SEARCHED
                ]


def _is_readable(folder: Path) -> bool:
    return os.access(folder, os.R_OK) and folder.is_dir()


def openclaw_roots(workspace: Path, installation: Installation, agent_id: str) -> list[Root]:
    """Returns the roots in OpenClaw's order, in which the first skill of a name wins."""
    load = dig(installation.config, "skills", "load")
    trusted = tuple(map(user_path, dig(load, "allowSymlinkTargets") or ()))
    roots = [
        Root(workspace / place, "workspace", links_into=trusted)
        for place in ("skills", ".agents/skills")
    ]
    if installation.state == user_path("~/.openclaw"):
        roots.append(Root(Path.home() / ".agents/skills", "user"))
    learned = installation.agent_folder(agent_id) / "workshop-skills"
    roots += [Root(installation.state / "skills", "user"), Root(learned, "user", links_into=())]
    with suppress(AgentUnavailable):  # the `openclaw` command is not on PATH
        roots.append(Root(find_package().root / "skills", "bundled"))
    extra = dig(load, "extraDirs") or ()
    return roots + [Root(user_path(folder), "user", links_into=trusted) for folder in extra]


def claude_code_roots(workspace: Path) -> list[Root]:
    """Returns the roots in Claude Code's order, in which the user's skill hides a project's."""
    from skills_eval.agents.claude_code.plugins import enabled_plugins
    from skills_eval.agents.claude_code.settings import read_settings

    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    project = workspace / ".claude"
    enabled: dict[str, object] = {}
    for path in (config / "settings.json", *sorted(project.glob("settings*.json"))):
        enabled |= read_settings(path).get("enabledPlugins", {})
    plugins = enabled_plugins(config, workspace, enabled)
    return [
        Root(config / "skills", "user", 1),
        Root(project / "skills", "workspace", 1),
        *(Root(path / "skills", "plugin", 1, prefix=f"{name}:") for name, path in plugins.items()),
    ]


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def codex_roots(workspace: Path) -> list[Root]:
    return [
        Root(workspace / ".agents/skills", "workspace"),
        Root(workspace / ".codex/skills", "workspace"),
        Root(Path.home() / ".agents/skills", "user"),
        Root(codex_home() / "skills", "user"),
    ]


def disabled_in_codex() -> set[Path]:
    """Returns the SKILL.md files that `[[skills.config]]` turns off."""
    from skills_eval.agents.codex.config import read_config

    entries = dig(read_config(codex_home() / "config.toml"), "skills", "config") or ()
    off = [str(dig(entry, "path")) for entry in entries if dig(entry, "enabled") is False]
    return {Path(path).expanduser().resolve() for path in off}
