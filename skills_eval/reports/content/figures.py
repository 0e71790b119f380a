"""Numbers as every report writes them."""

from skills_eval.common.text import Text, has_message
from skills_eval.model.run import Interval
from skills_eval.model.verdict import Status
from skills_eval.reports.blocks import Bar, Span, Tone, Words

ABSENT = Span("–", "muted")
# Worst first, the order in which trials are listed.
STATUS_TONES: dict[Status, Tone] = {
    "failed": "bad",
    "error": "warn",
    "blocked": "warn",
    "skipped": "muted",
    "passed": "good",
}
# Of comparisons and of gates.
VERDICT_TONES: dict[str, Tone] = {
    "regressed": "bad",
    "improved": "good",
    "no_detectable_change": "plain",
    "not_comparable": "warn",
    "passed": "good",
    "failed": "bad",
    "not_evaluated": "warn",
}


def bar(score: float, interval: Interval | None) -> Bar:
    """Returns a bar in its grade's colour: one for A and B, one for C and one for D."""
    tone: Tone = "good" if score >= 80 else "warn" if score >= 70 else "bad"
    return Bar(score, *(interval or (score, score)), tone)


def between(interval: Interval | None) -> Span:
    return Span(f"{interval[0]:.0f}–{interval[1]:.0f}", "muted") if interval else ABSENT


def arrow(delta: float) -> str:
    if round(delta, 1) == 0:
        return "→ 0.0"
    return f"{'↑' if delta > 0 else '↓'} {delta:+.1f}"


def duration(milliseconds: float, sign: str = "") -> str:
    if abs(milliseconds) < 1000:
        return f"{milliseconds:{sign}.0f} ms"
    return f"{milliseconds / 1000:{sign},.1f} s"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or not amount else f"${max(amount, 0.0001):.4f}"


def reading(name: str, value: float, sign: str = "") -> str:
    """Returns a value of `evidence` in the unit that its name gives."""
    if name.endswith("_ms"):
        return duration(value, sign)
    if name.endswith("_usd"):
        return ("-" if value < 0 else sign) + dollars(abs(value))
    return f"{value:{sign},.2f}".rstrip("0").rstrip(".")


def named(prefix: str, name: str) -> Words:
    """Returns the message for a name, or the name itself, as for a plugin's own metric."""
    return Text(prefix + name) if has_message(prefix + name) else name


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"
