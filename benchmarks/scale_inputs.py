"""Writes a workspace of a given size, with suites and earlier runs, for benchmarks.scale."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

import msgspec
import yaml

from benchmarks.scale_model import code_case
from benchmarks.telemetry_data import END, iso, openclaw_files, text
from skills_eval.model.run import encode_json
from skills_eval.store.history import history_line
from skills_eval.store.runs import Store
from skills_eval.store.snapshots import SnapshotStore, key_of
from skills_eval.workspace.snapshot import load_snapshot

SUITE_FORMATS = ("yaml", "jsonl", "csv", "json")
REMEMBERED = 3  # the cases that need MEMORY.md
_FALLS_EVERY = 20  # runs


@dataclass(frozen=True, slots=True)
class Size:
    """The defaults hold for whatever a series does not vary."""

    cases: int = 30
    files: int = 2000  # a quarter are daily notes, which a snapshot records
    skills: int = 10
    facts: int = 20
    runs: int = 0
    log_mb: int = 0
    agents: int = 0


def _skill(name: str, number: int, random: Random) -> Iterator[tuple[str, str]]:
    front = (
        f"---\nname: {name}\ndescription: {json.dumps(f'Use for {text(random, 150)[:900]}')}\n---"
    )
    code = f"K{number:05}"
    yield "SKILL.md", f"{front}\nThe code of {name} is {code}.\n\n{text(random, 2000)}"
    yield "scripts/run.py", f"print({text(random, 2000)!r})"
    if not number:
        cases = [{"id": f"use-{n}", **code_case(name, code)} for n in range(5)]
        yield "evals/cases.json", json.dumps(cases)


def _files(size: Size, base_url: str) -> Iterator[tuple[str, str]]:
    random, agent = Random(0), {"spec": "openai:m", "base_url": base_url, "workspace": "."}
    variants = [{"name": "current"}, {"name": "terse", "system": "Be brief."}]
    yield "smartness-eval.yaml", json.dumps({"agent": agent, "variants": variants})
    yield "AGENTS.md", "# Rules\n\n- The code of house is K77777.\n"
    yield "MEMORY.md", "".join(f"- The code of fact-{n} is K{n:05}.\n" for n in range(size.facts))
    for n in range(size.skills):
        for name, content in _skill(f"tool-{n}", n, random):
            yield f"skills/tool-{n}/{name}", content
    for n in range(size.files):
        folder = f"projects/{n % 40}" if n % 4 else "memory"
        yield f"{folder}/note-{n}.md", text(random, 1500)


def write_workspace(folder: Path, size: Size, base_url: str) -> None:
    for name, content in _files(size, base_url):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    asked = [(f"fact-{n}", f"K{n:05}") for n in range(REMEMBERED)]
    asked += [(f"thing-{n}", f"thing-{n}"[::-1]) for n in range(REMEMBERED, size.cases)]
    cases = [{"id": topic, **code_case(topic, code)} for topic, code in asked]
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    (folder / "cases.yaml").write_text(yaml.dump(cases, Dumper=yaml.CSafeDumper))
    with (folder / "cases.csv").open("w", newline="") as file:
        rows = ([case["id"], case["input"], json.dumps(case["checks"])] for case in cases)
        csv.writer(file).writerows([["id", "input", "checks"], *rows])


def write_logs(folder: Path, megabytes: int) -> None:
    """Writes a month of OpenClaw's sessions, of which the last has a turn that failed."""
    openclaw_files(folder, megabytes / 1000)
    asked = {"role": "user", "content": "Find fact-0."}
    failed = {"role": "assistant", "content": [], "stopReason": "error", "errorMessage": "Down."}
    events = [
        {"type": "message", "id": str(n), "timestamp": iso(END - 60 + n), "message": message}
        for n, message in enumerate([asked, failed])
    ]
    (folder / "agents/main/sessions/z.jsonl").write_text("\n".join(map(json.dumps, events)) + "\n")


def add_earlier_runs(store: Store, count: int) -> None:
    """Adds hourly copies of the latest run, each with its transcripts, report and own snapshot."""
    run, snapshots, random = store.load(), SnapshotStore(store.root), Random(0)
    snapshot = load_snapshot(snapshots, run.snapshot)
    assert snapshot
    memory, end = (store.workspace / "MEMORY.md").read_text(), datetime.fromisoformat(run.timestamp)
    report, lines = next((store.root / "reports").iterdir()).read_bytes(), []

    def kept(content: bytes) -> str:
        (store.root / "snapshots/content" / key_of(content)).write_bytes(content)
        return key_of(content)

    for hours in range(count, 0, -1):
        then, fell = end - timedelta(hours=hours), hours % _FALLS_EVERY == 0
        run.run_id, run.timestamp = f"{then:%Y%m%dT%H%M%S}", then.isoformat()
        run.overall_score = score = round(random.uniform(80, 85) - 40 * fell, 1)
        run.confidence_interval = (score - 10, score + 10)
        snapshot.parts["MEMORY.md"].key = kept(f"{memory}- A note from {then}.\n".encode())
        run.snapshot = kept(msgspec.json.encode(snapshot))
        store.run_path(run.run_id).write_bytes(encode_json(run))
        (store.root / "reports" / f"{run.run_id}.md").write_bytes(report)
        lines.append(
            msgspec.json.encode(msgspec.structs.replace(history_line(run), regressed=fell))
        )
    store.history_path.write_bytes(b"\n".join([*lines, store.history_path.read_bytes()]))
