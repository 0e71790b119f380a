"""Spoils two agents in ordinary ways, and counts what the gate and `--explain` notice.

    python -m benchmarks.spoilings                        # a scripted model, bare
    unshare -rn sh -c 'ip link set lo up && python -m benchmarks.spoilings --openclaw BIN:BIN'
    python -m benchmarks.spoilings --base-url URL --model NAME --edit 'pottery/*/empty-memory'

Each workspace's folder has its files, a drafting model's replies, and two halves of edits.
"""

import argparse
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.measure import print_table
from benchmarks.spoilings.edits import Edit, read_edits, write_workspace
from benchmarks.spoilings.model.server import serving
from benchmarks.spoilings.outcome import COLUMNS, Outcome, counts
from benchmarks.spoilings.owner import CASES, Owner, Player

_HERE = Path(__file__).parent
_LANGUAGES = {"pottery": "en", "tea": "zh"}
_HALVES = ("blind", "tuning")
_BUILT_IN = ("planted_fact", "planted_rule", "planted_skill", "taught_fact")
_ALL_CASES = ("rule-*", "fact-*", "skill-*", *(f"*.{family}.*" for family in _BUILT_IN))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--openclaw", default="", metavar="FOLDERS", help="those of `openclaw` and `node`")
    add("--base-url", help="a model server that plays the agent, in place of the scripted model")
    add("--model", default="scripted", help="the name of its model")
    add("--edit", action="append", metavar="WORKSPACE/HALF/ID", help="with *; run in this order")
    add("--case", action="append", metavar="ID", help="only these cases and tasks, with *")
    add("--keep", type=Path, help="a folder for the runs, whose standards a later call reuses")
    arguments = parser.parse_args()
    if arguments.openclaw and [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("OpenClaw may reach out, so run this in a namespace with loopback alone.")
    return arguments


def _chosen_edits(patterns: Sequence[str]) -> list[tuple[str, str, Edit]]:
    edits = {
        f"{name}/{half}/{edit.id}": (name, half, edit)
        for half in _HALVES
        for name in _LANGUAGES
        if (path := _HERE / name / f"{half}.yaml").exists()
        for edit in read_edits(path)
    }
    chosen = (key for pattern in patterns for key in edits if fnmatchcase(key, pattern))
    return [edits[key] for key in dict.fromkeys(chosen)]


def _draft(owner: Owner, name: str, url: str) -> None:
    """Writes the workspace and drafts its cases, which the bare scripted model proves."""
    write_workspace(_HERE / name / "workspace.yaml", owner.workspace)
    _, drafted = owner.run(Player(url), ["cases", "draft", "-o", CASES])
    kept, dropped = len(drafted["added"]), drafted["unproved"] + drafted["invalid"]
    print(f"{name}: {kept} drafts kept, {dropped} dropped.", file=sys.stderr)
    for each in drafted["untested"]:
        print(f"  Untested: {each['source']}. {each['reason']}", file=sys.stderr)


def _set_standard(owner: Owner, player: Player, options: Sequence[str]) -> None:
    owner.run(player, options)
    code, run = owner.run(player, [*options, "--fail-on-regression"])
    if code:
        raise SystemExit(f"The gate exits with {code} for the agent as it is.")
    failed = [result["id"] for result in run["task_results"] if result["status"] != "passed"]
    print(f"  {len(run['task_results'])} cases and tasks. Failed: {failed}", file=sys.stderr)


def _outcomes(arguments: argparse.Namespace, stack: ExitStack) -> Iterator[Outcome]:
    folder = (arguments.keep or Path(stack.enter_context(TemporaryDirectory()))).resolve()
    urls = {name: stack.enter_context(serving(_HERE / name / "drafts")) for name in _LANGUAGES}
    cases = [word for pattern in arguments.case or _ALL_CASES for word in ("--id", pattern)]
    for name, half, edit in _chosen_edits(arguments.edit or ["*"]):
        player = Player(arguments.base_url or urls[name], arguments.model, arguments.openclaw)
        if edit.tools and not player.openclaw:
            print(f"{name}/{edit.id}: not run. A bare model has no tool policy.", file=sys.stderr)
            continue
        owner, options = Owner(folder / name), ["--lang", _LANGUAGES[name], *cases]
        if not owner.restore("standard"):
            _draft(owner, name, urls[name])
            _set_standard(owner, player, options)
            owner.save("standard")
        code, run = owner.run(player, [*options, "--fail-on-regression", "--explain"], edit)
        (owner.folder / f"{half}-{edit.id}.json").write_bytes(orjson.dumps(run))
        yield Outcome(name, half, edit, code, run)


def main() -> None:
    arguments, done = _arguments(), list[Outcome]()

    def rows(stack: ExitStack) -> Iterator[list[object]]:
        for outcome in _outcomes(arguments, stack):
            done.append(outcome)
            yield outcome.row()

    with ExitStack() as stack:
        print_table(COLUMNS, rows(stack))
    print()
    done.sort(key=lambda each: (each.workspace, each.half))
    groups = groupby(done, lambda each: (each.workspace, each.half))
    header = ("Workspace", "Half", "Noticed", "Named by `--explain`", "False alarms")
    print_table(header, ([*key, *counts(list(group))] for key, group in groups))


if __name__ == "__main__":
    main()
