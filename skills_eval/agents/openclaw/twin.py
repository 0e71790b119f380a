"""What a twin is, and the check that the gateway has exactly that."""

import os
from dataclasses import dataclass
from pathlib import Path

from skills_eval.agents.openclaw.gateway import Gateway
from skills_eval.agents.openclaw.inside import program_line
from skills_eval.agents.openclaw.installation import TWIN_PREFIX, Json, dig
from skills_eval.agents.openclaw.program import Program
from skills_eval.model.errors import AgentUnavailable

# The parts of an agent's entry that shape its answers.
INHERITED = (
    "modelPolicy",
    "params",
    "thinkingDefault",
    "reasoningDefault",
    "fastModeDefault",
    "contextInjection",
    "contextLimits",
    "bootstrapMaxChars",
    "bootstrapTotalMaxChars",
    "embeddedAgent",
    "experimental",
    "skills",
    "skillsLimits",
    "identity",
)
_COSMETIC = {"name", "description", "agentDir"}
# Under an allowlist these have no tools but OpenClaw's. Others bring a shell of their own.
_CONFINED_RUNTIMES = ("auto", "openclaw", "codex")
_LONGEST_ID = 64


def twin_id(agent_id: str) -> str:
    return f"{TWIN_PREFIX}-{agent_id}"[:_LONGEST_ID]


def session_key(agent_id: str) -> str:
    """A new one. The key, not the model field, decides which agent a gateway runs."""
    return f"agent:{agent_id}:{TWIN_PREFIX}-{os.urandom(12).hex()}"


@dataclass(frozen=True, slots=True)
class Twin:
    of: str
    state: Path

    @property
    def id(self) -> str:
        return twin_id(self.of)

    @property
    def folder(self) -> Path:
        """Its own workspace, since OpenClaw seeds files and consolidates memory by workspace."""
        return self.state / f"workspace-{self.id}"

    def entry(self, gateway: Gateway) -> Json:
        """Its entry in OpenClaw's config."""
        real = gateway.entry(self.of)
        model = real.get("model")
        primary = model if isinstance(model, str) else dig(model, "primary")
        entry = {key: real[key] for key in INHERITED if key in real}
        if models := real.get("models"):
            entry["models"] = {name: {**own, "codeMode": False} for name, own in models.items()}
        return entry | {
            # A fallback's answers would be scored under the primary model's name.
            "model": {"fallbacks": []} | ({"primary": primary} if primary else {}),
            "workspace": str(self.folder),
            "cwd": str(self.folder),  # or a default working folder would become readable
            "sandbox": {"mode": "off"},  # and so would a sandbox's mounts
            "tools": {
                "profile": "coding",
                "allow": ["read"],
                "fs": {"workspaceOnly": True},
                "elevated": {"enabled": False},
                "codeMode": False,
            },
            "memory": {"search": {"enabled": False}},  # one trial must not recall another
        }

    def differences(self, gateway: Gateway) -> list[str]:
        """The keys of its entry that are not as they should be."""
        wanted, found = self.entry(gateway), gateway.entry(self.id)
        keys = (wanted.keys() | found.keys()) - _COSMETIC
        return sorted(key for key in keys if wanted.get(key) != found.get(key))

    def fault(self, gateway: Gateway) -> str:
        """What `init` has to put right, or nothing."""
        if self.id not in gateway.agents:
            return "does not exist"
        if (model := gateway.model(self.id)) != gateway.model(self.of):
            return f"has the model {model}, but `{self.of}` has {gateway.model(self.of)}"
        if keys := self.differences(gateway):
            return f"is no longer a read-only copy of `{self.of}`: it differs in {', '.join(keys)}"
        if gateway.workspace(self.id) != self.folder:
            return f"works in {gateway.workspace(self.id)}, not in {self.folder}"
        if self.id in gateway.with_heartbeat:
            return "has a heartbeat, which could send messages"
        return ""

    def refuse_if_faulty(self, gateway: Gateway) -> None:
        refuse_foreign_runtime(gateway, self.of)
        if fault := self.fault(gateway):
            remedy = program_line("init", "--agent", f"openclaw:{self.of}")
            raise AgentUnavailable(
                f"OpenClaw's agent `{self.of}` is only evaluated through its twin, and the twin "
                f"`{self.id}` {fault}. Run: {remedy}"
            )
        refuse_foreign_runtime(gateway, self.id)

    def refuse_other_tools(self, program: Program) -> None:
        """Asks what a new session would get, after every policy, plugin and MCP server."""
        key = session_key(self.id)
        program.call("sessions.create", key=key, agentId=self.id)
        inventory = program.call("tools.effective", sessionKey=key)
        if inventory.get("agentId") != self.id or "groups" not in inventory:
            raise AgentUnavailable(
                f"The gateway does not list the tools of `{self.id}` for its sessions, so it "
                "cannot be verified. Run: openclaw doctor"
            )
        tools = {tool["id"] for group in inventory["groups"] for tool in group["tools"]}
        if others := sorted(tools - {"read"}):
            raise AgentUnavailable(
                f"The gateway gives the twin `{self.id}` real tools: {', '.join(others)}. "
                "Turn off the plugin or setting that adds them."
            )
        if not tools:
            raise AgentUnavailable(
                f"OpenClaw's tool policy denies `read`, which the twin `{self.id}` needs. "
                "Move that rule from `tools` to your agents' own entries."
            )


def refuse_foreign_runtime(gateway: Gateway, agent_id: str) -> None:
    runtime = dig(gateway.agents[agent_id], "agentRuntime", "id")
    if dig(gateway.entry(agent_id), "runtime", "type") == "acp":
        runtime = "acp"
    if runtime not in _CONFINED_RUNTIMES:
        raise AgentUnavailable(
            f"`{agent_id}` runs on the runtime `{runtime}`, whose own tools the gateway does not "
            "list, so a twin cannot be shown to be harmless. Evaluate an agent on OpenClaw's "
            "built-in runtime, or score telemetry alone with --agent none."
        )
