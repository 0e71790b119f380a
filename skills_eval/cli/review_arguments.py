"""The options of `review` and `cases`. Nothing heavy is imported, so that `--help` is quick."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable
from typing import Any

FORMATS = ("terminal", "json", "markdown", "html")
_JUDGE = ("--judge", "--judge-base-url", "--judge-api-key-env")
_LOGS = ("--telemetry", "--workspace", "--lang", *_JUDGE, "--max-cost")
_CALLS = ("--base-url", "--api-key-env", "--timeout", "--budget")


def add_commands(
    commands: Any, add_command: Callable[..., ArgumentParser], share: Callable[..., None]
) -> None:
    """Adds `review` and `cases` to the sub-parsers of the main parser.

    `add_command` takes sub-parsers, a name, a summary and the flags of the main parser's options.
    `share` adds one such option to a command, with some of its settings changed.
    """
    review = add_command(commands, "review", "find what went wrong in real conversations", *_LOGS)
    review.add_argument(
        "--criterion",
        metavar="TEXT",
        action="append",
        dest="criteria",
        help="with --llm-judge, what a good turn does; repeatable",
    )
    share(review, "--mode", help="the window: 3, 7 or 30 days")
    share(review, "--as-of", help="the end of the window; default: now")
    share(review, "--budget", help="most calls to the judge; default: 100")
    share(review, "--seed", help="draws the same sample again")
    share(review, "--format", choices=FORMATS)
    share(review, "-o --output", help="write the review here, readable by you alone")

    cases = add_command(commands, "cases", "add cases to a suite")
    own = cases.add_subparsers(dest="cases_command", required=True)
    summary = "add a logged turn to a suite, and try the agent on it"
    logged = add_command(own, "from", summary, *_LOGS, *_CALLS)
    logged.add_argument(
        "turn", metavar="TURN", help="an id that `review` gave, or words of the prompt"
    )
    share(logged, "-o --output", required=True, help="the suite: YAML, JSON or JSON Lines")
    for command in (review, logged):
        share(command, "--llm-judge", help="send text from the logs to a judge")
    for flag in ("--mode", "--as-of"):  # taken, so that the options of `review` can be reused
        share(logged, flag, help=SUPPRESS)

    summary = "have a model write cases from the agent's rules, memory and skills, and prove them"
    limits = (*_CALLS, "--concurrency", "--max-cost", "--dry-run", "-v --verbose")
    draft = add_command(own, "draft", summary, "--workspace", "--lang", *_JUDGE[1:], *limits)
    share(draft, "-o --output", required=True, help="the YAML suite to make or add to")
    draft.add_argument(
        "--only", metavar="PATH", action="append", help="only this file or folder of the workspace"
    )
    share(draft, "--judge", help="send your files to this model to draft, not the agent's")
    share(draft, "--repeats", help="trials on each side of a proof; default: 3")
    for command in (logged, draft):
        share(command, "--agent", help="the agent; default: the one in the settings")
        share(command, "--format", choices=FORMATS[:2])
