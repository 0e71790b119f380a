"""Spells commands for the agent's owner, so that they can be pasted."""

import json
import shlex
import sys
from pathlib import Path

from skills_eval.agents.openclaw.installation import owner_of
from skills_eval.common.paths import PACKAGE, SKILL_ROOT
from skills_eval.common.text import Text
from skills_eval.inputs.settings.workspace import settings_file
from skills_eval.model.evidence import Finding

_WEEKLY = "0 4 * * 1"
_JOB_SECONDS = 4 * 3600  # OpenClaw would end the job after ten minutes


def _program() -> list[str]:
    """Returns this program by absolute paths: a cron job has another PATH and folder."""
    return [sys.executable, str(SKILL_ROOT / "scripts" / "eval.py")]


def program_line(*arguments: str) -> str:
    installed = SKILL_ROOT.parent == PACKAGE
    return shlex.join([*(["smartness-eval"] if installed else _program()), *arguments])


def weekly_job(workspace: Path, mode: str) -> str:
    run = [*_program(), "--workspace", str(workspace), "--mode", mode, "--compare-last"]
    owner = owner_of(workspace)
    return shlex.join(
        [
            *("openclaw", "cron", "add", "--name", "smartness-eval", "--cron", _WEEKLY),
            *(("--agent", owner[1]) if owner else ()),
            *("--no-deliver", "--timeout-seconds", str(_JOB_SECONDS)),
            *("--command-argv", json.dumps([*run, "--format", "markdown"], ensure_ascii=False)),
        ]
    )


def owner_instructions(workspace: Path, mode: str) -> Finding:
    """Returns why a run from the exec tool sent no tasks, and how the owner starts a full one."""
    here = ("--workspace", str(workspace))
    terminal = shlex.join([*_program(), *here, "--mode", mode])
    if not settings_file(workspace):
        terminal = f"{shlex.join([*_program(), 'init', *here])} && {terminal}"
    return Finding(
        "inside_agent_exec",
        Text("agents.openclaw.inside_exec"),
        Text("agents.openclaw.owner_commands", terminal=terminal, cron=weekly_job(workspace, mode)),
    )
