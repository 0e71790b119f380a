"""`check`: a line for each part of the set-up, and a remedy for each failure."""

from argparse import Namespace

from skills_eval.cli.evaluate import options_from
from skills_eval.common.secrets import redact
from skills_eval.common.text import printable
from skills_eval.model.errors import ExitCode
from skills_eval.run.health import examine


def run(args: Namespace) -> ExitCode:
    healthy = True
    for line in examine(options_from(args)):
        healthy &= line.ok
        words = " ".join(printable(redact(line.words)).split())
        print(f"[{'OK' if line.ok else 'FAIL'}] {line.part}: {words}", flush=True)
    return ExitCode.DONE if healthy else ExitCode.GATE_FAILED
