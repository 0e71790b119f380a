"""Builds the dialogue of a piece of work, and the steps of scripted agents."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from skills_eval.common.text import Text
from skills_eval.dimensions.work.end_state import SUBFOLDER, EndState
from skills_eval.model.dimension import Draw
from skills_eval.model.folder import Files, Folder
from skills_eval.model.task import Dialogue, Step, Turn
from skills_eval.model.transcript import ToolCall, Transcript
from skills_eval.model.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Work(Dialogue):
    """A dialogue in a folder, with the steps of agents that must pass or fail it."""

    habits: Mapping[str, Sequence[Step]] = field(default_factory=dict)
    also_right: Sequence[Sequence[Step]] = ()
    also_wrong: Sequence[Sequence[Step]] = ()


def shell(*lines: str) -> ToolCall:
    """Returns a call of the lent shell that runs these lines in the task's subfolder."""
    return ToolCall("shell", {"command": "\n".join([f"cd {SUBFOLDER}", *lines])})


def write(path: str, text: str) -> str:
    """Returns a line for `shell` that creates or replaces a file in a folder that exists."""
    return f"printf %s {shlex.quote(text)} > {shlex.quote(path)}"


def work(
    draw: Draw,
    prompt: str,
    *,
    files: Files,
    grade: Callable[[EndState], Verdict],
    reference: Sequence[Step],
    habits: Mapping[str, Sequence[Step]],
    also_right: Sequence[Sequence[Step]] = (),
    also_wrong: Sequence[Sequence[Step]] = (),
    follow_ups: Sequence[Turn] = (),
    prepare: Callable[[Folder], AbstractContextManager[object]] | None = None,
) -> Work:
    """Returns the work, with its files in a subfolder that the prompt then names.

    `habits` has the steps of an agent that is right but for that habit, and must fail with it.
    The first is the near miss. `also_right` and `also_wrong` are other ways to pass and to fail.
    """

    def graded(transcript: Transcript) -> Verdict:
        if transcript.folder is None:
            return Verdict("skipped", None, Text("dimensions.work.folder_gone"))
        return grade(EndState(transcript.folder, transcript))

    place = draw.say(
        f"Everything for this job is in the folder `{SUBFOLDER}/`; paths are relative to it.",
        f"这件事要用的东西都在 `{SUBFOLDER}/` 文件夹里，提到的路径都相对于它。",
    )
    return Work(
        f"{prompt}\n\n{place}",
        graded,
        follow_ups,
        reference=reference,
        near_miss=next(iter(habits.values())),
        files={f"{SUBFOLDER}/{path}": content for path, content in files.items()},
        prepare=prepare,
        habits=habits,
        also_right=also_right,
        also_wrong=also_wrong,
    )
