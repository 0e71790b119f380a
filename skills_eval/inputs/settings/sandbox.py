"""Settings of the sandbox: its limits, and what it lets through. A suite can grant nothing."""

from typing import Annotated

from msgspec import Meta, field

from skills_eval.inputs.settings.section import Section

Name = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
Host = Annotated[str, Meta(pattern=r"^[\w*.-]+(:[0-9]{1,5})?$")]


class Grant(Section):
    """Paths are absolute, begin with `~`, or are relative to the workspace."""

    read: list[Name] = []
    write: list[Name] = []
    env: list[Name] = []  # names of variables to pass on
    programs: list[Name] = []  # names on PATH, or paths
    network: bool = False


class CommandGrant(Grant, kw_only=True):
    # Any suite can reuse an id, so a grant holds only for the command that it was written for.
    command: list[str] | str


class SkillGrant(Section):
    """What a skill needs in a throwaway folder. Paths are written as in a `Grant`."""

    read: list[Name] = []
    write: list[Name] = []
    env: list[Name] = []  # names of variables to pass on
    hosts: list[Host] = []  # `api.example.com`, `*.example.com` or `host:port`


class SandboxSettings(Section):
    allow_unconfined: bool = False  # run others' scripts even where the system enforces nothing
    memory_mb: Annotated[int, Meta(ge=64, le=2**24)] = 2048
    output_mb: Annotated[int, Meta(ge=1, le=1024)] = 16
    file_mb: Annotated[int, Meta(ge=1, le=2**24)] = 1024
    processes: Annotated[int, Meta(ge=1, le=100_000)] = 64
    disk_mb: Annotated[int, Meta(ge=1, le=2**24)] = 2048  # what one trial may add to its folder
    workspace_mb: Annotated[int, Meta(ge=1, le=2**24)] = 500  # the most that is copied for a trial
    leave_out: list[Name] = []  # globs of workspace paths that are not copied
    skills: dict[str, SkillGrant] = {}  # by skill name
    agent: Grant = field(default_factory=Grant)  # for `script:`
    tests: dict[str, CommandGrant] = {}  # by test id
