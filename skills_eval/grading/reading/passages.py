"""Splits a reply whose values are masked into its sentences, lists, asides and denials.

Each value has been replaced by one private-use character, its slot. The rules here then serve
numbers, names, dates and times alike.
"""

import re
from functools import cache

FIRST_SLOT = 0xF0000
_SLOTS = "\U000f0000-\U0010ffff"
_CHARACTER_SET = re.compile(r"\[[^\[\]]*\]")


@cache
def rule(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern in which @ is any slot, and ¬ any other character of the same clause."""
    pattern = _CHARACTER_SET.sub(lambda found: found[0].replace("@", _SLOTS), pattern)
    pattern = pattern.replace("@", f"[{_SLOTS}]").replace("¬", f"[^{_SLOTS}\\n,.。]")
    return re.compile(pattern, re.IGNORECASE)


OR = (
    r"(?:\b(?:or|maybe|perhaps|possibly|alternatively|otherwise|(?:could|might|may) (?:also )?be)\b"
    r"|或|还是|也可能|可能是|也许|否则)"
)
NOUN = r"(?:(?:the|option|plan|step|line|on|at) |选项|方案|第|[$¥€£\"'(]){0,4}"
SLOT = rule("@")

_SENTENCE_END = rule(
    r"(?<!\b\d)(?<!\bvs)(?<!\bapprox)(?<!\bi\.e)(?<!\bno)[.!] (?!=)|。|!(?! ?=)|\?(?! ?@)"
)
_ITEM = rule(r"- |\||step (?:\d|@)|第.步|¬{1,30}[:=] ?[$¥€£]?@¬{0,12}[,;.。]?$")
_BARE = rule(
    rf"(?:- )?{NOUN}@(?:[^\w\n]|and|or|then|[和与及或再]|然后)*(?:[a-z]+|[一-鿿]{{1,2}})?"
    r"(?:(?!@)\W)*$"
)
_NEXT_STEP = rule(r"(?:then|next|finally|lastly|after that)\b|然后|接着|最后|其次|再")
_ASIDE = rule(rf"\((?! ?{OR})[^()\n]*\)")
_DENIED = rule(
    r"(?:\b(?:not|neither|nor|(?:rather|less|more) than|instead of|except|excluding|unlike)"
    r"|n't(?: be)?"
    rf"|不是|而非|并非|不选|不包[括含]|排除|除了) ?{NOUN}@(?:(?: or | and |[、和或]){NOUN}@)*"
    r"|- @: ?(?:no|否)(?:\n|$)"
)
REASON = rule(r"\b(?:because|since|due to)\b|因为|由于|原因|理由")
CONCLUSION = rule(
    r"\b(?:therefore|thus|hence|so|overall|in (?:conclusion|summary|short)|i (?:would )?(?:choose"
    r"|pick|recommend)|go with)\b|所以|因此|综上|总之|故(?!障)|最终|结论"
)
AFTERTHOUGHT = rule(
    r"\W*(?:(?:note|check|to (?:check|verify)|verif\w+|let me know|if (?:you|we|instead)(?!.*=))\b"
    r"|(?:this|that|it) (?:includes|comes from)|i (?:added|multiplied|got this)|其中"
    r"|注[:意]|验[证算]|检验|如果|如需)"
)
EXPLANATION = rule(
    rf"{REASON.pattern}|\b(?:(?<!well )as(?! well)|but(?! {OR})|while|whereas|although|though|given"
    r"|which|i\.e)\b|但(?!也)|其中|其[余他]|即|,而"
    r"|(?:—| - |;) ?(?=¬{0,40}@¬{0,3}(?:\b(?:is|was|are|were|has|does|did)\b|[不已没未]))"
    r"|, ?(?=@ ?(?:(?:is|was|does|did)(?: not|n't)|[不没未]))"
)


def is_bare(passage: str) -> bool:
    """Returns whether the passage is values and little else, as "42 apples" or "A, B and C" is."""
    line = passage.partition("\n")[0]
    return len(line) <= 400 and bool(_BARE.match(line))


def passages(text: str) -> list[str]:
    """Splits text into sentences, without denied values. The items of a list stay together."""
    found: list[str] = []
    kind = ""
    for line in filter(None, map(str.strip, _DENIED.sub("", text).split("\n"))):
        before, kind = kind, "item" if _ITEM.match(line) else "bare" if is_bare(line) else ""
        if kind and kind == before:
            found[-1] += f"\n{line}"
        elif kind == "item":
            found.append(line)
        else:
            found += filter(None, map(str.strip, _SENTENCE_END.split(line)))
    return found


def with_next_steps(found: list[str]) -> list[str]:
    """Makes one passage of "First A. Then B. Finally C."."""
    merged: list[str] = []
    for passage in found:
        if merged and _NEXT_STEP.match(passage):
            merged[-1] += f", {passage}"
        else:
            merged.append(passage)
    return merged


def without_asides(passage: str) -> str:
    """Removes text in brackets, unless it holds a line's only value or a choice such as (B)."""
    lines = []
    for line in passage.split("\n"):
        plain = _ASIDE.sub("", _ASIDE.sub("", line))
        lettered = re.match(r"(?:- )?\(.\)", line) and SLOT.search(line[:4])
        lines.append(plain if SLOT.search(plain) and not lettered else line)
    return "\n".join(lines)


def before(cut: re.Pattern[str], passage: str) -> str:
    """Returns the passage up to the first `cut` that follows a value."""
    first = SLOT.search(passage)
    found = cut.search(passage, first.end()) if first else None
    return passage[: found.start()] if found else passage
