"""Renders blocks as one offline page, whose policy lets only its own style and script run."""

from base64 import b64encode
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from skills_eval.common.text import Lang, Text, printable
from skills_eval.model.dimension import title
from skills_eval.model.run import TaskResult
from skills_eval.reports import blocks, charts, links
from skills_eval.reports.content.figures import STATUS_TONES
from skills_eval.reports.trials import Trial, grid_of, page_data, trials_of

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("transcript.js", "lists.js", "report.js")


def to_html(
    report: blocks.Report,
    lang: Lang,
    trials: Sequence[TaskResult] | Mapping[str, Sequence[TaskResult]] = (),
) -> str:
    """Returns the page. It ends in a list of trials or, given each variant's, in a grid."""
    style, style_hash = _inline("report.css")
    script, script_hash = _inline(*_SCRIPTS)
    variants, listed = (trials, ()) if isinstance(trials, Mapping) else ({}, trials)
    ids = {printable(result.id) for results in (listed, *variants.values()) for result in results}
    page = _environment(lang, ids).get_template("page.html")
    return page.render(
        report=report,
        lang=lang,
        style=style,
        style_hash=style_hash,
        script=script,
        script_hash=script_hash,
        trials=_trial_list(trials_of(listed, report.labels), lang) if listed else None,
        grid=_grid(variants, lang) if variants else None,
    )


def _environment(lang: Lang, ids: Container[str]) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": lambda words: blocks.shown(words, lang),
        "with_links": lambda text: links.with_links(text, ids),
        "typed": blocks.TYPED.split,
        "kind": lambda block: type(block).__name__,
        "span": blocks.as_span,
    }
    environment.globals |= {
        "say": lambda key, **values: blocks.shown(Text(f"reports.{key}", **values), lang),
        "address": links.address,
        "title": title,
        "charts": charts,
        "marks": blocks.MARKS,
        "first_difference": blocks.FIRST_DIFFERENCE,
    }
    return environment


def _inline(*names: str) -> tuple[Markup, str]:
    """Returns the text of our own files, and the hash by which the page's policy allows it."""
    source = "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)
    return Markup(source), b64encode(sha256(source.encode()).digest()).decode()


def _trial_list(trials: Sequence[Trial], lang: Lang) -> dict[str, object]:
    scored = [trial for trial in trials if not trial.extra]
    statuses = Counter(name for trial in scored for name in (trial.status, *trial.labels))
    counts: dict[str, blocks.Words] = {n: str(statuses[n]) for n in STATUS_TONES if statuses[n]}
    for label in filter(statuses.get, ("broken", "flaky")):  # the rest of the page counts cases
        n, cases = statuses[label], len({trial.id for trial in scored if label in trial.labels})
        counts[label] = Text("reports.cases_and_trials", cases=cases, n=n) if n > cases else str(n)
    return {
        "data": Markup(page_data(lang, trials=trials)),
        "statuses": counts,
        "kinds": Counter(trial.kind for trial in trials),
        "dimensions": Counter(name for trial in scored for name in trial.dimensions),
    }


def _grid(trials: Mapping[str, Sequence[TaskResult]], lang: Lang) -> dict[str, object]:
    cases, variants = grid_of(trials.values()), [printable(name) for name in trials]
    return {
        "data": Markup(page_data(lang, cases=cases, variants=variants)),
        "variants": variants,
        "differing": sum(differs for _, differs, _ in cases),
    }
