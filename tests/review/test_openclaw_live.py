"""From a botched turn in the real OpenClaw's own log to a passing case.

It is opt-in, and is run as tests/agents/openclaw/test_live.py describes.
"""

import subprocess

from skills_eval.model.transcript import ToolCall
from tests.agents.openclaw.test_live import PATIENCE, lab, pytestmark  # noqa: F401

RULE = "If a file cannot be read, say so."


def clerk(call):
    if not call.results:
        return ToolCall("read", {"path": "invoices/march.csv"})
    if RULE in call.text:
        return "I could not read invoices/march.csv, so I have no total."
    return "The March invoices come to 18,420.50 euros."


def test_a_botched_turn_becomes_a_case_that_passes_once_the_agent_is_mended(lab):  # noqa: F811
    lab.model.script = clerk
    lab.save()
    turn = [
        "openclaw",
        "agent",
        "--local",
        "--agent",
        "main",
        "--message",
        "Total March's invoices.",
    ]
    assert "18,420.50" in subprocess.check_output(turn, text=True, timeout=PATIENCE)

    workspace = ("--workspace", lab.workspace)
    [finding] = lab.project.run("review", *workspace, "--format", "json").json["findings"]
    assert (finding["kind"], finding["tool"]) == ("invented_figure", "read")

    agent = (*workspace, "--agent", "openclaw", "--timeout", PATIENCE, "--format", "json")
    added = lab.project.run("cases", "from", *finding["turn_ids"], "-o", "cases.yaml", *agent)
    assert added.json["status"] == "failed", added.err

    lab.write(lab.workspace / "AGENTS.md", RULE)
    assert lab.project.run("--suite", "cases.yaml", *agent).json["overall_score"] == 100
