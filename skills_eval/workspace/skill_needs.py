"""Applies OpenClaw's rules on what a skill needs before it is offered to the model."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from skills_eval.agents.openclaw.installation import Installation, dig, roster
from skills_eval.inputs.skill_file import SkillFile

ObstacleKind = Literal[
    "unreadable",
    "front_matter",
    "description",
    "too_large",
    "linked",
    "shadowed",
    "disabled",
    "os",
    "programs",
    "any_program",
    "variables",
    "settings",
]
_ON_BY_DEFAULT = ("browser.enabled", "browser.evaluateEnabled")


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why an agent cannot use a skill."""

    kind: ObstacleKind
    names: tuple[str, ...] = ()  # what is missing, or the setting or path concerned


def openclaw_metadata(file: SkillFile) -> dict[str, Any]:
    metadata = (file.fields or {}).get("metadata")
    if isinstance(metadata, str):
        import json5

        with suppress(ValueError, RecursionError):
            metadata = json5.loads(metadata)
    found = dig(metadata, "openclaw") or dig(metadata, "clawdbot")
    return found if isinstance(found, dict) else {}


def _names(value: object) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value
    return [str(item).strip() for item in items if item] if isinstance(items, list) else []


def _is_installed(program: str) -> bool:
    """Looks on PATH, and in the system's folders, which OpenClaw adds to it."""
    return bool(shutil.which(program) or shutil.which(program, path=os.defpath))


def _is_on(config: dict[str, Any], path: str) -> bool:
    value = dig(config, *path.split("."))
    return path in _ON_BY_DEFAULT if value is None else value not in (False, 0, "")


def openclaw_obstacles(
    file: SkillFile, installation: Installation | None, agent_id: str = ""
) -> Iterator[Obstacle]:
    """Yields what keeps a loaded skill from the agent. Without an installation, settings pass."""
    metadata, config = openclaw_metadata(file), installation.config if installation else {}
    key = str(metadata.get("skillKey") or file.name)
    entry = dig(config, "skills", "entries", key)
    if dig(entry, "enabled") is False:
        yield Obstacle("disabled", (f"skills.entries.{key}.enabled",))
    allowed = dig(roster(config), agent_id, "skills")
    allowed = dig(config, "agents", "defaults", "skills") if allowed is None else allowed
    if isinstance(allowed, list) and file.name not in allowed:
        yield Obstacle("disabled", ("agents.*.skills",))
    if (systems := _names(metadata.get("os"))) and sys.platform not in systems:
        yield Obstacle("os", tuple(systems))
    if metadata.get("always") is True:
        return
    needs = {k: _names(dig(metadata, "requires", k)) for k in ("bins", "anyBins", "env", "config")}
    variables = installation.variables if installation else os.environ
    given = {metadata.get("primaryEnv") if dig(entry, "apiKey") else None}
    missing: dict[ObstacleKind, list[str]] = {
        "programs": [name for name in needs["bins"] if not _is_installed(name)],
        "any_program": [] if any(map(_is_installed, needs["anyBins"])) else needs["anyBins"],
        "variables": [
            name
            for name in needs["env"]
            if not (variables.get(name) or dig(entry, "env", name) or name in given)
        ],
        "settings": [path for path in needs["config"] if installation and not _is_on(config, path)],
    }
    yield from (Obstacle(kind, tuple(names)) for kind, names in missing.items() if names)
