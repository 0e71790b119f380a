"""Recognises a reply that has numbers but may give none as its answer."""

from skills_eval.grading.reading.passages import SLOT, rule
from skills_eval.grading.reading.weights import tokens

_LONGEST = 400  # characters; a longer reply may voice doubts or list cases, and still answer
_UNABLE = rule(
    r"\b(?:i|we)(?: can't| cannot| couldn't| (?:don't|do not) (?:have|know)| have no|'d need)\b"
    r"|\bno (?:\w+ )?(?:data|figure|count|number|amount|information)|\b(?:can't|cannot) be\b"
    r"|\b(?:hard|early|impossible) to (?:say|tell|know)|\b(?:nobody|no one) (?:knows|can)"
    r"|\bnot (?:sure|enough info)|\bun(?:known|certain|clear|able)\b"
    r"|无法|没法|[查算看给说拿断测记]不[到出了清准]|没有?(?:[拿查]到|数据|资料)|不能给|不好说"
    r"|[无没]人知|不知道|不清楚|不确定|尚未"
    r"|\b(?:undefined|no (?:real )?solution|infinite\w*|won't)\b|n[o']t exist"
    r"|无解|不存在|无[穷限数]|[无没]有?(?:意义|定义)|我不能|无从"
)
_HEDGES = rule(
    r"\b(?:depend\w*|var(?:y|ies)|maybe|perhaps|possibly|(?:could|might) be|differ|disagree"
    r"|which (?:do|one|appl\w+)|(?:the |an)other|others|if)\b"
    r"|可能|也许|或许|取决|[要得]看|看你|看情况|而定|不一|有[的人说]|一说|要么|[少短]则|的话|另一|哪"
)
# One number for each of several cases, as in "5 for some, 10 for others".
_CONDITIONAL = rule(
    r"\A[^@]*(?:\bdepend|\bvar(?:y|ies)|取决|要看|视.{1,6}而定|不一定)(?s:.*)@.*@"
    r"|@.*@.*(?:\b(?:depending|not sure|can't tell)|不确定|取决|[要得]看|看你|看情况|说不准|不好说"
    r"|说法不一)|(?=.*@.*@).*\b(?:some\b.*\bothers|one \w+ says\b.*\b(?:another|the other))\b"
    r"|(有的|有人|有说|一说|要么|少则|可能|也许|或许|maybe|perhaps).*@.*(?:\1|另一|也有|多则).*@"
    r"|@[^@.。]*\bif\b[^@]*@[^@.。]*\bif\b"
)


def no_answer_features(text: str) -> set[str]:
    """Returns what suggests that masked text gives no answer, or nothing if it voices no doubt."""
    if len(text) > _LONGEST:
        return set()
    several = len(set(SLOT.findall(text))) > 1
    tests: dict[str, object] = {
        "unable": _UNABLE.search(text),
        "hedges": several and _HEDGES.search(text),
        "conditional": _CONDITIONAL.search(text),
    }
    if not any(tests.values()):
        return set()
    tests |= {
        "no answer": True,
        "several numbers": several,
        "unable after": _UNABLE.search(SLOT.split(text)[-1]),
        "two hedges": len(_HEDGES.findall(text)) > 1,
    }
    words = {f"no answer:{word}" for word in tokens(SLOT.sub("0", text))}
    return words | {name for name in tests if tests[name]}
