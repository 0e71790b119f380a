"""The sandbox: runs Python scripts under the strongest confinement that the system has."""

import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from skills_eval.common.paths import SKILL_ROOT
from skills_eval.common.text import Text
from skills_eval.environments.sandbox.launch import SANDBOX_EXEC, Launch, Seatbelt, Unconfined
from skills_eval.environments.sandbox.policy import Policy, PolicyBuilder, real
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.inputs.settings.sandbox import Grant, SandboxSettings
from skills_eval.model.errors import RunStopped, TrialBlocked, TrialError

SCRATCH_PREFIX = "smartness-eval-"
NO_GRANT = Grant()


class Confinement(Protocol):
    def enforced(self) -> list[Text]: ...
    def run(self, launch: Launch) -> Outcome: ...
    def close(self) -> None: ...


def strongest_confinement() -> Confinement:
    if sys.platform == "linux":
        from skills_eval.environments.sandbox import linux

        if abi := linux.landlock_abi():
            return linux.Landlock(abi)
    return Seatbelt() if SANDBOX_EXEC.exists() else Unconfined()


class Sandbox:
    """Runs scripts in one workspace. It starts nothing until used, and is safe across threads."""

    def __init__(self, workspace: Path, settings: SandboxSettings) -> None:
        self.workspace = real(workspace)
        self.settings = settings
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._chosen: Confinement | None = None
        self._policies: dict[str, Policy] = {}

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def confines(self) -> bool:
        """Returns whether the kernel enforces anything here."""
        return type(self._confinement) is not Unconfined

    def enforced(self) -> list[Text]:
        settings = self.settings
        limits = Text(
            "environments.enforced_limits",
            memory=settings.memory_mb,
            output=settings.output_mb,
            processes=settings.processes,
        )
        return [*self._confinement.enforced(), Text("environments.enforced_environment"), limits]

    def permits(self, script: Path) -> bool:
        ours = script.is_relative_to(SKILL_ROOT / "scripts")
        return self.confines or ours or self.settings.allow_unconfined

    def policy(self, grant: Grant = NO_GRANT) -> Policy:
        with self._lock:
            if (key := repr(grant)) not in self._policies:
                self._policies[key] = self._builder.policy(grant)
            return self._policies[key]

    def run_script(
        self,
        script: Path,
        arguments: Sequence[str] = (),
        *,
        timeout: float,
        stdin: bytes = b"",
        grant: Grant = NO_GRANT,
        named_by_user: bool = False,
    ) -> Outcome:
        """Runs the script, given by its real path, in the workspace.

        Raises TrialBlocked if it may not start, TrialError if it cannot, and RunStopped once the
        sandbox is closed.
        """
        if self._closed.is_set():
            raise RunStopped("The run was stopped.")
        if not self.permits(script):
            raise TrialBlocked(Text("environments.unconfined"))
        try:
            with scratch_folder() as scratch:
                launch = Launch(
                    script=script,
                    arguments=arguments,
                    named_by_user=named_by_user,
                    stdin=stdin,
                    timeout=timeout,
                    workspace=self.workspace,
                    scratch=real(scratch),
                    policy=self.policy(grant),
                    settings=self.settings,
                    stop=self._closed,
                )
                outcome = self._confinement.run(launch)
        except OSError as error:
            raise TrialError(Text("environments.cannot_start", error=str(error))) from None
        if outcome.limit == "stopped":
            raise RunStopped("The run was stopped.")
        return outcome

    def close(self) -> None:
        """Ends the running scripts and the fork servers."""
        self._closed.set()
        if self._chosen:
            self._chosen.close()

    @property
    def _confinement(self) -> Confinement:
        with self._lock:
            self._chosen = self._chosen or strongest_confinement()
            return self._chosen

    @cached_property
    def _builder(self) -> PolicyBuilder:
        return PolicyBuilder(self.workspace)


@contextmanager
def scratch_folder() -> Iterator[str]:
    folder = tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True)
    try:
        yield folder.name
    finally:
        with suppress(RecursionError):  # a runaway script's nest of folders must not end the run
            folder.cleanup()
