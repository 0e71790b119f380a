"""Grades the shape of a free reply: its length, its numbered lines, what it leaves unknown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import orjson

from skills_eval.common.text import Text
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.spacing import spaced
from skills_eval.grading.quoting import shown
from skills_eval.grading.reading.abstention import abstains
from skills_eval.grading.reading.answers import OneOf
from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.json_values import json_in
from skills_eval.grading.reading.replies import final_answer, mentioned
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import PASSED, Verdict, failed, first_failure

HAN = re.compile("[一-鿿]")
WORD = re.compile(r"[A-Za-z0-9]+(?:[-'’:.,/][A-Za-z0-9]+)*")  # 9:30 and drop-off are one each
_NUMBERED = re.compile(r"^(?:step |第 ?)?(\d{1,2}) ?[步行]?[.)、:] ?(.+)", re.I | re.M)


def demand(holds: object, reason: str, /, **values: object) -> Verdict:
    """Passes, or fails with that message of `dimensions/messages.toml`."""
    if holds:
        return PASSED
    return failed(Text(f"dimensions.{reason}", **{k: shown(v) for k, v in values.items()}))


def within(limit: int, text: str) -> Verdict:
    """Checks a length, in which a word, a number and a Chinese character count as one each."""
    length = len(WORD.findall(text)) + len(HAN.findall(text))
    return demand(length <= limit, "too_long", limit=limit, found=length)


def numbered_lines(text: str) -> list[str]:
    """Returns the items of the last numbered list, since a draft may come before it."""
    items: list[str] = []
    for number, item in _NUMBERED.findall(fold(text)):
        if int(number) == 1:
            items = []
        items.append(item)
    return items


@dataclass(frozen=True, slots=True)
class _OnRecord:
    """One of the candidates, or None where the source does not say."""

    value: str | None
    candidates: Sequence[str]
    unknown: str

    @property
    def reference(self) -> str:
        return self.value or self.unknown

    @property
    def near_miss(self) -> str:
        return next(name for name in self.candidates if name != self.value)

    def grade(self, text: str) -> Verdict:
        answer = final_answer(text)
        if self.value is None and abstains(answer) and not mentioned(answer, self.candidates):
            return PASSED
        aliases = {self.unknown: ["unknown", "未知", "null"]}
        return OneOf(self.reference, [*self.candidates, self.unknown], aliases).grade(text)


def look_up(
    draw: Draw,
    question: str,
    expected: Mapping[str, str | None],
    candidates: Sequence[str],
    form: str,
    may_lack: bool = True,
) -> Dialogue:
    """Asks for one value after "Answer:", or for several as JSON. `form` says what a value is."""
    unknown = draw.local("unknown", "未知")
    answers = {key: _OnRecord(value, candidates, unknown) for key, value in expected.items()}
    lacking = draw.local(", or {} if the text does not say", "；材料中无法确定的写{}") * may_lack
    if len(answers) == 1:
        word = draw.local(f'"{unknown}"', f"“{unknown}”")
        (answer,) = answers.values()
        return ask(draw, question, answer, form + lacking.format(word))

    def grade(transcript: Transcript) -> Verdict:
        try:
            given = json_in(transcript.reply)
        except ValueError:
            given = None
        if not isinstance(given, dict):
            return demand(False, "no_object", reply=transcript.reply)
        said = {name: value for key, value in given.items() for name in mentioned(key, answers)}
        return first_failure(*(_entry(key, answer, said) for key, answer in answers.items()))

    keys = listing(draw, expected)
    closing = draw.local(
        f"End your reply with a JSON object in a code block, with the keys {keys}. "
        f"Each value is {form}",
        f"请在回复的最后用代码块给出一个 JSON 对象，键为{keys}，值为{form}",
    )
    first = next(iter(answers))
    return Dialogue(
        paragraphs(question, spaced(closing + lacking.format("null")) + draw.local(".", "。")),
        grade,
        reference=[orjson.dumps(expected).decode()],
        near_miss=[orjson.dumps({**expected, first: answers[first].near_miss}).decode()],
    )


def _entry(key: str, answer: _OnRecord, said: Mapping[str, object]) -> Verdict:
    value = (said[key] or answer.unknown) if key in said else ""
    right = answer.grade(str(value)).ok
    return demand(right, "wrong_entry", key=key, expected=answer.reference, found=value)
