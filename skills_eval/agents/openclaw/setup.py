"""Creates or repairs a twin, and keeps its workspace up to date."""

from dataclasses import dataclass

import orjson

from skills_eval.agents.openclaw import mirror
from skills_eval.agents.openclaw.gateway import Gateway
from skills_eval.agents.openclaw.installation import Json, dig, roster, user_path
from skills_eval.agents.openclaw.program import Program
from skills_eval.agents.openclaw.twin import Twin
from skills_eval.common.text import Text


def refresh_copy(twin: Twin, gateway: Gateway) -> mirror.Selection:
    agent_folder = (
        gateway.entry(twin.of).get("agentDir") or twin.state / "agents" / twin.of / "agent"
    )
    linked = dig(gateway.config, "skills", "load", "allowSymlinkTargets") or []
    selection = mirror.select(
        gateway.workspace(twin.of),
        twin.state,
        user_path(str(agent_folder)),
        [user_path(folder) for folder in linked],
    )
    mirror.synchronize(twin.folder, selection.files)
    return selection


def _replacing(found: object, wanted: object) -> object:
    """A patch is merged into the config, so it needs a null for each key that has to go."""
    if not (isinstance(found, dict) and isinstance(wanted, dict)):
        return wanted
    return {key: _replacing(found.get(key), wanted.get(key)) for key in found | wanted}


@dataclass(frozen=True, slots=True)
class Plan:
    """What `init` would change in OpenClaw."""

    twin: Twin
    gateway: Gateway

    @property
    def is_new(self) -> bool:
        return self.twin.id not in self.gateway.agents

    @property
    def undo(self) -> str:
        return f"openclaw agents delete {self.twin.id}"

    def patch(self) -> Json:
        found, wanted = self.gateway.entry(self.twin.id), self.twin.entry(self.gateway)
        keys = self.twin.differences(self.gateway)
        changes = {key: _replacing(found.get(key), wanted.get(key)) for key in keys}
        agents = self._heartbeat_patch()
        if changes:
            agents["entries"] = agents.get("entries", {}) | {self.twin.id: changes}
        return {"agents": agents}

    def _heartbeat_patch(self) -> Json:
        """A default heartbeat that names no agent runs for all. Switching it off in the twin's
        entry is no remedy: once any entry has a heartbeat block, those without lose theirs."""
        default = dig(self.gateway.config, "agents", "defaults", "heartbeat")
        own = self.gateway.own_agents
        if default is None or any("heartbeat" in self.gateway.entry(name) for name in own):
            return {}
        if default.get("agentId") not in (None, "", self.twin.id):
            return {}
        if len(own) == 1:
            return {"defaults": {"heartbeat": {"agentId": own[0]}}}
        return {"entries": {name: {"heartbeat": {}} for name in own}}

    def side_effects(self) -> list[Text]:
        effects = [Text("agents.openclaw.effect_copy", folder=self.twin.folder)]
        if self._heartbeat_patch():
            effects.append(Text("agents.openclaw.effect_heartbeat"))
        if self.is_new:
            if len(roster(self.gateway.config)) == 1:
                effects.append(Text("agents.openclaw.effect_second_agent", agent=self.twin.of))
            effects.append(Text("agents.openclaw.effect_jobs"))
        return [*effects, Text("agents.openclaw.effect_rewrite")]

    def apply(self, program: Program) -> None:
        refresh_copy(self.twin, self.gateway)
        if self.is_new:
            self._create(program)
        else:
            _patch(program, self.patch())

    def _create(self, program: Program) -> None:
        """`agents add` alone can bring back an id that was deleted: a patch would stop the gateway.

        It makes an agent with every tool, so nothing may wake that one before it is confined.
        """
        twin = self.twin
        if heartbeats := self._heartbeat_patch():
            _patch(program, {"agents": heartbeats})
        program.run("agents", "add", twin.id, "--workspace", str(twin.folder), "--non-interactive")
        entry = twin.entry(self.gateway)
        entry["identity"] = _replacing({"name": twin.id}, entry.get("identity"))
        try:
            _patch(program, {"agents": {"entries": {twin.id: entry}}})
        except BaseException:
            program.start("agents", "delete", twin.id, "--force")
            raise


def _patch(program: Program, patch: Json) -> None:
    program.run("config", "patch", "--stdin", stdin=orjson.dumps(patch))
