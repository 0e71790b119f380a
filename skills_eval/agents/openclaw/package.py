"""Finds the installed OpenClaw, and the plugin that serves a model provider."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from skills_eval.agents.openclaw.installation import Json
from skills_eval.model.errors import AgentUnavailable

OLDEST_RELEASE = (2026, 9, 6)
_LAUNCHER_BYTES = 4096
_PATH_IN_LAUNCHER = re.compile(r"""["']([^"'\n]*/[^"'\n]*)["']|(/[^\s"']+)""")
_INSTALLED_PLUGINS = (
    "extensions/*",
    "npm/projects/*/node_modules/*",
    "npm/projects/*/node_modules/@*/*",
)


@dataclass(frozen=True, slots=True)
class Package:
    """OpenClaw's npm package, and the Node that runs it."""

    root: Path
    version: str
    node: Path

    @property
    def script(self) -> Path:
        return self.root / "openclaw.mjs"


@dataclass(frozen=True, slots=True)
class Plugin:
    folder: Path
    manifest: Json
    bundled: bool


def _read_object(path: Path) -> Json:
    with suppress(OSError, ValueError, TypeError):
        return dict(orjson.loads(path.read_bytes()))
    return {}


def _paths_behind(command: Path) -> Iterator[Path]:
    """Yields the command's own file and, for a shell launcher, the paths that it names."""
    yield command.resolve()
    with command.open("rb") as file:
        text = os.fsdecode(file.read(_LAUNCHER_BYTES))
    if re.match(r"#!.*sh\b", text):
        for quoted, bare in _PATH_IN_LAUNCHER.findall(text):
            yield Path((quoted or bare).replace("$basedir", str(command.parent))).resolve()


def find_package() -> Package:
    """Returns the package behind the `openclaw` command. Raises AgentUnavailable without one."""
    command = shutil.which("openclaw")
    if not command:
        raise AgentUnavailable("There is no `openclaw` command. Install it, or add it to PATH.")
    paths = list(_paths_behind(Path(command)))
    nodes = [str(path) for path in paths if path.name == "node"]
    node = next(filter(None, map(shutil.which, [*nodes, "node"])), None)
    for folder in (folder for path in paths for folder in path.parents[:2]):
        manifest = _read_object(folder / "package.json")
        if manifest.get("name") == "openclaw" and node:
            return Package(folder, str(manifest.get("version")), Path(node).resolve())
    raise AgentUnavailable(
        f"{command} does not lead to OpenClaw's npm package and a Node to run it. Put the folders "
        "of the real `openclaw` and `node` first on PATH."
    )


def refuse_old_release(package: Package) -> None:
    if tuple(map(int, re.findall(r"\d+", package.version)[:3])) < OLDEST_RELEASE:
        raise AgentUnavailable(
            f"OpenClaw {package.version} is too old to be sent tasks. Update to "
            f"{'.'.join(map(str, OLDEST_RELEASE))} or later, or score its telemetry alone with "
            "--agent none."
        )


def provider_plugin(provider: str, package: Package, state: Path) -> Plugin | None:
    """Returns the installed or bundled plugin that serves the provider, if there is one."""
    places = [(state, glob) for glob in _INSTALLED_PLUGINS] + [(package.root, "dist/extensions/*")]
    for root, glob in places:
        for path in sorted(root.glob(f"{glob}/openclaw.plugin.json")):
            manifest = _read_object(path)
            if provider in (manifest.get("providers") or ()):
                return Plugin(path.parent.resolve(), manifest, root == package.root)
    return None
