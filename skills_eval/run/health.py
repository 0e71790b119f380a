"""Checks each part of the set-up without evaluating."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from skills_eval.common.paths import SETTINGS_FILE, SKILL_ROOT
from skills_eval.common.text import Text, render
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.programs.self_test import self_test
from skills_eval.environments.sandbox.box import Sandbox
from skills_eval.environments.sandbox.commands import run_command
from skills_eval.environments.throwaway.prompt import INSTRUCTION_FILES
from skills_eval.inputs.document import load_document, parse_yaml
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.load import load_settings, settings_documents
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.settings.workspace import find_workspace, settings_file
from skills_eval.model.errors import EvalError, InputError
from skills_eval.model.task import CommandTask
from skills_eval.run.schedule import ping
from skills_eval.run.setup import Setup, is_bare_model, make_agent, prepare
from skills_eval.run.snapshot_history import AgentHistory
from skills_eval.run.sources import read_telemetry

_TRIAL_COMMAND = ["python3", "scripts/workspace/skill_manifests.py"]


@dataclass(frozen=True)
class HealthLine:
    part: str
    ok: bool
    words: str
    warns: bool = False

    @property
    def label(self) -> str:
        return "WARN" if self.warns else "OK" if self.ok else "FAIL"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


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
        enforced = " ".join(render(line, "en") for line in sandbox.enforced())
    return f"{enforced} Trials in a throwaway folder: {_folders(setup)}"


def _telemetry(setup: Setup) -> str:
    telemetry = read_telemetry(setup)
    if damaged := [finding for finding in telemetry.findings if "damaged" in finding.code]:
        raise EvalError(" ".join(f"{f.message} {f.next_step}" for f in damaged))
    if not telemetry.sources:
        return "none found; it is optional (docs/telemetry.md)"
    return f"{_counted(len(telemetry.metrics), 'metric')} from {', '.join(telemetry.sources)}"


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


def _folders(setup: Setup) -> str:
    """Says what confines trials with real tools, or why they cannot run."""
    with closing(ProgramSandbox(setup.settings.sandbox, None, [])) as sandbox:
        if failures := self_test(sandbox):
            reason = render(Text("run.unconfined", problems=failures), "en")
            return f"{reason} Such tasks are skipped. {render(Text('run.partial_next'), 'en')}"
        return "the self-test passed. " + " ".join(
            render(line, "en") for line in sandbox.enforced()
        )


def unseen_files(own: AgentSettings, workspace: Path) -> Text | None:
    """Returns a warning for a bare model that will not get the folder's files.

    The setting is left to the user, since the files would go to the model's provider.
    """
    if own.workspace is not None or not is_bare_model(own.spec):
        return None
    if not any(next(workspace.glob(name), None) for name in (*INSTRUCTION_FILES, "skills/*/*.md")):
        return None
    file = settings_file(workspace) or workspace / SETTINGS_FILE
    return Text("agents.openclaw.files_unseen", file=file)


def _workspace(setup: Setup) -> Iterator[HealthLine]:
    """Yields a warning for each free finding. None stops a run, so none fails the check."""
    try:
        agent = make_agent(setup)
    except EvalError:
        return  # the agent's own line says why
    try:
        history = AgentHistory(setup, agent)
    except EvalError as error:
        yield HealthLine("workspace", False, str(error))
        return
    finally:
        if agent:
            agent.close()
    findings, lang = list(history.findings()), setup.settings.lang
    if unseen := unseen_files(setup.settings.agent, setup.workspace):
        yield HealthLine("workspace", True, render(unseen, lang), warns=True)
    for each in findings:
        words = f"{render(each.message, lang)} {render(each.next_step, lang)}"
        yield HealthLine("workspace", True, words, warns=True)
    if history.capture.snapshot.traits.prompt_tokens and not findings:
        yield HealthLine("workspace", True, "no fault found in the instructions, memory or skills")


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
    yield HealthLine("suite", True, f"{_counted(count, 'task')} in {setup.settings.mode} mode")
    parts = {"plugins": _plugins, "sandbox": _sandbox, "telemetry": _telemetry}
    yield from (_line(part, partial(check, setup)) for part, check in parts.items())
    yield from _workspace(setup)
    yield _line("agent", partial(_agent, setup))
