"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import mmap
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.environments.throwaway.workspaces import factory_of, state_of, write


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
