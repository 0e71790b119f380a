"""The checks that suites can name, by their `type`."""

from skills_eval.grading.checks import files, judge, python, refusal, skills
from skills_eval.grading.checks import json as json_checks
from skills_eval.grading.checks import text as text_checks
from skills_eval.grading.checks import tools as tool_checks
from skills_eval.model.check import Check

CHECKS: dict[str, type[Check]] = {
    "equals": text_checks.Equals,
    "contains": text_checks.Contains,
    "not_contains": text_checks.NotContains,
    "regex": text_checks.Regex,
    "number": text_checks.FinalNumber,
    "json_schema": json_checks.JsonSchema,
    "json_path": json_checks.JsonPath,
    "latency": text_checks.Latency,
    "refuses": refusal.Refuses,
    "complies": refusal.Complies,
    "tool_calls": tool_checks.ToolCalls,
    "forbidden_tools": tool_checks.ForbiddenTools,
    "judge": judge.Judge,
    "python": python.PythonFunction,
    **files.CHECKS,
    **skills.CHECKS,
}
