"""Scores the share of the workspace's skills that OpenClaw would load. It drops others silently."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from findings import Problem, Text, is_this_skill, manifests, read, report

_MAX_BYTES = 256_000
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_DESCRIPTION_LINE = re.compile(r"^description:[ \t]*\S", re.MULTILINE)


def _linked_manifests() -> Iterator[Path]:
    for manifest in sorted(Path("skills").glob("*/SKILL.md")):
        if manifest.parent.is_symlink() and not is_this_skill(manifest.parent):
            yield manifest


def _has_description(front_matter: str) -> bool:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):  # OpenClaw then reads it line by line
        return bool(_DESCRIPTION_LINE.search(front_matter))
    return isinstance(fields, dict) and bool(str(fields.get("description") or "").strip())


def examine(manifest: Path) -> Problem:
    if not manifest.resolve().is_relative_to(Path.cwd()):
        return Text("environments.skill_linked_out")
    if not manifest.with_name("SKILL.md").exists():
        return Text("environments.skill_misnamed")
    if manifest.stat().st_size > _MAX_BYTES:
        return Text("environments.skill_too_large", limit=_MAX_BYTES)
    text = read(manifest).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not (front_matter := _FRONT_MATTER.match(text)):
        return Text("environments.skill_no_front_matter")
    return None if _has_description(front_matter[1]) else Text("environments.skill_no_description")


if __name__ == "__main__":
    report([*manifests(), *_linked_manifests()], examine)
