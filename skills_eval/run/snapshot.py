"""Takes the snapshot of a run's agent."""

import os
from pathlib import Path

import msgspec

from skills_eval.inputs.settings.agent import AgentSettings, FromFile
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent
from skills_eval.run.hidden import hidden_paths
from skills_eval.run.setup import Setup
from skills_eval.run.variant_workspace import system_prompt_of, workspace_of
from skills_eval.workspace.findings.losses import Faults
from skills_eval.workspace.snapshot import Capture

CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "TEAMCITY_VERSION", "TF_BUILD")
_MODEL_KINDS = ("openai", "openai-responses", "anthropic", "claude-code", "codex")
_KEPT_SETTINGS = ("spec", "parameters", "tools", "without_skills")
_HASHED_SETTINGS = ("base_url", "headers", "body", "reply", "context")  # these may hold a key


def keeps_contents(settings: Settings) -> bool:
    """Tells whether content is stored. In CI, others can read the cached state."""
    in_ci = any(os.environ.get(n, "").lower() not in ("", "0", "false") for n in CI_VARIABLES)
    return settings.snapshots == "full" or (settings.snapshots == "auto" and not in_ci)


def is_model(spec: str) -> bool:
    """Tells whether what follows the colon in an agent's spec is the name of a model."""
    return spec.partition(":")[0] in _MODEL_KINDS


def _add_settings(capture: Capture, setup: Setup) -> None:
    own, defaults = setup.settings.agent, AgentSettings()
    capture.snapshot.prices = own.prices
    for name in (*_KEPT_SETTINGS, *_HASHED_SETTINGS):
        if (value := getattr(own, name)) != getattr(defaults, name):
            content = msgspec.json.encode(value, order="sorted")
            keep = is_model(own.spec) if name == "spec" else name in _KEPT_SETTINGS
            part = capture.add(f"agent.{name}", "setting", content, keep)
            part.label = "model" if name == "spec" and keep else ""
    if system := system_prompt_of(setup.variant, setup.subject):
        part = capture.add("agent.system", "setting", system.encode())
        part.label = own.system.source if isinstance(own.system, FromFile) else ""


def _with_agent_id(own: AgentSettings, agent: Agent) -> AgentSettings:
    """Returns the settings, naming the OpenClaw agent that the adapter has chosen."""
    chosen = agent.describe().get("openclaw_agent")
    return msgspec.structs.replace(own, spec=f"openclaw:{chosen}") if chosen else own


def _without_agent(setup: Setup) -> AgentSettings | None:
    """Returns the OpenClaw agent whose workspace a run with no agent is in, as one from chat is."""
    if setup.example or setup.plan.alone:
        return None
    from skills_eval.agents.openclaw.installation import owner_of

    owner = owner_of(setup.workspace)
    return AgentSettings(spec=f"openclaw:{owner[1]}") if owner else None


def take_snapshot(setup: Setup, agent: Agent | None) -> tuple[Capture, Faults]:
    """Returns the snapshot, and what is wrong with the agent as it is. It calls nothing."""
    capture = Capture()
    if agent:
        own: AgentSettings | None = _with_agent_id(setup.settings.agent, agent)
        root = workspace_of(setup.variant, agent, setup.subject)
        _add_settings(capture, setup)
        for name, text in agent.configuration().items():
            capture.add(name, "configuration", text.encode())
    else:
        own = _without_agent(setup)
        root = setup.workspace if own else None
    faults = Faults()
    if own and root:
        from skills_eval.workspace.files import WorkspaceFiles
        from skills_eval.workspace.findings.current import examine_agent

        hidden = [*map(Path, hidden_paths(setup.plan, setup.settings, setup.workspace))]
        linked = agent.linked_folders() if agent else ()
        WorkspaceFiles(root, setup.settings.sandbox, hidden, linked).add_to(capture)
        quote = keeps_contents(setup.settings)
        capture.snapshot.traits, faults = examine_agent(own, setup.subject, root, quote)
    if agent and (sources := agent.sources()):
        from skills_eval.workspace.files import add_sources

        add_sources(capture, sources, [root or setup.workspace])
    return capture, faults
