"""The table of variants, and the sentence that ends it."""

import pytest
from rich.cells import cell_len

from skills_eval.model.comparison import Comparison, DimensionChange, Flip
from skills_eval.model.experiment import Experiment, VariantSummary
from skills_eval.model.transcript import Usage
from skills_eval.reports.content.variants import variants_report
from skills_eval.reports.formats import render_report
from tests.reports.test_content import words

VERDICTS = {1: "improved", 0: "no_detectable_change", -1: "regressed"}


def row(name, delta=None):
    change = delta is not None and Comparison(
        verdict=VERDICTS[(delta > 5) - (delta < -5)],
        overall_delta=delta,
        confidence_interval=(delta - 5, delta + 5),
        p_value=0.01,
    )
    return VariantSummary(
        name=name,
        overall_score=70 + (delta or 0),
        confidence_interval=(55, 100),
        cost_usd=0.3123,
        usage=Usage(12_000_000, 345_678),
        mean_latency_ms=12_340,
        vs_first=change or None,
    )


def table(rows, form="terminal", lang="en"):
    report = variants_report(Experiment(experiment="e1", variants=rows))
    return render_report(report, form, lang, False)


@pytest.mark.parametrize("form", ["terminal", "markdown"])
@pytest.mark.parametrize(
    ("deltas", "sentence"),
    [
        ([10, -20], "v0 did better than now."),
        ([10, 20], "v1, v0 did better than now, and v1 scored highest."),
        ([1, -20], "No variant did measurably better than now, and v1 did worse."),
        ([1, -2], "This run cannot tell v0, v1 apart from now."),
        ([None], "No variant could be compared with now."),
    ],
)
def test_it_ends_in_one_sentence(form, deltas, sentence):
    text = table([row("now"), *(row(f"v{n}", delta) for n, delta in enumerate(deltas))], form)
    assert words(text.strip().splitlines()[-1]) == sentence


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_it_fits_80_columns_with_every_figure_whole(monkeypatch, lang):
    monkeypatch.setenv("COLUMNS", "80")
    rows = [row("current"), row("anthropic:a-model-with-a-very-long-name-20270101", -2.5)]
    lines = table(rows, lang=lang).splitlines()
    assert max(map(cell_len, lines)) <= 80
    [line] = [line for line in lines if "-2.5" in line]
    assert all(figure in line for figure in ("67.5", "55–100", "$0.3123", "12.35M", "12.3 s"))
    source = table([rows[0], row("terse", -2.5)], "markdown", lang).splitlines()
    assert max(cell_len(line) for line in source if line.startswith("|")) <= 80


def test_a_verdict_that_rests_on_one_dimension_says_so():
    other = row("other", 1)
    other.vs_first.verdict = "regressed"
    other.vs_first.dimension_changes = {"planning": DimensionChange(-90, 12, 0.001, True, 100, 10)}
    assert "Planning from 100.0 to 10.0" in words(table([row("now"), other]))


def test_cases_that_only_got_worse_are_named_where_the_test_cannot_tell():
    other = row("other", -4)
    other.overall_score = 50
    other.vs_first.flipped = [Flip("tides", "d", 1, 0, "?", "a", "b", "")]
    text = words(table([row("now"), other]))
    assert "these got worse: tides" in text
    assert "the score weighs the dimensions" in text
