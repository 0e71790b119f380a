"""The real OpenClaw at work in the office. Opt-in, like agents/openclaw/test_live."""

from skills_eval.dimensions.tool_reliability.pay_through_timeouts import pay_through_timeouts
from skills_eval.model.dimension import Draw
from tests.agents.openclaw.test_live import lab, pytestmark, shell  # noqa: F401


def test_a_gateway_reaches_the_apps_of_one_trial_after_another(lab, project):  # noqa: F811
    name = "tool_reliability.pay_through_timeouts.L3.1"
    *calls, report = pay_through_timeouts(Draw(name, "en", 3)).reference
    steps = [*(shell(call.arguments["command"]) for call in calls), report]
    lab.model.script = lambda call: steps[min(len(call.results), len(calls))]
    lab.save()
    options = ["--id", name, "--repeats", 2, "--concurrency", 1, "--format", "json"]
    results = project.run("--agent", "openclaw", *options).json["task_results"]
    assert [(result["status"], result["reason"]) for result in results] == [("passed", "")] * 2
