import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from skills_eval.common.text import LANGUAGES, render
from skills_eval.inputs.settings.scoring import LatencyScale
from skills_eval.model.evidence import Source, Window
from skills_eval.telemetry.collect import collect
from skills_eval.traces.period import Period
from skills_eval.traces.readers import read_sources
from skills_eval.traces.reading import Reading

END = datetime(2026, 12, 31, tzinfo=UTC)


class Folder:
    """Telemetry files, and what is read from them in the week before END."""

    def __init__(self, path):
        self.path = path

    @staticmethod
    def at(days, seconds=0):
        return (END - timedelta(days=days, seconds=-seconds)).isoformat().replace("+00:00", "Z")

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            lines = ".jsonl" in name
            content = "".join(f"{json.dumps(row)}\n" for row in (content if lines else [content]))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, *sources, days=7, end=END):
        sources = [Source(each, self.path) if isinstance(each, str) else each for each in sources]
        telemetry = collect(sources, Window(end - timedelta(days=days), end), LatencyScale())
        assert all(0 <= metric.score <= 1 and metric.n > 0 for metric in telemetry.metrics.values())
        assert all(metric.source for metric in telemetry.metrics.values())
        self.said = "\n".join(
            render(text, lang)
            for finding in telemetry.findings
            for text in (finding.message, finding.next_step)
            for lang in LANGUAGES
        )
        self.codes = [finding.code for finding in telemetry.findings]
        self.scores = {name: (round(m.score, 3), m.n) for name, m in telemetry.metrics.items()}
        return telemetry

    def turns(self, kind, with_text=True):
        reading = Reading(Period(Window(END - timedelta(days=7), END)), with_text)
        sources = read_sources([Source(kind, self.path)], reading)
        found = [turn for _, turns in sources for turn in turns if turn.time]
        return sorted(found, key=lambda turn: turn.time)

    def expect(self, *sources, **evidence):
        found = self.read(*sources).evidence
        assert {name: found.get(name) for name in evidence} == evidence

    def snapshot(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def in_shanghai():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()
