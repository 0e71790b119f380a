"""Explains a failure that comes of a case giving a bare model no tools to use its skills with."""

from skills_eval.common.text import Text
from skills_eval.model.evidence import Finding
from skills_eval.model.run import Run
from skills_eval.model.task import CaseTask
from skills_eval.run.setup import Setup, is_bare_model
from skills_eval.run.variant_workspace import workspace_of
from skills_eval.scoring.naming import some


def skills_without_tools(setup: Setup, run: Run) -> Finding | None:
    """Returns a finding if the model has skills, and failed cases in which it had no tools."""
    own = setup.settings.agent
    if own.workspace is None or not is_bare_model(own.spec):
        return None
    if run.trend_vs_last and run.trend_vs_last.broken:  # those passed as they are written
        return None
    failed = {result.id for result in run.task_results if result.status == "failed"}
    toolless = [
        task.id
        for task in setup.plan.tasks
        if task.id in failed and isinstance(task, CaseTask) and not task.shipped
        if not (task.needs_real_tools or task.conversations[0].tools)
    ]
    workspace = workspace_of(setup.variant, None, setup.workspace)
    if not (toolless and workspace and any(workspace.glob("skills/*/SKILL.md"))):
        return None
    message = Text("run.skills_without_tools", ids=some(toolless))
    return Finding("skills_without_tools", message, Text("run.add_real_tools"))
