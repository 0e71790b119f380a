"""The options of `review` and `cases`. Nothing heavy is imported, so that `--help` is quick."""

import argparse
from functools import partial
from typing import Any

FORMATS = ("terminal", "json", "markdown", "html")


def _command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    """Adds a command that reads logs. An option given before its name keeps its value."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    add("--telemetry", metavar="KIND:PATH", action="append", help="logs to read; repeatable")
    add("--workspace", metavar="DIR", help="default: the one that holds this skill, else here")
    add("--lang", choices=("en", "zh"), help="language of the report")
    add("--llm-judge", action="store_true", help="send text from the logs to a judge")
    add("--judge", metavar="SPEC", help="openai:MODEL or anthropic:MODEL")
    add("--judge-base-url", metavar="URL", help="the judge's endpoint")
    add("--judge-api-key-env", metavar="NAME", help="the variable that holds the judge's key")
    return parser


def add_commands(commands: Any) -> None:
    """Adds `review` and `cases` to the sub-parsers of the main parser."""
    _add_review(commands)
    summary = "add cases to a suite"
    cases = commands.add_parser("cases", help=summary, description=summary, allow_abbrev=False)
    _add_cases_from(cases.add_subparsers(dest="cases_command", required=True))


def _add_cases_from(commands: Any) -> None:
    parser = _command(commands, "from", "add a logged turn to a suite, and try the agent on it")
    parser.add_argument("turn", metavar="TURN", help="an id that `review` gave")
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    add("-o", "--output", metavar="FILE", required=True, help="the suite: YAML, JSON or JSON Lines")
    add("--agent", metavar="SPEC", help="the agent to try; default: the one in the settings")
    add("--base-url", metavar="URL", help="a compatible endpoint")
    add("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    add("--mode", help=argparse.SUPPRESS)  # these two are taken, so that `review`'s can be reused
    add("--as-of", help=argparse.SUPPRESS)
    add("--format", choices=FORMATS[:2], help="default: terminal on a terminal, else json")


def _add_review(commands: Any) -> None:
    review = _command(commands, "review", "find what went wrong in real conversations")
    review.add_argument(
        "--criterion",
        metavar="TEXT",
        action="append",
        dest="criteria",
        help="with --llm-judge, what a good turn does; repeatable",
    )
    add = partial(review.add_argument, default=argparse.SUPPRESS)
    add("--mode", choices=("quick", "standard", "deep"), help="the window: 3, 7 or 30 days")
    add("--as-of", metavar="TIME", help="the end of the window; default: now")
    add("--budget", metavar="CALLS", type=int, help="most calls to the judge; default: 100")
    add("--seed", metavar="N", type=int, help="draws the same sample again")
    add("--format", choices=FORMATS, help="default: terminal on a terminal, else json")
    add("-o", "--output", metavar="FILE", help="write the review here, readable by you alone")
