"""The HTML report in Chromium. A page of the test's own holds it in a frame and works it."""

import html
import json
import os
import re
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace

from skills_eval import evaluate_variants
from skills_eval.common.text import printable
from skills_eval.model.transcript import Message, ToolCall
from skills_eval.reports.content.variants import variants_report
from skills_eval.reports.formats import render_report, render_run
from tests.reports import harbour

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--enable-logging=stderr", "--virtual-time-budget=20000"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
DRIVER = """<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
<iframe src="report.html" width="360" height="600"></iframe><output></output>
<script>onload = async () => {
  console.error("the console is heard");
  const frame = document.querySelector("iframe"), seen = {};
  let page = frame.contentDocument;
  const one = (query) => page.querySelector(query);
  const after = (target, event, act) => new Promise((resolve) => {
    target.addEventListener(event, resolve, {once: true});
    act();
  }).then(() => page = frame.contentDocument);
  const follow = (query) => after(frames[0], "hashchange", () => one(query).click());
  const reload = () => after(frame, "load", () => frames[0].location.reload());
  const open = (address) => after(frame, "load", () => frame.src = address);
  const inSight = (query) => {
    const {top, right} = one(query).getBoundingClientRect();
    return top >= -1 && top < 600 && right <= 360;
  };
  const texts = (query) => [...page.querySelectorAll(query)].map((each) => each.textContent);
  const choose = (name, value) => {
    one(`#filter-${name}`).value = value;
    one(`#filter-${name}`).dispatchEvent(new Event("input"));
    return texts(".trial > summary > code");
  };
  STEPS
  document.querySelector("output").textContent = JSON.stringify(seen);
};</script>"""
PHONE_STEPS = """
  seen.title = page.title;
  seen.first = one("#showing").textContent;
  seen.quotes = texts(".pair pre");
  seen.turns = texts(".trial:first-child pre");
  one("#show-more").click();
  seen.more = one("#showing").textContent;
  seen.failed = choose("status", "failed");
  seen.searched = choose("text", "WRONG-3");
  seen.byTool = choose("text", "look_up");
  seen.none = choose("kind", "command");
  seen.closed = one(".details").offsetHeight;
  one(".opener").click();
  seen.signals = one(".details").innerText;
  await follow("[href='#dimension=planning']");
  seen.linked = texts(".trial > summary > code");
  choose("dimension", "");
  for (const details of page.querySelectorAll("details")) details.open = true;
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  const table = one(".opener").closest(".table");
  seen.scoresOffScreen = table.scrollWidth - table.clientWidth;
  seen.scripts = page.scripts.length;
  seen.images = page.images.length;
  seen.fetched = frames[0].performance.getEntriesByType("resource").length;
  seen.charts = page.querySelectorAll("svg[role=img]").length;
  seen.background = frames[0].getComputedStyle(page.body).backgroundColor;
"""


def visit(folder, steps, *flags):
    """What the driver saw, the paths that were requested, and the console's messages."""
    requested = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_request(self, *_):
            requested.append(self.path)

    (folder / "driver.html").write_text(DRIVER.replace("STEPS", steps))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/driver.html"
        command = [CHROMIUM, *FLAGS, *flags, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
        try:
            done = subprocess.run(
                [*command, url], capture_output=True, encoding="utf-8", timeout=180
            )
        finally:
            server.shutdown()
    seen = re.search("<output>(.+)</output>", done.stdout)
    assert seen, done.stderr
    # The browser's own chrome:// pages write to the same log.
    console = re.findall(r'CONSOLE[^\]]*\] "(.*)", source: (?!chrome)', done.stderr)
    return json.loads(html.unescape(seen[1])), requested, console


@pytest.mark.parametrize(
    ("lang", "size", "flags", "background"),
    [
        ("en", 20_000, [], "rgb(244, 245, 247)"),
        ("zh", 120, ["--blink-settings=preferredColorScheme=0"], "rgb(15, 18, 23)"),
    ],
    ids=["large-light", "chinese-dark"],
)
def test_the_page_works_offline_on_a_phone(
    regressed, history, markup, tmp_path, lang, size, flags, background
):
    results = regressed.task_results
    results[0].transcripts = [
        [
            Message("user", "0 + 7?"),
            Message("assistant", "", [ToolCall("look_up", {"q": "<b>"}, "1")], reasoning="Hm."),
            Message("tool", "x" * 500, tool_call_id="1"),
            Message("assistant", markup),
        ]
    ]
    filler = replace(results[-1], kind="probe")
    results += [replace(filler, id=f"p{n}") for n in range(size - len(results) - 1)]
    results += [replace(filler, id=markup, kind="command", dimension=markup)]
    regressed.dimensions[markup] = regressed.dimensions["billing"]
    regressed.agent["name"] = markup
    page = render_run(regressed, "html", lang, history([70.0, 72.0, 60.0]), False)
    (tmp_path / "report.html").write_text(page, encoding="utf-8")

    seen, requested, console = visit(tmp_path, PHONE_STEPS, *flags)

    assert console == ["the console is heard"]
    assert requested == ["/driver.html", "/report.html"]
    assert (seen["fetched"], seen["images"], seen["scripts"]) == (0, 0, 2)
    assert seen["title"].endswith(printable(markup))
    assert printable(markup) in seen["quotes"]
    assert seen["turns"] == ["0 + 7?", "Hm.", '{"q": "<b>"}', "x" * 500, printable(markup)]
    assert set(re.findall(r"[\d,]+", seen["first"])) == {"50", f"{size:,}"}
    assert "100" in seen["more"]
    assert seen["failed"] == [f"c{n}" for n in range(8)]
    assert (seen["searched"], seen["byTool"], seen["none"]) == (["c3"], ["c0"], [])
    assert seen["linked"] == [f"c{n}" for n in range(10, 20, 2)]
    assert (seen["closed"], seen["scoresOffScreen"]) == (0, 0)
    assert re.search(r"(Tasks|任务)\s+20\.0", seen["signals"])
    assert (seen["overflow"], seen["charts"], seen["background"]) == (0, 2, background)


OWNER_STEPS = """
  seen.top = texts(".card:first-child > p");
  seen.score = one(".figure").textContent;
  seen.row = [...page.querySelectorAll("tr")].map((row) => row.innerText)
    .find((text) => text.includes("Policy adherence"));
  seen.options = texts("#filter-status option, #filter-kind option");
  seen.showing = one("#showing").textContent;
  await follow(".callout a[href='#case=gate-code']");
  seen.opened = texts(".trial[open] > summary > code");
  seen.tags = texts(".trial .tag");
  seen.conversations = texts(".trial[open] .conversation");
  const link = one(".trial:nth-child(3) .permalink").getAttribute("href");
  await open("report.html?again" + link);
  seen.linked = [texts(".trial[open] > summary > .label"), inSight(".trial[open]")];
  await follow("#show-all");
  seen.flaky = choose("status", "flaky");
  choose("status", "broken");
  choose("text", "KNOTS|");
  seen.literal = one("#showing").textContent;
  choose("text", "HIGH_water");
  await reload();
  seen.reloaded = [one("#filter-status").value, texts(".trial > summary > code"), texts("mark")];
  await open("variants.html");
  seen.grid = [one("#showing").textContent, texts(".cases thead th"), texts(".case")[0]];
  choose("cases", "differing");
  seen.differing = texts(".case code");
  await open("variants.html?again#case=remembers-boat");
  seen.sides = texts(".variants > div").map((text) => text.split("mine?Agent").pop().trim());
  seen.tops = new Set([...one(".variants").children].map((each) => each.offsetTop)).size;
"""


def test_an_owner_reads_a_real_regression_and_its_variants(spoiled, project, tmp_path):
    spoiled.flaky_tasks = ["fees-1"]
    (tmp_path / "report.html").write_text(render_run(spoiled, "html", "en", [], False), "utf-8")
    project.write("AGENTS.md", harbour.GOOD)
    experiment = evaluate_variants("golden.json", variants=["current", "hasty"])
    trials = {
        run.agent["variant"]: [
            *run.task_results,
            *(replace(run.task_results[-1], id=f"more-{n}") for n in range(1988)),
        ]
        for run in experiment.runs
    }
    grid = render_report(variants_report(experiment), "html", "en", False, trials)
    (tmp_path / "variants.html").write_text(grid, "utf-8")

    seen, _, console = visit(tmp_path, OWNER_STEPS)

    assert console == ["the console is heard"]
    retrials = len(spoiled.extra_trials)
    assert seen["top"][1].endswith("Broken cases: 3 book-berth, gate-code, remembers-boat")
    assert seen["top"][-1] == f"9 passed · 3 failed · retrials (unscored): {retrials}"
    assert (seen["score"], seen["showing"]) == (
        f"{spoiled.overall_score:.1f} / 100",
        "Showing 12 of 12",
    )
    counts = {"failed (3)", "passed (9)", "broken (3)", f"gate's retrial, unscored ({retrials})"}
    assert counts <= set(seen["options"])
    assert re.search(r"\s0\.0\s.*100\.0 → 0\.0\s+↓ -100\.0", seen["row"], re.DOTALL)
    assert seen["opened"] == ["gate-code"]
    own = sum(trial.id == "gate-code" for trial in spoiled.extra_trials)
    assert seen["tags"].count("gate's retrial, unscored") == own > 1
    first, twin = seen["conversations"]
    assert re.search("passed contains.*At six", first)
    assert re.search("failed not_contains.*It is 4417", twin)
    assert seen["linked"] == [["trial 2"], True]
    assert (seen["flaky"], seen["literal"]) == (["fees-1"], "Showing 0 of 0")
    assert seen["reloaded"] == ["broken", ["book-berth"], ["high_water"] * 2]
    header = ["Case", "current", "hasty"]
    assert seen["grid"] == ["Showing 50 of 2,000", header, "book-berthpassedfailed"]
    assert seen["differing"] == ["book-berth", "gate-code", "remembers-boat"]
    assert (seen["sides"], seen["tops"]) == (["The Heron.", "The blue one."], 1)


REPEATED_STEPS = """
  seen.counts = texts(".card:first-child > p").pop();
  seen.options = texts("#filter-status option");
  await follow(".callout a[href='#case=gate-code']");
  seen.labels = texts(".trial > summary > .label").slice(0, 2);
  seen.causes = one(".trial[open] > div").textContent.split("不应包含").length - 1;
  seen.about = [one("#about-link").textContent];
  await open("report.html?again#case=gate-code&trial=99");
  seen.about.push(one("#about-link").textContent);
  choose("text", "no such words");
  seen.wayBack = [one("#about-link").hidden, one("#show-all").hidden];
"""


def test_repeated_trials_are_counted_and_numbered_in_chinese(project, chat_server, tmp_path):
    suite = harbour.set_up(project, chat_server(harbour.answer))
    gated = ["--lang", "zh", *suite, "--repeats", 2, "--fail-on-regression"]
    project.run(*gated)
    project.write("AGENTS.md", harbour.HASTY)
    project.run(*gated, "--output", tmp_path / "report.html")

    seen, _, console = visit(tmp_path, REPEATED_STEPS)

    assert console == ["the console is heard"]
    assert seen["counts"].startswith("12 个任务，共 24 次尝试 · 通过 18 · 失败 6")
    assert seen["options"][1:] == ["失败 (6)", "通过 (18)", "已损坏 (3 个用例，6 次尝试)"]
    assert (seen["labels"], seen["causes"]) == (["尝试 0", "尝试 1"], 1)
    assert [text[:13] for text in seen["about"]] == [
        "仅列出 gate-code",
        "本报告中没有链接所指的用例",
    ]
    assert seen["wayBack"] == [True, False]
