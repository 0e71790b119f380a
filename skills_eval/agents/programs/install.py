"""Finds an installed program, and what the sandbox must let it read of itself."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from skills_eval.model.errors import AgentUnavailable


def find_program(name: str, package: str) -> Path:
    """Returns the file behind the command `name`. Raises AgentUnavailable if there is none."""
    if found := shutil.which(name):
        return Path(found).resolve()
    raise AgentUnavailable(
        f"`{name}` is not on PATH. Add its folder, or install it: npm install -g {package}"
    )


def install_paths(program: Path, companions: Sequence[str]) -> list[Path]:
    """Returns the npm packages around a program, or else the program and its named companions."""
    packages = [folder for folder in program.parents if folder.name == "node_modules"]
    beside = (folder / name for folder in program.parents[:2] for name in companions)
    return packages[-1:] or [program, *filter(Path.exists, beside)]
