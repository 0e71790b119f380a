"""Puts the standard set to a model that has no endpoint, through text that is passed by hand.

`next` prints open conversations under ids that tell nothing of the task. `answer` reads replies
from standard input, each below a line `=== ID`. `score` grades what has been answered.
Twins go to different shards, so that no reader sees both.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import mean

from benchmarks.measure import print_table
from skills_eval.common.digest import digest
from skills_eval.common.text import LANGUAGES, Lang
from skills_eval.inputs.settings.options import Options
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.dimension import LEVELS
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.run import TaskResult
from skills_eval.model.transcript import Message
from skills_eval.run.generated import fixed_task
from skills_eval.run.setup import prepare
from skills_eval.run.trial import Trial

PAGE = 12_000  # characters printed at a time


class RelayAgent(Agent):
    """A reply is filed under the conversation that it answers, so an edited task is asked again."""

    live = False

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.open: dict[str, Sequence[Message]] = {}

    def respond(self, request: Request) -> Reply:
        reply = self.folder / digest(request.messages)[:8]
        if not reply.exists():
            self.open[request.dialogue_id] = request.messages
            raise TrialSkipped
        return Reply([Message("assistant", reply.read_text(encoding="utf-8"))])


def _play(agent: RelayAgent, lang: Lang) -> list[TaskResult]:
    setup = prepare(Options(agent="none", lang=lang))
    with closing(setup.worker("relay")) as worker:
        worker.add_agent(setup.variant, agent)
        tasks = (fixed_task(slot, lang) for slot in setup.plan.slots)
        return [worker.run(Trial(task, setup.variant)) for task in tasks]


def _print_next(agent: RelayAgent, results: list[TaskResult], shard: int, shards: int) -> None:
    by_level = sorted(results, key=lambda result: result.level)
    position = {result.id: index for index, result in enumerate(by_level)}
    mine = [
        messages
        for name, messages in agent.open.items()
        if (position[name.removesuffix(".twin")] + name.endswith(".twin")) % shards == shard
    ]
    print(f"{len(mine)} conversations are open.")
    printed = 0
    for messages in sorted(mine, key=lambda messages: (-len(messages), digest(messages))):
        earlier = digest(messages[:-2])[:8]
        shown = messages[-1:] if (agent.folder / earlier).exists() else messages
        text = "" if shown is messages else f"(continues {earlier}, after your reply)\n"
        text += "\n".join(f"[{message.role}]\n{message.content}" for message in shown)
        if printed and printed + len(text) > PAGE:
            break
        printed += len(text)
        print(f"\n=== {digest(messages)[:8]}\n{text}")


def _print_scores(results: list[TaskResult]) -> None:
    for result in results:
        if result.status not in ("passed", "skipped"):
            print(f"{result.id}: {result.reason}")
    rows = []
    for level in LEVELS:
        if scored := [r for r in results if r.level == level and r.score is not None]:
            passed = sum(result.status == "passed" for result in scored)
            score = mean(result.score or 0 for result in scored) * 100
            rows.append([level, len(scored), passed, f"{score:.1f}"])
    print()
    print_table(["Level", "Tasks", "Passed", "Score"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where replies are kept")
    parser.add_argument("action", choices=("next", "answer", "score"))
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    parser.add_argument("--shard", type=int, default=0)
    parser.add_argument("--shards", type=int, default=1)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.action == "answer":
        parts = re.split(r"^=== ([0-9a-f]{8}) *$", sys.stdin.read(), flags=re.MULTILINE)
        for name, reply in zip(parts[1::2], parts[2::2], strict=True):
            if not (args.folder / name).exists():  # no second try
                (args.folder / name).write_text(reply.strip(), encoding="utf-8")
    agent = RelayAgent(args.folder)
    results = _play(agent, args.lang)
    if args.action == "score":
        _print_scores(results)
    else:
        _print_next(agent, results, args.shard, args.shards)


if __name__ == "__main__":
    main()
