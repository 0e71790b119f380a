"""Runs a user's code on threads and event loops that can be left behind if it never returns."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")

_BLOCKED_AFTER_SECONDS = 0.1


def in_thread(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
    """Calls `function` on a daemon thread, which does not keep the process from exiting."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(function(*args, **kwargs))
        except BaseException as error:  # sys.exit() in an agent is a crash like any other
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


class _DaemonExecutor(ThreadPoolExecutor):
    """Replaces asyncio's default executor, whose few threads a hung tool would use up."""

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return in_thread(function, *args, **kwargs)


class _SharedLoop(asyncio.SelectorEventLoop):
    """An event loop that lasts as long as the process, as async clients stay bound to theirs.

    It runs on a thread of its own. To other threads it looks like an idle loop, which several of
    them can drive at once with `run_until_complete`.
    """

    def __init__(self) -> None:
        self._thread = threading.Thread(target=self._serve, daemon=True)
        super().__init__()
        self.set_default_executor(_DaemonExecutor())
        self.responsive = threading.Event()
        self.responsive.set()
        self._thread.start()

    def check(self) -> None:
        """Clears `responsive` for as long as a blocking call holds the loop."""
        self.responsive.clear()
        self.call_soon_threadsafe(self.responsive.set)
        self.responsive.wait(_BLOCKED_AFTER_SECONDS)

    def run_until_complete(self, future: Any) -> Any:
        call: Call = getattr(_current, "call", None) or Call()
        return call.wait_for(future)

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        if threading.current_thread() is self._thread:
            return super().call_soon(callback, *args, context=context)
        return self.call_soon_threadsafe(callback, *args, context=context)

    def is_running(self) -> bool:
        return threading.current_thread() is self._thread and super().is_running()

    def close(self) -> None:
        """Does nothing, as other calls use this loop too."""

    async def shutdown_asyncgens(self) -> None:
        """Does nothing, as some of the generators belong to other calls."""

    def _serve(self) -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # a task's own caller gets these too
                self.run_forever()


_current = threading.local()
_loops: list[_SharedLoop] = []
_loops_lock = threading.Lock()
os.register_at_fork(after_in_child=_loops.clear)


def _responsive_loop() -> _SharedLoop:
    with _loops_lock:
        found = next((loop for loop in _loops if loop.responsive.is_set()), None)
        if not found:
            _loops.append(found := _SharedLoop())
        return found


class Call:
    """One call to a user's agent, which the caller may abandon."""

    def __init__(self) -> None:
        self.abandoned = False
        self._awaited: Future[Any] | None = None

    @cached_property
    def _loop(self) -> _SharedLoop:
        return _responsive_loop()

    def lend_loop(self) -> None:
        """Makes the shared loop this thread's current one, so that sync wrappers run on it."""
        _current.call = self
        asyncio.set_event_loop(self._loop)

    def wait_for(self, awaitable: Awaitable[T]) -> T:
        """Runs `awaitable` on the shared event loop and returns its result."""

        async def run() -> T:
            return await awaitable

        self._awaited = outcome = asyncio.run_coroutine_threadsafe(run(), self._loop)
        return outcome.result()

    def abandon(self) -> None:
        """Cancels what is awaited. If that blocks its loop, later calls get another."""
        self.abandoned = True
        if self._awaited:
            self._awaited.cancel()
            self._loop.check()
