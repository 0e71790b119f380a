"""Finds the code files that an agent is made of, without running any of them."""

import ast
import inspect
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

# Code, prompts and settings. A named .txt, .json or .log file may be one that the agent writes.
_SOURCE_SUFFIXES = {
    *(".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl", ".php", ".lua", ".go"),
    *(".java", ".jar", ".md", ".yaml", ".yml", ".toml"),
}
_DYNAMIC_IMPORTERS = {"importlib", "runpy", "pkgutil"}
_OUR_PACKAGE = Path(__file__).parent.parent


def sources_of_module(name: str, import_path: Sequence[Path]) -> list[Path]:
    """Returns a module's file and the local modules that it imports, directly or not."""
    found = next((files for root in import_path if (files := _module_files(name, root))), [])
    return _with_imports(found, [root for root in import_path if not _is_installed(root)])


def sources_of_script(script: Path) -> list[Path]:
    """Returns a script and the modules beside it that it imports."""
    return _with_imports([script], [script.parent])


def sources_of_command(argv: Sequence[str]) -> list[Path]:
    """Returns the scripts, prompts and settings that a command line names by their full paths."""
    found: set[Path] = set()
    for word in argv:
        path = Path(word)
        if not (path.is_absolute() and os.path.isfile(path)):  # noqa: PTH113 (never raises)
            continue
        if path.suffix == ".py":
            found.update(sources_of_script(path))
        elif path.suffix in _SOURCE_SUFFIXES or (not path.suffix and os.access(path, os.X_OK)):
            found.add(path)
    return sorted(path for path in found if os.access(path, os.R_OK))


def sources_of_object(agent: object) -> list[Path]:
    """Returns the local modules that define or hold `agent`, and those that they import."""
    defined = getattr(agent, "func", agent)  # a partial's function
    modules = [inspect.getmodule(defined), inspect.getmodule(type(defined))]
    if not inspect.isroutine(agent):  # a framework's agent is made in the module that holds it
        modules += [m for m in list(sys.modules.values()) if _holds(m, agent)]
    files = [Path(name) for module in modules if (name := getattr(module, "__file__", None))]
    local = [path for path in files if path.is_file() and not _is_installed(path)]
    roots = [*(path.parent for path in local), *map(Path, sys.path)]
    return _with_imports(local, [root for root in roots if not _is_installed(root)])


def _holds(module: object, agent: object) -> bool:
    return any(value is agent for value in list(getattr(module, "__dict__", {}).values()))


def _is_installed(path: Path) -> bool:
    in_packages = {"site-packages", "dist-packages", ".private-env"} & set(path.parts)
    return bool(in_packages) or path.is_relative_to(sysconfig.get_path("stdlib"))


def _module_files(name: str, root: Path) -> list[Path]:
    """Returns the files under `root` that importing the dotted `name` runs."""
    parts = name.split(".")
    places = [root.joinpath(*parts[:count]) for count in range(1, len(parts) + 1)]
    files = (file for place in places for file in (place / "__init__.py", Path(f"{place}.py")))
    return [file.absolute() for file in files if os.path.isfile(file)]  # noqa: PTH113


def _imported_files(file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names, places = [alias.name for alias in node.names], roots
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
            places = file.parents[node.level - 1 : node.level] if node.level else roots
        else:
            continue
        for name in names:
            if name.partition(".")[0] in _DYNAMIC_IMPORTERS:  # any neighbour may be loaded
                yield from file.parent.glob("*.py")
            for place in places:
                yield from _module_files(name, place)


def _with_imports(files: Sequence[Path], roots: Sequence[Path]) -> list[Path]:
    found, unread = set(files), list(files)
    while unread:
        with suppress(OSError, SyntaxError, ValueError, RecursionError):  # the call reports these
            imported = set(_imported_files(unread.pop(), roots)) - found
            new = [path for path in imported if not path.is_relative_to(_OUR_PACKAGE)]
            found.update(new)
            unread += new
    return sorted(found)
