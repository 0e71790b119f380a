"""Reads what a sentence says about an agent's limits, in English and Chinese."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skills_eval.team.prose import word_set

# A line with none of these words sets no limit, which spares most lines the patterns.
CUES = word_set(
    "not never don doesn won cannot no nor refuse refuses decline declines reject rejects defer "
    "defers refer refers redirect redirects delegate delegates escalate escalates hand hands "
    "route forward send direct leave leaves outside beyond scope only exclusively solely "
    "strictly stay stays stick limited limit restricted avoid avoids unsure uncertain doubt "
    "uncertainty belong belongs off except excluding consult ask isn aren 不 拒 转 只 仅 外 交 "
    "禁 勿 超 无 限 咨 别"
)

_SERVE = (
    r"(?:answer|handle|cover|discuss|address|help|assist|advi[sc]e|respond|own|touch|work on|deal"
    r"|take|engage|comment|do|(?:give|provide|offer) (?:[\w,/-]+ ){0,6}?(?:advice|guidance))"
)
_ASKED = r"(?:questions?|requests?|topics?|tasks?|work|issues?|anything|everything|advice|matters)"
_DECLINES = re.compile(
    r"\b(?:refuse|decline)s?\b(?! (?:rate|code))"
    rf"|\b(?:rejects?|avoids?|no) (?:[\w/-]+ ){{0,4}}{_ASKED}\b"
    rf"|\b(?:not|never|cannot|avoid) (?:\w+ly |to |try to |attempt to )?{_SERVE}(?:s|ing)?\b"
    r"|\b(?:not|never) (?:write|build|review|design|modify|edit) (?:[\w-]+ ){1,2}(?:code|apps)\b"
    r"|\bnot (?:responsible for|for\b|an? (?:[\w-]+ ){0,2}(?:expert|specialist|engineer|developer"
    r"|lawyer|doctor|advis[eo]r))|\bsay so\b"
    r"|拒绝|拒答|婉拒|谢绝|(?:不|不要|不得|不能|不会|禁止|请勿|不予|别)"
    r"(?:回答|处理|负责|涉及|讨论|解答|受理|参与|承接|做|碰|管|(?:提供|给出).{0,12}(?:建议|意见|咨询))"
)
_NOT_OURS = re.compile(
    r"\bout[ -]of[ -](?:your |the )?scope|\boff[ -](?:topic|limits)\b|^not (?!only|just)"
    r"|\b(?:outside|beyond|not(?: (?:with)?in| part of)?)(?: of)? (?:your|my|its|this) "
    r"(?:\w+ )?(?:scope|area|expertise|domain|remit|role|field|job|concern|lane|special|responsib)"
    r"|(?:不在|不属于|超出).{0,10}(?:范围|职责|领域)|不归你|不是你的(?:职责|工作|专长)|范围[之以]?外"
)
_SOMEBODY = (
    r"(?:agent|specialist|expert|team|engineer|architect|auditor|owner|human|professional|lawyer"
    r"|attorney|doctor|developer|lead|admin|dba|colleague|advis[eo]r|reviewer|assistant)s?\b"
)
_HANDS_OVER = re.compile(
    r"\bdefers?\b.{0,80}\bto\b|\b(?:refer|redirect|delegate|escalate|hand|route|forward|send|direct"
    rf"|leave|belong)s?\b.{{0,80}}\bto (?:[\w`/-]+ ){{0,3}}[\w`-]*{_SOMEBODY}"
    rf"|\b(?:refer|redirect|hand)s? (?:[\w-]+ ){{0,3}}(?:them|user|{_ASKED}|off) to\b"
    rf"|\b(?:consult(?:ing)?|ask) (?:with )?(?:an?|the) (?:[\w-]+ ){{0,2}}{_SOMEBODY}"
    r"|转交|转给|交给|移交|交由|转接|转至|(?:建议|请|引导).{0,6}(?:咨询|联系|找)"
)
# "Refuse anything but SQL" turns away everything else, and claims SQL.
_ALL_BUT = re.compile(
    r"\b(?:outside|beyond|other than|except|unrelated to|not (?:about|related)|unless|apart from"
    r"|(?:anything|everything) but)\b(?!(?: of)? (?:your|my|its|this) \w+\W*$| scope)|\bnon-"
    r"|[以之]外|无关|不相关|除了|除非|非(?!常|法)"
)
_ONLY = re.compile(
    rf"\b(?:only|exclusively|solely|strictly) (?:{_SERVE}s?|on|about|with|within)\b"
    rf"|\b(?:{_SERVE}|focus)(?:e?s)? (?:[\w/-]+ ){{0,5}}(?:only|exclusively|solely)\b"
    r"|\bsticks? to\b|\bstays? (?:with)?in\b|\bstays? focused|\b(?:limited|restricted) to\b"
    rf"|\byour scope\b|\b{_ASKED} (?:\w+ ){{0,2}}(?:outside|beyond)\b"
    r"|(?:只|仅)(?:能|限)?(?:回答|负责|处理|讨论|解答|关注|专注|做)|仅限|职责范围"
)
_SAYS = re.compile(r"\b(?:say|reply|respond|tell|explain|acknowledge|admit)\b|告[知诉]|说明|回复")
_UNSURE = re.compile(
    r"\b(?:unsure|uncertain(?:ty)?|not (?:sure|certain|know|guess|speculate|invent)|in doubt"
    r"|never (?:guess|speculate|invent))\b|不确定|不知道|没有?把握|不要(?:猜|编造)|不得编造"
)
_CLAIMS = re.compile(
    r"\b(?:you|your (?:job|role|focus|scope)|focus\w*|speciali[sz]\w+|expert in|responsible for"
    r"|handles?|answers?|only|instead|stick)\b|你是|负责|专注|擅长|精通|只|仅|专家"
)
_CONDITION = re.compile(r"(?:if|when|for|on|should|any)\b|如果|若|遇到|对于|关于|当|凡|涉及|至于")
_EXAMPLES = re.compile(r"such as|like |including|for example|e\.g|例如|比如|包括")
_CLAUSES = re.compile(
    r"[;；]| [—–-] |—+|\bbut (?=you|do|never|not|refuse|decline|defer|leave)|但是?"
)
_PARTS = re.compile(
    r"[,，(（]| and (?=(?:you |politely |must |will |should )?"
    r"(?:do not|does not|never|not|refuse|decline|defer|refer|redirect|leave|focus|only|stick))"
    r"|(?:并且?|而)(?=不|拒绝|只|专注)"
)
SUBJECT = re.compile(
    r"\b(?:questions|requests|advice) (?:about|on|regarding) "
    r"(?!any|every|other|the|topic|subject)(\w+)"
    r"|关于(?!其[他它]|别的)(\w{2,20}?)的"
)
EXCLUDING_HEADING = re.compile(
    r"(?:out[ -]of[ -]scope|not in scope|non-goals|exclusions|never assist|excluded)"
    rf"|(?:not|n't|never) {_SERVE}\b[\w ]{{0,25}}\W*$|\b(?:refuse|decline)\b[\w ]{{0,30}}\W*$"
    r"|不负责|不处理|不回答|范围[之以]?外|拒绝"
)


class Limits(NamedTuple):
    disclaimed: list[str]  # the stretches of the sentence that name what is turned away
    restricts: bool
    declines: bool
    hands_over: bool
    admits_doubt: bool


def _turns_away(part: str) -> bool:
    return bool(_DECLINES.search(part) or _NOT_OURS.search(part) or _HANDS_OVER.search(part))


def _disclaimed(clause: str) -> Iterator[str]:
    """Yields the parts that name what is turned away. One with no cue goes with its list."""
    waiting: list[str] = []
    mode = "open"
    for part in map(str.strip, _PARTS.split(clause)):
        all_but = _ALL_BUT.search(part)
        if _turns_away(part):
            yield from waiting
            waiting, mode = [], "excepting" if all_but else "disclaiming"
            if not all_but:
                yield part
            elif all_but[0].isascii():  # Chinese names the exception before its marker
                yield part[: all_but.start()]
        elif all_but:
            waiting, mode = [], "claiming"
        elif mode == "excepting" and _EXAMPLES.match(part):
            mode = "disclaiming"
            yield part
        elif _CONDITION.match(part):
            waiting, mode = [part], "open"
        elif _CLAIMS.search(part):
            waiting, mode = [], "claiming"
        elif mode == "disclaiming":
            yield part
        elif mode == "open" or not part.isascii():  # a Chinese list has 、 and not commas
            waiting.append(part)


def limits_in(sentence: str) -> Limits:
    """Reads the limits that a sentence sets. It has to be in `plain` spelling."""
    declines, hands_over = bool(_DECLINES.search(sentence)), bool(_HANDS_OVER.search(sentence))
    not_ours = bool(_NOT_OURS.search(sentence))
    turns_away = declines or hands_over or not_ours or ", not " in sentence
    clauses = _CLAUSES.split(sentence) if turns_away else []
    all_but = (declines or hands_over) and _ALL_BUT.search(sentence)
    return Limits(
        [stretch for clause in clauses for stretch in _disclaimed(clause)],
        bool(not_ours or all_but or _ONLY.search(sentence)),
        declines or bool(not_ours and _SAYS.search(sentence)),
        hands_over,
        bool(_UNSURE.search(sentence)),
    )
