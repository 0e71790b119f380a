"""`openai:openclaw/…` names a real agent with real tools, so it takes the twin's route too."""

import os
from pathlib import Path

from msgspec import structs

from skills_eval.agents.openclaw.agent import create
from skills_eval.agents.openclaw.installation import agent_of_model
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent


def guarded(model: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    """The base URL has to be that of the gateway which gets verified; nothing else is called."""
    own = structs.replace(own, base_url=own.base_url or os.environ.get("OPENAI_BASE_URL"))
    return create(agent_of_model(model), own, settings, workspace)
