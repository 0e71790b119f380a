"""Finds what a confined program may read of this machine: the system and installed programs."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

from skills_eval.environments.sandbox.policy import (
    SYSTEM_PATHS,
    open_around,
    python_installation,
    real,
)

_ALSO_FOR_PROGRAMS = """
    /usr/include /usr/local/include /usr/local/libexec /usr/local/sbin /usr/local/go /snap
    /etc/alternatives /etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/zsh /etc/inputrc
    /etc/terminfo /etc/magic /etc/perl /etc/ld.so.conf /etc/ld.so.conf.d /etc/debian_version
    /etc/shells /etc/locale.alias /sys/fs/cgroup /sys/kernel/mm/transparent_hugepage
    /Library/Developer/CommandLineTools /Library/Frameworks /private/var/select /private/etc/ssl
"""
# Not `share` or `etc`: ~/.local/share holds keyrings and other programs' data.
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")


def search_path(private: Collection[Path]) -> list[Path]:
    """Returns our Python's folder and those on PATH, less any that holds something private."""
    folders = [Path(sys.executable).parent, *map(Path, os.get_exec_path())]
    return [
        folder
        for folder in dict.fromkeys(folders)
        if folder.is_absolute() and not any(path.is_relative_to(real(folder)) for path in private)
    ]


def installed_paths(private: set[Path]) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """Returns the readable paths, and the folders around a private path, which can be listed."""
    roots = {Path(name) for name in (SYSTEM_PATHS + _ALSO_FOR_PROGRAMS).split()}
    for folder in search_path(private):
        roots.add(folder)
        if folder.name == "bin":
            roots.update(real(folder).parent / name for name in _BESIDE_BIN)
    roots = {*map(real, roots), real(sys.executable), *python_installation()}
    return open_around(roots, private)
