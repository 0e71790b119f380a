"""Finds the Claude Code plugins that the user has enabled."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from skills_eval.inputs.document import parse_json
from skills_eval.inputs.files import read_text

# A plugin's hooks and servers are left out. Its manifest can declare them, so that is too.
NOT_COPIED = (".claude-plugin", "hooks", ".mcp.json", ".lsp.json", "monitors", "settings.json")


class _Install(Struct, rename="camel"):
    install_path: str
    project_path: str = ""


class _Installed(Struct):
    plugins: dict[str, list[_Install] | _Install] = {}


def enabled_plugins(
    config: Path, workspace: Path, enabled: Mapping[str, object]
) -> dict[str, Path]:
    """Returns the folder of each enabled plugin, by its name without the marketplace."""
    path = config / "plugins" / "installed_plugins.json"
    if not (enabled and path.is_file()):
        return {}
    document = parse_json(path, read_text(path))
    return {
        Path(name.partition("@")[0]).name: Path(install.install_path)
        for name, installs in document.convert(document.data, _Installed).plugins.items()
        for install in (installs if isinstance(installs, list) else [installs])
        if enabled.get(name) and install.project_path in ("", str(workspace))
    }
