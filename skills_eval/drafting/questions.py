"""Builds the drafting calls. They are few, and the same workspace always gives the same ones."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import orjson

from skills_eval.common.secrets import redact
from skills_eval.drafting.subjects import Kind, Subject, Subjects
from skills_eval.model.task import CaseTask
from skills_eval.run.trial import question

T = TypeVar("T")
_ITEMS_IN_CALL = 60
_BYTES_IN_CALL = 60_000
# In characters:
_LONGEST_PASSAGE = 2000
_LONGEST_FILE = 6000
_LONGEST_SKILL = 18_000


@dataclass(frozen=True, slots=True)
class DraftingCall:
    task: CaseTask
    subjects: Sequence[Subject]  # item 1 is the first


def spread(items: Sequence[T], most: int) -> list[T]:
    """Returns at most so many items, evenly from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[n * (len(items) - 1) // (most - 1)] for n in range(most)]


def _shortened(text: str, limit: int) -> str:
    text = redact(text)
    return text if len(text) <= limit else f"{text[:limit]}\n[the rest is left out]"


def _skill_files(subject: Subject, found: Subjects) -> dict[str, str]:
    assert subject.skill
    folder, files = subject.skill.folder, dict[str, str]()
    for path in (subject.skill.file.path, *found.files_of(subject.place)):
        if sum(map(len, [*files, *files.values()])) >= _LONGEST_SKILL:
            break
        with suppress(OSError, UnicodeDecodeError), path.open(encoding="utf-8-sig") as file:
            text = _shortened(file.read(2 * _LONGEST_FILE), _LONGEST_FILE)
            files[path.relative_to(folder).as_posix()] = text
    return files


def _item(subject: Subject, found: Subjects) -> dict[str, object]:
    if subject.skill:
        return {"name": subject.text, "files": _skill_files(subject, found)}
    under = redact(" > ".join([subject.place, *subject.context]))
    return {"under": under, "text": _shortened(subject.text, _LONGEST_PASSAGE)}


def _batches(subjects: Sequence[Subject], found: Subjects) -> Iterator[list[Subject]]:
    batch, size = list[Subject](), 0
    for subject in subjects:
        more = len(orjson.dumps(_item(subject, found)))
        if batch and (len(batch) == _ITEMS_IN_CALL or size + more > _BYTES_IN_CALL):
            yield batch
            batch, size = [], 0
        batch.append(subject)
        size += more
    if batch:
        yield batch


def drafting_calls(kind: Kind, subjects: Sequence[Subject], found: Subjects) -> list[DraftingCall]:
    """Returns the calls for subjects of one kind. The owner's text travels as JSON strings."""
    told = tomllib.loads(Path(__file__).with_name("instructions.toml").read_text("utf-8"))
    # Instructions and skills often come from a template in English, and memory does not.
    written = [each for each in found.all if each.kind == "fact"] or found.all
    shared: dict[str, object] = {
        "owner_wrote": [_shortened(each.text, 200) for each in spread(written, 4)]
    }
    if kind == "skill":
        shared["all_skills"] = {s.name: _shortened(s.description, 300) for s in found.skills}
    calls = []
    for number, batch in enumerate(_batches(subjects, found), 1):
        items = [{"item": n, **_item(subject, found)} for n, subject in enumerate(batch, 1)]
        prompt = orjson.dumps({**shared, "items": items}, option=orjson.OPT_INDENT_2).decode()
        task = question(f"draft.{kind}.{number}", prompt, f"{told['common']}\n{told[kind]}")
        calls.append(DraftingCall(task, batch))
    return calls
