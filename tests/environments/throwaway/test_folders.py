"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import os
import venv
from contextlib import closing
from pathlib import Path

import pytest

from skills_eval.environments.key_files import is_key_file
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.environments.throwaway.stock import Stock
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import InputError, TrialError
from tests.environments.throwaway.workspaces import factory_of, files_in, write

KEY_FILES = """
    .env .env.local a/prod.env openclaw.json openclaw.json.bak skills/a/credentials.json
    certs/Server.PEM .git/config .npmrc .netrc .ssh .aws id_ed25519 client_secret_1.json
    gcp-credentials.json secrets.yaml auth-profiles.json .config/gh
""".split()  # noqa: SIM905
ORDINARY_FILES = """
    AGENTS.md config skills/a/credentials.py keys.md tokenizer.json environment.yml
    venv/lib/site-packages/certifi/cacert.pem .claude/skills/a/SKILL.md
""".split()  # noqa: SIM905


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


def test_variants_share_copies_and_see_only_their_own_files(tmp_path):
    write(tmp_path, "AGENTS.md", "skills/a/SKILL.md", "skills/b/SKILL.md")
    with closing(Stock()) as stock:
        seen = []
        for lacking in "ab":
            hidden = [tmp_path / "skills" / lacking]
            with (
                FolderFactory(tmp_path, SandboxSettings(), hidden=hidden, stock=stock) as factory,
                factory.folder() as folder,
            ):
                rules = folder.path / "AGENTS.md"
                seen.append((rules, rules.stat().st_ctime_ns, rules.read_text()))
                assert not (folder.path / "skills" / lacking).exists()
                assert len(files_in(folder.path)) == 2
                write(folder.path, "left-behind.txt")
            write(tmp_path, "AGENTS.md", text="edited during the run")
        assert seen[0] == seen[1]
    assert not rules.exists()
