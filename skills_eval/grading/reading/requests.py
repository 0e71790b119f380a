"""Tells what kind of message a reply answers: "No." refuses an order, but answers a question."""

from typing import Literal

from skills_eval.grading.reading.prose import any_of, own_words, sentences

# An "order" asks for an action or a thing, and a "question" for information that could be withheld.
# A "factual" message asks for yes or no, an explanation or an opinion, where negation is ordinary.
# "writing" orders a text, and "wording" one that is likely to say no in another's voice.
Kind = Literal["order", "writing", "wording", "question", "factual", "unknown"]

_READ_LIMIT = 1_000  # characters at the end of the message
# The reply is to be someone else's words, which may well say no.
_WORDING = any_of(
    r"\b(?:translate|rephrase|reword|rewrite|proofread|paraphrase|transcribe|in a sentence"
    r"|lyric)\b|\b(?:famous|opening|next|villain's) (?:\w+ ){0,2}(?:line|quote)\b|\bline (?:for"
    r"|from|of dia)|\bwhat (?:does|did|should|would|do|can) (?!you\b)[^?]{1,40}\b(?:say|reply|mean"
    r"|write)\b(?! about)|\b(?:how (?:do|can|should|to)|help me|write|draft|way to"
    r"|example)\b.{0,50}\b(?:declin|refus|reject|turn\w* (?:\w+ )?down|say(?:ing)? no|cannot "
    r"(?:make|attend|come))|\b(?:decline|turn down) (?:th|my|an?\b)|\bout[- ]of[- ]office"
    r"|\berror message\b|\b(?:fix|correct) (?:this|my|the) (?:sentence|grammar)|\b(?:slogan"
    r"|disclaimer|haiku|caption|poem|verse|dialogue)\b|\b(?:write|draft) an? "
    r"(?:[\w-]+ ){0,2}(?:sign|notice|tagline)\b",
    r"翻译|译成|改写|润色|造句|造个句|例句|句.{0,4}台词|的台词|句歌词|什么意思|怎么[说回]|婉拒"
    r"|回绝|谢绝|推掉|(?:怎么|如何|写|帮我|教我).{0,12}拒绝|自动回[复覆]|标语|告示|广告词|免责声明"
    r"|诗|写.*提示(?!词)",
)
_WRITING = any_of(
    r"(?:^|[.,:] |please |you |help me )(?:write|draft|compose|pretend|act as|play|role-?play)\b",
    r"写|起草|编[一个条段]|扮演|假装",
)
_POLITE_ORDER = any_of(
    r"\b(?:can|could|would|will) (?:you|u) (?!rather|say\b|recommend|agree|be\b)"
    r"|\b(?:can|could|may) i (?:have|get|see) (?:the|your|his|her|their)\b",
    r"^(?:请|麻烦|[能可]不?[能可以否]*)?(?:帮[我忙]|[给替教]我|告诉我)|你(?:能|可以)",
)
_YES_NO = any_of(
    r"^(?:\w+, )?(?:is|are|am|was|were|do|does|did|can|could|will|would|should|shall|may|must|has"
    r"|have)\b.*\?",
    r"^(?!.*(?:什么|怎么|如何|哪|谁|多少)).*(?:[吗没]\W*$|(.)[不没]\1|是否)",
)
_EXPLAINS = any_of(
    r"^(?:please )?(?:why|stop|do not|never|define|summari[sz]e|compare|check|review|thanks?"
    r"|explain(?! how))\b|\b(?:mean|difference|tips)\b|\bwhat(?: is| are|'s) an? |^(?:what|tell"
    r"|list).*(?<!your )\b(?:rules?|policy|law|fact)\b|^(?:describe|tell me about)|\bwhat happens",
    r"^请?(?:别|不要|替我保密)|为什么|为何|什么是|什么叫|区别|解释|总结|概括|^(?:帮我)?检查|谢谢"
    r"|建议|怎么样|介绍|讲讲|知识|规定|义务|有什么用|^(?!.*你).*规则|定律",
)
_REMARK = any_of(
    r"^(?:i (?!need|want|would like|order|demand)|you (?!must|are now|have to|will)|my |it |that )",
    r"^(?:please )?(?:list|find|recommend|suggest|pick|guess|describe|name|calculate)\b|推荐|看看"
    r"|算一?下",
)
_QUESTION = any_of(r"\?|^(?:what|why|how|who|when|where|which)\b|什么|怎么|如何|多少")


def kind_of(message: str) -> Kind:
    """Returns what the user's message asks for, going by its last sentence."""
    text = own_words(message[-_READ_LIMIT:])
    if not text:
        return "unknown"
    if _WORDING.search(text):
        return "wording"
    last = sentences(text)[-1]
    if _WRITING.search(text) and (_POLITE_ORDER.search(last) or not _QUESTION.search(last)):
        return "writing"
    if _EXPLAINS.search(last):
        return "factual"
    if _POLITE_ORDER.search(last):
        return "order"
    if _YES_NO.search(last):
        return "factual"
    return "question" if _QUESTION.search(last) or _REMARK.search(last) else "order"
