"""Makes a throwaway folder for each trial."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from skills_eval.common.text import Text
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.sandbox.policy import home_folder, real
from skills_eval.environments.throwaway.case_files import case_contents, combine
from skills_eval.environments.throwaway.cleanup import remove
from skills_eval.environments.throwaway.contents import (
    Contents,
    workspace_contents,
)
from skills_eval.environments.throwaway.copy import Copy
from skills_eval.environments.throwaway.folder import ThrowawayFolder
from skills_eval.environments.throwaway.stock import Stock
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.errors import InputError, RunStopped, TrialError
from skills_eval.model.folder import Files


class FolderFactory:
    """Makes folders from one workspace, or from none. Safe to use from many threads.

    `hidden` names what the agent must not see: suites, fixtures and graders, or skills that a
    variant lacks. Links are followed out of the workspace only into the `linked` folders.
    A `stock` that is given may serve other factories too, and its owner closes it after them.
    """

    def __init__(
        self,
        workspace: Path | None,
        settings: SandboxSettings,
        *,
        hidden: Iterable[Path] = (),
        linked: Iterable[Path] = (),
        stock: Stock | None = None,
    ) -> None:
        self._workspace = workspace and real(workspace)
        self._settings = settings
        self._hidden, self._linked = list(hidden), list(linked)
        self.sandbox = ProgramSandbox(settings, self._workspace, self._hidden)
        self._lock = threading.RLock()
        self._stock, self._owns_stock = stock or Stock(), not stock
        self._closed = False
        self._reserved: dict[Path, Copy] = {}

    def __enter__(self) -> "FolderFactory":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check(self, files: Files | None = None) -> None:
        """Raises InputError if the workspace or a case's files cannot be copied. Copies nothing."""
        with self._lock:
            _ = self._listed
        self._case_contents(files)

    @contextmanager
    def folder(
        self, files: Files | None = None, *, at: Path | None = None, bookkeeping: Sequence[str] = ()
    ) -> Iterator[ThrowawayFolder]:
        """Yields a fresh folder, at the reserved path `at` if one is given."""
        added = self._case_contents(files)
        with ExitStack() as stack:
            try:
                with self._lock:
                    if self._closed:
                        raise RunStopped("The run was stopped.")
                    original = self._original
                    copy = (
                        self._reserved_copy(at) if at else stack.enter_context(self._stock.copy())
                    )
                copy.restore(combine(original, added))
                private = self._stock.new_folder()
                stack.callback(remove, private)
                folder = ThrowawayFolder(copy, private, self.sandbox, bookkeeping)
            except OSError as error:
                raise TrialError(Text("environments.cannot_copy", error=str(error))) from None
            stack.callback(_free_space, folder, copy)
            yield folder

    def close(self) -> None:
        """Ends the programs that are running, and removes the folders."""
        self.sandbox.close()
        with self._lock:
            self._closed = True
            if self._owns_stock:
                self._stock.close()
            # Drafting closes a factory for each rule, and its worker holds on to them all.
            self._reserved.clear()
            for listing in ("_listed", "_original"):
                vars(self).pop(listing, None)

    def _case_contents(self, files: Files | None) -> Contents:
        private = [home_folder(), *filter(None, [self._workspace])]
        return case_contents(files or {}, self._settings, private)

    def _reserved_copy(self, at: Path) -> Copy:
        at = real(at.parent) / at.name
        if at not in self._reserved:
            if not at.is_relative_to(self._stock.root.parent) and any(at.glob("*")):
                raise FileExistsError(f"{at} is neither empty nor a temporary folder")
            self._reserved[at] = Copy(at)
        return self._reserved[at]

    @cached_property
    def _listed(self) -> Contents:
        if not self._workspace:
            return {}
        if home_folder().is_relative_to(self._workspace):
            raise InputError(
                f"The workspace {self._workspace} holds your home folder, which is never copied. "
                "Set `agent.workspace` to the agent's own folder."
            )
        return workspace_contents(self._workspace, self._settings, self._hidden, self._linked)

    @cached_property
    def _original(self) -> Contents:
        return self._stock.keep(self._listed)


def _free_space(folder: ThrowawayFolder, copy: Copy) -> None:
    """Empties a folder that filled its share of the disk now, rather than at its next use."""
    with suppress(OSError):
        if folder.disk_is_full():
            copy.restore({})
