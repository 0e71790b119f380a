"""Shows hard tasks without their names, and scores a reader's guesses of their dimensions."""

from collections.abc import Iterator
from importlib import import_module

from benchmarks.rehearsal import new_factory, rehearse_in_folder, scripts
from benchmarks.relay_work import Assignment, assignments
from skills_eval.common.text import Lang, clip, render
from skills_eval.dimensions.work.task import Work
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.model.dimension import WORK_LEVEL

_LIMITS = {"user": 2000, "assistant": 300, "tool": 700}  # characters shown of each message


def _one_of_each_family(lang: Lang) -> list[Assignment]:
    firsts = {each.slot.family.name: each for each in reversed(assignments(lang))}
    return sorted(firsts.values(), key=lambda each: each.name)


def _description(factory: FolderFactory, assignment: Assignment, lang: Lang) -> Iterator[str]:
    """Yields a passing run and the grader's reasons for failing others, but no habit."""
    task, slot = assignment.dialogue, assignment.slot
    assert isinstance(task, Work)
    reasons = []
    for _, steps, habit in scripts(task, lang):
        if habit is None and steps is not task.reference:
            continue
        fresh = slot.family.dialogues(slot.id, lang, WORK_LEVEL)[assignment.twin]
        verdict, transcript = rehearse_in_folder(factory, fresh, steps)
        if habit is not None:
            reasons.append(render(verdict.reason, lang))
            continue
        yield "A run that passes:"
        for message in transcript.messages:
            commands = "".join(str(c.object_arguments.get("command")) for c in message.tool_calls)
            if words := message.content or commands:
                yield f"[{message.role}] {clip(words, _LIMITS[message.role])}"
    yield "Runs fail for reasons such as these:"
    yield from (f"- {clip(reason, 300)}" for reason in dict.fromkeys(reasons))


def print_quiz(lang: Lang, shard: int, shards: int) -> None:
    chosen = _one_of_each_family(lang)
    print("The dimensions:")
    for name in sorted({each.slot.dimension for each in chosen}):
        meaning = str(import_module(f"skills_eval.dimensions.{name}").__doc__)
        print(f"- {name}: {meaning.partition(': ')[2].partition('. ')[0]}")
    with new_factory() as factory:
        for each in chosen[shard::shards]:
            print(f"\n=== {each.name}", *_description(factory, each, lang), sep="\n")


def print_guess_scores(lang: Lang, text: str) -> None:
    """Scores lines of `ID BEST SECOND`. A task without a line counts as missed."""
    guesses = {words[0]: words[1:3] for words in map(str.split, text.splitlines()) if words}
    chosen, first, either = _one_of_each_family(lang), 0, 0
    for each in chosen:
        guessed = guesses.get(each.name, [])
        first += each.slot.dimension in guessed[:1]
        either += each.slot.dimension in guessed
        if each.slot.dimension not in guessed[:1]:
            print(f"{each.slot.id}: guessed {', '.join(guessed) or 'nothing'}")
    print(f"Of {len(chosen)} tasks, {first} were right at the first guess, {either} within two.")
