"""A run as JUnit XML: a suite for the gates, and one for each dimension."""

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skills_eval.common.text import Lang, Text, printable
from skills_eval.model.run import Gate, Run, TaskResult
from skills_eval.reports.blocks import Callout, abridged, one_line, shown
from skills_eval.reports.content.story import story

_NAME = "smartness-eval"
_MAX_MESSAGE, _MAX_QUOTE = 1_000, 10_000
# JUnit has no element for the last two, so the `type` attribute keeps them apart.
_TAGS = {
    "failed": "failure",
    "error": "error",
    "skipped": "skipped",
    "blocked": "skipped",
    "not_evaluated": "error",
}


def to_junit(run: Run, lang: Lang) -> str:
    suites: defaultdict[str, list[Element]] = defaultdict(list)
    gates = f"{_NAME}.gates"
    outcome = "passed" if run.complete else "error"
    suites[gates].append(_case("complete", outcome, run.incomplete_reason, lang))
    suites[gates] += [_gate(gate, run, lang) for gate in run.gates]
    for result in run.task_results:
        suites[f"{_NAME}.{one_line(result.dimension, lang)}"].append(_trial(result, lang))
    everything = [case for cases in suites.values() for case in cases]
    root = Element("testsuites", _totals(everything), name=_NAME)
    root.set("time", f"{run.duration_seconds:.3f}")
    del root.attrib["skipped"]  # Jenkins' schema allows it only on a suite
    for name, cases in suites.items():
        suite = SubElement(root, "testsuite", _totals(cases), name=name)
        suite.set("timestamp", one_line(run.timestamp[:19], lang))
        if name == gates:
            suite.append(_properties(run, lang))
        for case in cases:
            case.set("classname", name)
        suite.extend(cases)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(name: str, status: str, reason: Text | str, lang: Lang, seconds: float = 0) -> Element:
    case = Element("testcase", name=one_line(name, lang), time=f"{seconds:.3f}")
    if status != "passed":
        message = abridged(one_line(reason, lang), _MAX_MESSAGE)
        SubElement(case, _TAGS[status], type=status, message=message)
    return case


def _gate(gate: Gate, run: Run, lang: Lang) -> Element:
    """Returns a gate's case. A failed regression gate holds the story that leads other reports."""
    case = _case(gate.name, gate.outcome, gate.message, lang)
    if (gate.name, gate.outcome) == ("fail_on_regression", "failed"):
        told = (block for block in story(run) if isinstance(block, Callout))
        case[0].text = "\n\n".join(f"[{shown(b.title, lang)}]\n{shown(b.text, lang)}" for b in told)
    return case


def _trial(result: TaskResult, lang: Lang) -> Element:
    # The first trial keeps the bare id, so that CI follows a test when --repeats changes.
    name = f"{result.id} [{result.trial}]" if result.trial else result.id
    blocked = result.status == "blocked"
    reason = Text("reports.blocked_because", reason=result.reason) if blocked else result.reason
    case = _case(name, result.status, reason, lang, (result.latency_ms or 0) / 1000)
    if result.status in ("failed", "error"):
        parts = {"cause": result.reason, "prompt": result.prompt, "reply": result.reply}
        case[0].text = "\n\n".join(
            f"[{shown(Text(f'reports.{label}'), lang)}]\n{printable(abridged(text, _MAX_QUOTE))}"
            for label, text in parts.items()
        )
    return case


def _totals(cases: list[Element]) -> dict[str, str]:
    tags = Counter(outcome.tag for case in cases for outcome in case)
    return {
        "tests": str(len(cases)),
        "failures": str(tags["failure"]),
        "errors": str(tags["error"]),
        "skipped": str(tags["skipped"]),
        "time": f"{sum(float(case.attrib['time']) for case in cases):.3f}",
    }


def _properties(run: Run, lang: Lang) -> Element:
    values = {
        "notice": Text("reports.example") if run.agent.get("example") else None,
        "run_id": run.run_id,
        "agent": run.agent.get("spec"),
        "suite": run.suite,
        "overall_score": run.overall_score,
        "confidence_interval": run.confidence_interval and list(run.confidence_interval),
        "grade": run.grade,
        "verdict": run.trend_vs_last and run.trend_vs_last.verdict,
    }
    properties = Element("properties")
    for name, value in values.items():
        if value is not None:
            text = one_line(value if isinstance(value, Text) else str(value), lang)
            SubElement(properties, "property", name=name, value=text)
    return properties
