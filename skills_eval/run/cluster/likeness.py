"""Describes a machine's software and agent, so that a worker that differs can be refused."""

import ast
import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from skills_eval import __version__
from skills_eval.agents.programs.portable import Portable
from skills_eval.common.paths import PACKAGE
from skills_eval.environments.sandbox.policy import real
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError
from skills_eval.plugins.registry import GROUP

_SHELL_VARIABLE = re.compile(r"\$\{?(\w+)")
_SET_BY_SHELLS = {"PWD", "OLDPWD", "SHELL", "SHLVL"}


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


def agent_code(agent: Agent, workspace: Path) -> list[Path]:
    """Returns the files in the workspace from which a worker makes the agent."""
    sources = () if isinstance(agent, Portable) else agent.sources()
    return [path for path in sources if real(path).is_relative_to(workspace)]


def agent_traits(agent: Agent, workspace: Path, system_prompt: str) -> dict[str, str]:
    """Returns what a worker's own set-up could change about an agent that is not yet connected."""
    facts = agent.describe()
    return {
        "agent's endpoint": str(facts.get("base_url")),
        "agent's program": " ".join(map(" ".join, facts.get("versions", {}).items())),
        "agent's provider plugin": facts.get("provider_plugin", "missing"),
        "agent's code": _digest(path.read_bytes() for path in agent_code(agent, workspace)),
        "system prompt": _digest([system_prompt.encode(errors="replace")]),
    }


def judge_traits(judge: Agent | None) -> dict[str, str]:
    return {"judge's endpoint": str(judge and judge.describe().get("base_url"))}


def require_traits(wanted: dict[str, str], found: dict[str, str]) -> None:
    """Raises InputError on a worker whose traits are not the coordinator's."""
    for name in wanted:
        if found[name] != wanted[name]:
            raise InputError(
                f"The {name} is {found[name]} there, and {wanted[name]} here. Give that machine "
                "the same programs and endpoint variables, and keep the agent's files out of "
                "`sandbox.leave_out`."
            )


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
    """Returns the variables of this environment that a Python file or a shell script names."""
    if file.suffix == ".py":
        values = [node.value for node in _nodes(file) if isinstance(node, ast.Constant)]
    else:
        values = _SHELL_VARIABLE.findall(file.read_text(errors="replace"))
    names = {value for value in values if isinstance(value, str) and value.isupper()}
    return names & os.environ.keys() - _SET_BY_SHELLS
