"""The options of `skills`. Nothing heavy is imported, so that `--help` is quick."""

import argparse
from collections.abc import Callable

FORMATS = ("terminal", "json", "markdown", "html")
_SHARED = """
    --workspace --agent --lang --telemetry --mode --as-of --base-url --api-key-env --llm-judge
    --judge --judge-base-url --judge-api-key-env --concurrency --timeout --budget --max-cost
    --dry-run --cluster --resume
"""
_USAGE = "%(prog)s [DIR] [options]\n       %(prog)s test SKILL [options]"
_DESCRIPTION = (
    "`skills` lists the agent's skills, or those in DIR, with what to mend or remove. It calls no "
    "model. `skills test` runs the tests in a skill's evals/ folder with and without the skill."
)


def add_command(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    """Adds `skills`. `add_parser` takes a name, a summary and the flags of the shared options."""
    shared = [*_SHARED.split(), "-o --output", "-v --verbose"]
    parser = add_parser("skills", "list skills; `skills test SKILL` tests one", *shared)
    parser.usage, parser.description = _USAGE, _DESCRIPTION
    parser.add_argument("first", nargs="?", metavar="DIR", help="a folder of skills, or `test`")
    parser.add_argument("skill", nargs="?", metavar="SKILL", help="a skill's name or its folder")
    own = parser.add_argument_group("test and output", argument_default=argparse.SUPPRESS)
    own.add_argument("--draft", action="store_true", default=False, help="draft missing tests")
    own.add_argument("--repeats", metavar="N", type=int, help="trials a case; default: 3")
    own.add_argument("--fail-on-regression", action="store_true", help="exit 1 if the skill hurts")
    own.add_argument("--format", choices=FORMATS, help="default: terminal on a terminal, else json")
