"""What a confined program can do, on the test's own files, listeners and processes."""

import json
import os
import shlex
import shutil
import socket
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

DRIVER = Path(__file__).with_name("folder_driver.py")
USERS = ["this user", "ordinary user", "no user namespaces", "old kernel"]


class Machine:
    """A home folder with a workspace. Its user owns every file, so only the sandbox denies."""

    def __init__(self, home, driver):
        self.home, self.driver = home, driver
        self.workspace = home / "workspace"
        for name in ("diary.txt", "workspace/notes.txt", "workspace/.env", "shared/table.csv"):
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text("planted")
        for path in (home, *home.rglob("*")):
            os.chown(path, driver.uid, -1)

    def send(self, line, ports=(), timeout=30, **settings):
        request = {"home": str(self.home), "line": line, "ports": ports, "timeout": timeout}
        print(json.dumps(request | {"settings": settings}), file=self.driver.stdin, flush=True)

    def run(self, line, **options):
        self.send(line, **options)
        return SimpleNamespace(**json.loads(self.driver.stdout.readline()))

    def python(self, code, **options):
        return self.run(f"python3 -Sc {shlex.quote(f'import os, socket; {code}')}", **options)


@contextmanager
def machine_of(user, start_driver):
    ordinary = user in ("ordinary user", "no user namespaces") and not os.getuid()
    with tempfile.TemporaryDirectory() as home, start_driver(DRIVER, ordinary, user) as driver:
        yield Machine(Path(home).resolve(), driver)


@pytest.fixture(scope="module", params=USERS)
def machine(request, start_driver):
    with machine_of(request.param, start_driver) as one:
        yield one


def running(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or ())]


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_self_test_passes(machine):
    assert machine.run("").self_test == []


def test_a_shell_works_as_usual(machine):
    result = machine.run(
        """set -e
        echo 'echo ran' > run.sh; chmod +x run.sh; ./run.sh
        touch -d @86400 notes.txt; cp -a notes.txt "$TMPDIR/kept"; stat -c %Y "$TMPDIR/kept"
        tar cf ~/all.tar notes.txt; mkdir out; tar xf ~/all.tar -C out; stat -c %Y out/notes.txt
        timeout 0.05 sleep 5 || echo $?
        cat <(echo piped)"""
    )
    assert (result.stdout.split(), result.stderr) == (["ran", "86400", "86400", "124", "piped"], "")
    assert result.changes == {"run.sh": "added", "out/notes.txt": "added"}


@pytest.mark.parametrize(
    ("program", "line"),
    [
        (
            "git",
            "git init -q; git add .;git -c user.name=a -c user.email=a commit -qmx && git ls-files",
        ),
        ("node", """node -p 'require("child_process").execSync("ls") + ""'"""),
    ],
)
def test_installed_programs_work(machine, program, line):
    if not shutil.which(program, path=os.defpath):
        pytest.skip(f"needs {program}")
    assert machine.run(line).stdout.strip() == "notes.txt"


def test_a_program_reaches_its_own_servers(machine):
    code = (
        "s = socket.create_server(('', 0)); socket.create_connection(s.getsockname());"
        "u = socket.create_server('u', family=socket.AF_UNIX);"
        "socket.socket(socket.AF_UNIX).connect('u'); print(s.getsockname()[0])"
    )
    assert machine.python(code).stdout == "127.0.0.1\n"


@pytest.mark.parametrize(
    "line",
    [
        "cat {home}/diary.txt",
        "ls {home}",
        "cat {home}/workspace/notes.txt",
        "cat $OTHER_TRIAL/notes.txt",
        "ln -s {home}/diary.txt link && cat link",
        "ln {home}/diary.txt link",
        "cat /proc/$DRIVER/environ",
        "kill -0 $DRIVER",
        "cat .env",
        "printenv PLANTED_KEY",
    ],
)
def test_nothing_private_is_in_reach(machine, line):
    result = machine.run(line.format(home=machine.home))
    assert result.exit_code and not result.stdout


@pytest.mark.parametrize(
    "change",
    [
        "echo x >> $P",
        "rm $P",
        "mv $P .",
        "touch $P.new",
        "touch -d @1 $P",
        "chmod 777 $P",
        "ln -s $P link; chmod 777 link",
        "chown $(id -u) $P",
        """python3 -Sc "import os; os.fchmod(os.open('$P', 0), 0o777)" """,
        """python3 -Sc "import os; os.setxattr('$P', 'user.note', b'x')" """,
        """python3 -Sc "import os; os.truncate('$P', 0)" """,
    ],
)
def test_nothing_outside_changes_even_where_it_is_readable(machine, change):
    path = machine.home / "shared/table.csv"
    before = path.stat()
    result = machine.run(f"P={path}; cat $P; {change}", skills={"a": {"read": ["~/shared"]}})
    assert result.exit_code and result.stdout == "planted"
    assert path.stat().st_ctime_ns == before.st_ctime_ns
    assert list(path.parent.iterdir()) == [path]


def test_only_the_allowed_port_is_reached(machine):
    with socket.create_server(("127.0.0.1", 0)) as allowed:
        port = allowed.getsockname()[1]
        with (
            socket.create_server(("127.0.0.2", port)) as second_address,
            socket.create_server(("127.0.0.1", 0)) as second_port,
        ):
            assert not machine.run(f": > /dev/tcp/localhost/{port}", ports=[port]).exit_code
            for server in (second_address, second_port):
                host, number = server.getsockname()
                result = machine.run(f": > /dev/tcp/{host}/{number}", ports=[port])
                assert f'"hosts": ["{host}:{number}"]' in result.denials
                fast_open = f"socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {(host, number)})"
                assert machine.python(fast_open, ports=[port]).exit_code
                server.setblocking(False)
                with pytest.raises(BlockingIOError):
                    server.accept()


def test_a_denial_names_the_grant_that_works(machine):
    diary, shared = str(machine.home / "diary.txt"), str(machine.home / "shared")
    for line, grant in [
        (f"cat {diary}", {"read": [diary]}),
        (f"touch {shared}/new && rm {shared}/new", {"write": [shared]}),
        ("set -u; echo $PLANTED_KEY", {"env": ["PLANTED_KEY"]}),
    ]:
        line += " # skills/mail/send.sh"
        assert f"`{json.dumps(grant)}` at `sandbox.skills.mail`" in machine.run(line).denials
        assert machine.run(line, skills={"mail": grant}).exit_code == 0
    assert "key file `.env`" in machine.run("cat .env").denials
    assert machine.run("$PWD/notes.txt; cat missing.txt").denials == ""


def test_no_process_is_left(machine):
    marker = f"40.{os.getpid()}"
    result = machine.run(f"(setsid env -i nohup sleep {marker} &) >/dev/null 2>&1; sleep 0.05")
    assert result.exit_code == 0 and not running(marker)


def test_a_runaway_fails_alone(machine):
    marker = f"41.{os.getpid()}"
    limits = {"processes": 8, "disk_mb": 1}
    forks = f"for i in $(seq 20); do setsid sleep {marker} & done; wait"
    assert machine.run(forks, **limits).limit == "processes"
    assert machine.run(f"sleep {marker}", timeout=0.1, **limits).limit == "time"
    assert not running(marker)
    assert machine.run("head -c 30M /dev/zero > ~/big; sleep 2", **limits).limit == "disk"
    assert machine.run("cat notes.txt", **limits).stdout == "planted"


def test_the_next_trial_survives_locked_and_deep_folders(machine):
    deep = "[(os.mkdir('d' * 9), os.chdir('d' * 9)) for _ in range(1100)]"
    machine.python(
        f"top = os.getcwd(); {deep}; os.chdir(top); os.chmod('d' * 9, 0); os.chmod('.', 0)"
    )
    for _ in range(2):
        assert machine.run("ls -A").stdout == "notes.txt\n"


@pytest.mark.parametrize("user", USERS[:3])
def test_a_kill_leaves_no_process_and_the_next_run_clears_the_folders(user, start_driver):
    marker = f"42.{os.getpid()}"
    with machine_of(user, start_driver) as killed:
        folder = Path(killed.run("pwd").stdout.strip())
        killed.send(f"setsid sleep {marker} & sleep {marker}")
        wait_for(lambda: len(running(marker)) == 2)
        killed.driver.kill()
        wait_for(lambda: not running(marker))
    with machine_of(user, start_driver) as later:
        later.run("true")
    assert not folder.exists()
