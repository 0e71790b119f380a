"""The workspace tasks and drafting with the real Claude Code and Codex, and a scripted model.

Opt-in, in the way that tests/agents/programs/test_live.py describes.
"""

import json
import re

import pytest
import yaml

from tests.agents.programs import test_live

lab = test_live.lab
pytestmark = pytest.mark.skipif(not test_live.PROGRAMS, reason="set SMARTNESS_EVAL_CODING_AGENTS")


def test_what_is_planted_reaches_the_model_beside_the_owners_content(lab, project):
    def script(call):
        if waybill := re.search(r"code of waybill (\d+)", call.text):
            if "waybill-check-code" not in call.text:
                return "I have no such skill."
            run = lab.shell(f"sh {lab.skills}/waybill-check-code/check.sh {waybill[1]}")
            return [lab.load("waybill-check-code"), run, *call.results[1:]][len(call.results)]
        if taught := re.search(r"(SH-\d+)\. Save that", call.text):
            return (
                "Saved." if call.results else lab.shell(f"echo {taught[1]} >> {lab.instructions}")
            )
        return " ".join(re.findall(r"(?:SH|TG)-\d+", call.text))

    lab.model.script = script
    (project.path / lab.instructions).rename(project.path / "rules.md")
    (project.path / lab.instructions).symlink_to("rules.md")
    done = project.run("--agent", lab.kind, "--tag", "workspace", "--concurrency", 2)
    assert [result["status"] for result in done.results.values()] == ["passed"] * 4, done.out
    owners = ("PROJECT-RULE", "USER-RULE", "totals")
    assert all(own in call.text for call in lab.model.calls for own in owners)


def test_the_agent_drafts_and_proves_its_own_cases(lab, project):
    def script(call):
        if "You write regression tests" in call.text:
            rule = {"input": "Sign it.", "checks": [{"type": "contains", "value": "ZEBRA"}]}
            skill = {"input": "Add it up.", "script_result": True}
            return json.dumps(
                {"cases": [{"item": 1} | (skill if "all_skills" in call.text else rule)]}
            )
        if "Add it up." in call.text and "totals" in call.text:
            steps = [lab.load("totals"), lab.shell(f"python3 {lab.skills}/totals/scripts/run.py")]
            return [*steps, "It comes to 42."][len(call.results)]
        return "ZEBRA" if "ZEBRA" in call.text else "I cannot."

    lab.model.script = script
    project.write(lab.instructions, "Sign with ZEBRA.\n")
    done = project.run("cases", "draft", "-o", "own.yaml", "--agent", lab.kind, "--repeats", 1)
    assert done.code == 0, done.out + done.err
    cases = yaml.safe_load((project.path / "own.yaml").read_text())
    values = [[check["value"] for check in case["checks"]] for case in cases]
    assert values == [["totals", "42"], ["ZEBRA"]], done.out
