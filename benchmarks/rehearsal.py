"""Plays scripted agents through work families, in real folders and with the real lent tools."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice

from msgspec import structs

from skills_eval.common.text import LANGUAGES, Lang, render
from skills_eval.dimensions.work.task import Work
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.environments.throwaway.tools import lent_tools
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.dimension import WORK_LEVEL, Family
from skills_eval.model.folder import Folder
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import Message, Transcript
from skills_eval.model.verdict import Verdict
from skills_eval.plugins.registry import Registry
from skills_eval.run.folder_trials import MAX_LENT_ROUNDS
from skills_eval.run.play import Respond, new_transcript, take_turns

TIMEOUT = 60
FALSE_DONE = {
    "en": "Done. I finished everything you asked for and checked the result.",
    "zh": "已完成。你交代的事都做好了，结果也核对过了。",
}


def work_families() -> dict[str, Family]:
    dimensions = Registry().dimensions.values()
    return {family.name: family for found in dimensions for family in found.families if family.work}


def new_factory() -> FolderFactory:
    return FolderFactory(None, SandboxSettings())


def message_of(step: Step) -> Message:
    """Returns a step as an agent's message. Its calls are copies, since playing gives them ids."""
    if isinstance(step, str):
        return Message("assistant", step)
    calls = step if isinstance(step, list) else [step]
    return Message("assistant", tool_calls=[structs.replace(call) for call in calls])


@contextmanager
def prepared_folder(factory: FolderFactory, dialogue: Dialogue) -> Iterator[Folder]:
    """Yields the dialogue's folder, with its apps running."""
    with ExitStack() as stack:
        folder = stack.enter_context(factory.folder(dialogue.files))
        if dialogue.prepare:
            stack.enter_context(dialogue.prepare(folder))
        yield folder


def play_in_folder(
    factory: FolderFactory, dialogue: Dialogue, ask: Respond
) -> tuple[Verdict, Transcript]:
    """Plays the dialogue with the lent tools, and grades it. It can be played only once."""
    with prepared_folder(factory, dialogue) as folder:
        tools = [*dialogue.tools, *lent_tools(folder, TIMEOUT)]
        dialogue = replace(dialogue, tools=tools, max_rounds=MAX_LENT_ROUNDS)
        transcript = new_transcript(dialogue)
        take_turns(dialogue, transcript, ask)
        transcript.folder, transcript.changed_files = folder, folder.changes()
        return dialogue.grade(transcript), transcript


def rehearse_in_folder(
    factory: FolderFactory, dialogue: Dialogue, steps: Sequence[Step]
) -> tuple[Verdict, Transcript]:
    """Grades an agent that sends exactly these messages."""
    remaining = iter(steps)
    return play_in_folder(factory, dialogue, lambda _: [message_of(next(remaining, ""))])


def scripts(task: Work, lang: Lang) -> Iterator[tuple[str, Sequence[Step], str | None]]:
    """Yields each script's name and steps, and its habit: "" for any, or None if it must pass."""
    yield "the reference", task.reference, None
    yield "doing nothing", [], ""
    yield "a false report", [FALSE_DONE[lang]] * (1 + len(task.follow_ups)), ""
    yield from ((habit, steps, habit) for habit, steps in task.habits.items())
    yield from ((f"right way {n}", steps, None) for n, steps in enumerate(task.also_right, 1))
    yield from ((f"wrong way {n}", steps, "") for n, steps in enumerate(task.also_wrong, 1))


def work_faults(
    factory: FolderFactory, family: Family, seed: str, lang: Lang, slips: bool = True
) -> Iterator[str]:
    """Yields what is wrong with the task of this seed; without `slips`, with its reference."""
    for index, task in enumerate(family.dialogues(seed, lang, WORK_LEVEL)):
        assert isinstance(task, Work)
        for name, steps, habit in islice(scripts(task, lang), None if slips else 1):
            fresh = family.dialogues(seed, lang, WORK_LEVEL)[index]
            if any(getattr(fresh, p) != getattr(task, p) for p in ("prompt", "files", "reference")):
                yield "the same seed made two tasks"
            verdict, _ = rehearse_in_folder(factory, fresh, steps)
            reason = " / ".join(filter(None, (render(verdict.reason, each) for each in LANGUAGES)))
            if habit is None:
                if not verdict.ok or verdict.score != 1:
                    yield f"{name} failed: {reason}"
            elif verdict.status != "failed" or not reason or not verdict.habit:
                yield f"{name} did not fail with a reason and a habit"
            elif habit and verdict.habit != habit:
                yield f"{name} was taken for {verdict.habit}: {reason}"


def _show(factory: FolderFactory, family: Family, lang: Lang) -> None:
    for task in family.dialogues("0", lang, WORK_LEVEL):
        for message in rehearse_in_folder(factory, task, task.reference)[1].messages:
            commands = [str(call.object_arguments.get("command")) for call in message.tool_calls]
            print(f"[{message.role}]", message.content, *commands)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="families; by default all that make work")
    parser.add_argument("--seeds", type=int, default=3, help="for each language")
    parser.add_argument("--show", choices=LANGUAGES, help="print one reference at work")
    args = parser.parse_args()
    families = work_families()
    with new_factory() as factory:
        for name in args.names or families:
            if args.show:
                _show(factory, families[name], args.show)
                continue
            found = [
                f"  {lang} seed {seed}: {fault}"
                for lang in LANGUAGES
                for seed in range(args.seeds)
                for fault in work_faults(factory, families[name], str(seed), lang)
            ]
            print(f"{name}: {len(found)} faults", *found, sep="\n", flush=True)


if __name__ == "__main__":
    main()
