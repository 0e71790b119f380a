"""Loads a team: every definition once, under an id of its own."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from skills_eval.common.text import Text
from skills_eval.model.errors import InputError
from skills_eval.team.definitions import Definition, read_definitions
from skills_eval.team.discovery import find_candidates

MAX_FILES = 20_000


@dataclass(slots=True)
class Roster:
    agents: list[Definition] = field(default_factory=list)
    warnings: list[tuple[str, Text]] = field(default_factory=list)  # each with its issue's code

    def warn(self, code: str, message: Text) -> None:
        self.warnings.append((code, message))

    def unreadable(self, problem: str) -> None:
        self.warn("unreadable", Text("team.unreadable", problem=_encodable(problem)))


def _encodable(text: str) -> str:
    """Escapes the bytes of a file's name that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def _without_copies(agents: list[Definition]) -> list[Definition]:
    first: dict[str, Definition] = {}
    for agent in agents:
        kept = first.setdefault(" ".join(agent.prompt.split()), agent)
        if kept is not agent:
            kept.also_found_in.append(agent.source)
    return list(first.values())


def _qualify(agents: list[Definition]) -> None:
    """Makes equal ids differ, by their folder, then their file, then a number."""
    names = [agent.id for agent in agents]
    for attempt in range(3):
        counts = Counter(agent.id for agent in agents)
        for number, (agent, name) in enumerate(zip(agents, names, strict=True), 1):
            if counts[agent.id] > 1:
                folder = PurePosixPath(agent.source).parent
                folder = folder.parent if folder.name == name else folder
                in_folder = name if folder.name == "" else f"{folder}/{name}"
                in_file = f"{agent.source}:{name}"
                agent.id = (in_folder, in_file, f"{in_file}#{number}")[attempt]


def load_roster(
    target: Path, recursive: bool = False, dedup: bool = True, ignore: frozenset[Path] = frozenset()
) -> Roster:
    """Loads the definitions under `target`, but for the resolved paths in `ignore`."""
    if not target.exists():
        raise InputError(f"{target}: there is no such folder. Name the one with your agents.")
    roster = Roster()
    found = find_candidates(target, recursive, lambda at, why: roster.unreadable(f"{at}: {why}"))
    if len(found) > MAX_FILES:
        raise InputError(f"{target} has more than {MAX_FILES:,} files. Name a folder within it.")
    root, names = target if target.is_dir() else target.parent, {path.name for path in ignore}
    for candidate in found:
        if candidate.path.name in names and candidate.path.resolve() in ignore:
            continue
        source = _encodable(candidate.path.relative_to(root).as_posix())
        try:
            roster.agents += read_definitions(candidate, source, roster.warn)
        except InputError as error:
            roster.unreadable(str(error))
    if not roster.agents:
        remedy = "Check the path." if recursive else "To look in its subfolders, add -r."
        reasons = "".join(f"\n{message}" for _, message in roster.warnings[:10])
        raise InputError(f"{target}: no agent definition was found. {remedy}{reasons}")
    for agent in roster.agents:
        agent.id = _encodable(agent.id)
    roster.agents = _without_copies(roster.agents) if dedup else roster.agents
    _qualify(roster.agents)
    return roster
