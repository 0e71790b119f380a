"""Runs one command, and turns whatever ends it into a message and an exit code."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from skills_eval.cli.arguments import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    if sys.getfilesystemencoding() == "ascii":  # the C locale, in which no Chinese name survives
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A run keeps what it makes, so frequent collections, and the one at exit, find nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    args = build_parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    from skills_eval.cli.output import tell
    from skills_eval.model.errors import EvalError, ExitCode, InputError

    try:
        if args.command and len(args.agents or ()) > 1:
            raise InputError(f"`{args.command}` takes one --agent. Leave out the others.")
        if args.command not in (None, "skills") and args.cluster is not None:
            raise InputError(f"`{args.command}` runs on this machine only. Leave out --cluster.")
        return int(import_module(f"skills_eval.cli.{args.command or 'evaluate'}").run(args))
    except EvalError as error:
        tell(f"Error: {error}")
        return error.exit_code
    except OSError as error:
        tell(f"Error: {error}. Check the path, its permissions and the free space.")
        return ExitCode.INCOMPLETE
    except KeyboardInterrupt:
        resumable = not args.command or getattr(args, "skill", None)
        tell("Interrupted. To go on, add --resume." if resumable else "Interrupted.")
        os._exit(ExitCode.INTERRUPTED)  # a normal exit would wait for the calls in flight
