"""Decides whose fault a program's failure is, from what the proxy and the sandbox saw."""

from typing import NoReturn

from skills_eval.agents.programs.output import TurnOutput
from skills_eval.common.text import Text, clip
from skills_eval.environments.proxy.meter import Meter
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.model.errors import (
    AgentFailed,
    AgentTimedOut,
    AgentUnavailable,
    EndpointTimedOut,
    TrialError,
)
from skills_eval.model.folder import Folder
from skills_eval.model.message_formats import as_text


def raise_failure(
    program: str,
    outcome: Outcome,
    limit: Text | None,
    output: TurnOutput,
    meter: Meter,
    ran_before: bool,
) -> NoReturn:
    """Raises the error for a turn with no reply. `limit` words the one that it passed, if any."""
    if outcome.limit in ("", "time"):
        meter.raise_if_upstream_failed()
    problem = limit or clip(output.problem or outcome.last_words, 300)
    if meter.calls and outcome.limit == "time":
        raise EndpointTimedOut(problem) if meter.in_flight else AgentTimedOut(problem)
    if meter.calls:
        raise AgentFailed(Text("agents.programs.gave_up", program=program, problem=problem))
    if limit or output.session_id or ran_before:
        raise TrialError(Text("agents.programs.no_call", program=program, problem=problem))
    raise AgentUnavailable(
        f"`{program}` ended before it called its model ({problem}). Check that it is up to date "
        "and runs in a terminal. If it is a launcher, put the folder of the real program first "
        "on PATH."
    )


def note_denials(output: TurnOutput, folder: Folder) -> None:
    """Shows the folder the results of failed calls, in which it finds what the sandbox denied."""
    calls = {call.id: call for message in output.messages for call in message.tool_calls}
    for message in output.messages:
        if message.tool_call_id in output.failed_calls:
            folder.note_denials(message.content, [as_text(calls[message.tool_call_id].arguments)])
