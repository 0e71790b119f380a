"""Relays the tasks of levels 1 and 2 as text: open conversations out, and replies in."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from skills_eval.common.digest import digest
from skills_eval.common.text import Lang
from skills_eval.inputs.settings.options import Options
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.dimension import WORK_LEVEL
from skills_eval.model.errors import TrialSkipped
from skills_eval.model.run import TaskResult
from skills_eval.model.transcript import Message
from skills_eval.run.generated import fixed_task
from skills_eval.run.setup import prepare
from skills_eval.run.trial import Trial

PAGE = 12_000  # characters printed at a time


class RelayAgent(Agent):
    """Files a reply under the conversation that it answers, so an edited task is asked again."""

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


def play(agent: RelayAgent, lang: Lang) -> list[TaskResult]:
    setup = prepare(Options(agent="none", lang=lang))
    with closing(setup.worker("relay")) as worker:
        worker.add_agent(setup.variant, agent)
        tasks = (fixed_task(slot, lang) for slot in setup.plan.slots if slot.level < WORK_LEVEL)
        return [worker.run(Trial(task, setup.variant)) for task in tasks]


def print_next(agent: RelayAgent, results: list[TaskResult], shard: int, shards: int) -> None:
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


def store_replies(folder: Path, text: str) -> None:
    """Stores each reply that stands below a line `=== ID`. There is no second try."""
    parts = re.split(r"^=== ([0-9a-f]{8}) *$", text, flags=re.MULTILINE)
    for name, reply in zip(parts[1::2], parts[2::2], strict=True):
        if not (folder / name).exists():
            (folder / name).write_text(reply.strip(), encoding="utf-8")
