"""`python:MODULE:NAME`: an agent in a child process, so that it cannot hang or end the run."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skills_eval.agents.consent import require_consent
from skills_eval.agents.python.process import AgentProcess, ProcessEnded
from skills_eval.agents.sources import sources_of_module
from skills_eval.common.text import Text
from skills_eval.inputs.settings.agent import AgentSettings
from skills_eval.inputs.settings.model import Settings
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.errors import (
    AgentFailed,
    AgentTimedOut,
    AgentUnavailable,
    InputError,
    RunStopped,
)
from skills_eval.model.task import AgentTask

MIN_LOAD_SECONDS = 60  # an import may take this long, however short the time-out for a reply is
MAX_OWN_PROCESSES = 4  # at once, for repeated calls; each imports the module again


class ModuleAgent(Agent):
    """All calls share one process, and so the module's state, until one hangs or ends it."""

    def __init__(
        self, module: str, name: str, folders: list[Path], settings: AgentSettings, timeout: float
    ) -> None:
        self._module, self._name = module, name
        self._import_path = [*map(str, folders), *sys.path]
        self._current_folder = Path.cwd()
        self._settings = settings
        self._timeout = timeout
        self._shared: AgentProcess | None = None
        self._calls: Counter[AgentProcess] = Counter()  # in flight, for each living process
        self._lock = threading.RLock()
        self._own_processes = threading.Semaphore(MAX_OWN_PROCESSES)
        self._closed = False

    def connect(self) -> None:
        with self._lock:
            process = self._shared = self._shared or self._start()
        self._wait_until_loaded(process)

    def admit(self, task: AgentTask) -> None:
        require_consent(task, self._settings)

    def respond(self, request: Request) -> Reply:
        try:
            try:
                return self._call(request, shared=True)
            except ProcessEnded as ended:
                if ended.alone:
                    raise
            # Any of the calls in flight may have ended it, so each is repeated in its own process.
            request.allowance.spend()
            with self._own_processes:
                return self._call(request, shared=False)
        except ProcessEnded as ended:
            self._raise_if_closed()
            raise AgentFailed(Text("agents.process_ended", status=ended.status)) from None

    def sources(self) -> Sequence[Path]:
        return sources_of_module(self._module, [Path(folder) for folder in self._import_path])

    def close(self) -> None:
        with self._lock:
            self._closed = True
            processes = list(self._calls)
        for process in processes:
            process.end()

    def _raise_if_closed(self) -> None:
        if self._closed:
            raise RunStopped("The run was stopped.")

    def _start(self) -> AgentProcess:
        self._raise_if_closed()
        setup = self._module, self._name, self._settings, self._timeout
        process = AgentProcess(self._import_path, setup, self._current_folder)
        self._calls[process] = 0
        return process

    def _wait_until_loaded(self, process: AgentProcess) -> None:
        seconds = max(self._timeout, MIN_LOAD_SECONDS)
        remedy = f'Check that `python -c "import {self._module}"` only defines the agent.'
        try:
            process.loaded.result(seconds)
        except TimeoutError:
            process.end()
            problem = f"Importing {self._module} took over {seconds:g} s."
            raise AgentUnavailable(f"{problem} {remedy}") from None
        except ProcessEnded as ended:
            self._raise_if_closed()
            problem = f"Importing {self._module} ended its process with status {ended.status}."
            raise InputError(f"{problem} {remedy}") from None

    def _call(self, request: Request, shared: bool) -> Reply:
        with self._lock:
            if shared and (not self._shared or self._shared.ended):
                self._shared = self._start()
            process = self._shared if shared and self._shared else self._start()
            self._calls[process] += 1
        timed_out = False
        try:
            self._wait_until_loaded(process)
            started = time.monotonic()
            reply: Reply = process.submit(request.messages).result(request.timeout)
            return replace(reply, latency_ms=(time.monotonic() - started) * 1000)
        except TimeoutError:
            timed_out = True
            raise AgentTimedOut(Text("agents.timed_out", seconds=request.timeout)) from None
        finally:
            self._release(process, timed_out)

    def _release(self, process: AgentProcess, timed_out: bool) -> None:
        """Gives no more calls to a process that timed out, and ends it after its last one."""
        with self._lock:
            self._calls[process] -= 1
            if timed_out and process is self._shared:
                self._shared = None
            if process is self._shared or self._calls[process]:
                return
            del self._calls[process]
        process.end()


def create(target: str, own: AgentSettings, settings: Settings, workspace: Path) -> Agent:
    module, _, name = target.partition(":")
    if not module or not name:
        raise InputError("Name the module and the agent in it, as in python:my_agent:respond.")
    folders = [Path.cwd(), workspace]
    return ModuleAgent(module.removesuffix(".py"), name, folders, own, settings.timeout)
