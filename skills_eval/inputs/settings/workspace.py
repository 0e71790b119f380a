"""Finds the workspace."""

import os
from pathlib import Path

from skills_eval.common.paths import RESULTS_DIR, SETTINGS_FILE, SKILL_ROOT
from skills_eval.model.errors import InputError

_VARIABLES = ("OPENCLAW_WORKSPACE", "OPENCLAW_WORKSPACE_DIR")
_MARKS = ("AGENTS.md", "SOUL.md", "skills", ".reasoning")


def named_workspace(explicit: str | Path | None) -> Path | None:
    """The workspace that the option, the environment or this skill's own place names."""
    origins = {"--workspace": explicit} | {name: os.environ.get(name) for name in _VARIABLES}
    for origin, named in origins.items():
        if named:
            path = Path(named).expanduser().resolve()
            if not path.is_dir():
                raise InputError(f"{origin} names {path}, which is not a folder. Correct the path.")
            return path
    holder = SKILL_ROOT.parent
    # OpenClaw's state folder has a skills/ of its own, which serves every workspace.
    if holder.name == "skills" and not (holder.parent / "openclaw.json").exists():
        return holder.parent
    return None


def find_workspace(explicit: str | Path | None) -> Path:
    return named_workspace(explicit) or Path.cwd()


def settings_file(workspace: Path) -> Path | None:
    path = workspace / SETTINGS_FILE
    return next((found for found in (path, path.with_suffix(".yml")) if found.exists()), None)


def holds_example(folder: Path) -> bool:
    """In any copy of this project, state/ is the example's sample telemetry."""
    return folder == SKILL_ROOT or (folder / "skills_eval" / "api.py").exists()


def looks_like_workspace(folder: Path) -> bool:
    if settings_file(folder):
        return True
    if holds_example(folder):
        return False
    has_telemetry = any(path.name != RESULTS_DIR.name for path in folder.glob("state/*"))
    return has_telemetry or any((folder / mark).exists() for mark in _MARKS)
