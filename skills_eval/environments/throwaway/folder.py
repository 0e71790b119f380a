"""One trial's folder, in which programs run confined."""

import os
import shlex
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from skills_eval.common.text import Text
from skills_eval.environments.programs.command import Command
from skills_eval.environments.programs.denials import find_denials
from skills_eval.environments.programs.disk import DiskShare
from skills_eval.environments.programs.sandbox import ProgramSandbox
from skills_eval.environments.sandbox.commands import grade
from skills_eval.environments.sandbox.denials import passed_limit, raise_for_failure
from skills_eval.environments.sandbox.policy import home_folder, real
from skills_eval.environments.sandbox.process import Outcome
from skills_eval.environments.throwaway.changes import find_changes
from skills_eval.environments.throwaway.copy import Copy
from skills_eval.model.errors import TrialError
from skills_eval.model.folder import FileChange, Folder
from skills_eval.model.task import CommandTask
from skills_eval.model.verdict import Verdict, failed


class ThrowawayFolder(Folder):
    """Implements `Folder`, whose methods are documented there."""

    def __init__(
        self, copy: Copy, private: Path, sandbox: ProgramSandbox, bookkeeping: Sequence[str]
    ) -> None:
        self.path, self.home, self.tmp = copy.path, private / "home", private / "tmp"
        for folder in (self.home, self.tmp):
            folder.mkdir()
        if sandbox.workspace and sandbox.workspace.is_relative_to(home_folder()):
            # Instructions often name a skill's script as ~/.openclaw/workspace/skills/...
            link = self.home / sandbox.workspace.relative_to(home_folder())
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(self.path)
        self.denials: list[Text] = []
        self._copy = copy
        self._sandbox = sandbox
        self._bookkeeping = bookkeeping
        copied = sum(entry.size for entry in copy.contents.values())
        share = DiskShare([self.path, self.home, self.tmp], sandbox.settings.disk_mb, copied)
        self.disk_is_full = share.is_exceeded

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        timeout: float,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        readable: Iterable[Path] = (),
        writable: Iterable[Path] = (),
        ports: Iterable[int] = (),
    ) -> Outcome:
        command = self._command(
            argv, self.home, env, readable=readable, writable=writable, ports=ports
        )
        return self._run(command, timeout, stdin)

    def changes(self) -> list[FileChange]:
        return find_changes(self._copy, self._bookkeeping)

    def raise_for_limit(self, outcome: Outcome, timeout: float) -> None:
        if outcome.limit:
            raise_for_failure(outcome, self._sandbox.settings, timeout)

    def note_denials(self, output: Outcome | str, argv: Sequence[str] = ()) -> list[Text]:
        found = self._find_denials(output, self._command(argv, self.home))
        known = set(map(repr, self.denials))
        self.denials += [denial for denial in found if repr(denial) not in known]
        return found

    def verify(self, argv: Sequence[str], script: Path, suite: Path, timeout: float) -> Verdict:
        readable, listable = self._sandbox.without_key_files(suite)
        if real(script).is_relative_to(real(suite)):  # the suite's folder may be the home folder
            readable = (*readable, real(script))
        # A new home, so that no settings file that the agent left there steers the grader.
        home = Path(tempfile.mkdtemp(dir=self.home.parent))
        command = self._command(argv, home, _pytest_environment(suite), readable=readable)
        # A pytest that the grader starts on the agent's own tests lists the folders above them.
        above = [path for path in self.path.parents if not real(suite).is_relative_to(path)]
        command = replace(command, listable=[*command.listable, *listable, *above])
        outcome = self._run(command, timeout)
        if limit := passed_limit(outcome, self._sandbox.settings, timeout):
            return failed(limit)
        if outcome.exit_code in (126, 127) and outcome.stderr.startswith(f"{argv[0]}: "):
            raise TrialError(Text("environments.cannot_start", error=outcome.last_words))
        verdict = grade(CommandTask(id="", digest="", dimensions={}, command=[*argv]), outcome)
        # Only the last line counts: an earlier denial may be the agent's code, or harmless.
        if verdict.score == 0 and (denials := self._find_denials(outcome.last_words, command)):
            return Verdict("blocked", None, denials[0])
        return verdict

    def _command(
        self,
        argv: Sequence[str | Path],
        home: Path,
        env: Mapping[str, str] | None = None,
        **access: Any,
    ) -> Command:
        env = {"OPENCLAW_WORKSPACE": str(self.path), **(env or {})}
        return self._sandbox.command(
            argv, cwd=self.path, home=home, tmp=self.tmp, env=env, **access
        )

    def _run(self, command: Command, timeout: float, stdin: bytes = b"") -> Outcome:
        outcome = self._sandbox.run(
            command, timeout=timeout, stdin=stdin, disk_is_full=self.disk_is_full
        )
        # A short program ends before the first sample.
        return replace(outcome, limit="disk") if self.disk_is_full() else outcome

    def _find_denials(self, output: Outcome | str, command: Command) -> list[Text]:
        workspace = self._sandbox.workspace
        if isinstance(output, str):
            return find_denials(output, command, workspace)
        return find_denials(output.stdout + output.stderr, command, workspace, output.refused)


def _pytest_environment(suite: Path) -> dict[str, str]:
    """Returns options that stop pytest from searching above the suite, where it cannot read."""
    suite = real(suite)
    own_settings = suite / "pytest.ini"
    options = ["-c", str(own_settings) if own_settings.is_file() else os.devnull]
    options += [f"--rootdir={suite}", f"--confcutdir={suite}", "-p", "no:cacheprovider"]
    return {"PYTEST_ADDOPTS": shlex.join(options)}
