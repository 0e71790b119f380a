"""A confined program that keeps running while trials use it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from skills_eval.environments.programs.trial_processes import TrialProcesses
from skills_eval.environments.sandbox.process import Outcome, Pipes
from skills_eval.environments.sandbox.tree import ProcessTree
from skills_eval.inputs.settings.sandbox import SandboxSettings

if TYPE_CHECKING:
    from psutil import Process


class BackgroundProgram:
    """Watches the program from a thread, and keeps the end of what it prints."""

    def __init__(
        self, run: Callable[["BackgroundProgram"], Outcome], settings: SandboxSettings
    ) -> None:
        self._settings = settings
        self._trials: list[TrialProcesses] = []
        self.pipes = Pipes()
        self.stop = threading.Event()
        self.tree: ProcessTree | None = None  # once it has started
        self._outcome: Future[Outcome] = Future()
        stdin, stdout, stderr = self.pipes.theirs
        stdout.close()
        self.pipes.theirs = (stdin, stderr, stderr)  # one log, of which the end is kept
        self._thread = threading.Thread(target=self._watch, args=[run], daemon=True)
        self._thread.start()

    def __enter__(self) -> "BackgroundProgram":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def running(self) -> bool:
        return not self._outcome.done()

    def output(self) -> str:
        """Returns the last megabyte of its output and error output."""
        return self.pipes.text(self.pipes.stderr)

    def wait(self, timeout: float | None = None) -> Outcome:
        """Returns how it ended. Raises what kept it from starting, or TimeoutError."""
        return self._outcome.result(timeout)

    @contextmanager
    def ending_processes_in(self, folder: Path) -> Iterator[TrialProcesses]:
        """Watches the processes that the program starts in `folder`, and kills them on exit.

        Use it around a trial. Processes that pass a limit are killed at once, so that the program
        and its other trials go on; `limit` then names it.
        """
        trial = TrialProcesses(folder, self.members(), self._settings)
        self._trials.append(trial)
        try:
            yield trial
        finally:
            self._trials.remove(trial)
            trial.end(self.members())

    def enforce_trial_limits(self) -> None:
        """Kills the processes of each watched trial that has passed a limit."""
        members = self.members() if self._trials else set()
        for trial in self._trials.copy():
            trial.enforce_limits(members)

    def members(self) -> set["Process"]:
        """Returns the program's processes, with all that it has started."""
        return self.tree.members() if self.tree and self.running else set()

    def close(self) -> None:
        """Ends the program and all that it started, and waits until they are gone."""
        self.stop.set()
        self._thread.join()

    def _watch(self, run: Callable[["BackgroundProgram"], Outcome]) -> None:
        with self.pipes:
            try:
                self._outcome.set_result(run(self))
            except Exception as error:
                self._outcome.set_exception(error)
