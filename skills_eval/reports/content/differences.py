"""What else differs between two runs, beside the agent's files and the tasks' results."""

from collections.abc import Iterator

from skills_eval.common.text import Text, clip, has_message
from skills_eval.model.comparison import Comparison
from skills_eval.model.run import Run
from skills_eval.reports.blocks import AFTER, BEFORE, Block, Column, Row, Span, Table, note
from skills_eval.reports.content.figures import named, reading
from skills_eval.reports.content.limits import Limits


def differences(run: Run, change: Comparison, limits: Limits) -> Iterator[Block]:
    rows = []
    for each in change.also_changed[: limits.rows]:
        sides = (Span(clip(side, limits.quote), code=True) for side in (each.before, each.after))
        rows.append(Row([named("reports.differs_", each.what), *sides]))
    if rows:
        yield Table([Column(), Column(BEFORE), Column(AFTER)], rows)
        yield from limits.more(len(change.also_changed), limits.rows)
    moved = [
        Text("reports.pair", name=named("reports.evidence_", name), value=reading(name, delta, "+"))
        for name, delta in change.untested_deltas.items()
        if abs(delta) >= (1 if name.endswith("_ms") else 0.005) and name not in run.dimensions
        if limits.deep or has_message(f"reports.evidence_{name}")
    ]
    if moved:
        yield note(Text("reports.untested", changes=moved))
