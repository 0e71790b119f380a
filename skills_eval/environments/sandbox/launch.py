"""One run of one script, and the ways to confine it that need only a command line."""

import json
import sys
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skills_eval.common.text import Text
from skills_eval.environments.sandbox.policy import Policy
from skills_eval.environments.sandbox.process import Limits, Outcome, run_process
from skills_eval.inputs.settings.sandbox import SandboxSettings

SANDBOX_EXEC = Path("/usr/bin/sandbox-exec")


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch:
    script: Path
    arguments: Sequence[str]
    named_by_user: bool  # then the script is readable wherever it lies
    stdin: bytes
    timeout: float
    workspace: Path
    scratch: Path
    policy: Policy
    settings: SandboxSettings
    stop: threading.Event

    @property
    def argv(self) -> list[str]:
        return [str(self.script), *self.arguments]

    @property
    def environment(self) -> dict[str, str]:
        own = dict.fromkeys(("HOME", "TMPDIR"), str(self.scratch))
        return own | {"OPENCLAW_WORKSPACE": str(self.workspace)} | self.policy.environment

    @property
    def limits(self) -> Limits:
        return Limits(self.settings.output_mb, self.settings.memory_mb, self.settings.processes)


class Unconfined:
    """Runs a script with only a clean environment and limits, where the kernel has no more."""

    def enforced(self) -> list[Text]:
        return [Text("environments.enforced_nothing")]

    def run(self, launch: Launch) -> Outcome:
        return run_process(
            [*self._wrapper(launch), sys.executable, *launch.argv],
            stdin=launch.stdin,
            timeout=launch.timeout,
            cwd=launch.workspace,
            env=launch.environment,
            limits=launch.limits,
            stop=launch.stop,
        )

    def close(self) -> None:
        pass

    def _wrapper(self, launch: Launch) -> list[str]:
        return []


class Seatbelt(Unconfined):
    """Confines a script on macOS with `sandbox-exec`. This has not been run on a Mac."""

    def enforced(self) -> list[Text]:
        return [
            Text("environments.enforced_files", by="sandbox-exec"),
            Text("environments.enforced_macos"),
        ]

    def _wrapper(self, launch: Launch) -> list[str]:
        return [str(SANDBOX_EXEC), "-p", seatbelt_profile(launch)]


def seatbelt_profile(launch: Launch) -> str:
    policy = launch.policy
    writable = [launch.scratch, *policy.writable, Path("/dev/null")]
    script = [launch.script] if launch.named_by_user else []
    # A framework build's `python3` starts the real interpreter from inside its prefix.
    interpreter = Path(sys.base_prefix, "Resources").resolve()
    rules = [
        '(version 1) (deny default) (import "system.sb")',
        "(allow process-fork sysctl-read file-read-metadata)",
        "(allow signal (target same-sandbox))",
        f"(allow process-exec {_below([*policy.programs, interpreter])})",
        f"(allow file-read* {_below([*policy.readable, *writable, *script, interpreter])})",
        f"(allow file-write* {_below(writable)})",
    ]
    if policy.listable:
        folders = f"(vnode-type DIRECTORY) (require-any {_below(policy.listable)})"
        rules.append(f"(allow file-read-data (require-all {folders}))")
    if policy.network:
        resolver = '(literal "/private/var/run/mDNSResponder")'
        rules.append(f"(system-network) (allow network-outbound (remote ip) {resolver})")
        rules.append("(allow network-inbound network-bind (local ip))")
    return "\n".join(rules)


def _below(paths: Iterable[Path]) -> str:
    return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in paths)
