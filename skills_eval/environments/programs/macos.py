"""Confines a program on macOS with Seatbelt, through nono-py. This has not been run on a Mac.

Run as a module, this file is the launcher: it confines a fork of itself, which becomes the program,
and it ends the program's process group if the caller dies.
"""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nono_py  # type: ignore[import-not-found, unused-ignore]

from skills_eval.common.paths import PACKAGE
from skills_eval.common.text import Text
from skills_eval.environments.programs.command import Command
from skills_eval.environments.sandbox.process import Child, Pipes, Subprocess

_REQUEST = "SMARTNESS_EVAL_CONFINEMENT"
# By default, nono lets a program neither signal its own children nor `stat` other paths.
_RULES = ("(allow signal (target same-sandbox))", "(allow file-read-metadata)")
_SYSTEM = ("/private/var/db/timezone", "/private/var/db/dyld", "/dev/fd")
_DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr")


class MacBackend:
    def enforced(self) -> list[Text]:
        return [Text("environments.programs_macos")]

    @contextmanager
    def start(self, command: Command, pipes: Pipes) -> Iterator[Child]:
        request = {
            "read": [*map(str, command.readable), *_SYSTEM],
            "list": list(map(str, command.listable)),
            "write": [*map(str, command.writable), *_DEVICES],
            "ports": [*command.ports, *command.listen],
            "imports": command.env.get("PYTHONPATH", ""),
        }
        imports = [str(PACKAGE.parent), str(Path(nono_py.__file__).parent.parent)]
        env = {**command.env, _REQUEST: json.dumps(request), "PYTHONPATH": os.pathsep.join(imports)}
        launcher = [sys.executable, "-P", "-m", __name__, *command.argv]
        yield Subprocess(launcher, pipes, command.cwd, env)

    def close(self) -> None:
        pass


def _confine(request: dict[str, Any]) -> None:
    capabilities = nono_py.CapabilitySet()
    for key, mode in (("read", nono_py.AccessMode.READ), ("write", nono_py.AccessMode.READ_WRITE)):
        for name in request[key]:
            if Path(name).is_dir():
                capabilities.allow_path(name, mode)
            elif Path(name).is_file() or Path(name).is_char_device():
                capabilities.allow_file(name, mode)
    capabilities.block_network()
    for port in request["ports"]:
        capabilities.allow_localhost_port(port)
    folders = [json.dumps(name, ensure_ascii=False) for name in request["list"]]
    listing = "(allow file-read-data (require-all (vnode-type DIRECTORY) (subpath {})))"
    for rule in (*_RULES, *map(listing.format, folders)):
        capabilities.platform_rule(rule)
    nono_py.apply(capabilities)


def _end_with(caller: int) -> None:
    while os.getppid() == caller:
        time.sleep(0.2)
    os.killpg(0, signal.SIGKILL)


def _main() -> None:
    request, caller = json.loads(os.environ.pop(_REQUEST)), os.getppid()
    os.environ["PYTHONPATH"] = request["imports"]
    if not (pid := os.fork()):
        _confine(request)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them
            signal.signal(number, signal.SIG_DFL)
        os.execvp("/usr/bin/env", ["env", *sys.argv[1:]])  # exits with 127 if it is not found
    threading.Thread(target=_end_with, args=[caller], daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    sys.exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    _main()
