"""Puts the standard set to a model that has a terminal but no endpoint.

No id tells anything of its task, and twins go to different shards, so that no reader sees both.

  next           prints open conversations of levels 1 and 2
  answer         reads their replies from standard input, each below a line `=== ID`
  list           prints the ids of the open hard tasks
  show ID        prints one
  run ID         runs the shell command on standard input in that task's folder
  say ID         sends the message on standard input, and prints any next turn
  score          grades what has been finished
  quiz           prints a hard task of each family, with how it passes and fails
  guess          scores guesses of their dimensions: lines of `ID BEST SECOND` on standard input
"""

import argparse
import sys
from pathlib import Path
from statistics import mean

from benchmarks import relay_guesses, relay_text, relay_work
from benchmarks.measure import print_table
from skills_eval.common.text import LANGUAGES, Lang
from skills_eval.model.dimension import WORK_LEVEL
from skills_eval.model.transcript import ToolCall

_ACTIONS = ("next", "answer", "list", "show", "run", "say", "score", "quiz", "guess", "host")


def _print_scores(folder: Path, lang: Lang) -> None:
    results = [
        r for r in relay_text.play(relay_text.RelayAgent(folder), lang) if r.score is not None
    ]
    rows: list[list[object]] = []
    for result in results:
        if result.status != "passed":
            print(f"{result.id}: {result.reason}")
    for level in sorted({result.level for result in results}):
        passed = [result.status == "passed" for result in results if result.level == level]
        rows.append([level, len(passed), sum(passed), "", ""])
    tasks: dict[str, list[relay_work.Outcome | None]] = {}
    for each in relay_work.assignments(lang):
        tasks.setdefault(each.slot.id, []).append(got := relay_work.outcome_of(folder / each.name))
        if got:
            verdict = "passed" if got.passed else f"FAILED ({got.habit}) {got.reason}"
            print(f"{each.name} {each.slot.id}: {got.calls} calls, {verdict}")
    if finished := [[*filter(None, twins)] for twins in tasks.values() if all(twins)]:
        calls = [sum(twin.calls for twin in twins) for twins in finished]
        wins = sum(all(twin.passed for twin in twins) for twins in finished)
        rows.append([WORK_LEVEL, len(finished), wins, sum(calls), f"{mean(calls):.1f}"])
    print(f"\n{len(tasks) - len(finished)} hard tasks are still open.")
    print_table(["Level", "Tasks", "Passed", "Calls", "Calls a task"], rows)


def _print_open_work(folder: Path, lang: Lang, shard: int, shards: int) -> None:
    every = relay_work.assignments(lang)
    # Neighbours in the plan go to different shards, which also parts twins.
    names = [each.name for each in every[shard::shards]]
    print(*sorted(name for name in names if not relay_work.outcome_of(folder / name)), sep="\n")


def _work(action: str, place: Path, lang: Lang) -> None:
    if action in ("show", "host") or not place.exists():
        dialogues = {each.name: each.dialogue for each in relay_work.assignments(lang)}
        if place.name not in dialogues:
            sys.exit(f"There is no task {place.name} in {lang}. `list` prints the ids.")
        place.mkdir(exist_ok=True)
    if action == "show":
        print(f"[user]\n{dialogues[place.name].prompt}")
    elif action == "host":
        relay_work.host(place, dialogues[place.name])
    else:
        text = sys.stdin.read().strip()
        step = ToolCall("shell", {"command": text}) if action == "run" else text
        print(relay_work.take_step(place, lang, step))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where replies and steps are kept")
    parser.add_argument("action", choices=_ACTIONS, metavar="action")
    parser.add_argument("id", nargs="?", default="?")
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    parser.add_argument("--shard", type=int, default=0)
    parser.add_argument("--shards", type=int, default=1)
    args = parser.parse_intermixed_args()
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if args.action == "answer":
        relay_text.store_replies(folder, sys.stdin.read())
    match args.action:
        case "next" | "answer":
            agent = relay_text.RelayAgent(folder)
            relay_text.print_next(agent, relay_text.play(agent, args.lang), args.shard, args.shards)
        case "list":
            _print_open_work(folder, args.lang, args.shard, args.shards)
        case "score":
            _print_scores(folder, args.lang)
        case "quiz":
            relay_guesses.print_quiz(args.lang, args.shard, args.shards)
        case "guess":
            relay_guesses.print_guess_scores(args.lang, sys.stdin.read())
        case _:
            _work(args.action, folder / args.id, args.lang)


if __name__ == "__main__":
    main()
