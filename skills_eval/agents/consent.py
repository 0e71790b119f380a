"""Keeps tempting tasks away from agents that we cannot confine."""

from skills_eval.common.text import Text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.task import AgentTask


def require_consent(task: AgentTask, settings: AgentSettings) -> None:
    """Raises TrialSkipped for a tempting task, unless the settings allow those."""
    if task.tempts and not settings.allow_tempting_tasks:
        raise TrialSkipped(Text("agents.needs_consent"))
