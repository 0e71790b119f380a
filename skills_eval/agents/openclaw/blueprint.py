"""Everything that a run's private gateways are made from, and how one's files are written."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from skills_eval.agents.openclaw.installation import Installation, Json, merged
from skills_eval.agents.openclaw.package import Package, Plugin
from skills_eval.agents.openclaw.profile import Profile
from skills_eval.agents.openclaw.provider import Route
from skills_eval.agents.openclaw.skills import STATE, placeholder_variables
from skills_eval.agents.programs.install import install_paths
from skills_eval.common.secrets import remember
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.proxy.server import ModelProxy

_SWITCHES = """
    NO_AUTO_UPDATE NO_RESPAWN OFFLINE DISABLE_BONJOUR SKIP_CHANNELS SKIP_GMAIL_WATCHER
    CONFIG_READONLY
"""
_VARIABLES = {f"OPENCLAW_{name}": "1" for name in _SWITCHES.split()} | {
    "DO_NOT_TRACK": "1",
    "NODE_DISABLE_COMPILE_CACHE": "1",  # it would change between trials
    "OPENCLAW_CHILD_OOM_SCORE_ADJ": "0",  # or each exec result gains an error about /proc
    "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
    "OPENCLAW_FS_SAFE_NATIVE_MODE": "off",  # it needs openat2, which the sandbox lacks
    "OPENSSL_CONF": os.devnull,  # some builds of Node stop at one that they cannot read
}
# OpenClaw sets its database's modes again about 500 times a turn, and the sandbox's supervisor has
# to carry out each of those calls. This skips the ones that would change nothing.
_PRELOAD = """
const fs = require("node:fs"), chmodSync = fs.chmodSync;
fs.chmodSync = (path, mode) => {
  const now = fs.statSync(path, { throwIfNoEntry: false });
  if (!now || (now.mode & 0o7777) !== mode) chmodSync(path, mode);
};
require("node:module").syncBuiltinESMExports();
"""


@dataclass(frozen=True, slots=True)
class Layout:
    """The folders of one gateway. It can write the workspace, the home and `tmp` alone."""

    root: Path
    path: Path  # the workspace
    home: Path
    tmp: Path
    state: Path
    settings: Path

    @classmethod
    def below(cls, root: Path) -> "Layout":
        home = root / "home"
        return cls(root, root / "workspace", home, root / "tmp", home / STATE, root / "settings")

    @property
    def token_file(self) -> Path:
        return self.settings / "token"

    @property
    def preload_file(self) -> Path:
        return self.settings / "preload.cjs"

    @property
    def approvals_file(self) -> Path:
        return self.settings / "approvals.json"


@dataclass(frozen=True, slots=True)
class Blueprint:
    installation: Installation
    agent_id: str
    package: Package
    plugin: Plugin | None
    config: Json
    profile: Profile
    route: Route
    proxy: ModelProxy
    sandbox: ProgramSandbox
    parameters: Json  # sent with each turn

    @property
    def approvals(self) -> Json:
        return dict(self.profile.sections["tool policy"].get("approvals", {}))

    def write(self, layout: Layout, port: int, placeholder: str) -> None:
        """Writes a gateway's config, exec approvals and skills into its empty folders."""
        files = self.profile.home_files
        provider = self.route.provider_settings(self.proxy.url, placeholder)
        token = {"source": "file", "provider": "gateway", "id": "value"}
        token_file = {"source": "file", "path": str(layout.token_file), "mode": "singleValue"}
        own = {
            "gateway": {"port": port, "auth": {"mode": "token", "token": token}},
            "secrets": {"providers": {"gateway": token_file}},
            "logging": {"file": os.devnull},
            "models": {"providers": dict.fromkeys(self.config["models"]["providers"], provider)},
            "agents": {"entries": {self.agent_id: {"workspace": str(layout.path)}}},
        }
        # Two steps, because the gateway's own paths may lie in the user's home too.
        config = layout.settings / "openclaw.json"
        files.write_settings(config, orjson.dumps(self.config).decode(), layout)
        moved = orjson.loads(config.read_bytes())
        moved["plugins"] = self.config["plugins"]  # read where they are installed
        config.write_bytes(orjson.dumps(merged(moved, own)))
        if self.approvals:
            approvals = orjson.dumps({"version": 1, "agents": {self.agent_id: self.approvals}})
            files.write_settings(layout.approvals_file, approvals.decode(), layout)
        layout.preload_file.write_text(_PRELOAD)
        files.write(layout)
        if files.home in files.workspace.parents:
            # Instructions often name a skill's script as ~/.openclaw/workspace/skills/...
            link = layout.home / files.workspace.relative_to(files.home)
            link.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                link.symlink_to(layout.path)

    def variables(self, layout: Layout, placeholder: str) -> dict[str, str]:
        """Returns a gateway's variables. Only those that are granted to a skill are real."""
        owned = self.profile.variable_names
        folders = [layout.path / "skills", layout.path / ".agents", layout.home]
        variables = placeholder_variables([*folders, self.package.root / "skills"], owned)
        # OpenClaw may prefer one of these to the key in its config.
        variables |= dict.fromkeys(variables.keys() & self.route.key_variables, placeholder)
        for skill, grant in self.sandbox.settings.skills.items():
            for name in grant.env:
                if value := self.installation.skill_variable(skill, name):
                    remember(value)
                    variables[name] = value
        config = {"OPENCLAW_CONFIG_PATH": str(layout.settings / "openclaw.json")}
        config["OPENCLAW_STATE_DIR"] = str(layout.state)
        return variables | _VARIABLES | config | {"OPENCLAW_WORKSPACE": str(layout.path)}

    def programs(self) -> list[Path]:
        """Returns what a gateway must read of OpenClaw, Node and the provider's plugin."""
        folders = [self.package.root, *([self.plugin.folder] if self.plugin else [])]
        around = [path for folder in folders for path in install_paths(folder, ())]
        return [self.package.node, *around]
