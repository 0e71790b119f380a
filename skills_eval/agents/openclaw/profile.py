"""Reads what shapes an agent outside its workspace."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from skills_eval.agents.openclaw.installation import Installation, Json
from skills_eval.agents.openclaw.provider import Model
from skills_eval.agents.openclaw.skills import add_skills
from skills_eval.agents.programs.home import HomeFiles
from skills_eval.inputs.settings.sandbox import SandboxSettings


@dataclass(frozen=True, slots=True)
class Profile:
    """It holds no key, so it can go to a cluster's workers."""

    sections: dict[str, Json]  # in which extra skill folders lead to their copies
    home_files: HomeFiles
    variable_names: frozenset[str]  # of those that the user's OpenClaw has a value for

    def portable(self) -> "Profile":
        """Returns a copy that needs none of this machine's files or auth profiles."""
        section = self.sections["model"]
        unpinned = {"model": section | {"model": str(Model.parse(section["model"]))}}
        return Profile(self.sections | unpinned, self.home_files.portable(), self.variable_names)


def read_profile(
    installation: Installation,
    agent_id: str,
    sections: dict[str, Json],
    limits: SandboxSettings,
    without_skills: Sequence[str],
) -> Profile:
    sections, workspace = deepcopy(sections), installation.workspace_of(agent_id)
    files = HomeFiles(workspace, limits, without_skills)
    add_skills(files, installation, agent_id, workspace, sections["skill settings"])
    names = frozenset(name for name, value in installation.variables.items() if value)
    return Profile(sections, files, names)
