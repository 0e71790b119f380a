"""The built-in kinds of agent. An adapter is imported only when a run asks for it."""

from functools import partial
from importlib import import_module
from pathlib import Path

from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent

_MODULES = {
    "openclaw": "openclaw.agent",
    "claude-code": "claude_code.agent",
    "codex": "codex.agent",
    "openai": "openai",
    "openai-responses": "openai_responses",
    "anthropic": "anthropic",
    "http": "service",
    "https": "service",
    "script": "script",
    "command": "command",
    "python": "python.module",
    "replay": "replay",
}


def _create(
    module: str, target: str, own: AgentSettings, settings: Settings, workspace: Path
) -> Agent:
    adapter = import_module(f"skills_eval.agents.{module}")
    agent: Agent = adapter.create(target, own, settings, workspace)
    return agent


AGENTS = {kind: partial(_create, module) for kind, module in _MODULES.items()}
