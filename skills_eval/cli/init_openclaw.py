"""The part of `init` that changes OpenClaw, which it does only on the user's yes."""

import shutil
import sys
from pathlib import Path
from textwrap import indent

import yaml

from skills_eval.agents.openclaw import installation
from skills_eval.agents.openclaw.agent import real_agent
from skills_eval.agents.openclaw.gateway import inspect
from skills_eval.agents.openclaw.program import Program
from skills_eval.agents.openclaw.setup import Plan
from skills_eval.agents.openclaw.twin import Twin, refuse_foreign_runtime
from skills_eval.cli.output import tell
from skills_eval.common.text import Lang, Text, render
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.model.errors import EvalError, InputError

_YES = ("y", "yes", "是", "好")


def ask(question: Text, lang: Lang) -> str:
    print(render(question, lang), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def is_installed(workspace: Path) -> bool:
    if installation.owner_of(workspace):
        return True
    return bool(shutil.which("openclaw")) and installation.locate()[0].is_dir()


def target_of(spec: str) -> str | None:
    """The OpenClaw agent that a spec names: "" for the default one, None for another kind."""
    kind, _, target = spec.lower().partition(":")
    if kind == "openai" and installation.is_gateway_model(target):
        return real_agent(installation.agent_of_model(target))
    return real_agent(target) if kind == "openclaw" else None


def _describe(plan: Plan, config_path: Path, lang: Lang) -> str:
    patch = yaml.safe_dump(
        plan.patch(), sort_keys=False, allow_unicode=True, default_flow_style=None, width=200
    )
    lines: list[Text | str] = [
        Text(
            "agents.openclaw.plan_create" if plan.is_new else "agents.openclaw.plan_repair",
            twin=plan.twin.id,
        ),
        Text("agents.openclaw.plan_change", file=config_path, patch=indent(patch, "    ").rstrip()),
        *(f"  - {render(effect, lang)}" for effect in plan.side_effects()),
        Text("agents.openclaw.undo", command=plan.undo),
    ]
    return "\n".join(render(line, lang) for line in lines)


def _get_consent(lang: Lang) -> None:
    if not sys.stdin.isatty():
        raise InputError("Nothing was changed. To agree, run this in a terminal or add --yes.")
    if ask(Text("agents.openclaw.ask_twin"), lang).lower() not in _YES:
        raise EvalError("Nothing was changed.")


def prepare_twin(target: str, own: AgentSettings, workspace: Path, lang: Lang, yes: bool) -> str:
    """Returns the id of the real agent."""
    program = Program(workspace)
    gateway = inspect(program)
    gateway.refuse_other_address(own.base_url)
    agent_id = gateway.choose(target, workspace)
    facts = {"model": gateway.model(agent_id), "workspace": gateway.workspace(agent_id)}
    tell(
        render(
            Text("agents.openclaw.found", version=gateway.version, agent=agent_id, **facts), lang
        )
    )
    if gateway.workspace(agent_id) != workspace.resolve():
        tell(render(Text("agents.openclaw.elsewhere", here=workspace, **facts), lang))
    refuse_foreign_runtime(gateway, agent_id)
    plan = Plan(Twin(agent_id, program.home.state), gateway)
    if not plan.twin.fault(gateway):
        tell(render(Text("agents.openclaw.twin_ready", twin=plan.twin.id), lang))
        tell(render(Text("agents.openclaw.undo", command=plan.undo), lang))
        return agent_id
    tell(_describe(plan, program.home.config_path, lang))
    if not yes:
        _get_consent(lang)
    plan.apply(program)
    return agent_id
