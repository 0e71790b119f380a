"""`check`: a line for each part of the set-up, and a remedy for each failure."""

from argparse import Namespace
from collections.abc import Iterator

from skills_eval.cli.evaluate import options_from
from skills_eval.common.secrets import redact
from skills_eval.common.text import printable
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import ExitCode
from skills_eval.run.health import HealthLine, examine
from skills_eval.run.setup import prepare
from skills_eval.run.weak_checks import weak_checks


def _lines(options: Options) -> Iterator[HealthLine]:
    """Yields the lines on the set-up and, for a suite that loads, those on its checks."""
    loads = False
    for line in examine(options):
        loads |= line.part == "suite" and line.ok
        yield line
    if loads and options.suite:
        found = weak_checks(prepare(options))
        for weak in found:
            words = f"{weak.case}, check {weak.number} ({weak.type}) cannot fail: {weak.passed_by}"
            yield HealthLine(
                "checks", False, f"{words} passes it. Ask for what only work can give."
            )
        if not found:
            yield HealthLine("checks", True, "doing nothing passes none of them, bans aside")


def run(args: Namespace) -> ExitCode:
    healthy = True
    for line in _lines(options_from(args)):
        healthy &= line.ok
        words = " ".join(printable(redact(line.words)).split())
        print(f"[{line.label}] {line.part}: {words}", flush=True)
    return ExitCode.DONE if healthy else ExitCode.GATE_FAILED
