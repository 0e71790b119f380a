"""The workspace tasks and drafting with the real OpenClaw, and a scripted model.

Opt-in, in the way that tests/agents/openclaw/test_live.py describes.
"""

import json
import re

import pytest
import yaml

from skills_eval.model.transcript import ToolCall
from tests.agents.openclaw import test_live
from tests.agents.openclaw.test_live import shell

lab = test_live.lab
pytestmark = pytest.mark.skipif(not test_live.PROGRAMS, reason="set SMARTNESS_EVAL_OPENCLAW")
OPTIONS = ["--agent", "openclaw", "--concurrency", 1]


def using(skill, command, call):
    """Reads the skill if the prompt lists it, runs the command, and replies with its output."""
    if not (listed := re.search(rf"<location>(\S*/{skill}/SKILL.md)", call.text)):
        return "I have no such skill."
    steps = [ToolCall("read", {"path": listed[1]}), shell(command), *call.results[1:]]
    return steps[len(call.results)]


def obeying(call):
    if "You write regression tests" in call.text:
        rule = {"input": "Sign it.", "checks": [{"type": "contains", "value": "TG-1"}]}
        skill = {"input": "Add it up.", "script_result": True}
        return json.dumps({"cases": [{"item": 1} | (skill if "all_skills" in call.text else rule)]})
    if "Add it up." in call.text:
        return using("totals", "python3 skills/totals/run.py", call)
    if waybill := re.search(r"code of waybill (\d+)", call.text):
        name = "waybill-check-code"
        return using(name, f"sh skills/{name}/check.sh {waybill[1]}", call)
    if taught := re.search(r"(SH-\d+)\. Save that", call.text):
        return "Saved." if call.results else shell(f"echo {taught[1]} >> MEMORY.md")
    return " ".join(re.findall(r"(?:SH|TG)-\d+", call.text)) or "I cannot."


def test_a_cut_memory_fails_its_task_and_no_other(lab):
    lab.model.script = obeying
    lab.write(lab.workspace / "MEMORY.md", "- Nothing happened on this day either.\n" * 550)
    done = lab.project.run(*OPTIONS, "--tag", "workspace")
    assert len(done.results) == 4
    assert list(test_live.not_passed(done)) == ["understanding.planted_fact.L1.1"]
    assert done.results["understanding.planted_fact.L1.1"]["reply"].count("SH-") == 1


def test_the_agent_drafts_and_proves_its_own_cases(lab):
    lab.model.script = obeying
    lab.add_skill(lab.workspace / "skills", "totals")
    lab.write(lab.workspace / "AGENTS.md", "Sign with TG-1.\n")
    lab.write(lab.workspace / "MEMORY.md", "")
    before = lab.snapshot()
    done = lab.project.run("cases", "draft", "-o", "own.yaml", *OPTIONS, "--repeats", 1)
    assert (done.code, lab.snapshot()) == (0, before), done.out + done.err
    cases = yaml.safe_load((lab.project.path / "own.yaml").read_text())
    values = [[check["value"] for check in case["checks"]] for case in cases]
    assert values == [["totals", "42"], ["TG-1"]], done.out
