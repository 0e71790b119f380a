"""Gives a variant what shapes it: its system prompt, and copies of its workspace."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skills_eval.common.text import Text
from skills_eval.inputs.files import read_text
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError, TrialSkipped
from skills_eval.model.folder import Files, Folder
from skills_eval.run.trial import Job, Variant

if TYPE_CHECKING:
    from skills_eval.environments.throwaway.factory import FolderFactory
    from skills_eval.environments.throwaway.stock import Stock

SKILL_FOLDERS = ("skills", ".agents/skills", ".claude/skills", ".codex/skills")


def workspace_of(variant: Variant, agent: Agent | None, workspace: Path) -> Path | None:
    """Returns the folder that shapes the agent. A bare model has none unless it is given one."""
    if variant.agent.workspace is None:
        return agent.default_workspace(workspace) if agent else None
    path = (workspace / Path(variant.agent.workspace).expanduser()).resolve()
    if not path.is_dir():
        raise InputError(f"`agent.workspace` names {path}, which is not a folder. Correct it.")
    return path


def system_prompt_of(variant: Variant, workspace: Path) -> str:
    """Returns the text of `agent.system`. Raises InputError if its file cannot be read."""
    system = variant.agent.system
    if isinstance(system, str):
        return system
    return read_text(workspace / Path(system.source).expanduser()).strip()


class SharedStock:
    """Makes a stock when a variant first needs one, as most runs need none."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stock: Stock | None = None

    def get(self) -> "Stock":
        from skills_eval.environments.throwaway.stock import Stock

        with self._lock:
            self._stock = self._stock or Stock()
            return self._stock

    def close(self) -> None:
        if self._stock:
            self._stock.close()


class VariantWorkspace:
    """Copies nothing until a dialogue needs a folder. Threads may share one."""

    def __init__(
        self, variant: Variant, agent: Agent, job: Job, stock: SharedStock | None = None
    ) -> None:
        self.path = workspace_of(variant, agent, Path(job.workspace))
        self.own_prompt = system_prompt_of(variant, Path(job.workspace))
        self._variant, self._agent, self._job = variant, agent, job
        self._stock = stock
        self._lock = threading.RLock()
        self._factory: FolderFactory | None = None

    def system_prompt(self, folder: Folder | None) -> str:
        """Returns what the agent is told before a case's own system prompt."""
        if self._agent.has_tools or not self._agent.live or not self.path:
            return self.own_prompt
        if folder:
            from skills_eval.environments.throwaway.prompt import workspace_prompt

            shaped = workspace_prompt(folder.path)
        else:
            with self._lock:
                shaped = self._workspace_prompt
        return "\n\n".join(filter(None, [self.own_prompt, shaped]))

    def check(self, files: Files | None = None) -> None:
        """Raises InputError if the workspace or a case's files cannot be copied."""
        self.factory.check({**self._replacements, **(files or {})})

    @contextmanager
    def folder(self, files: Files) -> Iterator[Folder]:
        """Yields a fresh copy with these files in it. Raises TrialSkipped without confinement."""
        with self._lock:
            if self.unconfined:
                raise TrialSkipped(self.unconfined)
        files, bookkeeping = {**self._replacements, **files}, self._agent.bookkeeping
        with (
            self._agent.folder_place() as place,
            self.factory.folder(files, at=place, bookkeeping=bookkeeping) as folder,
        ):
            yield folder

    def close(self) -> None:
        if self._factory:
            self._factory.close()

    @cached_property
    def unconfined(self) -> Text | None:
        """Why real tools must not run on this machine, if the self-test finds a reason."""
        from skills_eval.environments.programs.self_test import self_test

        failures = self_test(self.factory.sandbox)
        return Text("run.unconfined", problems=failures) if failures else None

    @property
    def used_folders(self) -> bool:
        return "unconfined" in vars(self)

    @property
    def factory(self) -> "FolderFactory":
        from skills_eval.environments.throwaway.factory import FolderFactory

        with self._lock:
            if self._factory is None:
                hidden = [*map(Path, self._job.hidden), *self._left_out()]
                limits, linked = self._job.settings.sandbox, self._agent.linked_folders()
                stock = self._stock.get() if self._stock else None
                self._factory = FolderFactory(
                    self.path, limits, hidden=hidden, linked=linked, stock=stock
                )
            return self._factory

    @cached_property
    def _replacements(self) -> Files:
        return {place: Path(source) for place, source in self._variant.files.items() if source}

    def _left_out(self) -> list[Path]:
        if not self.path:
            return []
        skills = self._variant.agent.without_skills
        places = [f"{folder}/{name}" for folder in SKILL_FOLDERS for name in skills]
        places += self._variant.files  # a folder is replaced whole, not merged
        return [*map(self.path.joinpath, places), *self._named_skills(self.path)]

    def _named_skills(self, workspace: Path) -> Iterator[Path]:
        """Yields the left-out skills that lie in a group, or in a folder of another name."""
        if names := self._variant.agent.without_skills:
            from skills_eval.workspace.skill_roots import Root
            from skills_eval.workspace.skills import SkillLoader

            roots = [Root(workspace / folder, "workspace") for folder in SKILL_FOLDERS]
            skills = SkillLoader("model").skills(roots)
            yield from (skill.folder for skill in skills if any(map(skill.is_called, names)))

    @cached_property
    def _workspace_prompt(self) -> str:
        from skills_eval.environments.throwaway.prompt import workspace_prompt

        assert self.path
        return workspace_prompt(self.path, self._variant.agent.without_skills, self._variant.files)
