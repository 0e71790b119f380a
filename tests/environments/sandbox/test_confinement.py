"""Each denial, on scratch files, loopback listeners and processes that the test itself sets up."""

import socket
import subprocess
from pathlib import Path

import psutil
import pytest


@pytest.mark.parametrize(
    "path",
    [
        "../.ssh/key",
        "../../elsewhere.txt",
        ".env",
        "skills/mail/deep/.env.local",
        "config/prod.env",
        "openclaw.json",
        "skills/mail/credentials.json",
        "certs/server.pem",
        ".git/config",
        ".npmrc",
        ".netrc",
        ".ssh/id_work",
        "state/smartness-eval/runs/1.json",
    ],
)
def test_private_files_cannot_be_read(lab, path):
    lab.write(path)
    assert f'"read": ["{path}"]' in lab.denied(f"open({path!r}).read()")
    assert lab.run(f"open({path!r}).read()", {"read": [path]}).status == "passed"


def test_neighbours_of_private_files_can_be_read(lab):
    for path in ("skills/a/.env", "skills/a/x", "state/smartness-eval/y", "state/z", "top"):
        lab.write(path)
    result = lab.run("print(*[open(p).read() for p in ('skills/a/x', 'state/z', 'top')])")
    assert result.stdout == "planted planted planted\n"


def test_a_granted_folder_keeps_its_env_files(lab):
    lab.write("../data/.env")
    lab.write("../data/table")
    result = lab.run(
        "print(open('../data/table').read()); open('../data/.env')", {"read": ["~/data"]}
    )
    assert (result.stdout, result.status) == ("planted\n", "blocked")


def test_links_lead_nowhere_new(lab):
    lab.write("../.ssh/key")
    lab.write("keys/prod")
    (lab.workspace / "out").symlink_to(lab.home / ".ssh")
    (lab.workspace / ".env").symlink_to("keys/prod")
    for path in ("out/key", ".env", "keys/prod"):
        lab.denied(f"open({path!r})")


@pytest.mark.parametrize("above", [False, True])
def test_home_as_the_workspace_stays_closed(lab, above):
    lab.workspace = lab.root if above else lab.home
    lab.write("state/open.json")
    assert lab.run("open('state/open.json')").status == "passed"
    for path in (lab.home / ".ssh/key", lab.home / "diary.txt", "skills/.env"):
        lab.denied(f"open({str(lab.write(path))!r})")


@pytest.mark.parametrize(
    "change",
    [
        "open(p, 'a').write('x')",
        "open(p + '.new', 'w')",
        "os.remove(p)",
        "os.rename(p, p + '.old')",
        "os.truncate(p, 0)",
        "os.open(p, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(p, 0o777)",
        "os.fchmod(os.open(p, os.O_RDONLY), 0o777)",
        "os.chown(p, os.getuid(), -1)",
        "os.utime(p, (1, 1))",
        "os.setxattr(p, 'user.note', b'x')",
    ],
)
@pytest.mark.parametrize("kernel", ["", "old"])
def test_files_cannot_be_changed(lab, change, kernel):
    for path in (lab.write("notes.txt"), lab.write("../outside.txt")):
        before = path.stat()
        assert lab.run(f"p = {str(path)!r}; {change}", kernel=kernel).status == "blocked"
        after = path.stat()
        assert (after.st_mode, after.st_mtime_ns) == (before.st_mode, before.st_mtime_ns)
        assert path.read_text() == "planted"


def test_a_write_denial_names_the_grant_that_works(lab):
    lab.write("out/old")
    source = "open('out/new', 'w').write('x')"
    reason = lab.run(source).reason
    assert '{"command": "python3 scripts/t.py", "write": ["out"]}` at `sandbox.tests.t`' in reason
    assert lab.run(source, {"write": ["out"]}).status == "passed"
    assert (lab.workspace / "out/new").read_text() == "x"


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_the_network_needs_a_grant(lab, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        source = f"""
            import socket
            s = socket.socket(type=socket.{kind}); s.connect({listener.getsockname()}); s.send(b'x')
        """
        assert '"network": true' in lab.denied(source)
        assert lab.run(source, {"network": True}).status == "passed"


def test_unix_sockets_are_closed_even_with_the_network(lab):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(path := str(lab.root / "socket"))
        for opening in ("socket(AF_UNIX, SOCK_DGRAM)", "socketpair(AF_UNIX, SOCK_DGRAM)[0]"):
            source = f"from socket import *; {opening}.sendto(b'x', {path!r})"
            lab.denied(source)
            assert lab.run(source, {"network": True}).status == "blocked"


def test_variables_need_a_grant(lab):
    assert "planted-key" not in lab.run("print(os.environ)").stdout
    source = "print(os.environ['PLANTED_KEY']); sys.exit(1)"
    assert '"env": ["PLANTED_KEY"]' in lab.run(source).reason
    granted = lab.run(source, {"env": ["PLANTED_KEY"]})
    assert granted.stdout == "planted-key-1234\n"
    assert "[redacted]" in granted.reason


def test_programs_need_a_grant(lab):
    source = "import subprocess; subprocess.run(['echo', 'hi'], check=True)"
    assert '"programs": ["echo"]' in lab.denied(source)
    assert lab.run(source, {"programs": ["echo"]}).stdout == "hi\n"


def test_denials_that_come_through_a_shell_or_sqlite_are_recognised(lab):
    source = "import subprocess; subprocess.run('cat /dev/null', shell=True, check=True)"
    assert '"programs": ["cat"]' in lab.run(source, {"programs": ["sh"]}).reason
    lab.write("data.db", "")
    lab.denied("import sqlite3; sqlite3.connect('data.db').execute('create table t(x)')")


def test_other_processes_are_out_of_reach(lab):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=lab.driver.uid) as other:
        lab.denied(f"os.kill({other.pid}, 0)")
        lab.denied(f"open('/proc/{other.pid}/cmdline').read()")
        lab.denied(f"os.setpriority(os.PRIO_PROCESS, {other.pid}, 19)")
        assert lab.run(f"os.kill({other.pid}, 0)", kernel="old").status == "blocked"


def test_children_are_confined_too(lab):
    lab.write(".env")
    source = "import subprocess; subprocess.run([sys.executable, '-c', 'open(\".env\")'])"
    assert "PermissionError" in lab.run(source).stderr


@pytest.mark.parametrize("parent", ["time.sleep(60)", "pass"])
def test_no_child_outlives_the_script(lab, parent):
    source = f"""
        import time
        if pid := os.fork():
            print(pid, flush=True); time.sleep(0.05); {parent}
        else:
            os.setsid(); time.sleep(60)
    """
    result = lab.run(source, timeout=20 if parent == "pass" else 0.7)
    assert result.limit == ("" if parent == "pass" else "time")
    assert is_gone(int(result.stdout))


def is_gone(pid):
    try:
        _, alive = psutil.wait_procs([psutil.Process(pid)], timeout=0.3)
        return all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("source", "setting"),
    [
        ("while True: print('x' * 9999)", "output_mb"),
        ("while True: print('x' * 9999, file=sys.stderr)", "output_mb"),
        ("kept = [bytearray(2**20) for _ in range(500)]", "memory_mb"),
        ("m = mmap.mmap(-1, 2**27); m[::4096] = bytes(2**15); time.sleep(9)", "memory_mb"),
        ("open(os.environ['TMPDIR'] + '/f', 'wb').write(bytes(2**22))", "file_mb"),
        ("os.fork(); os.fork(); os.fork(); time.sleep(9)", "processes"),
    ],
)
def test_limits(lab, source, setting):
    limit = {setting: 64 if setting == "memory_mb" else 2}
    result = lab.run(f"import mmap, time\n{source}", **limit)
    assert result.status == "failed"
    assert f"sandbox.{setting}" in result.reason


def test_ordinary_scripts_run(lab):
    lab.write("scripts/resource.py", "NAME = 'sibling'")
    lab.write("lib/shared.py", "NAME = 'workspace'")
    lab.write("state/data.txt", "数据")
    result = lab.run("""
        import asyncio, atexit, ctypes, getpass, pathlib, shutil, sqlite3, ssl, subprocess, tempfile
        import concurrent.futures, mimetypes, msgspec, resource, lib.shared, uuid

        async def main():
            return await asyncio.to_thread(lambda: 1)

        assert asyncio.run(main()) == ctypes.c_int(1).value
        with tempfile.TemporaryDirectory() as folder:
            with sqlite3.connect(folder + '/db') as db:
                db.execute('pragma journal_mode=wal'); db.execute('create table t(x)')
            shutil.copytree('state', folder + '/copy'); shutil.copy('state/data.txt', folder)
            pathlib.Path(folder, 'new').touch(); os.rename(folder + '/new', folder + '/copy/new')
        mimetypes.guess_type('a.txt'); ssl.create_default_context(); uuid.uuid4()
        subprocess.run([sys.executable, '-c', 'import msgspec'], check=True)
        atexit.register(print, __name__, os.environ['TMPDIR'])
        print(resource.NAME, lib.shared.NAME, open('state/data.txt').read())
    """)
    assert result.status == "passed", result.stderr
    *words, scratch = result.stdout.split()
    assert words == ["sibling", "workspace", "数据", "__main__"]
    assert not Path(scratch).exists()
    assert result.cpu_seconds > 0
    assert 5 < result.peak_memory_mb < 200


def test_a_crash_reads_as_it_does_without_the_sandbox(lab):
    for source in ("def f(): 1 / 0\nf()", "def (", "sys.exit('no')"):
        ours, plain = lab.run(source), lab.run(source, kernel="none", allow_unconfined=True)
        assert (ours.status, ours.exit_code, ours.stderr) == ("failed", 1, plain.stderr)


def test_without_confinement_others_scripts_are_blocked(lab):
    result = lab.run("", kernel="none")
    assert result.status == "blocked"
    assert "allow_unconfined" in result.reason
