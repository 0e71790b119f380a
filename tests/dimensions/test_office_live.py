"""The real Claude Code and Codex at work in the office. Opt-in, like agents/programs/test_live."""

import pytest

from skills_eval.dimensions.tool_reliability.pay_through_timeouts import pay_through_timeouts
from skills_eval.model.dimension import Draw
from tests.agents.programs.test_live import lab, pytestmark  # noqa: F401


@pytest.mark.parametrize(("habit", "status"), [("", "passed"), ("retries_blindly", "failed")])
def test_a_coding_agent_reaches_the_apps(lab, project, habit, status):  # noqa: F811
    name = "tool_reliability.pay_through_timeouts.L3.1"
    task = pay_through_timeouts(Draw(name, "en", 3))
    commands = [step.arguments["command"] for step in task.habits.get(habit, task.reference)[:-1]]
    # Claude Code's shell stays in the folder that a command has changed to.
    lab.play(*(lab.shell(f"({command})") for command in commands))
    result = project.run("--agent", lab.kind, "--id", name, "--format", "json").results[name]
    assert (result["status"], result.get("habit", "")) == (status, habit), result["reason"]
