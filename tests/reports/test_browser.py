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

from skills_eval.common.text import printable
from skills_eval.model.transcript import Message, ToolCall
from skills_eval.reports.formats import render_run

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--enable-logging=stderr",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
DRIVER = """<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
<iframe src="report.html" width="360"></iframe><output></output>
<script>onload = () => {
  console.error("the console is heard");
  const page = frames[0].document, one = (query) => page.querySelector(query);
  const texts = (query) => [...page.querySelectorAll(query)].map((each) => each.textContent);
  const choose = (name, value) => {
    one(`#filter-${name}`).value = value;
    one(`#filter-${name}`).dispatchEvent(new Event("input"));
    return texts(".trial > summary > code");
  };
  const seen = {title: page.title, first: one("#showing").textContent, quotes: texts(".pair pre")};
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
  one("[data-dimension=planning]").click();
  seen.linked = texts(".trial > summary > code");
  choose("dimension", "");
  for (const details of page.querySelectorAll("details")) details.open = true;
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  seen.scripts = page.scripts.length;
  seen.images = page.images.length;
  seen.fetched = frames[0].performance.getEntriesByType("resource").length;
  seen.charts = page.querySelectorAll("svg[role=img]").length;
  seen.background = frames[0].getComputedStyle(page.body).backgroundColor;
  document.querySelector("output").textContent = JSON.stringify(seen);
};</script>"""


def visit(folder, *flags):
    """What the driver saw, the paths that were requested, and the console's messages."""
    requested = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_request(self, *_):
            requested.append(self.path)

    (folder / "driver.html").write_text(DRIVER)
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

    seen, requested, console = visit(tmp_path, *flags)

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
    assert seen["closed"] == 0
    assert re.search(r"(Tasks|任务)\s+20\.0", seen["signals"])
    assert (seen["overflow"], seen["charts"], seen["background"]) == (0, 2, background)
