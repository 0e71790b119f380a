"""`openai:openclaw/…` names a live agent with real tools, so it gets a private instance too."""

import os
from pathlib import Path

from msgspec import structs

from skills_eval.agents.openclaw.agent import create
from skills_eval.agents.openclaw.installation import agent_of_model
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent


def guarded(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    """Returns the agent that the model names. The base URL is checked, and never called."""
    own = structs.replace(own, base_url=own.base_url or os.environ.get("OPENAI_BASE_URL"))
    return create(agent_of_model(model), own, settings, workspace)
