"""Describes a machine's software and agent, so that a worker that differs can be refused."""

import ast
import os
import platform
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from skills_eval import __version__
from skills_eval.common.paths import PACKAGE
from skills_eval.model.agent import Agent
from skills_eval.plugins.registry import GROUP


def _digest(contents: Iterable[bytes]) -> str:
    return sha256(b"".join(sorted(sha256(each).digest() for each in contents))).hexdigest()[:8]


@cache
def software() -> str:
    """Names the code that makes and grades tasks. Two checkouts can share a version number."""
    files = (path for pattern in ("*.py", "*.toml") for path in PACKAGE.rglob(pattern))
    code = _digest(p.read_bytes() for p in files if not p.is_relative_to(PACKAGE / "bundle"))
    python = ".".join(platform.python_version_tuple()[:2])
    plugins = sorted(f"{e.name} {e.dist and e.dist.version}" for e in entry_points(group=GROUP))
    return ", ".join([f"smartness-eval {__version__} (code {code})", f"Python {python}", *plugins])


def agent_traits(agent: Agent, judge: Agent | None, system_prompt: str) -> dict[str, str]:
    """Returns what a worker's own variables or files could change about the agent, by name."""
    return {
        "agent's endpoint": str(agent.describe().get("base_url")),
        "judge's endpoint": str(judge and judge.describe().get("base_url")),
        "agent's code": _digest(path.read_bytes() for path in agent.sources()),
        "system prompt": _digest([system_prompt.encode(errors="replace")]),
    }


def is_installed(module: str) -> bool:
    with suppress(ImportError, ValueError):
        return find_spec(module) is not None
    return False


def _nodes(file: Path) -> Iterator[ast.AST]:
    with suppress(SyntaxError, ValueError):
        yield from ast.walk(ast.parse(file.read_bytes()))


def imported_modules(file: Path) -> Iterator[str]:
    """Yields the top-level modules that a Python file imports."""
    for node in _nodes(file):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def named_variables(file: Path) -> set[str]:
    """Returns the variables of this environment whose names a Python file has as strings."""
    values = (node.value for node in _nodes(file) if isinstance(node, ast.Constant))
    return {value for value in values if isinstance(value, str) and value.isupper()} & {*os.environ}
