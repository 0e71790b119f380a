"""Keeps one gateway for one trial after another, and replaces it when it may remember a trial.

A trial's commands have the rights of their gateway, so trials that run at the same time never
share one. Sessions are incognito and the workspace is restored, which leaves what is checked here.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from skills_eval.agents.openclaw.blueprint import Blueprint, Layout
from skills_eval.agents.openclaw.gateway import Gateway
from skills_eval.agents.openclaw.installation import dig
from skills_eval.environments.programs.disk import DiskShare
from skills_eval.environments.sandbox.process import Limit
from skills_eval.environments.throwaway.cleanup import remove
from skills_eval.environments.throwaway.copy import Stamp, scan
from skills_eval.model.agent import Allowance
from skills_eval.model.folder import glob_matcher
from skills_eval.model.transcript import Message

# Earlier releases kept these in a workspace. The sandbox keeps OpenClaw from importing them.
RETIRED_FILES = (".openclaw/workspace-state.json", "openclaw-workspace-state.json")
# What a gateway indexes or caches of a workspace. It notices a change only after a while.
_CACHED = ("MEMORY.md", "USER.md", "memory", "SKILL.md")
# These change nothing in OpenClaw's own databases that a later trial could read.
_STATELESS_TOOLS = """
    read write edit apply_patch ls exec code_mode wait tool_search tool_describe web_fetch
    web_search memory_search memory_get session_status sessions_list sessions_search
    sessions_history
""".split()  # noqa: SIM905
_RUNS_OPENCLAW = re.compile(r"(?<![\w./-])openclaw\s")
# OpenClaw stores a background command as a task, and pauses memory search after a time-out.
_LASTING_RESULT = re.compile("Command still running|memory_search timed out")
_is_database = glob_matcher([".openclaw/**/*.sqlite*", ".npm"], anywhere=False)


def leaves_state(messages: Sequence[Message]) -> bool:
    """Returns whether a turn's tool calls may have stored something inside OpenClaw."""
    calls = [call for message in messages for call in message.tool_calls]
    return any(m.role == "tool" and _LASTING_RESULT.search(m.content) for m in messages) or any(
        call.name not in _STATELESS_TOOLS
        or _RUNS_OPENCLAW.search(str(call.object_arguments.get("command")))
        for call in calls
    )


class Slot:
    """A place for a trial's workspace, with the gateway that works there."""

    def __init__(self, blueprint: Blueprint, root: Path) -> None:
        self.layout = Layout.below(root)
        self.layout.path.mkdir(parents=True)
        self.session = ""  # that of the trial in progress, from its first turn on
        self.request_session = ""  # ours, which changes where a dialogue asks for a new one
        self.must_restart = False
        self._blueprint = blueprint
        self._gateway: Gateway | None = None
        self._cached: dict[str, bytes] = {}
        self._trial = ExitStack()

    def gateway(self, allowance: Allowance) -> Gateway:
        """Returns the trial's gateway. Its first turn starts one, unless the last can serve."""
        if not (self.session and self._gateway and self._gateway.program.running):
            if not self.session:
                self._prepare_workspace()
            cached = self._cached_files()
            if not (self._gateway and self._gateway.program.running and cached == self._cached):
                self._start(allowance)
                self._cached = cached
            assert self._gateway
            self.session = self._gateway.new_session()
            watch = self._gateway.program.ending_processes_in(self.layout.path)
            self._processes = self._trial.enter_context(watch)
            present = sum(stamp[-1] for stamp in scan(self.layout.root).values())
            self._disk = DiskShare(
                [self.layout.root], self._blueprint.sandbox.settings.disk_mb, present
            )
        return self._gateway

    def passed_limit(self) -> Limit:
        """Returns the name of a limit that the trial's commands have passed, if any."""
        return self._processes.limit or ("disk" if self._disk.is_exceeded() else "")

    def end_trial(self) -> None:
        """Removes the trial's scratch files, and ends the gateway if anything else is left."""
        self._trial.close()
        if self.session and self._gateway:
            try:
                remembers = self.must_restart or self._cached_files() != self._cached
                if remembers or any(self._leftover_processes()) or not self._clear_scratch():
                    self.close()
            except OSError:
                self.close()
        self.session, self.must_restart = "", False

    def close(self) -> None:
        gateway, self._gateway = self._gateway, None
        if gateway:
            gateway.close()

    def _prepare_workspace(self) -> None:
        for name in RETIRED_FILES:
            remove(self.layout.path / name)
        # Without it, OpenClaw may take a nearly empty workspace for a lost one, and refuse.
        with suppress(FileExistsError):
            (self.layout.path / "memory").mkdir()

    def _start(self, allowance: Allowance) -> None:
        self.close()
        self._gateway = Gateway(self._blueprint, self.layout, allowance)
        self._files = self._own_files()

    def _cached_files(self) -> dict[str, bytes]:
        """Returns a digest of each file that the gateway may have cached."""
        config, root = self._blueprint.config, self.layout.path
        scopes = (config, config["agents"]["entries"][self._blueprint.agent_id])
        indexes_more = any(dig(scope, "memory", "search", "extraPaths") for scope in scopes)
        is_cached = glob_matcher([*_CACHED, *(["*.md"] if indexes_more else [])])
        digests = {}
        for place in filter(is_cached, scan(root)):
            if (root / place).is_file() and not (root / place).is_symlink():
                with suppress(OSError), (root / place).open("rb") as file:
                    digests[place] = hashlib.file_digest(file, "sha256").digest()
        return digests

    def _leftover_processes(self) -> Iterator[psutil.Process]:
        """Yields the processes that are neither the gateway nor one of OpenClaw's helpers."""
        assert self._gateway
        helpers = f"{self._blueprint.package.root}/dist/"
        for process in self._gateway.program.members() - self._gateway.processes:
            with suppress(psutil.Error):
                if not any(word.startswith(helpers) for word in process.cmdline()):
                    yield process

    def _own_files(self) -> dict[Path, Stamp]:
        return {
            folder / place: stamp
            for folder in (self.layout.home, self.layout.tmp)
            for place, stamp in scan(folder).items()
            if not (folder == self.layout.home and _is_database(place))
        }

    def _clear_scratch(self) -> bool:
        """Removes new files outside OpenClaw's state, and returns whether the rest is unchanged."""
        for path in self._own_files().keys() - self._files.keys():
            if not path.is_relative_to(self.layout.state):
                remove(path)
        return self._own_files() == self._files
