"""Checks each part of the set-up without evaluating."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from skills_eval.common.paths import SKILL_ROOT
from skills_eval.common.text import render
from skills_eval.environments.sandbox.box import Sandbox
from skills_eval.environments.sandbox.commands import run_command
from skills_eval.inputs.document import load_document, parse_yaml
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.load import load_settings, settings_documents
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import EvalError, InputError
from skills_eval.model.task import CommandTask
from skills_eval.run.schedule import ping
from skills_eval.run.setup import Setup, make_agent, prepare
from skills_eval.run.sources import read_telemetry

_TRIAL_COMMAND = ["python3", "scripts/workspace/skill_manifests.py"]


@dataclass(frozen=True)
class HealthLine:
    part: str
    ok: bool
    words: str


def _manifest() -> str:
    path = SKILL_ROOT / "SKILL.md"
    before, _, rest = read_text(path).partition("---\n")
    front = parse_yaml(path, rest.partition("\n---")[0], first_line=2).data
    meta = load_document(SKILL_ROOT / "_meta.json").data
    if before or not isinstance(front, dict) or not front.get("description"):
        raise InputError(f"{path} has no front matter with a description. Reinstall the skill.")
    if not isinstance(meta, dict) or "version" not in meta:
        raise InputError(f"{SKILL_ROOT / '_meta.json'} has no version. Reinstall the skill.")
    return f"{front.get('name')} {meta['version']}"


def _settings(options: Options) -> str:
    workspace = find_workspace(options.workspace)
    documents = settings_documents(workspace)
    load_settings(documents, options)
    return f"workspace {workspace}; read {', '.join(d.path.name for d in documents)}"


def _plugins(setup: Setup) -> str:
    registry = setup.registry
    found = f"{len(registry.dimensions)} dimensions and {len(registry.checks)} checks"
    if registry.findings:
        raise EvalError(" ".join(f"{f.message} {f.next_step}" for f in registry.findings))
    return f"{found}, from {', '.join(registry.plugins)}"


def _sandbox(setup: Setup) -> str:
    task = CommandTask(id="check", digest="", dimensions={}, command=_TRIAL_COMMAND)
    with closing(Sandbox(setup.subject, setup.settings.sandbox)) as sandbox:
        verdict, outcome = run_command(task, sandbox, setup.settings.timeout)
        if not outcome or verdict.status in ("error", "blocked"):
            raise EvalError(f"a shipped command did not run: {verdict.reason} See docs/sandbox.md.")
        return " ".join(render(line, "en") for line in sandbox.enforced())


def _telemetry(setup: Setup) -> str:
    telemetry = read_telemetry(setup)
    if damaged := [finding for finding in telemetry.findings if "damaged" in finding.code]:
        raise EvalError(" ".join(f"{f.message} {f.next_step}" for f in damaged))
    if not telemetry.sources:
        return "none found; it is optional (docs/telemetry.md)"
    return f"{len(telemetry.metrics)} metrics from {', '.join(telemetry.sources)}"


def _agent(setup: Setup) -> str:
    agent, spec = make_agent(setup), setup.settings.agent.spec
    if agent is None:
        return "none, so runs score telemetry and commands only. Connect one with `init`."
    with closing(setup.worker("check")) as worker:
        worker.add_agent(setup.variant, agent)
        if not agent.live:
            return f"{spec} loads"
        result = worker.run(ping(setup.variant, setup.settings.timeout))
    if not result.transcript_facts or result.transcript_facts[0].ending:
        raise EvalError(f"{spec}: {result.reason}. Check the agent, then try again.")
    return f"{spec} answers" + (" (the bundled example)" if setup.example else "")


def _line(part: str, check: Callable[[], str]) -> HealthLine:
    try:
        return HealthLine(part, True, check())
    except EvalError as error:
        return HealthLine(part, False, str(error))


def examine(options: Options) -> Iterator[HealthLine]:
    """Yields a line for each part, and stops after a failure on which the others depend."""
    yield _line("manifest", _manifest)
    yield (settings := _line("settings", partial(_settings, options)))
    if not settings.ok:
        return
    try:
        setup = prepare(options)
    except InputError as error:
        yield HealthLine("suite", False, str(error))
        return
    count = len(setup.plan.slots) + len(setup.plan.tasks)
    yield HealthLine("suite", True, f"{count} tasks in {setup.settings.mode} mode")
    parts = {"plugins": _plugins, "sandbox": _sandbox, "telemetry": _telemetry, "agent": _agent}
    yield from (_line(part, partial(check, setup)) for part, check in parts.items())
