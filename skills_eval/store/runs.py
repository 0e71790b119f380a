"""Stores runs and finds them again."""

import re
from pathlib import Path

import msgspec

from skills_eval.common.paths import RESULTS_DIR
from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError
from skills_eval.model.run import FORMAT, Run, encode_json
from skills_eval.store.disk import (
    append_line,
    locked,
    make_private_folder,
    open_lines,
    write_atomically,
)
from skills_eval.store.history import History, history_line, mended_time, read_history

MAX_RUN_MB = 2048
_SIGNATURE = re.compile(rb"<!-- smartness-eval run ([\w.-]+) -->\s*\Z")


class _Stamp(msgspec.Struct):
    format: int | None = None


def _upgraded(run: Run) -> Run:
    """Mends and completes, in memory, what release 0.1 stored."""
    run.timestamp = mended_time(run.timestamp, run.run_id)
    if run.version == "0.1.0":
        for result in run.task_results:
            result.shipped = result.kind == "command" and result.id.startswith("workspace-")
    return run


def read_run(path: Path) -> Run:
    text = read_text(path, MAX_RUN_MB)
    try:
        found = msgspec.json.decode(text, type=_Stamp).format
        if found == FORMAT:
            return _upgraded(msgspec.json.decode(text, type=Run))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: the run file is damaged ({error}). Name another run.") from None
    if found is None:
        raise InputError(f"{path}: not one of our runs, as it has no `format`. Name another run.")
    raise InputError(f"{path}: format {found} is from a later release. Upgrade smartness-eval.")


class Store:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.root = workspace / RESULTS_DIR
        self.history_path = self.root / "history.jsonl"

    def run_path(self, run_id: str) -> Path:
        return self.root / "runs" / f"{run_id}.json"

    def files_of(self, run: Run, named: str | None) -> list[Path]:
        """Returns the files in which `load(named)` may have found the run."""
        return [self.run_path(run.run_id), *([Path(named)] if named else [])]

    def history(self) -> History:
        return read_history(self.history_path)

    def load(self, named: str | None = None, agent: str | None = None) -> Run:
        """Returns a run by its file, its id or the start of one; else the agent's latest."""
        if named and Path(named).is_file():
            return read_run(Path(named))
        if named and self.run_path(named).is_file():
            return read_run(self.run_path(named))
        prefix = "" if named in (None, "latest") else str(named)
        lines = (line for line in self.history().lines if agent in (None, line.agent))
        ids = [line.run_id for line in lines if line.run_id.startswith(prefix)]
        stored = next((i for i in reversed(ids) if self.run_path(i).is_file()), None)
        if prefix and len(ids) > 1:
            raise InputError(f"{len(ids)} runs begin with {prefix}. Give more of the id.")
        if not stored:
            wanted = f"No run {prefix}" if prefix else "No run"
            remedy = "`trend --format json` lists the ids." if prefix else "Evaluate first."
            raise InputError(f"{wanted} is stored in {self.root}. {remedy}")
        return read_run(self.run_path(stored))

    def save(self, run: Run, markdown: str = "") -> Path:
        """Stores the run, then its history line, and returns its report or file. Raises OSError."""
        for folder in (self.root, self.root / "runs", self.root / "reports"):
            make_private_folder(folder)
        write_atomically(self.run_path(run.run_id), encode_json(run))
        with locked(self.root):
            with open_lines(self.history_path) as history:
                append_line(history, msgspec.json.encode(history_line(run)))
            return self._save_report(run, markdown) if markdown else self.run_path(run.run_id)

    def _save_report(self, run: Run, markdown: str) -> Path:
        """Writes `<date>.md`. Our earlier report of the day moves aside; another tool's stays."""
        path = self.root / "reports" / f"{run.timestamp[:10]}.md"
        if path.exists():
            earlier = path.read_bytes()
            if signature := _SIGNATURE.search(earlier[-200:]):
                write_atomically(path.with_name(f"{signature[1].decode()}.md"), earlier)
            else:
                path = path.with_name(f"{run.run_id}.md")
        write_atomically(path, f"{markdown}\n<!-- smartness-eval run {run.run_id} -->\n".encode())
        return path
