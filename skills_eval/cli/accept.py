"""`accept`: makes a run the standard that the regression gate holds the agent to."""

from argparse import Namespace

from skills_eval.cli.output import tell
from skills_eval.common.text import Text, render
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.run.stored import accept
from skills_eval.scoring.naming import some
from skills_eval.scoring.retrials import tally
from skills_eval.store.runs import Store

_NAMED = 10


def run(args: Namespace) -> ExitCode:
    store = Store(find_workspace(args.workspace))
    chosen = store.load(args.run, args.name)
    if chosen.experiment:
        raise InputError(
            f"Run {chosen.run_id} is of a variant, which cannot be the standard. Make that variant "
            "the agent and run it, or name another run."
        )
    cases, lang = accept(chosen, store).cases, args.lang or chosen.lang
    facts = {"run_id": chosen.run_id, "name": chosen.agent["name"], "suite": chosen.suite}
    tell(render(Text("cli.accepted", tasks=len(cases), **facts), lang))
    critical = chosen.summary.critical_failures
    failing = [name for name, record in cases.items() if not tally(record.trials)[0]]
    if failing := [name for name in failing if name not in critical]:
        tell(render(Text("cli.accepted_failing", ids=some(failing, _NAMED)), lang))
    if critical:
        tell(render(Text("cli.still_critical", ids=some(critical, _NAMED)), lang))
    return ExitCode.DONE
