"""`trend`: scores over time."""

from argparse import Namespace

from skills_eval.cli.output import Output, tell
from skills_eval.common.text import render
from skills_eval.inputs.settings.workspace import find_workspace
from skills_eval.model.errors import ExitCode
from skills_eval.model.trend import Series
from skills_eval.reports.formats import FORMATS_WITHOUT_JUNIT, render_trend
from skills_eval.scoring.trend import series
from skills_eval.store.runs import Store
from skills_eval.store.snapshots import SnapshotStore
from skills_eval.workspace.changes import changes_between, describe
from skills_eval.workspace.snapshot import load_snapshot


def _add_changes(found: Series, store: SnapshotStore) -> None:
    """Gives each fall what changed in the agent, where both of its runs have a snapshot."""
    keys = {line.run_id: line.snapshot for line in found.runs}
    for fall in found.falls:
        before = load_snapshot(store, keys[fall.previous_run_id])
        if before and (after := load_snapshot(store, keys[fall.run_id])):
            fall.changes, _ = describe(changes_between(before, after), store.read)


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format, FORMATS_WITHOUT_JUNIT)
    store = Store(find_workspace(args.workspace))
    history = store.history()
    lang = args.lang or (history.lines[-1].lang if history.lines else "en")
    if history.damage:
        tell(render(history.damage, lang))
    lines = [line for line in history.lines if args.name in (None, line.agent)]
    every = series(lines)
    for each in every:
        _add_changes(each, SnapshotStore(store.root))
    text = render_trend(every, output.format, lang, output.on_terminal)
    return ExitCode.DONE if output.write(text) else ExitCode.INCOMPLETE
