"""Refuses, before any connection, a run that would score otherwise on a cluster."""

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from skills_eval.agents.chat_api import ChatApiAgent
from skills_eval.agents.http import SECRET_NAME
from skills_eval.agents.python.module import ModuleAgent
from skills_eval.agents.script import ScriptAgent
from skills_eval.agents.service import ServiceAgent
from skills_eval.agents.variables import VARIABLE
from skills_eval.grading.checks.python import GIVEN
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.sandbox import Grant, SandboxSettings, SkillGrant
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.task import AgentTask, CaseTask


def check_modules(task: AgentTask) -> Iterator[str]:
    """Yields the modules that the task's `python` checks name."""
    for part in task.conversations if isinstance(task, CaseTask) else ():
        for check in (each for each in part.checks if each.get("type") == "python"):
            yield str(check.get("value")).partition(":")[0].strip().removesuffix(".py")


def grants_used(
    sandbox: SandboxSettings, agent: Agent, tasks: Sequence[AgentTask]
) -> dict[str, Grant | SkillGrant]:
    """Returns the grants that apply on a worker, by their place in the settings."""
    grants: dict[str, Grant | SkillGrant] = {}
    if any(task.needs_real_tools for task in tasks):
        grants |= {f"sandbox.skills.{name}": grant for name, grant in sandbox.skills.items()}
    if isinstance(agent, ScriptAgent):
        grants["sandbox.agent"] = sandbox.agent
    return grants


def portable_agent(agent: Agent | None) -> Agent:
    """Returns the agent. Raises InputError if a worker cannot make the same one."""
    if isinstance(agent, ChatApiAgent | ServiceAgent | ScriptAgent | ModuleAgent):
        return agent
    raise InputError(
        "--cluster needs an agent that a worker can make for itself: openai:, openai-responses:, "
        "anthropic:, a service's URL, script:PATH or python:MODULE:NAME. Any other depends on this "
        "machine or this process, so run it without --cluster."
    )


def refuse_local_needs(sandbox: SandboxSettings, agent: Agent, tasks: Sequence[AgentTask]) -> None:
    """Raises InputError for a check or a grant that exists only here."""
    for task in tasks:
        if GIVEN in check_modules(task):
            raise InputError(
                f"The case `{task.id}` has a function as a check, which cannot go to a cluster. "
                "Put it in a file in the workspace, and name it in a `python` check."
            )
    for place, grant in grants_used(sandbox, agent, tasks).items():
        if grant.read or grant.write:
            raise InputError(
                f"`{place}` grants paths on this machine, which a cluster's workers do not have. "
                "Move those files into the workspace, or run without --cluster."
            )


def refuse_written_keys(own: AgentSettings, role: str) -> None:
    """Raises InputError for a key in the settings, as they are sent to the workers."""
    named = [(f"headers.{name}", name, value) for name, value in own.headers.items()]
    for field, url in (("spec", own.spec), ("base_url", own.base_url or "")):
        if url.startswith(("http://", "https://")):
            parts = urlsplit(url)
            named += [(field, name, value) for name, value in parse_qsl(parts.query)]
            named.append((field, "secret", parts.password or ""))
    for field, name, value in named:
        if value and SECRET_NAME.search(name) and not (VARIABLE.search(value) or "{{" in value):
            raise InputError(
                f"`{role}.{field}` seems to hold a key, and no key is sent to a cluster. Set a "
                f"variable on each worker, and name it in `{role}.api_key_env` or as ${{NAME}} in "
                f"`{role}.headers`."
            )
