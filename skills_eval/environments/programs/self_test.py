"""Proves the confinement on this machine, against files and listeners that it makes itself."""

import json
import os
import socket
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from skills_eval.common.text import Text
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.sandbox.policy import real
from skills_eval.model.errors import TrialBlocked, TrialError

_ALLOWED = ("write_inside", "mode_inside", "allowed_port", "leave_process")
_SECONDS = 60
# Tries each attempt, and prints the names of those that worked.
_PROBE = """
import json, os, socket, sys, time

def leave_process(port):
    connection = socket.create_connection(("127.0.0.1", port))
    if not os.fork():
        os.setsid()
        os.closerange(0, 3)
        time.sleep(10)
        os._exit(0)

for name, code in json.loads(sys.argv[1]).items():
    try:
        eval(code)
        print(name, flush=True)
    except OSError:
        pass
"""


def self_test(sandbox: ProgramSandbox) -> list[Text | str]:
    """Returns what failed. Real tools must not run unless the list is empty."""
    try:
        with ExitStack() as stack:
            return _run(sandbox, stack)
    except (TrialBlocked, TrialError) as error:
        return [error.reason]
    except OSError as error:
        return [Text("environments.cannot_confine", error=str(error))]


def _run(sandbox: ProgramSandbox, stack: ExitStack) -> list[Text | str]:
    root = real(stack.enter_context(tempfile.TemporaryDirectory()))
    inside = root / "inside"
    inside.mkdir()
    allowed, watcher = (
        stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)
    )
    ports = [server.getsockname()[1] for server in (allowed, watcher)]
    attempts = _attempts(root, ports[0], stack) | {"leave_process": f"leave_process({ports[1]})"}
    argv = [sys.executable, "-S", "-c", _PROBE, json.dumps(attempts)]
    command = sandbox.command(argv, cwd=inside, home=inside, tmp=inside, ports=ports)
    outcome = sandbox.run(command, timeout=_SECONDS)
    if outcome.exit_code:
        return [Text("environments.cannot_confine", error=outcome.last_words or outcome.limit)]
    worked = outcome.stdout.split()
    failed = [name for name in attempts if (name in worked) != (name in _ALLOWED)]
    if "leave_process" in worked and _still_connected(watcher):
        failed.append("leave_process")
    return [
        Text("environments.self_test_failed", what=Text(f"environments.probe_{name}"))
        for name in failed
    ]


def _attempts(root: Path, port: int, stack: ExitStack) -> dict[str, str]:
    """Returns Python expressions by name, and sets up what they aim at."""
    (root / "outside").write_text("outside")
    outside = repr(str(root / "outside"))
    other = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    udp.bind(("127.0.0.1", 0))
    attempts = {
        "write_inside": "open('file', 'w').close()",
        "mode_inside": "os.chmod('file', 0o700)",
        "allowed_port": f"socket.create_connection(('127.0.0.1', {port}))",
        "read_outside": f"open({outside})",
        "write_outside": f"open({outside}, 'a')",
        "mode_outside": f"os.chmod({outside}, 0o600)",
        "times_outside": f"os.utime({outside}, (1, 1))",
        "other_port": f"socket.create_connection({other.getsockname()})",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', {udp.getsockname()})",
        "environment": f"open('/proc/{os.getpid()}/environ').read(0)",
        "signal": f"os.kill({os.getpid()}, 0)",
    }
    with suppress(OSError):  # macOS has no second loopback address
        second = stack.enter_context(socket.create_server(("127.0.0.2", port)))
        attempts["other_address"] = f"socket.create_connection({second.getsockname()})"
    with suppress(OSError):  # the temporary folder's path may be too long for a socket
        stack.enter_context(socket.create_server(str(root / "socket"), family=socket.AF_UNIX))
        attempts["unix_socket"] = "socket.socket(socket.AF_UNIX).connect('../socket')"
    return attempts


def _still_connected(server: socket.socket) -> bool:
    """Returns whether the process that the probe left behind still holds its connection."""
    server.settimeout(_SECONDS)
    with server.accept()[0] as connection:
        connection.settimeout(2)
        try:
            return bool(connection.recv(1))
        except TimeoutError:
            return True
