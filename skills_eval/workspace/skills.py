"""Lists the skills that an agent has, with their cost in the prompt and whether it can use them.

for skill in agent_skills(settings.agent, workspace):
    print(skill.name, skill.folder, skill.usable, skill.prompt_tokens)
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from html import escape
from math import ceil
from pathlib import Path

from skills_eval.agents.openclaw.installation import Installation, dig
from skills_eval.environments.throwaway.prompt import skill_line
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.inputs.skill_file import SKILL_FILE, SkillFile, read_skill_file
from skills_eval.model.errors import InputError
from skills_eval.workspace import skill_roots
from skills_eval.workspace.skill_needs import Obstacle, openclaw_obstacles
from skills_eval.workspace.skill_roots import Host, Root, Source

MAX_OPENCLAW_BYTES = 256_000
_PROGRAMS: tuple[Host, ...] = ("openclaw", "claude-code", "codex")
_OPENCLAW_MARKUP = 97  # characters around each skill in its prompt
_CHARACTERS_PER_TOKEN = 4
_NOT_LOADED = ("unreadable", "front_matter", "description", "too_large", "linked")


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    folder: Path  # as the agent finds it, so it may be a link
    source: Source
    file: SkillFile = field(repr=False)
    description: str = ""
    entry_tokens: int = 0  # of its entry in the prompt, estimated
    manual: bool = False  # only the user can start it, so the prompt leaves it out
    obstacles: tuple[Obstacle, ...] = ()
    unmet_needs: tuple[Obstacle, ...] = ()  # which only OpenClaw checks before it lists a skill

    @property
    def usable(self) -> bool:
        return not self.obstacles

    @property
    def prompt_tokens(self) -> int:
        """What the skill adds to every prompt."""
        return self.entry_tokens if self.usable and not self.manual else 0

    @property
    def aliases(self) -> set[str]:
        """Its name with and without its plugin's, and its folder's, in lower case."""
        own = (self.name, self.name.rpartition(":")[2], self.file.name, self.folder.name)
        return set(map(str.casefold, own))

    def is_called(self, name: str) -> bool:
        return name.casefold() in self.aliases


def estimate_tokens(text: str) -> int:
    """Returns a token for four ASCII characters, and one for each other character."""
    plain = len(text.encode("ascii", "ignore"))
    return ceil(plain / _CHARACTERS_PER_TOKEN) + len(text) - plain


def host_of(spec: str) -> Host:
    kind = spec.partition(":")[0].lower()
    return next((program for program in _PROGRAMS if program == kind), "model")


@dataclass(frozen=True, slots=True)
class SkillLoader:
    """Reads skills by the rules of one agent."""

    host: Host
    workspace: Path | None = None
    installation: Installation | None = None
    agent_id: str = ""

    @classmethod
    def of(cls, agent: AgentSettings, workspace: Path) -> "SkillLoader":
        """Returns the loader of the agent that these settings name in a run's workspace."""
        host = host_of(agent.spec)
        own = (workspace / Path(agent.workspace or ".").expanduser()).resolve()
        if host != "openclaw":
            return cls(host, own if agent.workspace or host != "model" else None)
        from skills_eval.agents.openclaw.agent import create

        found = create(agent.spec.partition(":")[2], agent, Settings(), workspace)  # starts nothing
        own = own if agent.workspace else found.default_workspace(workspace)
        return cls(host, own, found.installation, found.agent_id)

    def roots(self) -> list[Root]:
        if self.workspace is None:
            return []
        if self.installation:
            return skill_roots.openclaw_roots(self.workspace, self.installation, self.agent_id)
        if self.host == "claude-code":
            return skill_roots.claude_code_roots(self.workspace)
        if self.host == "codex":
            return skill_roots.codex_roots(self.workspace)
        return [Root(self.workspace / "skills", "workspace", 1, (self.workspace,))]

    def skills(self, roots: Iterable[Root] | None = None) -> list[Skill]:
        """Returns the skills under the roots, by default its own. The hidden ones are there too."""
        found: dict[Path, Skill] = {}
        winners: dict[str, Path] = {}
        for root in self.roots() if roots is None else roots:
            for folder in root.skill_folders():
                skill = self.read(folder, root)
                loaded = not any(one.kind in _NOT_LOADED for one in skill.obstacles)
                if loaded and self.host in ("openclaw", "claude-code"):
                    winner = winners.setdefault(skill.name, folder)
                    if winner.resolve() != folder.resolve():
                        skill = replace(skill, obstacles=(Obstacle("shadowed", (str(winner),)),))
                    elif winner != folder:
                        continue  # the same skill, through a link
                found.setdefault(folder, skill)
        return list(found.values())

    def read(self, folder: Path, root: Root | None = None) -> Skill:
        """Returns the skill in a folder, which need not be installed."""
        root, path = root or Root(folder.parent, "workspace"), folder / SKILL_FILE
        try:
            file = read_skill_file(path)
        except InputError as error:
            unreadable = (Obstacle("unreadable", (str(error),)),)
            file = SkillFile(path, None, "")
            return Skill(folder.name, folder, root.source, file, obstacles=unreadable)
        name, description = file.name, file.description
        if self.host == "claude-code":  # it goes by the folder, and makes do with the first line
            name, description = folder.name, description or file.body.partition("\n")[0].strip("# ")
        manual = self.host != "codex" and file.flag("disable-model-invocation")
        tokens = estimate_tokens(self._entry(name, description, path))
        obstacles = tuple(self._obstacles(file, root))
        name = root.prefix + name
        unmet = () if self.host == "openclaw" else tuple(openclaw_obstacles(file, None))
        return Skill(name, folder, root.source, file, description, tokens, manual, obstacles, unmet)

    def _entry(self, name: str, description: str, path: Path) -> str:
        if self.host == "openclaw":
            return " " * _OPENCLAW_MARKUP + escape(f"{name}{description}{path}")
        if self.host == "claude-code":
            return f"- {name}: {description}"
        return skill_line(
            name, description, path if self.host == "codex" else Path(*path.parts[-3:])
        )

    def _obstacles(self, file: SkillFile, root: Root) -> Iterator[Obstacle]:
        target = file.path.resolve()
        if root.links_into is not None and not any(
            target.is_relative_to(place) for place in (root.path.resolve(), *root.links_into)
        ):
            yield Obstacle("linked", (str(target.parent),))
        if self.host in ("openclaw", "codex") and not file.description:
            yield Obstacle("front_matter" if file.fields is None else "description")
        if self.host == "openclaw":
            config = self.installation.config if self.installation else {}
            limit = dig(config, "skills", "limits", "maxSkillFileBytes") or MAX_OPENCLAW_BYTES
            if target.stat().st_size > limit:
                yield Obstacle("too_large", (f"{limit:,}",))
            allowed = dig(config, "skills", "allowBundled")
            if root.source == "bundled" and allowed and file.name not in allowed:
                yield Obstacle("disabled", ("skills.allowBundled",))
            yield from openclaw_obstacles(file, self.installation, self.agent_id)
        elif self.host == "codex" and target in skill_roots.disabled_in_codex():
            yield Obstacle("disabled", ("skills.config",))


def agent_skills(agent: AgentSettings, workspace: Path) -> list[Skill]:
    """Returns the agent's skills, usable or not, apart from those under `without_skills`."""
    skills = SkillLoader.of(agent, workspace).skills()
    return [skill for skill in skills if not any(map(skill.is_called, agent.without_skills))]
