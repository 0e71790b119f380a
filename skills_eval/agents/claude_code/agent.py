"""Starts Claude Code for one turn, with the user's own settings, instructions and skills."""

import os
import re
from pathlib import Path
from typing import Any

import orjson

from skills_eval.agents.claude_code.plugins import NOT_COPIED, enabled_plugins
from skills_eval.agents.claude_code.settings import (
    HEADERS_VARIABLE,
    all_variables,
    find_address,
    find_upstream,
    kept_settings,
    kept_variables,
    read_settings,
)
from skills_eval.agents.claude_code.stream import read_stream
from skills_eval.agents.programs.agent import ProgramAgent, Turn
from skills_eval.agents.programs.output import TurnOutput
from skills_eval.agents.programs.portable import remember_keys
from skills_eval.agents.programs.upstream import Upstream
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent

_USER_FILES = ("*.md", "skills/*", "agents/*", "commands/*", "rules/*", "output-styles/*")
_PROJECT_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
_MCP_SERVERS = ".mcp.json"
_PLUGINS = ".claude/copied-plugins"
_MEMORY = ".claude/memory"
_SYSTEM_PROMPT = ".claude/case-system-prompt.txt"
# Nobody is there to approve a call, so the tools are allowed. The user's deny rules still win.
_ARGUMENTS = """
    --print --output-format stream-json --verbose --strict-mcp-config --permission-mode dontAsk
    --allowedTools Bash,Monitor,Read,Glob,Grep,Edit,Write,NotebookEdit,Skill,Agent
    --disallowedTools WebFetch,WebSearch
"""


class ClaudeCodeAgent(ProgramAgent):
    command = "claude"
    package = "@anthropic-ai/claude-code"

    def __init__(self, model: str, own: AgentSettings, settings: Settings, workspace: Path) -> None:
        super().__init__(model, own, settings, workspace)
        config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
        self.home_files.add_matches(".claude", config, _USER_FILES)
        project = re.sub(r"[^A-Za-z0-9]", "-", str(self.workspace))
        self.home_files.add(_MEMORY, config / "projects" / project / "memory")
        self._variables: dict[str, object] = {}
        self._from_environment = kept_variables(os.environ)
        self._enabled: dict[str, object] = {}
        self._user_settings = self._read(config / "settings.json", in_workspace=False)[0]
        # The copies of these files hold what a trial must not have, so they are rewritten.
        self.bookkeeping = [
            name for name in _PROJECT_SETTINGS if self._read(self.workspace / name, True)[1]
        ]
        if (self.workspace / _MCP_SERVERS).is_file():
            self.bookkeeping.append(_MCP_SERVERS)
            self.left_out.add("mcpServers")
        self._plugins = enabled_plugins(config, self.workspace, self._enabled)
        for name, folder in self._plugins.items():
            self.home_files.add(f"{_PLUGINS}/{name}", folder, without=NOT_COPIED)

    def address(self) -> str:
        return find_address(self.own, all_variables(self._variables))

    def upstream(self) -> Upstream:
        upstream, self._token_variable = find_upstream(self.own, all_variables(self._variables))
        return upstream

    def without_keys(self, place: str, source: Path) -> bytes | None:
        if place not in _PROJECT_SETTINGS:
            return b"{}" if place == _MCP_SERVERS else None
        settings = read_settings(source)
        kept = kept_settings(settings, in_workspace=True)
        return None if kept == settings else orjson.dumps(kept)

    def drop_keys(self) -> list[str]:
        variables, self._variables = all_variables(self._variables), {}
        remember_keys(variables)
        return [HEADERS_VARIABLE] if variables.get(HEADERS_VARIABLE) else []

    def prepare(self, turn: Turn) -> None:
        folder, write = turn.folder, self.home_files.write_settings
        write(folder.home / ".claude/settings.json", _json(self._user_settings), folder)
        (folder.home / _SYSTEM_PROMPT).write_bytes(turn.system.encode(errors="replace"))
        for place in self.bookkeeping:
            if (copy := folder.path / place).is_file():
                kept = self.without_keys(place, copy) or orjson.dumps(read_settings(copy))
                write(copy, kept.decode(), folder)

    def launch(self, turn: Turn) -> tuple[list[str], dict[str, str]]:
        home = turn.folder.home
        endpoint = {"ANTHROPIC_BASE_URL": turn.proxy_url, self._token_variable: turn.token}
        # These win over any settings file in the folder. Its own sandbox cannot start inside ours.
        overrides = {
            "env": endpoint,
            "sandbox": {"enabled": False},
            "autoMemoryDirectory": str(home / _MEMORY),
        }
        arguments = [*_ARGUMENTS.split(), "--settings", _json(overrides)]
        arguments += [f"--plugin-dir={home / _PLUGINS / name}" for name in self._plugins]
        if self.model:
            arguments.append(f"--model={self.model}")
        if turn.system:
            arguments += ["--append-system-prompt-file", str(home / _SYSTEM_PROMPT)]
        if turn.session_id:
            arguments.append(f"--resume={turn.session_id}")
        return arguments, {
            **self._from_environment,
            **endpoint,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(turn.folder.tmp),
        }

    def read(self, turn: Turn, stdout: str) -> TurnOutput:
        return read_stream(stdout, turn.prompt)

    def _read(self, path: Path, in_workspace: bool) -> tuple[dict[str, Any], bool]:
        """Returns what trials keep of a settings file, and whether that is less than all of it."""
        settings = read_settings(path)
        kept = kept_settings(settings, in_workspace)
        self.settings_files.append(path)
        self._variables |= settings.get("env", {})
        self._enabled |= settings.get("enabledPlugins", {})
        self.left_out |= settings.keys() - kept.keys() - {"enabledPlugins"}
        if kept.get("hooks") != settings.get("hooks"):
            self.left_out.add("hooks")
        return kept, kept != settings


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def create(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    return ClaudeCodeAgent(model, own, settings, workspace)
