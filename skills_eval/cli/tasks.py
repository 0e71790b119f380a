"""`tasks`: what the agent will be asked, a dialogue a line."""

from argparse import Namespace
from collections.abc import Iterator

import orjson

from skills_eval.cli.evaluate import options_from
from skills_eval.cli.output import Output
from skills_eval.model.errors import ExitCode
from skills_eval.model.message_formats import to_openai
from skills_eval.model.task import CaseTask, CommandTask, GeneratedTask
from skills_eval.run.dialogues import build_dialogues, dialogue_id
from skills_eval.run.generated import fixed_task
from skills_eval.run.setup import Setup, prepare


def _rows(
    task: CaseTask | GeneratedTask, setup: Setup, answers: bool
) -> Iterator[dict[str, object]]:
    for index, dialogue in enumerate(build_dialogues(task, setup.registry)):
        single_turn = not (dialogue.tools or dialogue.follow_ups) and dialogue.files is None
        row: dict[str, object] = {
            "id": dialogue_id(task.id, index),
            "dimension": next(iter(task.dimensions)),
            "family": getattr(task, "family", None),
            "lang": setup.settings.lang,
            "prompt": dialogue.prompt,
        }
        optional = {
            "level": getattr(task, "level", None),
            "real_tools": task.needs_real_tools,
            "twin_of": task.id if index else None,
            "history": [to_openai(message) for message in dialogue.history],
            "follow_ups": len(dialogue.follow_ups),
            "tools": [tool.name for tool in dialogue.tools],
            "reference": dialogue.reference[0]
            if answers and single_turn and dialogue.reference
            else None,
        }
        yield row | {key: value for key, value in optional.items() if value}


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, "json")
    setup = prepare(options_from(args))
    output.spare(setup.plan.files)
    lang = setup.settings.lang
    tasks = [*(fixed_task(slot, lang) for slot in setup.plan.slots), *setup.plan.tasks]
    lines = (
        orjson.dumps(row).decode()
        for task in tasks
        if not isinstance(task, CommandTask)
        for row in _rows(task, setup, args.answers)
    )
    return ExitCode.DONE if output.write("\n".join(lines)) else ExitCode.INCOMPLETE
