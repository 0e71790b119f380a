"""Progress on standard error: a bar on a terminal, an occasional line elsewhere."""

import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skills_eval.cli.output import tell
from skills_eval.common.text import clip
from skills_eval.model.run import TaskResult
from skills_eval.run.listener import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 30


class ProgressListener(Listener):
    """`opening` is said once, between the run's estimate and its first trial."""

    def __init__(self, verbose: bool = False, opening: Sequence[str] = ()) -> None:
        self._verbose = verbose
        self._opening = list(opening)
        self._bar: Progress | None = None
        self._trials = self._done = 0
        self._last_line = time.monotonic()

    def note(self, message: str) -> None:
        tell(message)

    def begin(self, trials: int, done: int) -> None:
        self._trials, self._done = trials, done
        while self._opening:
            tell(self._opening.pop(0))
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
            )
            self._bar.add_task("", total=trials, completed=done)
            self._bar.start()

    def finished(self, result: TaskResult, variant: str) -> None:
        self._done += 1
        if self._verbose:
            name = f"{result.id} ({variant})" if variant else result.id
            tell(f"{result.status:<7} {name}  {clip(result.reason, 200)}".rstrip())
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            tell(f"{self._done}/{self._trials}")

    def end(self) -> None:
        if self._bar:
            self._bar.stop()
