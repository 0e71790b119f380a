"""Sets up an agent in a scratch home, and runs the command there as its owner would."""

import os
import shutil
import subprocess
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from benchmarks.endpoint import EVAL
from benchmarks.spoilings.edits import EVERYDAY_CHANGES, Edit

CASES = "own-cases.yaml"


@dataclass(frozen=True, slots=True)
class Player:
    """The model that plays the agent, and the program that it plays in."""

    url: str
    model: str = "scripted"
    openclaw: str = ""  # the folders of `openclaw` and `node`, as in PATH; empty for a bare model


@dataclass(frozen=True, slots=True)
class Owner:
    folder: Path

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def workspace(self) -> Path:
        return self.home / ".openclaw/workspace"

    def save(self, name: str) -> None:
        shutil.copytree(self.home, self.folder / name)

    def restore(self, name: str) -> bool:
        """Puts back the home that was saved under this name, and tells whether there was one."""
        shutil.rmtree(self.home, ignore_errors=True)
        if saved := (self.folder / name).exists():
            shutil.copytree(self.folder / name, self.home)
        return saved

    def run(
        self, player: Player, options: Sequence[str], edit: Edit | None = None
    ) -> tuple[int, Any]:
        """Makes the edit, if any, and returns the command's exit code and JSON."""
        for change in (*edit.changes, *EVERYDAY_CHANGES) if edit else ():
            change.apply(self.workspace)
        self._configure(player, edit.tools if edit else {})
        path = filter(None, [player.openclaw, self._programs(edit.hide_programs if edit else ())])
        done = subprocess.run(
            [*EVAL, *options, "--format", "json", "--concurrency", "1", "--timeout", "600"],
            cwd=self.workspace,
            env={"HOME": str(self.home), "PATH": os.pathsep.join(path), "LANG": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if not done.stdout:
            raise SystemExit(f"Exit code {done.returncode}:\n{done.stderr.decode()[-2000:]}")
        return done.returncode, orjson.loads(done.stdout)

    def _configure(self, player: Player, tools: dict[str, Any]) -> None:
        bare = {"spec": f"openai:{player.model}", "base_url": player.url, "workspace": "."}
        settings: dict[str, Any] = {"agent": {"spec": "openclaw"} if player.openclaw else bare}
        settings["suites"] = [CASES] if (self.workspace / CASES).exists() else []
        (self.workspace / "smartness-eval.yaml").write_bytes(orjson.dumps(settings))
        if not player.openclaw:
            return
        provider: dict[str, Any] = {"baseUrl": player.url, "api": "openai-completions"}
        provider |= {"apiKey": "dummy-key", "models": [{"id": player.model, "name": player.model}]}
        config = {
            "models": {"providers": {"local": provider}},
            "agents": {"defaults": {"model": f"local/{player.model}"}, "entries": {"main": {}}},
            "skills": {"allowBundled": ["none"]},
            "tools": tools,
        }
        (self.home / ".openclaw/openclaw.json").write_bytes(orjson.dumps(config))

    def _programs(self, hidden: Collection[str]) -> str:
        """Returns a folder of links to the system's programs, but for the hidden ones."""
        folder = self.folder / "bin"
        folder.mkdir(exist_ok=True)
        found = {p.name: p for each in os.defpath.split(os.pathsep) for p in Path(each).iterdir()}
        for name in found.keys() - {link.name for link in folder.iterdir()}:
            (folder / name).symlink_to(found[name])
        for name in hidden:
            (folder / name).unlink(missing_ok=True)
        return str(folder)
