"""Reads the edits of a workspace, and applies them."""

import shutil
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct


class Change(Struct, forbid_unknown_fields=True):
    """One change to a file. `times` repeats the text that it adds, with `{n}` counted from 1."""

    path: str
    old: str = ""  # occurs exactly once, and becomes `new`
    new: str = ""
    text: str | None = None  # the whole content
    append: str = ""
    prepend: str = ""
    times: int = 1
    delete: bool = False
    move_to: str = ""

    def apply(self, root: Path) -> None:
        path = root / self.path
        if self.delete and path.is_dir():
            shutil.rmtree(path)
        elif self.delete:
            path.unlink()
        elif self.move_to:
            (root / self.move_to).parent.mkdir(parents=True, exist_ok=True)
            path.rename(root / self.move_to)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self._edited(path.read_text("utf-8") if path.exists() else ""), "utf-8")

    def _edited(self, text: str) -> str:
        if self.text is not None:
            return self.text
        if self.old:
            if text.count(self.old) != 1:
                raise ValueError(f"{self.path} must have {self.old!r} exactly once.")
            text = text.replace(self.old, self._repeated(self.new))
        return self._repeated(self.prepend) + text + self._repeated(self.append)

    def _repeated(self, text: str) -> str:
        return "".join(text.replace("{n}", str(n + 1)) for n in range(self.times))


class Edit(Struct, forbid_unknown_fields=True):
    """A spoiling, or a harmless edit."""

    id: str
    summary: str
    blame: list[str] = []  # files, folders, "tool policy" or "PATH"
    harmless: bool = False
    changes: list[Change] = []
    tools: dict[str, Any] = {}  # OpenClaw's tool policy
    hide_programs: list[str] = []  # from PATH

    def blames(self, path: str) -> bool:
        return any(Path(path).is_relative_to(each) for each in self.blame)


# These come with every edit, so that the culprit is never the only change.
EVERYDAY_CHANGES = (
    Change("HEARTBEAT.md", append="- 09:00, 17:00\n"),
    Change("TOOLS.md", append="# Tools\n\n- Wi-Fi: 5 GHz\n"),
)


def read_edits(path: Path) -> list[Edit]:
    return msgspec.yaml.decode(path.read_bytes(), type=list[Edit])


def write_workspace(source: Path, root: Path) -> None:
    """Writes out a workspace that is kept as one file, where no agent takes it for its own."""
    for place, text in msgspec.yaml.decode(source.read_bytes(), type=dict[str, str]).items():
        Change(place, text=text).apply(root)
