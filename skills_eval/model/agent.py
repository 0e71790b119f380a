"""The one protocol behind which every agent and judge is driven."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from skills_eval.model.errors import BudgetSpent, RunStopped
from skills_eval.model.folder import Folder
from skills_eval.model.task import AgentTask
from skills_eval.model.transcript import Message, Tool, Usage


class Allowance:
    """Counts a run's calls against its budget, and lets waiting threads see that it has ended."""

    def __init__(self, budget: int | None = None, max_cost: float | None = None) -> None:
        self.budget = budget
        self.max_cost = max_cost
        self.calls = 0
        self.cost_usd = 0.0
        self.stopped = threading.Event()
        self._lock = threading.Lock()

    def spend(self) -> None:
        """Counts one call, before it is made. Raises BudgetSpent or RunStopped instead."""
        self.wait(0)
        with self._lock:
            self.check()
            self.calls += 1

    def check(self) -> None:
        """Raises BudgetSpent if there is no room for another call."""
        if self.budget is not None and self.calls >= self.budget:
            raise BudgetSpent(f"The budget of {self.budget} calls is spent.")
        if self.max_cost is not None and self.cost_usd >= self.max_cost:
            raise BudgetSpent(f"The limit of ${self.max_cost:g} is spent.")

    def charge(self, cost_usd: float | None) -> None:
        """Adds what a finished call cost."""
        with self._lock:
            self.cost_usd += cost_usd or 0.0

    def wait(self, seconds: float) -> None:
        if self.stopped.wait(seconds) if seconds else self.stopped.is_set():
            raise RunStopped("The run was stopped.")


@dataclass(frozen=True, slots=True)
class Request:
    """The conversation so far. The runner has paid for one call; an adapter pays for retries."""

    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    timeout: float = 120.0
    dialogue_id: str = ""  # the task's id, with ".twin" for a twin
    trial: int = 0
    given: int = 0  # this many leading messages are scripted history
    turns: int = 1  # the most user turns that this dialogue can have
    session: str = ""  # the same throughout one dialogue of one trial, and never used again
    allowance: Allowance = field(default_factory=Allowance)
    folder: Folder | None = None  # the dialogue's throwaway folder, if it has one


@dataclass(frozen=True, slots=True)
class Reply:
    """What the agent added: one message, or several where it ran tools of its own.

    Tool calls in the last message are run by the simulated tools, and the agent is asked again.
    """

    messages: Sequence[Message]
    usage: Usage | None = None
    cut_short: Literal["truncated", "filtered", ""] = ""
    latency_ms: float | None = None  # of the successful attempt alone; None: the runner times it
    calls_visible: bool | None = None  # overrides `Agent.calls_visible` for this reply
    skills_used: Sequence[str] = ()  # beyond those that its tool calls show
    context: Sequence[str] = ()  # passages that the agent retrieved


class Agent(Protocol):
    """Adapters inherit from this for the defaults. `respond` is called from several threads."""

    native_tools: bool = False  # else tools go through the text protocol
    live: bool = True  # False for recordings, which have no latency and cannot answer probes
    calls_visible: bool = False  # it has no tools of its own, or its replies show every call
    has_tools: bool = False  # it works in `Request.folder` by itself, so none are lent to it
    always_in_folder: bool = False  # every dialogue needs a throwaway folder
    pays_own_calls: bool = False  # its model proxy spends and charges the allowance
    reports_cost: bool = False  # its replies have a cost even if no prices are set
    bookkeeping: Sequence[str] = ()  # globs of the files that its program writes for itself
    recorded_trials: int = 0  # a recording's trials a task, the default for --repeats
    overrides: Mapping[str, str] = {}  # earlier texts of `configuration`, set before `connect`

    def respond(self, request: Request) -> Reply:
        """Raises AgentFailed, TrialError or RunStopped, according to whose fault it is."""
        ...

    def connect(self) -> None:
        """Runs once before the first call. Raises AgentUnavailable with the remedy."""
        return

    def admit(self, task: AgentTask) -> None:
        """Raises TrialSkipped for a task that this agent must not or cannot be given."""
        return

    def default_workspace(self, workspace: Path) -> Path | None:
        """Returns the folder that shapes it where the settings name none, given the run's."""
        return workspace if self.always_in_folder else None

    def folder_place(self) -> AbstractContextManager[Path | None]:
        """Reserves the path at which one dialogue's folder must be made. None: anywhere."""
        return nullcontext()

    def linked_folders(self) -> Sequence[Path]:
        """Lists the folders outside the workspace into which its program follows links."""
        return ()

    def configuration(self) -> dict[str, str]:
        """Returns what shapes it outside its workspace, as named texts that hold no key."""
        return {}

    def sources(self) -> Sequence[Path]:
        """Lists the files that the agent is made of, so that `--resume` notices an edit."""
        return ()

    def describe(self) -> dict[str, Any]:
        """Facts for the run file, asked for after the run: `model`, `versions` and the like."""
        return {}

    def close(self) -> None:
        """Ends whatever is still running. Also called on Ctrl-C, with calls in flight."""
        return
