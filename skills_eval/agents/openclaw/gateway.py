"""What the running gateway says that it applies, which a config file alone cannot tell."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from skills_eval.agents.http import is_local, public_address
from skills_eval.agents.openclaw.installation import Json, dig, is_twin, roster
from skills_eval.agents.openclaw.program import Program
from skills_eval.inputs.document import suggest
from skills_eval.model.errors import AgentUnavailable, InputError

TESTED_RELEASE = "2026.9.6"
RELOAD_SECONDS = 20  # a config that was just saved takes a moment to be applied


@dataclass(frozen=True, slots=True)
class Gateway:
    version: str
    port: int
    config: Json  # as written, with secrets masked
    config_files: list[Path]
    agents: dict[str, Json]  # as resolved: workspace, model, runtime
    default_agent: str
    with_heartbeat: set[str]

    def entry(self, agent_id: str) -> Json:
        return roster(self.config).get(agent_id, {})

    def model(self, agent_id: str) -> str:
        return str(dig(self.agents[agent_id], "model", "primary") or "")

    def workspace(self, agent_id: str) -> Path:
        return Path(self.agents[agent_id]["workspace"]).resolve()

    @property
    def own_agents(self) -> list[str]:
        return [name for name in self.agents if not is_twin(name)]

    def refuse_other_address(self, base_url: str | None) -> None:
        url = public_address(base_url) if base_url else None
        if url and not (is_local(url) and urlsplit(url).port == self.port):
            raise AgentUnavailable(
                f"{url} is not this machine's OpenClaw gateway (port {self.port}), so its agent "
                "cannot be verified and might use real tools. Run this on the gateway's machine, "
                "with --agent openclaw and no base URL."
            )

    def choose(self, wanted: str, workspace: Path) -> str:
        """The agent that was named, else the one that works here, else the default one."""
        own = self.own_agents
        if wanted and wanted not in own:
            raise InputError(f"OpenClaw has no agent `{wanted}`. {suggest(wanted, own)}")
        here = [name for name in own if self.workspace(name) == workspace.resolve()]
        candidates = [wanted] if wanted else here or own
        if len(candidates) == 1:
            return candidates[0]
        if self.default_agent in candidates:
            return self.default_agent
        raise InputError(f"Name an agent with --agent openclaw:ID. There are: {', '.join(own)}.")


def _applied_config(program: Program) -> Json:
    deadline = time.monotonic() + RELOAD_SECONDS
    while True:
        snapshot = program.call("config.get")
        if "appliedConfigHash" not in snapshot:
            raise AgentUnavailable(
                "This release of OpenClaw cannot be driven safely: its gateway does not say which "
                "config it applies, so a twin's confinement cannot be verified. Update to "
                f"{TESTED_RELEASE} or later, or score its telemetry alone with --agent none."
            )
        if not snapshot.get("valid"):
            raise AgentUnavailable("OpenClaw's config is not valid. Run: openclaw doctor")
        applied = snapshot["appliedConfigHash"]
        if applied and applied == snapshot.get("configRevisionHash"):
            return snapshot
        if time.monotonic() > deadline:
            raise AgentUnavailable(
                "The gateway has not applied its config as saved. Run: openclaw gateway restart"
            )
        time.sleep(0.5)


def inspect(program: Program) -> Gateway:
    remote = dig(program.home.config, "gateway", "mode") == "remote"
    snapshot = {} if remote else _applied_config(program)
    if remote or Path(snapshot["path"]).resolve() != program.home.config_path:
        raise AgentUnavailable(
            f"The gateway is not the one that {program.home.config_path} sets up on this machine, "
            "and a twin needs its files. Run this on the gateway's machine, as its user."
        )
    with ThreadPoolExecutor() as pool:
        listing, status, system = pool.map(program.call, ["agents.list", "status", "system.info"])
    try:
        return Gateway(
            version=status["runtimeVersion"],
            port=system["port"],
            config=snapshot["sourceConfig"],
            config_files=[Path(name) for name in (snapshot["path"], *snapshot["includedPaths"])],
            agents={agent["id"]: agent for agent in listing["agents"] if "workspace" in agent},
            default_agent="" if listing.get("selectionRequired") else listing["defaultId"],
            with_heartbeat={a["agentId"] for a in status["heartbeat"]["agents"] if a["enabled"]},
        )
    except (KeyError, TypeError) as missing:
        raise AgentUnavailable(
            f"This release of OpenClaw does not report {missing}, so a twin cannot be verified. "
            f"Use {TESTED_RELEASE}, or update smartness-eval."
        ) from None
