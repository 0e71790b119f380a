"""Scores the share of the JSON and JSON Lines files in state/ that parse."""

import json
from pathlib import Path

import msgspec
from findings import NothingToExamine, Problem, Text, files_in, read, report

_VALIDATOR = msgspec.json.Decoder(msgspec.Raw)  # builds no objects: logs reach hundreds of MB


def _problem(data: bytes, first_line: int = 1) -> Problem:
    try:
        _VALIDATOR.decode(data)
        return None
    except (msgspec.DecodeError, RecursionError):
        pass  # the standard library also takes a BOM, UTF-16 and NaN, and it tells the line
    try:
        json.loads(data.decode(json.detect_encoding(data), "replace"), object_hook=bool)
    except json.JSONDecodeError as error:
        return Text("environments.at_line", line=first_line + error.lineno - 1, problem=error.msg)
    except (ValueError, RecursionError) as error:
        return str(error)
    return None


def _lines_problem(path: Path) -> Problem:
    if not path.is_file() or not path.stat().st_size:
        raise NothingToExamine
    with path.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    with path.open(encoding=encoding, errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            problem = _problem(line.strip().encode(), number) if line.strip() else None
            if problem and (line.endswith("\n") or number == 1):  # else it is being written
                return problem
    return None


def examine(path: Path) -> Problem:
    return _lines_problem(path) if path.suffix.lower() == ".jsonl" else _problem(read(path))


if __name__ == "__main__":
    report((p for p in files_in("state") if p.suffix.lower() in (".json", ".jsonl")), examine)
