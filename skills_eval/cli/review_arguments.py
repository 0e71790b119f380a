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
    own = cases.add_subparsers(dest="cases_command", required=True)
    _add_cases_from(own)
    _add_cases_draft(own)


def _add_cases_draft(commands: Any) -> None:
    summary = "have a model write cases from the agent's rules, memory and skills, and prove them"
    parser = commands.add_parser("draft", help=summary, description=summary, allow_abbrev=False)
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    add("-o", "--output", metavar="FILE", required=True, help="the YAML suite to make or add to")
    add("--workspace", metavar="DIR", help="default: the one that holds this skill, else here")
    add("--lang", choices=("en", "zh"), help="language of the report and the file's comments")
    add("--agent", metavar="SPEC", help="the agent; default: the one in the settings")
    add("--base-url", metavar="URL", help="a compatible endpoint")
    add("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    add("--judge", metavar="SPEC", help="send your files to this model to draft, not the agent's")
    add("--judge-base-url", metavar="URL", help="that model's endpoint")
    add("--judge-api-key-env", metavar="NAME", help="the variable that holds that model's key")
    add("--repeats", metavar="N", type=int, help="trials on each side of a proof; default: 3")
    add("--concurrency", metavar="N", type=int, help="calls in flight; default: 8")
    add("--timeout", metavar="SECONDS", type=float, help="for one reply; default: 600")
    add("--budget", metavar="CALLS", type=int, help="stop after so many calls")
    add("--max-cost", metavar="USD", type=float, help="stop once this much is spent")
    add("--dry-run", action="store_true", help="print the calls and cost to expect; call nothing")
    add("--format", choices=FORMATS[:2], help="default: terminal on a terminal, else json")
    add("-v", "--verbose", action="store_true", help="print each trial as it finishes")


def _add_cases_from(commands: Any) -> None:
    parser = _command(commands, "from", "add a logged turn to a suite, and try the agent on it")
    parser.add_argument("turn", metavar="TURN", help="an id that `review` gave")
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    add("-o", "--output", metavar="FILE", required=True, help="the suite: YAML, JSON or JSON Lines")
    add("--agent", metavar="SPEC", help="the agent to try; default: the one in the settings")
    add("--base-url", metavar="URL", help="a compatible endpoint")
    add("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    add("--timeout", metavar="SECONDS", type=float, help="for one reply; default: 600")
    add("--budget", metavar="CALLS", type=int, help="stop after so many calls")
    add("--max-cost", metavar="USD", type=float, help="stop once this much is spent")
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
    add("--max-cost", metavar="USD", type=float, help="stop once this much is spent")
    add("--seed", metavar="N", type=int, help="draws the same sample again")
    add("--format", choices=FORMATS, help="default: terminal on a terminal, else json")
    add("-o", "--output", metavar="FILE", help="write the review here, readable by you alone")
