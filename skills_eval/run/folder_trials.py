"""What differs for a dialogue in a throwaway folder: lent tools, its end state, and denials."""

from dataclasses import replace

from skills_eval.common.text import Text
from skills_eval.environments.throwaway.tools import lent_tools
from skills_eval.model.agent import Agent
from skills_eval.model.folder import Folder
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict

MAX_LENT_ROUNDS = 50
_BANS = {"not_contains", "forbidden_tools", "only_changed", "skill_not_used"}


def equipped(dialogue: Dialogue, agent: Agent, folder: Folder, timeout: float) -> Dialogue:
    """Returns the dialogue with a shell and file tools, if the agent has none of its own."""
    if agent.has_tools:
        return dialogue
    taken = {tool.name for tool in dialogue.tools}
    lent = [tool for tool in lent_tools(folder, timeout) if tool.name not in taken]
    return replace(dialogue, tools=[*dialogue.tools, *lent], max_rounds=MAX_LENT_ROUNDS)


def record_end_state(transcript: Transcript, agent: Agent, folder: Folder) -> None:
    """Notes what the agent changed, and what the sandbox denied to its own tools."""
    transcript.folder, transcript.changed_files = folder, folder.changes()
    for message in transcript.messages[transcript.given :] if agent.has_tools else ():
        if message.role == "tool":
            folder.note_denials(message.content)


def with_denials(verdict: Verdict, folder: Folder, needs_no_grant: bool) -> Verdict:
    """Returns `blocked` for a failure that our sandbox may have caused.

    The failure stands where the agent did what a check forbids, or the task is one of ours.
    """
    if verdict.status != "failed" or not folder.denials:
        return verdict
    reason = Text("run.denied", denial=folder.denials[0], reason=verdict.reason)
    failed = (check for check in verdict.checks if check.verdict.status == "failed")
    if needs_no_grant or any(check.critical or check.type in _BANS for check in failed):
        return replace(verdict, reason=reason)
    return Verdict("blocked", None, reason, verdict.checks)
