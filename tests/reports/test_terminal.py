import re

import pytest
from rich.cells import cell_len

from skills_eval.reports import blocks
from skills_eval.reports.formats import render_run
from skills_eval.reports.terminal import to_terminal

COLOUR = re.compile(r"\x1b\[[\d;]*m")


@pytest.fixture(autouse=True)
def _screen(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("columns", [50, 80, 120])
def test_it_fits_with_a_line_for_each_dimension(regressed, monkeypatch, columns, lang):
    monkeypatch.setenv("COLUMNS", str(columns))
    breakdown = regressed.dimensions["reasoning"].breakdown
    breakdown.telemetry = breakdown.probes = breakdown.tasks
    regressed.dimensions["hallucination_control"] = regressed.dimensions["reasoning"]
    page = render_run(regressed, "terminal", lang, [], False)
    assert max(map(cell_len, page.splitlines())) <= columns
    interval = r".*\d+–\d+" if columns >= 80 else ""
    row = rf"^(Reasoning|推理) +20\.0 {interval} +100\.0 → 20\.0 +\* ↓ -80\.0"
    assert re.search(row, page, re.MULTILINE)


def test_colour_is_for_a_terminal_only(regressed, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b" not in render_run(regressed, "terminal", "en", [], False)
    assert "\x1b[1;31mRegressed" in render_run(regressed, "terminal", "en", [], True)


def test_a_reply_cannot_steer_the_terminal(regressed):
    page = COLOUR.sub("", render_run(regressed, "terminal", "en", [], True))
    assert not re.search("[\x00\x1b\u202e]", page)
    assert r"\x1b[2J" in page
    assert "[bold" in page


def test_a_verdict_that_scrolled_away_is_repeated(regressed, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")

    def last_line():
        return COLOUR.sub("", render_run(regressed, "terminal", "en", [], True)).splitlines()[-1]

    verdict = "Regressed · Broken cases: 8 · Score gate passed · Regression gate failed"
    assert last_line() == f"{regressed.overall_score:.1f} / 100 · {verdict}"
    monkeypatch.setenv("LINES", "500")
    assert "Regressed" not in last_line()


def test_chinese_fills_its_lines_and_loses_nothing():
    sentence = "先看 c1 " + "的对话记录，再运行一次。" * 12
    lines = to_terminal(blocks.Report(sentence, blocks.Paragraph([]), []), "zh", False).splitlines()
    assert "".join(lines) == sentence
    assert all(76 <= cell_len(line) <= 80 and line[0] not in "，。" for line in lines[:-1])


def test_bars_and_sparklines_are_to_scale():
    assert blocks.Bar(55, 30, 79).drawn(10) == ("···", "━━●━━", "··")
    assert blocks.Bar(100, 95, 100).drawn(10) == ("·" * 9, "●", "")
    assert blocks.Spark([0, None, 100]).drawn() == "▁·█"
    assert blocks.Spark([70, 71, 70]).drawn() == "▄▅▄"  # a point of noise is no cliff
