import re
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from skills_eval.common.paths import PACKAGE
from skills_eval.model.comparison import Difference
from skills_eval.model.run import RiskFlag
from skills_eval.reports import blocks
from skills_eval.reports.markdown import escape, render_markdown, to_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`*_\\|<>[]()!#&~$-+=.:@ \n\ta1好", "``", "<b>", "&lt;", "www.a.b", "https://a.b", "---"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def structure(page):
    """Every element but text and code."""
    tokens = [each for token in PARSER.parse(page) for each in token.children or [token]]
    return [token.type for token in tokens if token.type not in ("text", "code_inline", "inline")]


def page_of(text):
    table = blocks.Table([blocks.Column("a"), blocks.Column("b")], [blocks.Row([text, "end"])])
    turn = blocks.Turn("tool", text, text)
    content = [
        blocks.Paragraph([text]),
        blocks.Items([blocks.Item(text, "then"), blocks.Item(blocks.Span(text, code=True))]),
        table,
        blocks.Transcripts(text, blocks.Span("1"), text, [turn], [blocks.Step(turn, None)], text),
        blocks.SideBySide(text, blocks.Span("1"), text, [("before", text), ("after", "end")]),
    ]
    report = blocks.Report("Title", blocks.Paragraph(["of"]), [blocks.Section(text, content)])
    return to_markdown(report, "en")


@given(TEXTS.filter(lambda text: text.strip(" \n\t`")))
@example("``` `a`@b")
@example("1. x")
@example("\\|")
def test_text_never_becomes_markup(text):
    page = page_of(text)
    assert structure(page) == structure(page_of("plain"))
    assert len(re.findall("<td>(<code>)?end<", PARSER.render(page))) == 2
    prose = [c.content for t in PARSER.parse(page) for c in t.children or [] if c.type == "text"]
    assert not re.search(r"@|://|www\.|#\d", "\n".join(prose))


@given(TEXTS.map(lambda text: " ".join(text.replace("`", "").split())))
def test_escaped_text_reads_the_same(line):
    [inline] = PARSER.parseInline(escape(line))
    assert "".join(token.content for token in inline.children) == line


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("tool_calls in a.b-c (1.5%)", "tool_calls in a.b-c (1.5%)"),
        ("run `show -o a_b` now", "run `show -o a_b` now"),
        ("请@张三看 #12 :tada:", "请`@`张三看 `#12` `:tada:`"),
    ],
)
def test_the_source_stays_readable(line, written):
    assert escape(line) == written


def test_any_run_fits_a_comment_and_keeps_its_last_section(regressed):
    long = "<&>|" * 5000
    failure = replace(regressed.task_results[0], reply=long, reason=long)
    change = regressed.trend_vs_last
    change.flipped = [replace(change.flipped[0], id=long, reply_after=long, reason=long)] * 2000
    change.also_changed = [Difference(long, long, long)] * 100
    run = replace(
        regressed,
        task_results=[replace(failure, id=f"{n}{long[:900]}") for n in range(20_000)],
        dimensions={f"{n}{long}": regressed.dimensions["reasoning"] for n in range(300)},
        risk_flags=[RiskFlag("code", long, long)] * 100,
        sandbox=["No network."],
    )
    page = render_markdown(run, "en")
    assert len(page) < 50_000
    assert "Cut short" in page
    assert page.endswith("No network.\n\n</details>\n")


def test_nothing_slow_is_imported():
    probe = "import sys, skills_eval.reports.markdown; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], cwd=PACKAGE.parent, text=True)
    assert "skills_eval.reports.markdown" in loaded.split()
    assert not {"rich", "jinja2", "jsonschema", "requests"} & set(loaded.split())
