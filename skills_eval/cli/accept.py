"""`accept`: makes a run the standard that the regression gate holds the agent to."""

from argparse import Namespace

from skills_eval.cli.output import tell
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.run.stored import accept
from skills_eval.store.runs import Store


def run(args: Namespace) -> ExitCode:
    store = Store(find_workspace(args.workspace))
    chosen = store.load(args.run, args.name)
    if chosen.experiment:
        raise InputError(
            f"Run {chosen.run_id} is of a variant, which cannot be the standard. Make that variant "
            "the agent and run it, or name another run."
        )
    tasks = accept(chosen, store)
    facts = {"run_id": chosen.run_id, "name": chosen.agent["name"], "suite": chosen.suite}
    tell(render(Text("cli.accepted", tasks=tasks, **facts), args.lang or chosen.lang))
    if failed := chosen.summary.critical_failures:
        tell(render(Text("cli.still_critical", ids=failed[:10]), args.lang or chosen.lang))
    return ExitCode.DONE
