"""Known values of real transcripts. Opt in with SMARTNESS_EVAL_DATA=DATA.

DATA holds `claude-code/`, and `openclaw/samples/` and `agents-and-traces/samples/` are
in it or beside it.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from skills_eval.model.evidence import Source

DATA = os.environ.get("SMARTNESS_EVAL_DATA", "")
pytestmark = pytest.mark.skipif(not DATA, reason="SMARTNESS_EVAL_DATA is not set")


def find(name):
    places = (base / name for base in (Path(DATA), Path(DATA, "data"), Path(DATA, "..")))
    return next(place for place in places if place.is_dir())


@pytest.mark.parametrize("release", ["2026.3.24", "2026.7.35", "2026.9.6"])
def test_openclaw(folder, release):
    source = Source("openclaw", find("openclaw/samples") / release / "state-dir")
    evidence = folder.read(source, end=datetime(2027, 1, 3, tzinfo=UTC)).evidence
    known = {"turns": 14, "tool_calls": 9, "tool_failures": 4, "provider_errors": 3}
    known |= {"total_tokens": 19_950, "cost_usd": 0.07125, "cron_failing_jobs": 1}
    assert {name: evidence[name] for name in known} == known
    assert "“failing-job” is failing" in folder.said
    assert "telemetry_damaged" not in folder.codes


def test_claude_code(folder):
    source = Source("claude-code", find("claude-code"))
    evidence = folder.read(source, end=datetime(2025, 9, 8, tzinfo=UTC)).evidence
    known = {"tool_calls": 33, "tool_failures": 4, "model_messages": 27, "total_tokens": 492_727}
    assert {name: evidence[name] for name in known} == known
    assert "telemetry_damaged" not in folder.codes


@pytest.mark.parametrize(
    ("kind", "name", "counts"),
    [
        ("otel", "otlp-pydantic-ai.jsonl", (5, 9, 1, 4, 1, 960)),
        ("otel", "otlp-pydantic-ai-no-content.jsonl", (1, 2, 0, 1, 0, 240)),
        ("otel", "otlp-openinference-openai-agents.jsonl", (2, 4, 0, 2, 1, 480)),
        ("codex", "", (3, 7, 1, 4, 1, 720)),
    ],
)
def test_traces_and_codex(folder, kind, name, counts):
    source = Source(kind, find("agents-and-traces/samples") / name)
    evidence = folder.read(source, end=datetime(2027, 1, 3, tzinfo=UTC)).evidence
    names = "turns model_requests provider_errors tool_calls tool_failures total_tokens"
    assert tuple(evidence[name] for name in names.split()) == counts
    assert "telemetry_damaged" not in folder.codes


def test_claude_codes_cost(folder):
    path = find("agents-and-traces/samples") / "claude-transcript-cost-state.jsonl"
    telemetry = folder.read(Source("claude-code", path), end=datetime(2027, 1, 3, tzinfo=UTC))
    assert telemetry.evidence == {"cost_usd": 0.004848}
