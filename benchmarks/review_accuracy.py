"""What `review` finds in tau-bench: python -m benchmarks.review_accuracy FILE

FILE is a file of trajectories from sierra-research/tau-bench (MIT). Each conversation is written as
an OpenClaw transcript, with no error marked, and read back. `--show` prints the findings to be
labelled. docs/review.md says how far each half of the tasks shaped the rules.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measure import print_table
from skills_eval.model.evidence import Source, Window
from skills_eval.model.message_formats import read_messages
from skills_eval.review.collect import review_logs
from skills_eval.review.model import Review

END = datetime(2026, 12, 31, tzinfo=UTC)
MOST_SHOWN = 20
HALVES = {"even": [0], "odd": [1], "both": [0, 1]}


def _events(conversation: list[Any]) -> Iterator[dict[str, Any]]:
    for step, said in enumerate(read_messages(conversation)):
        calls = [
            {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.arguments}
            for call in said.tool_calls
        ]
        message = {
            "role": "toolResult" if said.role == "tool" else said.role,
            "content": [{"type": "text", "text": said.content}, *calls],
            "toolCallId": said.tool_call_id,
            "stopReason": "toolUse" if calls else "stop",
        }
        time = END - timedelta(days=1, seconds=-10 * step)
        yield {"type": "message", "timestamp": time.isoformat(), "message": message}


def review_of(conversation: list[Any]) -> Review:
    with TemporaryDirectory() as folder:
        path = Path(folder, "agents/main/sessions/s.jsonl")
        path.parent.mkdir(parents=True)
        path.write_text("".join(f"{json.dumps(event)}\n" for event in _events(conversation)))
        window = Window(END - timedelta(days=7), END)
        return review_logs([Source("openclaw", Path(folder))], window, with_transcripts=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=HALVES, default="odd")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    totals: Counter[bool] = Counter()
    flagged: Counter[bool] = Counter()
    kinds: Counter[str] = Counter()
    for run in json.loads(options.file.read_bytes()):
        if run["task_id"] % 2 not in HALVES[options.half]:
            continue
        review, succeeded = review_of(run["traj"]), run["reward"] == 1
        totals[succeeded] += 1
        flagged[succeeded] += bool(review.findings)
        for group in review.findings:
            for example in group.examples:
                kinds[group.kind] += 1
                if options.show and kinds[group.kind] <= MOST_SHOWN:
                    print(f"## Task {run['task_id']}, trial {run.get('trial', 0)}: {group.kind}")
                    print(f"{group.tool}: {example.evidence}\n")
                    print(example.transcript[-1500:], end="\n\n")
    names = {False: "Failed", True: "Successful"}
    rows = [(name, totals[key], flagged[key]) for key, name in names.items()]
    print_table(["Conversations", "All", "With a finding"], rows)
    print_table(["Kind", "Findings"], kinds.most_common())


if __name__ == "__main__":
    main()
