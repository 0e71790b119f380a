"""Defines the options of `team check` and `team test`."""

import argparse
from collections.abc import Callable
from typing import Any

FORMATS = ("terminal", "json", "markdown")


def _within(kind: type[int] | type[float], low: float, high: int) -> Callable[[str], float]:
    def convert(text: str) -> float:
        if not low <= kind(text) <= high:
            raise ValueError
        return kind(text)

    convert.__name__ = f"number ({low} to {high})"  # argparse names the converter in its error
    return convert


_CALLS = _within(int, 1, 10**6)


def _shared(parser: argparse.ArgumentParser, *flags: str, **spec: Any) -> None:
    """Adds an option that the main parser has too, without overwriting its value from there."""
    parser.add_argument(*flags, default=argparse.SUPPRESS, **spec)


def _command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    add = parser.add_argument
    add("folder", metavar="DIR", help="the folder of agent definitions, or one file")
    add("-r", "--recursive", action="store_true", help="look in every subfolder")
    add("--no-dedup", action="store_true", help="keep agents with identical prompts apart")
    add("--config", metavar="FILE", help="default: agent-evals.yaml inside or beside DIR")
    add("--ci", action="store_true", help="print JSON, and exit 1 below a threshold")
    add("--no-pager", action="store_true", help="print a long report without a pager")
    _shared(parser, "--format", choices=FORMATS, help="default: terminal on a terminal, else json")
    _shared(parser, "-o", "--output", metavar="FILE", help="write the report here")
    _shared(parser, "--lang", choices=("en", "zh"), help="language of the report and questions")
    return parser


def _add_cost(parser: argparse.ArgumentParser) -> None:
    dollars = _within(float, 0, 10**6)
    _shared(parser, "--max-cost", metavar="USD", type=dollars, help="stop once this much is spent")
    summary = "the model's, in dollars for a million tokens"
    parser.add_argument("--prices", metavar=("IN", "OUT"), nargs=2, type=dollars, help=summary)


def _add_judge(check: argparse.ArgumentParser) -> None:
    summary = "have a model confirm the findings, and look for contradictions in other words"
    _shared(check, "--llm-judge", action="store_true", help=summary)
    _shared(check, "--judge", metavar="SPEC", help="openai:MODEL or anthropic:MODEL")
    _shared(check, "--judge-base-url", metavar="URL", help="the judge's endpoint")
    _shared(check, "--judge-api-key-env", metavar="NAME", help="the variable that holds its key")
    _shared(check, "--budget", metavar="CALLS", type=_CALLS, help="retries included; default: 200")
    _add_cost(check)


def add_commands(team: argparse.ArgumentParser) -> None:
    commands = team.add_subparsers(dest="team_command", required=True)
    _add_judge(_command(commands, "check", "find overlaps, conflicts, gaps and weak boundaries"))
    test = _command(commands, "test", "check, then ask each agent inside and outside its scope")
    add = test.add_argument
    providers = ("anthropic", "openai", "openai-compatible")
    add("--provider", choices=providers, help="default: anthropic; with --base-url, the last")
    add("--model", metavar="NAME", help="the model that plays each agent; no default")
    _shared(test, "--base-url", metavar="URL", help="a compatible endpoint")
    _shared(test, "--api-key-env", metavar="NAME", help="the variable that holds the key")
    add("--questions", metavar="FILE", help="questions of your own: YAML, JSON or one a line")
    runs = _within(int, 0, 100)
    add("--stochastic-runs", metavar="N", type=runs, help="runs at temperature 0.7; default: 5")
    add("--probe-budget", metavar="CALLS", type=_CALLS, help="retries included; default: 500")
    _add_cost(test)
    threads, seconds = _within(int, 1, 512), _within(float, 0.01, 86_400)
    _shared(test, "--concurrency", metavar="N", type=threads, help="calls in flight; default: 8")
    _shared(test, "--timeout", metavar="SECONDS", type=seconds, help="for a reply; default: 600")
    add("--transcript", metavar="FILE", help="write every question and reply here, as Markdown")
    unfinished = "ask only what the last attempt left missing or errored"
    _shared(test, "--resume", action="store_true", help=unfinished)
    journal = "keeps the journal; default: the one that holds this skill, else this folder"
    _shared(test, "--workspace", metavar="DIR", help=journal)
    _shared(test, "-v", "--verbose", action="store_true", help="print each call as it finishes")
