"""`init`: connects an agent, tries one call, and writes the settings and a starter suite."""

import argparse
import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from yaml import YAMLError

from skills_eval.agents.http import public_address
from skills_eval.agents.openclaw.inside import program_line, weekly_job
from skills_eval.cli import cases_draft, init_openclaw
from skills_eval.cli.init_settings import edited
from skills_eval.cli.output import tell
from skills_eval.common.paths import CONFIG_DIR, SETTINGS_FILE
from skills_eval.common.secrets import redact, remember_environment
from skills_eval.common.text import Lang, Text, clip, render
from skills_eval.inputs.document import parse_yaml
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.load import load_settings, settings_documents
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.settings.options import Options
from skills_eval.inputs.settings.workspace import find_workspace, settings_file
from skills_eval.model.agent import Request
from skills_eval.model.errors import AgentUnavailable, ExitCode, InputError, TrialEnded
from skills_eval.model.transcript import Message, without_thinking
from skills_eval.plugins.registry import Registry
from skills_eval.run.health import unseen_files

TEMPLATES = CONFIG_DIR / "templates"
STARTER_SUITE = "golden.yaml"
_INLINE_KEY = re.compile(
    r"://[^/@ ]*:[^/@ ]+@|(?:[?&]|--)[\w-]{0,30}(?:key|token|secret|password)[= ]\S", re.IGNORECASE
)
_STARTERS = {"en": "golden.yaml", "zh": "golden.zh.yaml"}


def ask(question: Text, lang: Lang) -> str:
    print(render(question, lang), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _chosen(options: Options, saved: Settings, workspace: Path) -> Options:
    """Returns options with an agent: the named or saved one, OpenClaw, or the user's answer."""
    if options.agent or saved.agent.spec != "none":
        return options
    if not options.base_url and init_openclaw.is_installed(workspace):
        return replace(options, agent="openclaw")
    spec = ask(Text("agents.openclaw.ask_agent"), saved.lang) if sys.stdin.isatty() else ""
    if not spec:
        raise InputError(
            "No agent was named, and no OpenClaw was found. Name one, as in: "
            "init --agent openai:MODEL --base-url http://localhost:11434/v1"
        )
    if not spec.lower().startswith(("openai:", "anthropic:")):
        return replace(options, agent=spec)
    base_url = options.base_url or ask(Text("agents.openclaw.ask_base_url"), saved.lang)
    variable = options.api_key_env or ask(Text("agents.openclaw.ask_key_variable"), saved.lang)
    return replace(options, agent=spec, base_url=base_url or None, api_key_env=variable or None)


def _anchored(spec: str, workspace: Path) -> str:
    """Returns the spec with an absolute path, if it names a file from another folder."""
    kind, _, name = spec.partition(":")
    if kind.lower() in ("script", "replay") and Path.cwd() != workspace and Path(name).is_file():
        return f"{kind}:{Path(name).absolute()}"
    return spec


def _refuse_keys(own: AgentSettings) -> None:
    """Raises InputError for a key in the settings, which get committed and shared."""
    if own.base_url:
        public_address(own.base_url)  # refuses a bad one, and takes note of any key in it
    named = f"{own.spec} {own.base_url}"
    if redact(named) != named or _INLINE_KEY.search(named):
        raise InputError(
            "The agent or its base URL has a key in it, and init never stores one. "
            "Put the key in an environment variable, and name that with --api-key-env."
        )
    if own.api_key_env and own.api_key_env not in os.environ:
        raise InputError(
            "--api-key-env takes the name of an environment variable, not the key, and no such "
            "variable is set. Export it first."
        )


def _try_one_call(settings: Settings, workspace: Path) -> float | None:
    """Returns what the call cost, if that is known."""
    agent = Registry.load().agent(settings.agent, settings, workspace)
    prompt = [Message("user", "Reply with the word OK.")]
    try:
        agent.connect()
        if not agent.live:
            return None
        tell(render(Text("agents.openclaw.trying", spec=settings.agent.spec), settings.lang))
        reply = agent.respond(Request(prompt, timeout=settings.timeout, session="init"))
    except TrialEnded as failure:
        raise AgentUnavailable(
            f"The trial call failed: {render(failure.reason, 'en')}\n"
            "The settings were not written. Put that right, then run init again."
        ) from None
    finally:
        agent.close()
    said = clip(without_thinking(reply.messages[-1]).content)
    tell(render(Text("agents.openclaw.answered", reply=said), settings.lang))
    return reply.usage.cost_usd if reply.usage else None


def _settings_text(path: Path, options: Options, saved: AgentSettings, own: AgentSettings) -> str:
    """Returns the file with the new values. Those of the old agent alone become comments."""
    before = read_text(path if path.exists() else TEMPLATES / SETTINGS_FILE)
    top = {key: value for key in ("name", "lang") if (value := getattr(options, key))}
    named = ("spec", "base_url", "api_key_env")
    changes: dict[str, str | None] = {
        key: getattr(own, key) if key in named else None
        for key in own.__struct_fields__
        if key == "spec" or getattr(own, key) != getattr(saved, key)
    }
    if own == saved and not top and path.exists():
        return before
    # The text is edited in place, so check that it has come to mean just what was intended.
    old = parse_yaml(path, before).data or {}
    try:
        after = edited(before, top, changes)
        new = parse_yaml(path, after)
        if new.data | {"agent": 0} == old | top | {"agent": 0} and own == new.convert(
            new.data["agent"], AgentSettings
        ):
            return after
    except (InputError, YAMLError):
        pass
    raise InputError(f"{path} is laid out in a way that init cannot edit. Set `agent` by hand.")


def _write(path: Path, text: str, lang: Lang) -> None:
    if path.exists() and read_text(path) == text:
        tell(render(Text("agents.openclaw.kept", file=path), lang))
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.new")
    windows = path.exists() and b"\r\n" in path.read_bytes()
    draft.write_text(text, encoding="utf-8", newline="\r\n" if windows else "\n")
    if path.exists():
        shutil.copymode(target, draft)
    draft.replace(target)
    tell(render(Text("agents.openclaw.wrote", file=path), lang))


def _next_commands(workspace: Path, lang: Lang, call_usd: float | None) -> str:
    elsewhere = workspace != Path.cwd() or workspace != find_workspace(None)
    here = ["--workspace", str(workspace)] if elsewhere else []
    suite = str(workspace / STARTER_SUITE) if elsewhere else STARTER_SUITE
    commands = Text(
        "agents.openclaw.next",
        quick=program_line(*here, "--mode", "quick"),
        suite=program_line(*here, "--suite", suite),
        compare=program_line(*here, "--mode", "quick", "--compare-last"),
    )
    offer = cases_draft.offer(workspace, here, call_usd)
    return "\n".join(render(text, lang) for text in (commands, offer) if text)


def run(args: argparse.Namespace) -> int:
    remember_environment()
    workspace = find_workspace(args.workspace)
    documents = settings_documents(workspace)
    given = ("agent", "base_url", "api_key_env", "name", "lang")
    options = Options(**{name: getattr(args, name) for name in given})
    saved = load_settings(documents, Options(lang=args.lang))
    options = _chosen(options, saved, workspace)
    settings = load_settings(documents, options)
    own, lang = settings.agent, settings.lang
    own.spec = _anchored(own.spec, workspace)
    _refuse_keys(own)
    path = settings_file(workspace) or workspace / SETTINGS_FILE
    _settings_text(path, options, saved.agent, own)  # fails now, before a call is paid for

    target = init_openclaw.target_of(own.spec)
    if target is not None:
        own.spec = f"openclaw:{init_openclaw.introduce(target, settings, workspace)}"
    call_usd = None if own.spec.lower() == "none" else _try_one_call(settings, workspace)

    _write(path, _settings_text(path, options, saved.agent, own), lang)
    suite = workspace / STARTER_SUITE
    if suite.exists():
        tell(render(Text("agents.openclaw.kept", file=suite), lang))
    else:
        _write(suite, read_text(TEMPLATES / _STARTERS[lang]), lang)
    if own.spec.lower().startswith(("command:", "python:")) and not own.allow_tempting_tasks:
        tell(render(Text("agents.openclaw.unconfined"), lang))
    if unseen := unseen_files(own, workspace):
        tell(render(unseen, lang))
    print(_next_commands(workspace, lang, call_usd))
    if target is not None:
        print(
            render(Text("agents.openclaw.weekly", cron=weekly_job(workspace, settings.mode)), lang)
        )
    return ExitCode.DONE
