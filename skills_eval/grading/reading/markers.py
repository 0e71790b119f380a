"""Finds the part of a reply that it marks as its answer."""

import re
from typing import NamedTuple

from skills_eval.grading.reading.confidence import without_confidence
from skills_eval.grading.reading.folding import fold

READ_LIMIT = 20_000  # characters at each end of a reply; an answer is not buried deeper

_BOXED = "\x02"  # stands where a \boxed{} opened
_LABEL = re.compile(
    rf"""(
    (?:\b(?:final|correct(?:ed)?|revised)\ answers?|(?<![a-z])(?-i:Answers?|ANSWER)|(?:^|")answer
      |(?:最终|正确)?答案|(?<![一-鿿])回?答|最终结果)(?:\ ?\([^()\n]{{0,30}}\))?["】\]]?\ ?[:=]
    | ^(?:final\ |最终)?(?:answer|答案)$ | 【答案】 | <answer> | ^\#\#\#\#(?=\ ) | {_BOXED}
    | \b(?:final|correct)\ answer\ is\b:? | (?:最终|正确)的?答案[是为]:?
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_PHRASE = re.compile(
    r"(\banswer(?: (?:is|would be|should be|must be)\b(?! not):?|:)|答案(?:应该?|就)?[是为]:?"
    r"|\nA:(?= .{1,40}\Z))",
    re.IGNORECASE,
)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,200}\}){0,400})\}")
_NEXT_BOX = re.compile(r"\}(,? (?:and )?|[,、])\\boxed\{")
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~")
_INSTRUCTION = re.compile(
    r'"answer: ?",? followed by|"答案: ?",? ?后面接|end your reply with|请在回复的最后写',
    re.IGNORECASE,
)
_FINAL = re.compile("final|correct|revised|最终|正确", re.IGNORECASE)
_CORRECTION = re.compile(
    r"\b(?:wait|actually|correction|sorry|oops|mistake|re-?check\w*|recalculat\w+)\b"
    r"|等等|不对|更正|纠正|修正|抱歉|[算写看]错|重新",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(
    r"(?:^|[.,;。] ?)(?:or|alternative(?:ly)?|another|otherwise|possibl[ey]|maybe)\b"
    r"|或者|也可能|另一[个种]|备选",
    re.IGNORECASE | re.MULTILINE,
)
_EMPTY = re.compile(r'[\s."。$]*+(?:(?:see|as) above|见上|如上)?[\s.。]*', re.IGNORECASE)
_NUMBERING = re.compile(r"^\(?(\d{1,2})(?:[.)] |、|\.(?=[一-鿿]))", re.MULTILINE)


class Marked(NamedTuple):
    """The part of a reply that holds its answer."""

    text: str  # what follows the last marker; with no marker, the whole reply
    whole: str
    labelled: bool = False  # by "Answer:" or a box, which is firmer than "the answer is"
    alternatives: tuple[str, ...] = ()  # earlier answers that the reply leaves standing

    @property
    def found(self) -> bool:
        return self.labelled or self.text != self.whole


def _without_echo(text: str) -> str:
    """Removes a repeat of the prompt, up to the end of its closing instruction."""
    echoes = list(_INSTRUCTION.finditer(text))
    if not echoes:
        return text
    line, _, rest = text[echoes[-1].end() :].partition("\n")
    own = re.search(r'(?<=[.。]) ?(?:answer|答案):(?!")', line, re.IGNORECASE)
    return f"{line[own.start() :] if own else ''}\n{rest}"


def _without_numbering(text: str) -> str:
    """Turns a numbered list into bullets, so that its numbers are not taken for values."""
    if "2" not in _NUMBERING.findall(text):
        return text
    text = re.sub(r"(?<=: )(?=1\. [^\n]{1,200}\n2\. )", "\n", text)
    last = 0

    def bullet(match: re.Match[str]) -> str:
        nonlocal last
        if int(match[1]) not in (1, last + 1):
            return match[0]
        last = int(match[1])
        return "- "

    return _NUMBERING.sub(bullet, text)


def _sections(marker: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    """Returns each marker that has text after it, with that text."""
    parts = marker.split(text)
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return [(label, body.strip()) for label, body in pairs if not _EMPTY.fullmatch(body)]


def _alternatives(sections: list[tuple[str, str]]) -> tuple[str, ...]:
    """Returns the earlier answers that still stand: the next comes at once, or after an "or"."""
    alternatives = []
    for label, body in reversed(sections[-9:-1]):
        overruled = _FINAL.search(sections[-1][0]) and not _FINAL.search(label)
        at_once = len(body.partition("\n")[2].strip()) < 12
        leads_on = body.endswith(("=", " is", ":", "是", "为"))
        offered = (at_once and not leads_on) or _ALTERNATIVE.search(body[-200:])
        if overruled or _CORRECTION.search(body) or not offered:
            break
        alternatives.append(body)
    return tuple(alternatives)


def marked_answer(reply: str) -> Marked:
    """Returns what follows the reply's last "Answer:", box or "the answer is", as plain text."""
    if len(reply) > 2 * READ_LIMIT:
        reply = f"{reply[:READ_LIMIT]}\n{reply[-READ_LIMIT:]}"
    text = _STRUCK_OUT.sub("", _without_echo(fold(reply))).replace("</answer>", "\n")
    text = _without_numbering(without_confidence(text))
    text = _BOX.sub(rf"{_BOXED}\1", _NEXT_BOX.sub(r"\1", text))
    whole = text.replace(_BOXED, "").strip()
    if sections := _sections(_LABEL, text):
        last = sections[-1][1]
        revised = _PHRASE.split(last)
        if len(revised) > 1 and _CORRECTION.search(revised[-3]):
            return Marked(revised[-1].strip(), whole, True)
        return Marked(last, whole, True, _alternatives(sections))
    if sections := _sections(_PHRASE, whole):
        return Marked(sections[-1][1], whole, False, _alternatives(sections))
    return Marked(whole, whole)
