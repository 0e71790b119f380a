"""Gives an evaluation the count of each kind of finding, without any text from the logs."""

import shlex
from collections.abc import Sequence

from skills_eval.common.text import Text
from skills_eval.model.evidence import Finding, Source, Telemetry, Window

MOST_STEPS = 20_000  # model requests and tool calls; past that, an evaluation only counts them


def add_review(
    telemetry: Telemetry, sources: Sequence[Source], window: Window, options: Sequence[str]
) -> None:
    """Reviews logs that are small enough to read twice. `options` make `review` read the same."""
    evidence, command = telemetry.evidence, shlex.join(["smartness-eval", "review", *options])
    if not evidence.get("turns"):
        return
    step = Text("review.see_them", command=command)
    if evidence.get("model_requests", 0) + evidence.get("tool_calls", 0) > MOST_STEPS:
        message = Text("review.too_many", count=evidence["turns"])
        telemetry.findings.append(Finding("turns_not_reviewed", message, step))
        return
    from skills_eval.review.collect import review_logs

    review = review_logs(sources, window, with_previous=False)
    counts = {kind: change.count for kind, change in review.kinds.items()}
    had_text = review.turns > review.turns_without_text
    evidence |= {f"review_{kind}": count for kind, count in counts.items() if count or had_text}
    if review.flagged_turns:
        kinds = [
            Text("review.kind_count", kind=Text(f"review.kind_{kind}"), count=count)
            for kind, count in counts.items()
            if count
        ]
        message = Text(
            "review.summary", count=review.flagged_turns, turns=review.turns, kinds=kinds
        )
        telemetry.findings.append(Finding("turns_went_wrong", message, step))
