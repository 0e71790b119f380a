import platform

import pytest

pytest.importorskip("seccompy")

from skills_eval.environments.sandbox import syscalls

# aarch64 has only the newer forms of these, such as openat and ppoll.
X86_ONLY = """
    access alarm arch_prctl chmod chown creat dup2 epoll_create epoll_wait eventfd fork futimesat
    getdents getpgrp lchown link lstat mkdir mknod pause pipe poll readlink rename rmdir select
    stat symlink time unlink utime utimes vfork
"""


@pytest.mark.parametrize(("machine", "lacking"), [("x86_64", ""), ("aarch64", X86_ONLY)])
def test_no_call_is_dropped_by_a_misspelling(monkeypatch, machine, lacking):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    names = syscalls._ALLOWED + syscalls._REFUSED
    assert set(names.split()) - set(syscalls._known(names)) == set(lacking.split())
    assert syscalls.program.__wrapped__(1, True) != syscalls.program.__wrapped__(6, True)
