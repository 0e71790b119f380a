"""Every command and option. Nothing heavy is imported here, so that `--help` is instant."""

import argparse
from typing import Any

from skills_eval import __version__
from skills_eval.cli import review_arguments, skills_arguments, team_arguments

FORMATS = ("terminal", "json", "markdown", "html", "junit")
_AGENTS = (
    "openclaw[:ID], claude-code[:MODEL], codex[:MODEL], openai:MODEL, openai-responses:MODEL, "
    "anthropic:MODEL, a service's URL, script:PATH, command:LINE, python:MODULE:NAME, replay:FILE "
    "or none"
)
_EXIT_CODES = (
    "exit codes: 0 done, 1 a gate failed, 2 bad usage, settings or suite, 3 incomplete, "
    "130 interrupted"
)


def _score(text: str) -> float:
    if not 0 <= float(text) <= 100:
        raise ValueError
    return float(text)


def _seed(text: str) -> int:
    if abs(int(text)) >= 2**63:
        raise ValueError
    return int(text)


# argparse names the converter in its error: "invalid score (0 to 100) value".
_score.__name__, _seed.__name__ = "score (0 to 100)", "seed (a 64-bit whole number)"


class _Agent(argparse.Action):
    """Keeps the first `--agent` as `agent`, and all of them as `agents`."""

    def __call__(self, parser: Any, args: argparse.Namespace, spec: Any, flag: Any = None) -> None:
        args.agents = [*(args.agents or ()), spec] if hasattr(args, "agents") else [spec]
        args.agent = args.agents[0]


def _option(metavar: str, explanation: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": explanation, **more}


def _several(dest: str, metavar: str, explanation: str) -> dict[str, Any]:
    return _option(metavar, f"{explanation}; repeatable", action="append", dest=dest)


def _switch(explanation: str) -> dict[str, Any]:
    return {"action": "store_true", "help": explanation}


_GROUPS: dict[str, dict[str, dict[str, Any]]] = {
    "what to run": {
        "--mode": {"choices": ("quick", "standard", "deep"), "help": "default: standard"},
        "--workspace": _option("DIR", "default: the one that holds this skill, else this folder"),
        "--suite": _option("FILE", "score this suite alone; `safety` is the shipped one"),
        "--id": _several("ids", "ID", "only this task (* matches anything)"),
        "--tag": _several("tags", "TAG", "only tasks with this tag"),
        "--dimension": _several("dimensions", "ID", "only this dimension"),
        "--lang": {"choices": ("en", "zh"), "help": "language of tasks and reports"},
        "--repeats": _option("N", "trials a task", type=int),
        "--seed": _option("N", "the probes' seed, to repeat a run exactly", type=_seed),
        "--telemetry": _several(
            "telemetry", "KIND:PATH", "further logs: openclaw:, claude-code:, codex: or otel:"
        ),
        "--as-of": _option("TIME", "the end of the telemetry window"),
    },
    "agent and judge": {
        "--agent": _option("SPEC", f"{_AGENTS}; repeat it to compare several", action=_Agent),
        "--variant": _several(
            "variants", "NAME", "a variant from the settings (* matches anything)"
        ),
        "--base-url": _option("URL", "a compatible endpoint; a local one needs no key"),
        "--api-key-env": _option("NAME", "the environment variable that holds the key"),
        "--name": _option("NAME", "whose history the run belongs to"),
        "--llm-judge": _switch("run judge checks, and add an opinion on each dimension"),
        "--judge": _option("SPEC", "openai:MODEL or anthropic:MODEL"),
        "--judge-base-url": _option("URL", "the judge's endpoint"),
        "--judge-api-key-env": _option("NAME", "the variable that holds the judge's key"),
    },
    "comparison and gates": {
        "--compare-last": _switch("compare with the last comparable run"),
        "--baseline": _several("baselines", "RUN", "compare with this run id or file"),
        "--fail-under": _option("SCORE", "exit 1 below this overall score", type=_score),
        "--fail-on-regression": _switch("exit 1 if the agent has fallen below its standard"),
        "--explain": _switch("after a regression, find which changed file caused it"),
    },
    "limits": {
        "--concurrency": _option("N", "calls in flight; default: 8", type=int),
        "--cluster": _option("ADDRESS", "run the trials on this Dask scheduler's workers"),
        "--timeout": _option("SECONDS", "for one reply or command; default: 600", type=float),
        "--budget": _option("CALLS", "stop after so many calls, retries included", type=int),
        "--max-cost": _option("USD", "stop once this much is spent", type=float),
        "--dry-run": _switch("print the calls, tokens and cost to expect; call nothing"),
        "--resume": _switch("run only what the last attempt left missing or errored"),
    },
    "output": {
        "--format": {"choices": FORMATS, "help": "default: terminal on a terminal, else json"},
        "-o --output": _option("FILE", "write the result here; its ending implies a format"),
        "-v --verbose": _switch("print each trial as it finishes"),
    },
}
_OPTIONS = {flags: spec for group in _GROUPS.values() for flags, spec in group.items()}
_DISPLAY = ("--workspace", "--lang", "-o --output")
_JUDGE = ("--judge", "--judge-base-url", "--judge-api-key-env")
_CONNECTION = ("--workspace", "--agent", "--base-url", "--api-key-env", "--lang")


def _share(parser: argparse.ArgumentParser, flags: str, **changes: Any) -> None:
    # Suppressed, so that the same option given before the command's name is not overwritten.
    parser.add_argument(*flags.split(), **_OPTIONS[flags] | changes, default=argparse.SUPPRESS)


def _command(commands: Any, name: str, summary: str, *shared: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    for flags in shared:
        _share(parser, flags)
    return parser


def _add_commands(commands: Any) -> None:
    init = _command(commands, "init", "connect an agent; write settings", *_CONNECTION, "--name")
    init.add_argument("-y", "--yes", **_switch("has no effect, as nothing is asked"))
    _command(commands, "check", "check the set-up", *_CONNECTION, "--suite", "--timeout")
    selection = ("--mode", "--suite", "--id", "--tag", "--dimension")
    tasks = _command(commands, "tasks", "list the tasks as JSON Lines", *_DISPLAY, *selection)
    tasks.add_argument("--answers", **_switch("add a reference reply to each single-turn task"))
    show = _command(commands, "show", "show a stored run again", *_DISPLAY, "--format")
    compare = _command(commands, "compare", "compare RUN_B against RUN_A", *_DISPLAY, "--format")
    compare.add_argument("run_a", metavar="RUN_A")
    compare.add_argument("run_b", metavar="RUN_B")
    accept = _command(
        commands, "accept", "make a run the gate's standard", "--workspace", "--lang", "--name"
    )
    grading = ("--suite", "--llm-judge", *_JUDGE, "--fail-under", "--budget", "--max-cost")
    regrade = _command(
        commands,
        "regrade",
        "grade a stored run with today's checks",
        "--workspace",
        "-o --output",
        "--format",
        "--name",
        *grading,
    )
    for command in (show, accept, regrade):
        command.add_argument(
            "run", nargs="?", metavar="RUN", help="an id or a file; default: the latest"
        )
    judge = _command(
        commands,
        "judge",
        "measure the judge against your own labels",
        *_DISPLAY,
        "--format",
        *_JUDGE,
        "--budget",
        "--max-cost",
    )
    judge.add_argument("labels", metavar="FILE", help="rows with input, reply and label")
    judge.add_argument(
        "--criterion", metavar="TEXT", default="correctness", help="for rows that name none"
    )
    review_arguments.add_commands(commands, _command, _share)
    skills_arguments.add_command(lambda *words: _command(commands, *words))
    _command(commands, "trend", "scores over time", *_DISPLAY, "--format", "--name")
    team_arguments.add_commands(_command(commands, "team", "check a team of agents"))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="smartness-eval",
        usage="%(prog)s [COMMAND] [options]",
        description="How capable is your agent, and did your last change make it better or worse? "
        "Without a command, it evaluates.",
        epilog=_EXIT_CODES,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    _add_commands(
        parser.add_subparsers(dest="command", title="commands", metavar="", prog=parser.prog)
    )
    parser.set_defaults(agents=None)
    for title, options in _GROUPS.items():
        group = parser.add_argument_group(title)
        for flags, spec in options.items():
            group.add_argument(*flags.split(), **spec)
    return parser
