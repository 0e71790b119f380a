"""Starts Codex for one turn, with the user's own configuration, instructions and skills."""

import os
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from skills_eval.agents.codex.config import (
    codex_home,
    find_provider,
    find_upstream,
    kept_config,
    provider_without_keys,
    read_config,
    stored_login,
    to_toml,
    toml_value,
)
from skills_eval.agents.codex.events import add_log, read_events
from skills_eval.agents.programs.agent import ProgramAgent, Turn
from skills_eval.agents.programs.output import TurnOutput
from skills_eval.agents.programs.portable import remember_keys
from skills_eval.agents.programs.upstream import Upstream
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent

_USER_FILES = ("*.md", "skills/*", "agents/*", "prompts/*", "rules/*", "memories/*")
_FILE_SETTINGS = ("model_instructions_file", "model_catalog_json")
_PROJECT_CONFIG = ".codex/config.toml"
_SUB_AGENTS = ".codex/agents/*.toml"
_PROVIDER = "smartness-eval"
_TOKEN_VARIABLE = "SMARTNESS_EVAL_MODEL_TOKEN"
_ONLINE_FEATURES = ("apps", "plugins")
# Codex's own sandbox cannot start inside ours. Its `.rules` files still forbid commands.
_ARGUMENTS = ("--json", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox")
_PRINT_LOG = 'cat "$HOME"/.codex/sessions/*/*/*/rollout-*"$1".jsonl'


class CodexAgent(ProgramAgent):
    command = "codex"
    package = "@openai/codex"
    companions = ("codex-code-mode-host", "codex-package.json", "codex-path", "codex-resources")

    def __init__(self, model: str, own: AgentSettings, settings: Settings, workspace: Path) -> None:
        super().__init__(model, own, settings, workspace)
        home = codex_home()
        self.home_files.add_matches(".codex", home, _USER_FILES)
        self.home_files.add_matches(".agents", Path.home() / ".agents", ["skills/*"])
        self.settings_files = [home / "config.toml", self.workspace / _PROJECT_CONFIG]
        user, project = map(read_config, self.settings_files)
        self._provider = find_provider(user)
        self._user, self._project = kept_config(user), kept_config(project)
        self.left_out = {*user, *project} - {*self._user, *self._project}
        self.left_out -= {"model_provider", "model_providers", "openai_base_url", "projects"}
        # The copies of these files hold what a trial must not have, so they are rewritten.
        self.bookkeeping = [
            path.relative_to(self.workspace).as_posix()
            for path in (self.workspace / _PROJECT_CONFIG, *self.workspace.glob(_SUB_AGENTS))
            if (config := read_config(path)) != kept_config(config)
        ]
        self.model = model or (user | project).get("model", "")
        for name in self._user.keys() & _FILE_SETTINGS:
            self.home_files.add(f".codex/{name}", home / Path(user[name]).expanduser())
            self._user[name] = f"~/.codex/{name}"

    def address(self) -> str:
        return self.own.base_url or self._provider.base_url

    def upstream(self) -> Upstream:
        return find_upstream(self.own, self._provider, codex_home())

    def without_keys(self, place: str, source: Path) -> bytes | None:
        if place != _PROJECT_CONFIG and not fnmatch(place, _SUB_AGENTS):
            return None
        config = read_config(source)
        kept = kept_config(config)
        return None if kept == config else to_toml(kept).encode()

    def drop_keys(self) -> list[str]:
        remember_keys([*map(read_config, self.settings_files), stored_login(codex_home())])
        self._provider = provider_without_keys(self.own, self._provider, self.settings_files[0])
        return list(filter(os.environ.get, self._provider.env_http_headers.values()))

    def prepare(self, turn: Turn) -> None:
        folder, write = turn.folder, self.home_files.write_settings
        config = to_toml(self._user | self._trial_config(turn))
        write(folder.home / ".codex/config.toml", config, folder)
        copies = map(folder.path.joinpath, self.bookkeeping)
        own_agents = (path for path in folder.home.glob(_SUB_AGENTS) if not path.is_symlink())
        for copy in filter(Path.is_file, [*copies, *own_agents]):
            write(copy, to_toml(kept_config(read_config(copy))), folder)

    def launch(self, turn: Turn) -> tuple[list[str], dict[str, str]]:
        arguments = ["exec", *(["resume"] if turn.session_id else []), *_ARGUMENTS]
        arguments += [f"--model={self.model}"] if self.model else []
        if turn.system:  # as an option, because the workspace's file would override ours
            own = (self._user | self._project).get("developer_instructions", "")
            both = f"{own}\n\n{turn.system}".strip()
            arguments.append(f"--config=developer_instructions={toml_value(both)}")
        positional = [turn.session_id, "-"] if turn.session_id else ["-"]
        return [*arguments, "--", *positional], {_TOKEN_VARIABLE: turn.token}

    def read(self, turn: Turn, stdout: str) -> TurnOutput:
        output = read_events(stdout)
        if output.finished:
            # Read from inside, because the agent could have put a link in the log's place.
            log = turn.folder.run(["sh", "-c", _PRINT_LOG, "sh", output.session_id], timeout=30)
            try:
                add_log(output, "" if log.limit else log.stdout)
            except (LookupError, TypeError, ValueError, AttributeError):  # not in the known form
                output.calls_visible = False
        return output

    def _trial_config(self, turn: Turn) -> dict[str, Any]:
        provider = {
            "name": self._provider.name,
            "base_url": turn.proxy_url,
            "env_key": _TOKEN_VARIABLE,
            "wire_api": "responses",
            "request_max_retries": self._provider.request_max_retries,
            "stream_max_retries": self._provider.stream_max_retries,
        }
        return {
            "model_provider": _PROVIDER,
            "model_providers": {_PROVIDER: provider},
            "projects": {str(turn.folder.path): {"trust_level": "trusted"}},
            "features": self._user.get("features", {}) | dict.fromkeys(_ONLINE_FEATURES, False),
            "allow_login_shell": False,  # /etc/profile would replace PATH
            "web_search": "disabled",
            "analytics": {"enabled": False},
        }


def create(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    return CodexAgent(model, own, settings, workspace)
