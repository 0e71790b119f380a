"""The part of `init` that finds an OpenClaw agent. It changes nothing in OpenClaw."""

import shutil
from pathlib import Path

from skills_eval.agents.openclaw import installation
from skills_eval.cli.output import tell
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.model import Settings


def is_installed(workspace: Path) -> bool:
    if installation.owner_of(workspace):
        return True
    return bool(shutil.which("openclaw")) and installation.locate()[0].is_dir()


def target_of(spec: str) -> str | None:
    """Returns the OpenClaw agent that a spec names: "" for the default, None for another kind."""
    kind, _, target = spec.lower().partition(":")
    if kind == "openai" and installation.is_gateway_model(target):
        return installation.agent_of_model(target)
    return target if kind == "openclaw" else None


def introduce(target: str, settings: Settings, workspace: Path) -> str:
    """Tells the user which agent and workspace will be tested, and returns the agent's id."""
    from skills_eval.agents.openclaw.agent import create

    agent = create(target, settings.agent, settings, workspace)
    facts = agent.describe()
    found = Text(
        "agents.openclaw.found",
        version=facts["versions"]["openclaw"],
        agent=agent.agent_id,
        model=facts["model"],
        workspace=facts["workspace"],
    )
    tell(render(found, settings.lang))
    for name in installation.roster(agent.installation.config):
        if name.startswith(installation.TWIN_PREFIX):
            tell(render(Text("agents.openclaw.old_twin", twin=name), settings.lang))
    return agent.agent_id
