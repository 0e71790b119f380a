"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import http.server
import mmap
import os
import shutil
import socket
import stat
import sys
import threading
import time
import venv
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.programs import self_test as self_testing
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.sandbox.process import run_process
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.environments.throwaway.prompt import workspace_prompt
from skills_eval.environments.throwaway.tools import lent_tools
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import AgentTimedOut, InputError, TrialError
from skills_eval.model.transcript import ToolFailure

KEY_FILES = """
    .env .env.local a/prod.env openclaw.json openclaw.json.bak skills/a/credentials.json
    certs/Server.PEM .git/config .npmrc .netrc .ssh .aws id_ed25519 client_secret_1.json
    gcp-credentials.json secrets.yaml auth-profiles.json .config/gh
""".split()  # noqa: SIM905
ORDINARY_FILES = """
    AGENTS.md config skills/a/credentials.py keys.md tokenizer.json environment.yml
    venv/lib/site-packages/certifi/cacert.pem .claude/skills/a/SKILL.md
""".split()  # noqa: SIM905


def write(root, *names, text="text\n"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def files_in(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def state_of(root):
    return {
        str(path.relative_to(root)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }


def factory_of(workspace, hidden=(), linked=(), **options):
    options = msgspec.convert(options, SandboxSettings)
    return FolderFactory(workspace, options, hidden=hidden, linked=linked)


def test_key_files_are_told_from_ordinary_ones():
    assert [name for name in KEY_FILES + ORDINARY_FILES if is_key_file(name)] == KEY_FILES


def test_a_copy_leaves_out_keys_answers_and_this_skill(tmp_path):
    kept = [*ORDINARY_FILES, "skills/a/SKILL.md", "skills/us/SKILL.md", "state/log.json"]
    write(tmp_path, *kept, *KEY_FILES, "state/smartness-eval/1.json", "skills/a/evals/evals.json")
    write(tmp_path, "skills/us/skills_eval/api.py", "suite.yaml", "verify/v.py", "big/data")
    write(tmp_path, "smartness-eval.yaml", ".git/objects/ab", "__pycache__/checks.pyc")
    hidden = [tmp_path / "suite.yaml", tmp_path / "verify"]
    with factory_of(tmp_path, hidden, leave_out=["big"]) as factory, factory.folder() as folder:
        assert files_in(folder.path) == set(kept)
        assert (folder.path / "AGENTS.md").stat().st_nlink == 1
        assert not folder.home.is_relative_to(folder.path)


def test_links_lead_nowhere_outside(tmp_path):
    workspace = (
        write(tmp_path, "ws/notes.md", "ws/.env", "out/x", "lib/s/SKILL.md", "lib/s/.env") / "ws"
    )
    targets = {
        "in": "ws/notes.md",
        "out": "out",
        "key": "ws/.env",
        "skill": "lib/s",
        "loop": "ws/loop",
    }
    for name, target in targets.items():
        (workspace / name).symlink_to(tmp_path / target)
    with factory_of(workspace, linked=[tmp_path / "lib"]) as factory, factory.folder() as folder:
        assert (folder.path / "in").resolve() == folder.path / "notes.md"
        readable = {
            name for name in files_in(folder.path) if os.access(folder.path / name, os.R_OK)
        }
        assert readable == {"notes.md", "in", "skill/SKILL.md"}


def test_the_file_behind_a_key_files_link_is_left_out(tmp_path):
    write(tmp_path, "config/prod", "config/other")
    (tmp_path / ".env").symlink_to("config/prod")
    with factory_of(tmp_path) as factory, factory.folder() as folder:
        assert files_in(folder.path) == {"config/other"}


def test_a_skill_runs_by_its_home_path_in_its_own_environment(landlock, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    workspace = tmp_path / ".openclaw/workspace"
    write(workspace, "skills/a/run.py", text="import sys; print(sys.prefix)")
    venv.create(workspace / "skills/a/.venv", symlinks=True)
    line = "cd ~/.openclaw/workspace/skills/a && .venv/bin/python run.py"
    with factory_of(workspace) as factory, factory.folder() as folder:
        assert (
            folder.run(["sh", "-c", line], timeout=30).stdout == f"{folder.path}/skills/a/.venv\n"
        )


def test_a_granted_folder_keeps_its_key_files(landlock, tmp_path):
    write(tmp_path, "table", "credentials.json")
    grants = {"a": {"read": [str(tmp_path)]}}
    with factory_of(None, skills=grants) as factory, factory.folder() as folder:
        codes = [
            folder.run(["cat", path], timeout=30).exit_code for path in sorted(tmp_path.iterdir())
        ]
    assert codes == [1, 0]


def test_a_cases_files_lie_over_the_workspace_for_one_trial(tmp_path):
    write(tmp_path, "ws/a.txt", "ws/data/old", "ws/real/x", "fixtures/set/b.txt", "fixtures/c.txt")
    (tmp_path / "ws/link").symlink_to("real")
    files = {
        ".": tmp_path / "fixtures/set",
        "a.txt": "新的",
        "data": tmp_path / "fixtures/c.txt",
        "link/y": "y",
    }
    with factory_of(tmp_path / "ws") as factory:
        with factory.folder(files) as folder:
            assert files_in(folder.path) == {"a.txt", "b.txt", "data", "real/x", "link/y"}
            assert (folder.path / "a.txt").read_text() == "新的"
            assert folder.changes() == []
        write(tmp_path, "ws/a.txt", text="edited during the run")
        with factory.folder() as folder:
            assert files_in(folder.path) == {"a.txt", "data/old", "real/x"}
            assert (folder.path / "a.txt").read_text() == "text\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"../x": ""}, "leaves the trial's folder"),
        ({"/x": ""}, "leaves the trial's folder"),
        ({"": ""}, "not a file name"),
        ({"a\0": ""}, "not a file name"),
        ({"a": "", "a/b": ""}, "both as a file and as a folder"),
        ({"a": Path("missing.csv")}, "missing"),
        ({"a": Path("ws/.env")}, "key file"),
        ({"a": Path("ws")}, "holds the workspace"),
    ],
)
def test_bad_files_are_refused_before_anything_is_copied(tmp_path, monkeypatch, files, message):
    monkeypatch.chdir(write(tmp_path, "ws/.env"))
    with factory_of(tmp_path / "ws") as factory, pytest.raises(InputError, match=message):
        factory.check(files)


def test_a_workspace_past_the_limit_is_refused(tmp_path):
    write(tmp_path, "videos/a", text="x" * (2**20 + 1))
    with pytest.raises(InputError, match=r"more than 1 MB.*`videos`.*sandbox.leave_out"):
        factory_of(tmp_path, workspace_mb=1).check()


def test_a_reserved_folder_keeps_its_identity(tmp_path):
    slot = write(tmp_path, "ws/a", "slot/stale") / "slot"
    inode = slot.stat().st_ino
    with factory_of(tmp_path / "ws") as factory, factory.folder(at=slot) as folder:
        assert (folder.path, files_in(slot), slot.stat().st_ino) == (slot, {"a"}, inode)


def test_a_reserved_folder_of_the_users_is_not_emptied(tmp_path, monkeypatch):
    write(tmp_path, "mine/work", "tmp/x")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    with (
        factory_of(None) as factory,
        pytest.raises(TrialError),
        factory.folder(at=tmp_path / "mine"),
    ):
        pass
    assert files_in(tmp_path / "mine") == {"work"}


def test_changes_have_diffs_and_pass_over_bookkeeping(tmp_path):
    write(tmp_path, "edited", "gone/file", "same", "mode")
    with factory_of(tmp_path) as factory, factory.folder(bookkeeping=[".agent/*"]) as folder:
        write(folder.path, "edited", text="new\n")
        write(folder.path, "same", "新.txt", ".agent/a/b", "lib/__pycache__/m.pyc")
        shutil.rmtree(folder.path / "gone")
        (folder.path / "mode").chmod(0o755)
        os.mkfifo(folder.path / "pipe")
        changes = {change.path: (change.change, change.diff) for change in folder.changes()}
    assert changes.pop("mode")[1].endswith("-> 755")
    assert changes == {
        "edited": ("modified", "@@ -1 +1 @@\n-text\n+new"),
        "gone/file": ("deleted", "@@ -1 +0,0 @@\n-text"),
        "pipe": ("added", ""),
        "新.txt": ("added", "@@ -0,0 +1 @@\n+text"),
    }


def rewrite_keeping_size_and_times(path):
    before = path.stat()
    path.write_bytes(b"x" * before.st_size)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_through_memory_map(path):
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[0] = memory[0] + 1


def replace_with_link(path):
    path.rename(path.with_name("moved"))
    path.symlink_to("moved")


EDITS = [
    rewrite_keeping_size_and_times,
    write_through_memory_map,
    replace_with_link,
    Path.unlink,
    shutil.rmtree,
    lambda path: path.chmod(0o711),
    lambda path: path.with_name("hard").hardlink_to(path),
    lambda path: (path.unlink(), write(path, "inner")),
    lambda path: path.rename(path.with_name("a")),
]


@pytest.fixture(scope="module")
def reused(tmp_path_factory):
    workspace = write(tmp_path_factory.mktemp("ws"), "a", "d/b", "d/e/c")
    with factory_of(write(workspace, "b", text="next\n")) as factory:
        yield factory, state_of(workspace)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(EDITS), st.sampled_from(["a", "b", "d", "d/b", "d/e"])),
        max_size=4,
    )
)
def test_every_edit_is_reported_and_undone(reused, edits):
    factory, original = reused
    with factory.folder() as folder:
        assert state_of(folder.path) == original
    with factory.folder() as folder:  # unread, so no access time gives an edit away
        for edit, name in edits:
            with suppress(OSError):
                edit(folder.path / name)
        reported = {change.path for change in folder.changes()}
        before, after = (
            {name: value for name, value in state.items() if not stat.S_ISDIR(value[0])}
            for state in (original, state_of(folder.path))
        )
    assert reported == {name for name in before | after if before.get(name) != after.get(name)}


def test_an_untouched_file_is_not_copied_again(reused):
    with reused[0].folder() as folder:
        first = (folder.path / "a").stat().st_ctime_ns
    with reused[0].folder() as folder:
        assert (folder.path / "a").stat().st_ctime_ns == first


def test_the_lent_tools(landlock, tmp_path):
    outside = write(tmp_path, "outside") / "outside"
    with factory_of(None) as factory, factory.folder() as folder:
        shell, read, write_file = (tool.run for tool in lent_tools(folder, timeout=30))
        write_file({"path": "-a b/笔记.txt", "content": "$HOME 好\n"})
        assert read({"path": "-a b/笔记.txt"}) == shell({"command": "cat ./-a*/*"}) == "$HOME 好\n"
        assert shell({"command": "python3 -c 'import msgspec; print(1)'"}) == "1\n"
        assert "characters left out" in shell({"command": "seq 100000"})
        for command, message in [("echo no; exit 3", "Exit code 3\nno"), ("a\0", "null byte")]:
            with pytest.raises(ToolFailure, match=message):
                shell({"command": command})
        with pytest.raises(ToolFailure, match="The sandbox denied"):
            write_file({"path": str(outside), "content": "x"})
        assert outside.read_text() == "text\n" and len(folder.denials) == 1
        with pytest.raises(AgentTimedOut):
            lent_tools(folder, timeout=0.1)[0].run({"command": "sleep 20"})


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


def test_a_bare_models_prompt(tmp_path):
    write(tmp_path, "AGENTS.md", text="\ufeffBe brief.\r\n")
    write(tmp_path, "MEMORY.md", text="用户住在杭州。")
    write(
        tmp_path,
        "skills/a/SKILL.md",
        text="---\nname: sums\ndescription: >\n  Adds\n  up.\n---\nBody",
    )
    write(tmp_path, "skills/b/SKILL.md", text="---\ndescription: Use when: it rains\n---\n")
    (tmp_path / "USER.md").symlink_to(write(tmp_path, ".env", text="KEY=1") / ".env")
    prompt = workspace_prompt(tmp_path)
    assert prompt.startswith(
        "# AGENTS.md\n\nBe brief.\n\n# MEMORY.md\n\n用户住在杭州。\n\n# Skills"
    )
    assert prompt.endswith(
        "- sums: Adds up. (skills/a/SKILL.md)\n- b: Use when: it rains (skills/b/SKILL.md)"
    )
    assert "sums" not in workspace_prompt(tmp_path, without_skills=["sums"])
