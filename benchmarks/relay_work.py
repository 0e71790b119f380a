"""Lets a model at a terminal work one hard task, a command at a time.

A process of its own keeps the task's folder and apps alive between the model's invocations. The
two exchange numbered files, so a process that has ended is replaced by one that replays the steps.
"""

import fcntl
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchmarks.rehearsal import message_of, new_factory, play_in_folder
from skills_eval.common.digest import digest
from skills_eval.common.paths import PACKAGE
from skills_eval.common.text import Lang, render
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import TrialEnded
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Message, ToolCall
from skills_eval.run.generated import Slot
from skills_eval.run.setup import prepare

IDLE_SECONDS = 300
_POLL_SECONDS = 0.05
_FINISHED = "The task is finished."


class Outcome(msgspec.Struct):
    passed: bool
    reason: str
    habit: str
    calls: int


@dataclass(frozen=True, slots=True)
class Assignment:
    """One dialogue of a hard task. Its name tells nothing of the task, and changes with it."""

    name: str
    slot: Slot
    twin: int
    dialogue: Dialogue


def assignments(lang: Lang) -> list[Assignment]:
    """Returns the standard set's hard tasks, in the order of the plan."""
    slots = prepare(Options(agent="none", lang=lang, mode="standard")).plan.slots
    return [
        Assignment(digest([slot.id, twin, d.prompt, repr(d.files)])[:8], slot, twin, d)
        for slot in slots
        if slot.family.work
        for twin, d in enumerate(slot.family.dialogues(slot.id, lang, slot.level))
    ]


def outcome_of(place: Path) -> Outcome | None:
    file = place / "outcome"
    return msgspec.json.decode(file.read_bytes(), type=Outcome) if file.exists() else None


def _publish(file: Path, data: bytes) -> None:
    draft = file.with_name(f"{file.name}.draft")
    draft.write_bytes(data)
    draft.rename(file)


@contextmanager
def _lock(place: Path) -> Iterator[bool]:
    """Yields whether the task was free, in which case it is held meanwhile."""
    with (place / "lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def host(place: Path, dialogue: Dialogue) -> None:
    """Plays the dialogue with the steps that appear in `place`, and stores its outcome."""
    calls = 0

    def ask(messages: Sequence[Message]) -> Sequence[Message]:
        nonlocal calls
        _publish(place / f"{calls}.seen", f"[{messages[-1].role}]\n{messages[-1].content}".encode())
        calls += 1
        step, deadline = place / f"{calls}.step", time.monotonic() + IDLE_SECONDS
        while not step.exists():
            if time.monotonic() > deadline:
                sys.exit()
            time.sleep(_POLL_SECONDS)
        return [message_of(msgspec.json.decode(step.read_bytes(), type=str | ToolCall))]

    with _lock(place) as free, new_factory() as factory:
        if not free or outcome_of(place):
            return
        try:
            verdict, _ = play_in_folder(factory, dialogue, ask)
            outcome = Outcome(verdict.ok, render(verdict.reason, "en"), verdict.habit, calls)
        except TrialEnded as ended:
            outcome = Outcome(False, render(ended.reason, "en"), "", calls)
        _publish(place / "outcome", msgspec.json.encode(outcome))


def take_step(place: Path, lang: Lang, step: str | ToolCall) -> str:
    """Sends a command or a message, and returns what the model sees next."""
    place.mkdir(exist_ok=True)
    number = len(list(place.glob("*.step"))) + 1
    if not outcome_of(place):
        _publish(place / f"{number}.step", msgspec.json.encode(step))
    seen, started = place / f"{number}.seen", None
    while not (seen.exists() or outcome_of(place)):
        if started and started.poll():
            sys.exit(f"The task's process failed. See {place / 'log'}.")
        with _lock(place) as free:
            abandoned = free and (started is None or started.poll() is not None)
        if abandoned:
            started = _start_host(place, lang)
        time.sleep(_POLL_SECONDS)
    return seen.read_text(encoding="utf-8") if seen.exists() else _FINISHED


def _start_host(place: Path, lang: Lang) -> subprocess.Popen[bytes]:
    arguments = [str(place.parent), "host", place.name, "--lang", lang]
    with (place / "log").open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "benchmarks.relay", *arguments],
            cwd=PACKAGE.parent,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
