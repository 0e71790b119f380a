"""Reads `evals.json` and trigger sets, as other tools write them, as cases of ours."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from skills_eval.inputs.suites.files import Entry


class _Claim(Struct):
    text: str = ""
    description: str = ""
    name: str = ""


class _Eval(Struct):
    prompt: str
    id: int | str | None = None
    expected_output: str | None = None
    files: list[str] | None = None
    expectations: list[str | _Claim] | None = None
    assertions: list[str | _Claim] | None = None


class _Query(Struct):
    query: str
    should_trigger: bool


def _listed(file: Entry, *keys: str) -> list[Entry]:
    """Returns the items of a file that is a list, or that has one under one of the keys."""
    for key in keys if isinstance(file.data, dict) else ():
        if key in file.data:
            return _listed(file.at(file.data[key], key), *keys)
    if not isinstance(file.data, list):
        raise file.error(f"expected a list, or `{keys[0]}` with a list under it. Correct it.")
    return [file.at(item, index) for index, item in enumerate(file.data)]


def _claims(case: _Eval, entry: Entry) -> list[str]:
    given = [*(case.expectations or ()), *(case.assertions or ())]
    texts = [c if isinstance(c, str) else c.text or c.description or c.name for c in given]
    if not all(text.strip() for text in texts):
        raise entry.error("an expectation has no text. Write it as a sentence.")
    return list(dict.fromkeys(texts or filter(None, [case.expected_output])))


def _place(named: str, prompt: str) -> str | None:
    """Returns the longest end of an input's path that the prompt mentions."""
    parts = PurePosixPath(named).parts
    ends = ("/".join(parts[start:]) for start in range(len(parts)))
    return next(
        (end for end in ends if re.search(rf"(?<![a-zA-Z0-9_]){re.escape(end)}", prompt)), None
    )


def _eval_case(entry: Entry, number: int, skill_folder: Path, name: str) -> dict[str, Any]:
    case, files, unmentioned = entry.convert(_Eval), {}, []
    for named in case.files or ():
        if named.startswith("/") or ".." in PurePosixPath(named).parts:
            raise entry.error(f"`{named}` is outside the skill. Move it into evals/.", "files")
        place = _place(named, case.prompt)
        if place is None:
            unmentioned.append(place := named.rpartition("evals/")[2].removeprefix("files/"))
        sources = (skill_folder / named, skill_folder / "evals" / named)
        files[place] = {"from": str(next(filter(Path.exists, sources), sources[0]))}
    reference = {"reference": case.expected_output} if case.expected_output else {}
    checks = [{"type": "expectation", "criterion": c, **reference} for c in _claims(case, entry)]
    return {
        "id": str(number if case.id is None else case.id),
        "input": "\n\n".join(filter(None, [case.prompt, *(f"./{each}" for each in unmentioned)])),
        "files": files,
        "checks": checks or [{"type": "skill_used", "value": name}],
    }


def eval_cases(file: Entry, skill_folder: Path, name: str) -> Iterator[Entry]:
    for number, entry in enumerate(_listed(file, "evals"), 1):
        yield entry.at(_eval_case(entry, number, skill_folder, name))


def trigger_cases(file: Entry, name: str) -> Iterator[Entry]:
    prefix = file.document.path.stem.removesuffix("_queries").replace("eval", "query")
    for number, entry in enumerate(_listed(file, "queries"), 1):
        query = entry.convert(_Query)
        check = {"type": "skill_used" if query.should_trigger else "skill_not_used", "value": name}
        yield entry.at({"id": f"{prefix}-{number}", "input": query.query, "checks": [check]})
