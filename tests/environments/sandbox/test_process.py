import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from skills_eval.common.paths import PACKAGE
from skills_eval.environments.sandbox.box import strongest_confinement
from skills_eval.environments.sandbox.process import Limits, run_process


def python(source, **options):
    return run_process([sys.executable, "-c", source], **{"timeout": 20} | options)


def eventually(condition):
    deadline = time.monotonic() + 10
    while not (held := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return held


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_large_input_and_output_do_not_deadlock():
    text = "字" * 10**6
    assert run_process(["cat"], stdin=text.encode(), timeout=20).stdout == text


def test_input_that_is_never_read():
    outcome = python("import sys; sys.exit('bad')", stdin=bytes(10**6))
    assert (outcome.exit_code, outcome.last_words, outcome.limit) == (1, "bad", "")


def test_output_is_bounded():
    outcome = run_process(["yes"], timeout=20, limits=Limits(output_mb=1))
    assert outcome.limit == "output"
    assert len(outcome.stdout) < 2 * 2**20


def test_a_missing_program_leaks_no_descriptor(tmp_path):
    before = psutil.Process().num_fds()
    with pytest.raises(FileNotFoundError):
        run_process([str(tmp_path / "absent")], timeout=1)
    python("")
    assert psutil.Process().num_fds() <= before


@pytest.mark.parametrize(("env", "then"), [("None", "pass"), ("{}", "time.sleep(60)")])
def test_a_child_that_leaves_the_session_is_ended(env, then):
    start = f"subprocess.Popen(['/bin/sleep', '60'], start_new_session=True, env={env})"
    source = f"import subprocess, time; print({start}.pid, flush=True); {then}"
    outcome = python(source, timeout=20 if then == "pass" else 1.5)
    assert eventually(lambda: is_gone(int(outcome.stdout)))


def test_setting_stop_ends_a_program(tmp_path):
    source, stop = "import time; open('up', 'w'); time.sleep(60)", threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(python, source, cwd=tmp_path, stop=stop)
        assert eventually((tmp_path / "up").exists)
        stop.set()
        assert running.result(10).limit == "stopped"


@pytest.mark.skipif(type(strongest_confinement()).__name__ != "Landlock", reason="needs Landlock")
def test_a_confined_script_ends_when_we_are_killed(tmp_path):
    script = tmp_path / "s.py"
    script.write_text("import os, time; os.fork(); time.sleep(60)")
    source = f"""if True:
        from pathlib import Path
        from skills_eval.environments.sandbox.box import Sandbox, SandboxSettings
        script = Path({str(script)!r})
        Sandbox(script.parent, SandboxSettings()).run_script(script, timeout=60)"""
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", source], cwd=PACKAGE.parent, env=env) as ours:
        assert eventually(lambda: len(psutil.Process(ours.pid).children(recursive=True)) == 3)
        tree = psutil.Process(ours.pid).children(recursive=True)
        ours.send_signal(signal.SIGKILL)
    assert eventually(lambda: all(is_gone(process.pid) for process in tree))
