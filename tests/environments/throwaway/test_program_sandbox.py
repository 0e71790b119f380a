"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import http.server
import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from skills_eval.environments.programs import self_test as self_testing
from skills_eval.environments.programs.descendants import Descendants
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.sandbox.process import run_process
from skills_eval.inputs.settings.sandbox import SandboxSettings
from tests.environments.throwaway.workspaces import factory_of, write


def test_a_granted_host_is_reached_and_no_other(landlock, tmp_path):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=write(tmp_path, "page"))
    with (
        http.server.HTTPServer(("127.0.0.2", 0), handler) as server,
        socket.create_server(("127.0.0.2", 0)) as other,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        granted, refused = (f"127.0.0.2:{s.getsockname()[1]}" for s in (server.socket, other))
        plain = "import urllib.request as u; print(u.urlopen('http://{}/page').read())"
        tunnel = (
            "import http.client as h, os; c = h.HTTPConnection(os.environ['HTTPS_PROXY'][7:]);"
            "c.set_tunnel('{}'); c.request('GET', '/page'); print(c.getresponse().read())"
        )
        with (
            factory_of(None, skills={"a": {"hosts": [granted]}}) as factory,
            factory.folder() as folder,
        ):
            for code in (plain, tunnel):
                reached, denied = (
                    folder.run(["python3", "-Sc", code.format(host)], timeout=30)
                    for host in (granted, refused)
                )
                assert reached.stdout == "b'text\\n'\n"
                assert f'"hosts": ["{refused}"]' in repr(folder.note_denials(denied))
        server.shutdown()


def test_a_background_program_listens_and_ends_with_its_tree(landlock, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    code = f"""
import socket, subprocess
server = socket.create_server(('127.0.0.1', {port}))
print('ready', flush=True)
while True:
    with server.accept()[0] as client:
        subprocess.Popen(['sleep', '60'], cwd='slot', stdout=client, start_new_session=True)
        client.send(b'!')
"""
    write(tmp_path, "slot/x")
    with ProgramSandbox(SandboxSettings()) as sandbox:
        folders = dict.fromkeys(("cwd", "home", "tmp"), tmp_path)
        program = sandbox.start(
            sandbox.command([sys.executable, "-Sc", code], listen=[port], **folders)
        )
        while program.running and not program.output():
            time.sleep(0.01)
        for ending in (program.ending_processes_in(tmp_path / "slot"), program):
            with ending:
                client = socket.create_connection(("127.0.0.1", port), timeout=20)
                assert client.recv(1) == b"!"
            with client:
                assert client.recv(1) == b""  # `sleep` held the other end
        assert (program.running, program.output()) == (False, "ready\n")


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("for i in 1 2 3 4 5 6 7 8 9; do sleep 30 & done; wait", "processes"),
        ("head -c 30M /dev/zero > big; sleep 30", "disk"),
    ],
)
def test_a_runaway_below_a_gateway_ends_alone(landlock, tmp_path, line, limit):
    write(tmp_path, "slot/x")
    gateway = (
        'until [ -e go ]; do sleep 0.01; done; (cd slot; setsid sh -c "$0"); echo on; sleep 30'
    )
    with ProgramSandbox(SandboxSettings(processes=8, disk_mb=1)) as sandbox:
        folders = dict.fromkeys(("cwd", "home", "tmp"), tmp_path)
        program = sandbox.start(sandbox.command(["sh", "-c", gateway, line], **folders))
        with program.ending_processes_in(tmp_path / "slot") as trial:
            write(tmp_path, "go")
            while program.running and "on" not in program.output():
                time.sleep(0.01)
        assert (trial.limit, program.running) == (limit, True)


def test_the_self_test_names_what_is_not_confined(landlock):
    class Unconfined(ProgramSandbox):
        def run(self, command, timeout):
            return run_process(command.argv, cwd=command.cwd, env=command.env, timeout=timeout)

    failures = repr(self_testing.self_test(Unconfined(SandboxSettings())))
    for words in ("read a file", "wrote a file", "mode", "times", "another port", "UDP", "signal"):
        assert words in failures
    assert "another address" in failures and "environment" in failures


def test_programs_still_start_after_the_launcher_was_killed(landlock, tmp_path):
    with factory_of(None) as factory, factory.folder() as folder:
        supervisor = int(folder.run(["sh", "-c", "echo $PPID"], timeout=30).stdout)
        launcher = psutil.Process(supervisor).parent()
        assert launcher.ppid() == os.getpid()
        launcher.kill()
        os.waitid(os.P_PID, launcher.pid, os.WEXITED | os.WNOWAIT)
        wait = "touch $0; until test -e a -a -e b; do sleep 0.01; done"  # so each needs its own
        with ThreadPoolExecutor(2) as threads:
            both = threads.map(lambda name: folder.run(["sh", "-c", wait, name], timeout=30), "ab")
        assert [(outcome.exit_code, outcome.limit) for outcome in both] == [(0, "")] * 2


def test_descendants_are_followed_as_they_come_and_go(landlock):
    def shell(line):
        return psutil.Popen(["sh", "-c", line], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def step():
        tree.stdin.write(b"\n")
        tree.stdin.flush()
        tree.stdout.readline()

    with shell("read _; sh -c 'cat <&3 & echo; wait' 3<&0; echo") as tree, shell("cat"):
        descendants = Descendants(tree.pid)
        assert descendants.find() == set()
        step()
        assert len(found := descendants.find()) == 2
        assert found == set(tree.children(recursive=True)) == descendants.find()
        tree.stdin.close()
        tree.stdout.readline()
        assert descendants.find() == set()
