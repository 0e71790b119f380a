"""Runs a user's code on threads and event loops that can be left behind if it never returns."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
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


class _EventLoop:
    """An event loop that lasts as long as the process, as async clients stay bound to theirs."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_default_executor(_DaemonExecutor())
        self.responsive = threading.Event()
        self.responsive.set()
        in_thread(self._serve)

    def check(self) -> None:
        """Clears `responsive` for as long as a blocking call holds the loop."""
        self.responsive.clear()
        self.loop.call_soon_threadsafe(self.responsive.set)
        self.responsive.wait(_BLOCKED_AFTER_SECONDS)

    def _serve(self) -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # a task's own caller gets these too
                self.loop.run_forever()


_loops: list[_EventLoop] = []
_loops_lock = threading.Lock()
os.register_at_fork(after_in_child=_loops.clear)


def _responsive_loop() -> _EventLoop:
    with _loops_lock:
        found = next((loop for loop in _loops if loop.responsive.is_set()), None)
        if not found:
            _loops.append(found := _EventLoop())
        return found


class Call:
    """One call to a user's agent, which the caller may abandon."""

    def __init__(self) -> None:
        self.abandoned = False
        self._awaited: tuple[_EventLoop, Future[Any]] | None = None

    def wait_for(self, awaitable: Awaitable[T]) -> T:
        """Runs `awaitable` on the shared event loop and returns its result."""

        async def run() -> T:
            return await awaitable

        shared = _responsive_loop()
        outcome = asyncio.run_coroutine_threadsafe(run(), shared.loop)
        self._awaited = shared, outcome
        return outcome.result()

    def abandon(self) -> None:
        """Cancels what is awaited. If that blocks its loop, later calls get another."""
        self.abandoned = True
        if self._awaited:
            shared, outcome = self._awaited
            outcome.cancel()
            shared.check()
