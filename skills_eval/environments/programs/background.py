"""A confined program that keeps running while trials use it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from skills_eval.environments.sandbox.process import Outcome, Pipes


class BackgroundProgram:
    """Watches the program from a thread, and keeps the end of what it prints."""

    def __init__(self, run: Callable[[Pipes, threading.Event], Outcome]) -> None:
        self._pipes = Pipes()
        self._stop = threading.Event()
        self._outcome: Future[Outcome] = Future()
        stdin, stdout, stderr = self._pipes.theirs
        stdout.close()
        self._pipes.theirs = (stdin, stderr, stderr)  # one log, of which the end is kept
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
        return self._pipes.text(self._pipes.stderr)

    def wait(self, timeout: float | None = None) -> Outcome:
        """Returns how it ended. Raises what kept it from starting, or TimeoutError."""
        return self._outcome.result(timeout)

    def close(self) -> None:
        """Ends the program and all that it started, and waits until they are gone."""
        self._stop.set()
        self._thread.join()

    def _watch(self, run: Callable[[Pipes, threading.Event], Outcome]) -> None:
        with self._pipes:
            try:
                self._outcome.set_result(run(self._pipes, self._stop))
            except Exception as error:
                self._outcome.set_exception(error)
