"""A record of what shaped an agent in one run."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from skills_eval.common.secrets import MASK, redact
from skills_eval.inputs.settings.agent import Prices
from skills_eval.store.snapshots import SnapshotStore, key_of

# "file": in the workspace. "mentioned": there too, and recorded because another file names it.
# "source": read from where it lies, not from a trial's copy. "setting": one of ours.
# "configuration": a section of the agent program's settings.
PartKind = Literal["file", "mentioned", "source", "setting", "configuration"]


class Part(Struct, omit_defaults=True):
    """One file or setting."""

    kind: PartKind
    key: str  # the hash of its content
    words: int = 0  # of instructions or memory: their letters and digits, apart from headings
    executable: bool = False
    label: str = ""  # what the user knows it by, where that is not its name


class Traits(Struct, omit_defaults=True):
    """What the agent's program makes of its files and settings."""

    usable_skills: list[str] = []
    tools: list[str] | None = None  # None where the program's policy is not known
    prompt_tokens: dict[str, int] = {}  # estimated, for each part of every prompt


class Snapshot(Struct, omit_defaults=True):
    parts: dict[str, Part] = {}
    absent: list[str] = []  # hashes of the paths that its files name, and that do not exist
    prices: Prices | None = None
    traits: Traits = msgspec.field(default_factory=Traits)


def storable(content: bytes) -> bytes:
    """Returns a text without known secrets, and without long values that look like keys."""
    from skills_eval.review.masking import masked

    text = redact(content.decode(errors="surrogateescape"))
    if masked(text) != text:
        text = "".join(
            re.sub(r"[A-Za-z0-9_+/-]{20,}", MASK, line) if masked(line).count(MASK) else line
            for line in text.splitlines(keepends=True)
        )
    return text.encode(errors="surrogateescape")


@dataclass
class Capture:
    """A snapshot that has just been taken, with the content that may be stored, by its key."""

    snapshot: Snapshot = field(default_factory=Snapshot)
    contents: dict[str, bytes] = field(default_factory=dict)

    def add(self, name: str, kind: PartKind, content: bytes, keep: bool = True) -> Part:
        part = self.snapshot.parts[name] = Part(kind, key_of(content))
        if keep:
            self.contents[part.key] = content
        return part

    @cached_property
    def key(self) -> str:
        return key_of(self._encoded)

    def save(self, store: SnapshotStore, with_contents: bool) -> None:
        """Stores what the store lacks. Raises OSError."""
        contents = self.contents if with_contents else {}
        store.write({key: storable(each) for key, each in contents.items() if not store.has(key)})
        if not store.has(self.key):
            store.write({self.key: self._encoded})

    @cached_property
    def _encoded(self) -> bytes:
        return msgspec.json.encode(self.snapshot, order="sorted")


def load_snapshot(store: SnapshotStore, key: str) -> Snapshot | None:
    """Returns None if the run had no snapshot, or if it is gone or damaged."""
    with suppress(ValueError):
        if content := store.read(key):
            return msgspec.json.decode(content, type=Snapshot)
    return None
