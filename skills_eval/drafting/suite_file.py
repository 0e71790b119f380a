"""The drafted suite. It is only ever added to, and its comments record what was drafted before."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import yaml

from skills_eval.common.text import Lang, Text, clip, printable, render
from skills_eval.drafting.case_ids import SUBJECT_ID
from skills_eval.drafting.drafts import DraftedCase
from skills_eval.drafting.outcome import Outcome
from skills_eval.drafting.subjects import Subject
from skills_eval.inputs.document import load_document
from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError
from skills_eval.store.disk import write_atomically

_RECORDED = re.compile(rf"^\s*# \[({SUBJECT_ID})\]", re.MULTILINE)
_CASE_ID = re.compile(rf"""^[\s-]*id: ["']?(({SUBJECT_ID})\.\d+)""", re.MULTILINE)


def _comment(text: Text | str, lang: Lang) -> str:
    """Returns one comment line, whatever line breaks the owner's or the model's words hold."""
    return f"# {printable(' '.join(render(text, lang).split()))}\n"


def _quoted(subject: Subject) -> str:
    return subject.source if subject.skill else f"{subject.source}: {clip(subject.text, 160)}"


def _entry(drafted: DraftedCase, lang: Lang) -> str:
    notes: list[Text | str] = [_quoted(drafted.subject)]
    notes += [Text("drafting.why", why=clip(drafted.why, 200))] * bool(drafted.why)
    if drafted.script_result:
        notes.append(Text(f"drafting.{'from_script' if drafted.result_checks else 'no_figures'}"))
    case = yaml.safe_dump([drafted.case], allow_unicode=True, sort_keys=False, width=100)
    return "\n" + "".join(_comment(note, lang) for note in notes) + case


def _record(outcome: Outcome, lang: Lang) -> Iterator[str]:
    tested = {drafted.subject.id: drafted.subject for drafted in outcome.cases}
    settled = [each for each in outcome.untested if each.settled]
    if tested:
        yield "\n" + _comment(Text("drafting.tested_heading"), lang)
        yield from (_comment(f"[{key}] {each.source}", lang) for key, each in tested.items())
    if settled:
        yield "\n" + _comment(Text("drafting.untested_heading"), lang)
    for each in settled:
        why = render(each.reason, lang)
        yield _comment(f"[{each.subject.id}] {_quoted(each.subject)} → {why}", lang)


class SuiteFile:
    """Raises InputError when it is made if cases cannot be added to the file."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".yaml", ".yml") or path.is_dir():
            raise InputError(f"{path}: drafted cases carry comments, so name a .yaml file.")
        self.path = path
        text = self._text()
        self._indent(text)
        self.cases: dict[str, str] = dict(_CASE_ID.findall(text))  # a case's id -> its subject's
        self.known = {*_RECORDED.findall(text), *self.cases.values()}

    def add(self, outcome: Outcome, lang: Lang) -> None:
        """Appends the outcome, and leaves the file readable by its owner alone."""
        entries = [_entry(drafted, lang) for drafted in outcome.cases]
        if added := "".join([*entries, *_record(outcome, lang)]):
            heading = render(Text("drafting.heading"), lang).splitlines()
            text = self._text() or "".join(_comment(line, lang) for line in heading)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            content = text + textwrap.indent(added, self._indent(text))
            write_atomically(self.path.resolve(), content.encode())

    def _text(self) -> str:
        text = read_text(self.path) if self.path.exists() else ""
        return text if text.endswith("\n") or not text else f"{text}\n"

    def _indent(self, text: str) -> str:
        """Returns the indent with which a case at the end of the text joins its list of tests."""
        try:
            last = yaml.compose(text, yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError):
            load_document(self.path)  # says where the mistake is
            last = yaml.ScalarNode("", "")
        if last is None:
            return ""
        if isinstance(last, yaml.MappingNode) and last.value and last.value[-1][0].value == "tests":
            last = last.value[-1][1]
        ended = re.search(r"^\.\.\.", text, re.MULTILINE)
        if not isinstance(last, yaml.SequenceNode) or last.flow_style or ended:
            raise InputError(
                f"{self.path}: cases cannot be added to it as it is written. End it with its "
                "tests, listed one below the other, or name a new file."
            )
        return " " * last.start_mark.column
