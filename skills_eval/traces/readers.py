"""Hands each source to its reader."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from skills_eval.model.evidence import Source
from skills_eval.traces.names import KINDS
from skills_eval.traces.reading import Reading
from skills_eval.traces.turn import LoggedTurn


def places(sources: Sequence[Source], kind: str) -> dict[Path, set[str | None]]:
    """Returns each place of a kind once, with the agents that were named for it."""
    found: dict[Path, set[str | None]] = {}
    for source in sources:
        if source.kind == kind:
            found.setdefault(source.path.expanduser().resolve(), set()).add(source.agent_id)
    return found


def read_sources(
    sources: Sequence[Source], reading: Reading
) -> Iterator[tuple[str, Iterator[LoggedTurn]]]:
    """Yields the name and the turns of each source. A plugin's kinds are left to the plugin."""
    for kind in KINDS:
        for path, agents in places(sources, kind).items():
            reader = import_module(f"skills_eval.traces.{kind.replace('-', '_')}")
            reading.source = f"{kind}:{path}"
            yield reading.source, reader.read(path, agents, reading)
