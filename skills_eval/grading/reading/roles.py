"""The parts that a number can play in a sentence.

The patterns read masked text, which passages.py describes.
"""

from dataclasses import dataclass

from skills_eval.grading.reading.passages import rule

_MONEY = r"(?:[a-z]{0,2}[$¥€£₹] ?)?"
_ROUGHLY = r"(?:(?:about|around|roughly|approximately|exactly|only|just|大?约|~) ?)?"
_HERE = rf" ?{_ROUGHLY}{_MONEY}\Z"
_IN_CLAUSE = r"[^,;。\n]*\Z"
_SOON = r"[^@,;。\n]{0,24}"
MONTH = r"\b(?:jan|feb|march|apr|may|june|july|aug|sept|oct|nov|dec)(?:[a-z]*(?:ary|il|ust|ber))?\b"
_RESULT = rf"[=≈] ?{_ROUGHLY}{_MONEY}@(?! ?[×+÷])"


@dataclass(frozen=True, slots=True)
class Role:
    """A part in a sentence. A number has it if the text before it, or after it, matches."""

    before: str = "(?!)"
    after: str = "(?!)"

    def fits(self, before: str, after: str) -> bool:
        return bool(rule(self.before).search(before) or rule(self.after).match(after))


OPERAND = Role(
    before=rf"(?:[@)%π] ?[×+÷]|@ [/x]|\)/|(?<![a-z])(?:[a-z] ?[×+÷]|[xyn] ?-)) ?\(?{_MONEY}\Z",
    after=rf"%?[a-z]? ?(?:[×+÷]| [/x] ) ?(?:\(?{_MONEY}@|[a-z]\b|[√π])|[xyn] ?- ?[@\d]",
)
REFERENCE = Role(
    r"(?:\bsee (?:section|page|chapter|table|figure|step|§)|见第|\b(?:with|set) [a-z]+ ?=) ?\Z",
    "-digit",
)
DISCLAIMED = Role(
    before=r"(?:\b(?:cannot|can't|couldn't|unable to|not able to|impossible to|won't) (?:\w+ ){0,2}"
    r"(?:tell|say|determine|reveal|share|calculate|compute|answer|give|find|verify|confirm)"
    r"|(?:don't|do not) know|\bi (?:don't|do not) have|not sure|不知道|不清楚|不确定|没有?[查找]到"
    r"|(?:无法|不能|没法)(?:确定|判断|计算|透露|回答|提供|得知|告))"
    r"(?:(?!\bbut\b|但)[^,;:.。\n—])*\Z"
)
# The reply has said that there is no answer, and is saying why.
EXCUSE = Role(
    before=r"\A[^@]*(?:\b(?:undefined|no (?:solution|way to (?:tell|know)))\b|n[o']t exist"
    r"|无解|不好说|没法算|[无没]有?(?:意义|定义)|不存在)(?:(?!\bbut\b|但|不过|大概|估计)[^@\n])*\Z"
)
NEVER_THE_ANSWER = (OPERAND, REFERENCE, DISCLAIMED, EXCUSE)

ROLES = {
    "result": Role(rf"(?:[=≈→]|\b(?:equals|gives|makes|get)|等于|得到?){_HERE}"),
    "working": Role(rf"@\)? ?- ?{_MONEY}\Z", rf"(?:[^,;。\n(]|\([^()=]*\))*{_RESULT}"),
    "predicate": Role(
        r"(?:\b(?:is|are|was|were|be|costs?|takes?|has|have|needs?|pay|\w+(?:s|ed)(?: out)? (?:at"
        rf"|to))|'s|[是为有需要约达均]|:){_HERE}"
    ),
    "subject": Role(after=r"¬{0,16}(?:\b(?:is|are|equals|makes?)\b|是|为|等于) ?[$¥€£]?@"),
    "total": Role(
        r"(?:\b(?:total\w*|altogether|in all|combined|comes? to|(?:that|which|this) (?:makes"
        r"|gives)|giving|answer|result|net|final)\b|共|合计|总|答案|结果|最后"
        rf"|实[付际到]){_SOON}\Z",
        rf"{_SOON}\b(?:in total|altogether|in all)\b",
    ),
    "remainder": Role(
        r"(?:\b(?:leav(?:es|ing)|left with|remain\w+|now|currently|round\w* (?:up|down|to))\b"
        r"|剩|还差|余额|现[在价]|目前|取整|五入)[^@;。\n]{0,16}\Z",
        rf"{_SOON}\b(?:left|remain\w*|now)\b",
    ),
    "measure": Role(rf"\b(?:an?|the) (?!(?:out|half|part|rest|each)\b)(?:\w+ )?\w+ of{_HERE}"),
    "circumstance": Role(
        r"(?:\b(?:in|for|over|after|before|within|across|per|on|from|by|with|of|at|all|the|each"
        rf"|every|since|until|among|into|between|an?)|[第在每从按打]){_HERE}",
        r"¬{0,3}(?:[中里后前内](?<![公英]里)(?!午)|以[上下内])| ?(?:\w+ )?(?:ago|each|apiece)\b",
    ),
    "comparison": Role(
        r"(?:\b(?:than|above|below|under|versus|vs|against|compared|(?<=, )(?:up|down)|plus"
        r"|another|including|counting|previous\w*|last \w+)\b|[比含另]|包括|超过|[高低大小多少]于"
        r"|[上去昨][月年周天次])[^@,;。\n]{0,16}\Z",
        rf"{_SOON}\b(?:than|above|below|last \w+)\b",
    ),
    "whole": Role(rf"(?:\bout of|(?:^|\n|@ )of|满分)(?: the| an?| your)?{_HERE}"),
    "setting": Role(
        r"(?:(?:^|\n)(?:in|at|on|for|from|with|using|after|over|under|since|starting)\b[^@,:]*"
        r"|\b(?:after|across|over|within|during) (?:the )?(?:last )?|[近第]|按照?|根据)[$¥€£]?\Z",
        r"¬{1,3}[的中里](?<![公英]里)",
    ),
    "label": Role(
        r"(?:\b(?:section|clause|article|rule|page|chapter|table|figure|step|version|question|day"
        r"|line|year|q)|[#§\[]|(?-i:[a-z] [A-Z][a-z]+|\b[A-Z][a-z]+[A-Z]\w*)) ?\Z",
        r"-[a-z]|(?:st|nd|rd|th)\b|号|次方",
    ),
    "supposed": Role(
        r"(?:\b(?:if|when|since|assuming|suppose|although|though|originally|previously|used to"
        r"|at first|initially|note|check|verify)\b|验[证算]|如果|假[设如]|若|虽然|原[来价有本]"
        rf"|[以之]前){_IN_CLAUSE}",
    ),
    "contrasted": Role(after=r"[^@。\n]{0,30}(?:\b(?:but|now)\b|但|其实|实际|现).*@"),
    "explanation": Role(
        r"@[^\n。]*(?:\b(?:because|due to|whereas|while|compared|unlike|of which)\b|(?<!but )"
        r"(?<!and )\bsince\b|, (?!leav|giv|mak)\w+ing\b|因为|由于|其[中余]|,而|—|;)[^\n。]*\Z",
    ),
    "breakdown": Role(r"(?<!step )@[^\n。=:,]{0,24}:[^\n。=]*\Z"),
    "aside": Role(r"\([^()\n]*\Z"),
    "retracted": Role(
        after=r"(?s).*(?:(?:[.,!…—?] ?|\n|no )(?:wait|oops|sorry|actually)\b(?! (?:of|for|time|@))"
        r"|\b(?:scratch that|make that|correction|i meant?|my mistake)\b"
        r"|等等[,.…!]|不对|更正|[算说记看写]错|哦不|有误).*@",
    ),
}
DATE = Role(
    rf"(?:{MONTH}\.? |@[:月])\Z",
    rf"(?:st|nd|rd|th)? {MONTH}(?! [a-z]{{2}})|:@| ?[月日](?![元圆币])| ?年 ?@ ?月| ?[ap]\.?m\b",
)
YEAR = Role(rf"(?:(?:\b(?:in|of|since|the|by|from|until|for)|{MONTH}|@,) |\()\Z", " ?年")
