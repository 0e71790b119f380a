"""Explains why a script failed: which limit it passed, or what it was denied."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from skills_eval.common.text import Text, clip
from skills_eval.environments.sandbox.box import Sandbox
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.inputs.settings.sandbox import Grant, SandboxSettings
from skills_eval.model.errors import AgentFailed, AgentTimedOut

_TAIL = 4000
_REFUSAL = re.compile(r"\[Errno (1|13)\] [A-Za-z ]+(?:: b?'([^'\n\0]+)')?")
_NETWORK = re.compile(r"socket|connect|urlopen|http", re.IGNORECASE)
_NO_NAME_SERVER = re.compile(r"failure in name resolution|nodename nor servname|\[Errno -3\]")
_SHELL_REFUSAL = re.compile(r"^\S*sh: (?:line )?\d+: (\S+): Permission denied$", re.MULTILINE)
_UNNAMED_REFUSAL = re.compile(r"attempt to write a readonly database|\[Errno 38\]")
_MISSING_KEY = re.compile(r"^KeyError: '(\w+)'$", re.MULTILINE)


def said(outcome: Outcome) -> Text:
    return Text(
        "environments.said" if outcome.last_words else "environments.silent",
        words=outcome.last_words,
    )


def passed_limit(outcome: Outcome, settings: SandboxSettings, timeout: float) -> Text | None:
    """Returns the limit that ended a script or reached it as an error, if any."""
    limit: str = outcome.limit
    if not limit and outcome.exit_code:
        if outcome.last_words.startswith("MemoryError"):
            limit = "memory"
        elif "[Errno 27]" in outcome.last_words:
            limit = "file"
    values = {
        "time": f"{timeout:g}",
        "memory": settings.memory_mb,
        "output": settings.output_mb,
        "file": settings.file_mb,
        "disk": settings.disk_mb,
        "processes": settings.processes,
    }
    return Text(f"environments.limit_{limit}", limit=values[limit]) if limit else None


def raise_for_failure(outcome: Outcome, settings: SandboxSettings, timeout: float) -> None:
    """Raises AgentFailed or AgentTimedOut if the agent's program crashed or passed a limit."""
    if limit := passed_limit(outcome, settings, timeout):
        raise AgentTimedOut(limit) if outcome.limit == "time" else AgentFailed(limit)
    if outcome.exit_code:
        raise AgentFailed(
            Text("environments.agent_crashed", code=outcome.exit_code, said=said(outcome))
        )


def denial(
    outcome: Outcome, sandbox: Sandbox, grant: Grant, place: str, needs: Mapping[str, object]
) -> Text | None:
    """Returns what a failed script was denied, by its last error, and the setting to allow it.

    That setting goes at `place`, and `needs` is what a grant must have there in any case.
    """
    errors, output = outcome.stderr.strip()[-_TAIL:], outcome.stdout.strip()[-_TAIL:]
    found = _missing_variable(errors, grant)
    if sandbox.confines:
        found = found or _refusal(errors, sandbox, grant) or _refusal(output, sandbox, grant)
    if not found:
        return None
    kind, name = found
    if kind in ("metadata", "other"):
        return Text(f"environments.denied_{kind}", name=clip(name), error=outcome.last_words)
    setting = json.dumps({**needs, kind: kind == "network" or [name]}, ensure_ascii=False)
    what = Text(f"environments.denied_{kind}", name=clip(name))
    return Text("environments.denied", what=what, place=place, setting=setting)


def _missing_variable(output: str, grant: Grant) -> tuple[str, str] | None:
    missing = _MISSING_KEY.search(_last_line(output))
    if missing and "environ" in output and missing[1] in os.environ.keys() - grant.env:
        return "env", missing[1]
    return None


def _refusal(output: str, sandbox: Sandbox, grant: Grant) -> tuple[str, str] | None:
    error = _last_line(output)
    refusal = _REFUSAL.search(error)
    code, name = refusal.groups() if refusal else ("", "")
    no_socket = code == "1" and not name and _NETWORK.search(output)
    if not grant.network and (no_socket or _NO_NAME_SERVER.search(error)):
        return "network", ""
    if program := _SHELL_REFUSAL.search(output):
        return "programs", program[1]
    if not refusal:
        return ("other", "") if _UNNAMED_REFUSAL.search(error) else None
    if not name:
        return ("write", "/dev/shm") if "SemLock" in output else ("other", "")
    if code == "1":
        return "metadata", name
    if "_execute_child" in output:
        return "programs", name
    path = sandbox.workspace / name
    if not os.access(path, os.F_OK):
        return "write", str(Path(name).parent)
    return "write" if sandbox.policy(grant).can_read(path) else "read", name


def _last_line(output: str) -> str:
    """Returns the last line of a traceback, or the whole of a printed result."""
    return output if output.endswith("}") else output.rpartition("\n")[2]
