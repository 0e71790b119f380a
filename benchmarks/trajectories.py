"""`tool_calls` against agentevals on tau-bench: python -m benchmarks.trajectories FILE

Needs `pip install agentevals`. Each recorded conversation is matched with its task's reference
actions, in every mode that both define.
"""

import argparse
import os
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
import orjson

from benchmarks.measure import print_table
from skills_eval.grading.checks.tools import ToolCalls
from skills_eval.model.message_formats import read_messages
from skills_eval.model.transcript import ToolCall, Transcript

MODES = {"exact": "strict", "any_order": "superset", "subset": "subset"}  # ours: theirs
ARGUMENTS = {"exact": "exact", "ignore": "ignore", "subset": "superset"}


def one_message_each(calls: list[ToolCall]) -> list[dict[str, Any]]:
    """Their strict mode also compares the turns without calls, so those are left out."""
    functions = [{"name": c.name, "arguments": orjson.dumps(c.arguments).decode()} for c in calls]
    return [{"role": "assistant", "tool_calls": [{"function": f}]} for f in functions]


def verdicts(record: dict[str, Any], mode: str, arguments: str, peer: Any) -> tuple[bool, bool]:
    expected = [ToolCall(a["name"], a["kwargs"]) for a in record["info"]["task"]["actions"]]
    transcript = Transcript(read_messages(record["traj"]))
    calls = [{"name": call.name, "args": call.arguments} for call in expected]
    check = msgspec.convert({"calls": calls, "match": mode, "args_match": arguments}, ToolCalls)
    made = one_message_each(transcript.calls) if mode == "exact" else record["traj"]
    theirs = peer(outputs=made, reference_outputs=one_message_each(expected))
    return check.grade(transcript).ok, bool(theirs["score"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="trajectories recorded by tau-bench")
    records = orjson.loads(parser.parse_args().file.read_bytes())
    os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"
    create = import_module("agentevals.trajectory.match").create_trajectory_match_evaluator
    rows = []
    for mode, arguments in product(MODES, ARGUMENTS):
        # In its subset mode agentevals swaps the two sides, for the arguments too.
        theirs = "subset" if mode == arguments == "subset" else ARGUMENTS[arguments]
        peer = create(trajectory_match_mode=MODES[mode], tool_args_match_mode=theirs)
        differ = [r for r in records if len(set(verdicts(r, mode, arguments, peer))) > 1]
        names = [f"{r['task_id']}/{r['trial']}" for r in differ]
        agree = f"{len(records) - len(differ)}/{len(records)}"
        rows.append([mode, arguments, f"{MODES[mode]}, {theirs}", agree, ", ".join(names)])
    print_table(["`match`", "`args_match`", "agentevals", "Agree", "Differ (task/trial)"], rows)


if __name__ == "__main__":
    main()
