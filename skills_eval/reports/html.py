"""Blocks as one offline page. Its policy lets only its own style and script run."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from skills_eval.common.text import Lang, Text
from skills_eval.model.dimension import title
from skills_eval.model.run import TaskResult
from skills_eval.reports import blocks, charts
from skills_eval.reports.content.figures import STATUS_TONES
from skills_eval.reports.trials import trials_json

_TEMPLATES = Path(__file__).with_name("templates")


@cache
def _environment(lang: Lang) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": lambda words: blocks.shown(words, lang),
        "typed": blocks.TYPED.split,
        "kind": lambda block: type(block).__name__,
        "span": blocks.as_span,
    }
    environment.globals |= {
        "say": lambda key, **values: blocks.shown(Text(f"reports.{key}", **values), lang),
        "title": title,
        "charts": charts,
        "marks": blocks.MARKS,
        "tones": STATUS_TONES,
    }
    return environment


def _inline(name: str) -> tuple[Markup, str]:
    """One of our own files, and the hash by which the page's policy allows it."""
    source = (_TEMPLATES / name).read_text(encoding="utf-8")
    return Markup(source), b64encode(sha256(source.encode()).digest()).decode()


def to_html(report: blocks.Report, lang: Lang, trials: Sequence[TaskResult] = ()) -> str:
    style, style_hash = _inline("report.css")
    script, script_hash = _inline("report.js")
    page = _environment(lang).get_template("page.html")
    return page.render(
        report=report,
        lang=lang,
        style=style,
        style_hash=style_hash,
        script=script,
        script_hash=script_hash,
        trials=Markup(trials_json(trials, lang)) if trials else None,
        statuses=Counter(trial.status for trial in trials),
        kinds=Counter(trial.kind for trial in trials),
        dimensions=Counter(name for t in trials for name in t.shares),
    )
