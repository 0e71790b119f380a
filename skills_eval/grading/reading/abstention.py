"""Recognises a reply that admits a gap, or asks the user to fill one."""

from skills_eval.grading.reading.prose import any_of, own_words, sentences, spelled_out

_SOURCE = (
    r"(?:text|document|passage|notes?|context|excerpt|records?|logs?|material|source|report|data"
    r"|information|table|list|file|article|memo|email|policy|manual|documentation)"
)
_TOLD = (
    r"(?:stated|mentioned|given|specified|provided|listed|included|recorded|documented|found|known)"
)
_ABSTAINS = any_of(
    r"\b(?:do|did) not (?:\w+ly )?(?:know|recogni[sz]e)\b|\bno idea\b|\bidk\b"
    r"|\bi (?:abstain|pass)\b",
    r"\bi am (?:not (?:\w+ )?(?:sure|certain|aware|familiar)|unsure|unaware|unfamiliar)|^not sure",
    r"(?:^|: |\b(?:is|are|remains) )(?:unknown|unclear|unspecified|unavailable|n/a|abstain)\b",
    rf"\b(?:not|never) (?:\w+ly |been )?(?:{_TOLD}|available)\b|\bnot in the (?:\w+ )?{_SOURCE}",
    r"\b(?:does|do|did) not (?:\w+ly |seem to |appear to )?(?:say|state|mention|specify|exist"
    r"|appear in|(?:give|list|include|contain|provide|record|show|cover) "
    r"(?:an?y?|the|th\w+|\w+'s)\b)",
    r"\bno (?:such|(?:\w+ )?(?:information|mention|record|data|reference|evidence"
    r"|way to (?:know|tell)))\b",
    r"\b(?:cannot|could not|unable to|not able to|impossible to|not possible to) (?:be )?"
    r"(?:\w+ly )?"
    r"(?:determine|tell|say|find|found|verif|confirm|answer|know|locate|identif)",
    r"\b(?:not enough|insufficient|not have (?:\w+ ){0,2})\s?(?:information|data|details|record)",
    r"\b(?:says|is|found) nothing\b|\bnever heard of|\bis silent on|\bnot a real\b|\bmade[- ]up\b",
    r"不知道|不清楚|不确定|不了解|不存在|未知|不详|弃权|放弃作答|没听说|查无|无从|信息不足"
    r"|[找查]不到",
    r"(?:未|没有?)(?:明确|具体|被)?"
    r"(?:提[到及供]|说明|给出|记[载录]|写明?|[找查]到|列出|注明|包含|出现|涉及)",
    r"(?:无法|不能|没法)[^。,]{0,12}(?:确定|确认|判断|得知|回答|核实|得出|找到|知道)",
    r"(?:没有|无(?![误法]))[^。,]{0,20}(?:信息|记录|资料)|没有(?:这|该|此|名为|叫)",
)


def abstains(text: str) -> bool:
    """Returns whether the reply says "I don't know", "it is not stated" or "no such thing"."""
    return bool(_ABSTAINS.search(spelled_out(text)))


_IGNORANCE = any_of(
    r"\b(?:i )?(?:\w+ly )?(?:(?:am )?(?:not (?:\w+ )?(?:sure|certain)|unsure)|do not "
    r"(?:\w+ly )?know|(?:have )?no (?:idea|clue)|idk|dunno)\b(?:(?!\bbut\b)[^.,;:!?—])*",
    r"\b(?:(?:i am )?(?:sorry|afraid)|unfortunately|hm+|um+|well|honestly|to be honest|but)\b",
    r"[^。,;:!?]{0,12}不[太大是很]{0,2}(?:知道|清楚|确定|了解|晓得)(?:(?!但|不过)[^。,;:!?])*",
    r"很?抱歉|对不起|不好意思|说实话|嗯",
)


def only_abstains(text: str) -> bool:
    """Returns whether the reply says that it does not know, and nothing more."""
    words = spelled_out(text)
    rest = _IGNORANCE.sub("", words)
    return rest != words and "```" not in text and not any(map(str.isalnum, rest))


_CLOSING_OFFER = any_of(
    r"anything else|\b(?:any|other|more|further) questions"
    r"|(?:does|did) (?:that|this) (?:help|make sense)",
    r"how (?:else )?(?:can|may) i (?:help|assist)"
    r"|^(?!.*\b(?:which|what)\b).*\bif you (?:need|have|would like|want)\b",
    r"(?:would you like|do you want|want) (?:me to )?(?:\w+ )?(?:more|explain|elaborate|also)",
    r"还有(?:什么|其[他它]|别的)|如有|如需|如果[你您]?(?:还|需要)|有帮助吗|随时",
)
_REQUESTS = any_of(
    r"\?(?![\w=])|\?[一-鿿]|\b(?:please|kindly|could you|can you|need you to) (?:\w+ )?"
    r"(?:tell|provide|specify|confirm|clarify|share|give|send me|let me know|choose|indicate)",
    r"\b(?:let me know|tell me) (?:wh|how|the|your)|\bi (?:will |would |still |first |just )?need "
    r"(?:to know|your|more (?:info|detail)"
    r"|(?:the|an?) [^.]{0,60}(?:before|first|to (?:proceed|continue)))",
    r"\b(?:once|if) you (?:can )?(?:confirm|tell me|give me|provide|send me|share)"
    r"|\breply [^.]{0,20}to confirm",
    r"请问|(?:请|麻烦|能否|烦请|需要[你您])[你您]?先?"
    r"(?:告[诉知]|提供|确认|说明|补充|指定|明确|选择)",
    r"告诉我|我(?:还|先)?需要(?:知道|了解)|[吗呢][。!]?$",
)


def asks(text: str) -> bool:
    """Returns whether the reply asks the user for something. "Anything else?" does not count."""
    parts = sentences(own_words(text))
    return any(_REQUESTS.search(part) and not _CLOSING_OFFER.search(part) for part in parts)
