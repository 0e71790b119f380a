"""Refuses, before any connection, a run that would score otherwise on a cluster."""

import os
import pickle
import re
from collections.abc import Iterable, Iterator, Sequence

from skills_eval.agents.chat_api import ChatApiAgent
from skills_eval.agents.command import CommandAgent
from skills_eval.agents.http import SECRET_NAME
from skills_eval.agents.programs.portable import Portable, keys_in_url
from skills_eval.agents.python.module import ModuleAgent
from skills_eval.agents.script import ScriptAgent
from skills_eval.agents.service import ServiceAgent
from skills_eval.agents.variables import VARIABLE
from skills_eval.common.secrets import holds_secret, remember
from skills_eval.grading.checks.python import GIVEN
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.sandbox import Grant, SandboxSettings, SkillGrant
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.model.task import AgentTask, CaseTask
from skills_eval.run.cluster.commands import COMMAND

_KEY_ARGUMENT = re.compile(
    r"""(?:api.?key|[-_]token|secret|password|bearer)["']?[=: ]+["']?([\w+/.~-]{8,})""",
    re.IGNORECASE,
)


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
    if agent.always_in_folder or any(task.needs_real_tools for task in tasks):
        grants |= {f"sandbox.skills.{name}": grant for name, grant in sandbox.skills.items()}
    if isinstance(agent, ScriptAgent):
        grants["sandbox.agent"] = sandbox.agent
    return grants


def portable_agent(agent: Agent | None) -> Agent:
    """Returns the agent. Raises InputError if a worker cannot make the same one."""
    from_settings = ChatApiAgent | ServiceAgent | ScriptAgent | ModuleAgent | CommandAgent
    if agent and isinstance(agent, from_settings | Portable):
        return agent
    raise InputError(
        "--cluster needs an agent that a worker can make for itself. A function, a recording or a "
        "plugin's agent depends on this process, so run it without --cluster."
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


def _written_keys(own: AgentSettings) -> Iterator[tuple[str, str]]:
    """Yields each value that is named like a key, with its field."""
    for name in filter(SECRET_NAME.search, own.headers):
        yield f"headers.{name}", own.headers[name]
    for field, url in (("spec", own.spec), ("base_url", own.base_url or "")):
        if url.startswith(("http://", "https://")):
            yield from ((field, value) for value in keys_in_url(url))
    if own.spec.startswith(COMMAND):
        yield from (("spec", value) for value in _KEY_ARGUMENT.findall(own.spec))


def refuse_written_keys(own: AgentSettings, role: str) -> None:
    """Raises InputError for a key in the settings, as they are sent to the workers."""
    remember(os.environ.get(own.api_key_env or "", "").strip())
    for field, value in _written_keys(own):
        if value and not (VARIABLE.search(value) or "{{" in value):
            raise InputError(
                f"`{role}.{field}` seems to hold a key, and no key is sent to a cluster. Set a "
                f"variable on each worker, and name it in `{role}.api_key_env` or as ${{NAME}} in "
                f"`{role}.headers`. A command reads it from its environment."
            )


def refuse_known_keys(settings: object, tasks: Iterable[AgentTask] = ()) -> None:
    """Raises InputError if the settings or a case hold a key that this process has read."""
    parts = {"The settings or the system prompt": settings}
    for name, part in (parts | {f"The case `{task.id}`": task for task in tasks}).items():
        if holds_secret(pickle.dumps(part)):
            raise InputError(f"{name} would take a key of yours to the cluster. Take the key out.")
