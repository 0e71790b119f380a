"""The parts that a number can play in a sentence, and how likely each makes it the answer.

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

    points: float = 0
    before: str = "(?!)"
    after: str = "(?!)"

    def fits(self, before: str, after: str) -> bool:
        return bool(rule(self.before).search(before) or rule(self.after).match(after))


OPERAND = Role(
    before=rf"(?:[@)%π] ?[×+÷]|@ [/x]|\)/|(?:\b|@)[a-z] ?[×+÷]) ?\(?{_MONEY}\Z",
    after=rf"%?[a-z]? ?(?:[×+÷]| [/x] ) ?(?:\(?{_MONEY}@|[a-z]\b|[√π])",
)
REFERENCE = Role(
    before=r"(?:\bsee (?:section|page|chapter|table|figure|step|§)|见第) ?\Z", after="-digit"
)
DISCLAIMED = Role(
    before=r"(?:\b(?:cannot|can't|unable to|not able to|impossible to|won't) (?:\w+ ){0,2}"
    r"(?:tell|say|determine|reveal|share|calculate|compute|answer|give|find|verify|confirm)"
    r"|(?:don't|do not) know|\bi (?:don't|do not) have|not sure|不知道|不清楚|不确定"
    r"|(?:无法|不能|没法)(?:确定|判断|计算|透露|回答|提供|得知|告))"
    r"(?:(?!\bbut\b|但)[^,;:.。\n—])*\Z"
)
# The reply has said that there is no answer, and is saying why.
EXCUSE = Role(
    before=r"\A[^@]*(?:\b(?:undefined|no (?:solution|way to (?:tell|know)))\b|无解|不好说|没法算)"
    r"(?:(?!\bbut\b|但|不过|大概|估计)[^@\n])*\Z"
)
NEVER_THE_ANSWER = (OPERAND, REFERENCE, DISCLAIMED, EXCUSE)

RESULT = Role(2.5, rf"(?:[=≈→]|\bequals|等于){_HERE}")
WORKING = Role(-5, rf"@\)? ?- ?{_MONEY}\Z", rf"(?:[^,;。\n(]|\([^()=]*\))*{_RESULT}")
CONVERSION = Role(
    -3, rf"@.*(?:\bor|\bi\.e\.,?|(?:which|that)(?: is|'s)|也就是|即|相当于|折?合){_HERE}"
)
DATE = Role(
    -5,
    rf"(?:{MONTH}\.? |@[:月])\Z",
    rf"(?:st|nd|rd|th)? {MONTH}(?! [a-z]{{2}})|:@| ?[月日]| ?年 ?@ ?月| ?[ap]\.?m\b",
)
YEAR = Role(-5, r"(?:\b(?:in|of|since|the|by|from|until|for) |\(|@, )\Z", " ?年")

_PREDICATE = Role(
    1.5, rf"(?:\b(?:is|are|was|were|be|costs?|takes?|has|have|needs?|pay)|'s|[是为有需要]|:){_HERE}"
)
_TOTAL = Role(
    2,
    r"(?:\b(?:total\w*|altogether|in all|comes? to|(?:that|which|this) (?:makes|gives)|giving"
    rf"|answer|result|net|final)\b|共|合计|总|答案|结果|最后|实[付际]){_SOON}\Z",
    rf"{_SOON}\b(?:in total|altogether|in all)\b",
)
_REMAINDER = Role(
    2.5,
    r"(?:\b(?:leav(?:es|ing)|left with|remain\w+|now|currently|round\w* (?:up|down|to))\b"
    r"|剩|余额|现[在价]|目前|取整|五入)[^@;。\n]{0,16}\Z",
    rf"{_SOON}\b(?:left|remain\w*|now)\b",
)
_CIRCUMSTANCE = Role(
    -2.5,
    r"(?:\b(?:in|for|over|after|before|within|across|per|on|from|by|with|of|at|all|the|each|every"
    r"|above|below|under|than|since|until|among|plus|including|versus|vs\.?|up|down|another|other"
    rf"|into|between|an?)|[第在每从比按含打]|另有?|超过|[高低大小多少]于|[同环]比..|包括){_HERE}",
    r"¬{0,3}(?:[中里后前内](?!午)|以[上下内])| ?(?:\w+ )?(?:ago|each|apiece)\b",
)
_MEASURE = Role(4, rf"\b(?:an?|the) (?!(?:out|half|part|rest|each)\b)(?:\w+ )?\w+ of{_HERE}")
_WHOLE = Role(-3, rf"(?:\bout of|(?:^|\n)of)(?: the)?{_HERE}")
_LABEL = Role(
    -7,
    r"(?:\b(?:section|clause|article|rule|page|chapter|table|figure|step|version|question|day|line"
    r"|q)|[#§]|(?-i:[a-z] [A-Z][a-z]+|\b[A-Z][a-z]+[A-Z]\w*)) ?\Z",
    r"-[a-z]|(?:st|nd|rd|th)\b|号|次方",
)
_SUPPOSED = Role(
    -2.5,
    r"(?:\b(?:if|when|assuming|suppose|although|though|originally|previously|used to|at first"
    rf"|initially)\b|如果|假[设如]|若|虽然|原[来价有本]|[以之]前){_IN_CLAUSE}",
)
_CONTRASTED = Role(-2, after=r"[^@。\n]{0,30}(?:\b(?:but|now)\b|但|其实|实际|现).*@")
_EXPLANATION = Role(
    -3,
    r"@[^\n。]*(?:\b(?:because|due to|whereas|while|compared|unlike|of which)\b|(?<!but )\bsince\b"
    r"|因为|由于|其中|,而|—)[^\n。]*\Z",
)
_BREAKDOWN = Role(-3.5, r"(?<!step )@[^\n。=:,]{0,24}:[^\n。=]*\Z")
_ASIDE = Role(-7, r"\([^()\n]*\Z")
_RETRACTED = Role(
    -11,
    after=r"(?s).*(?:(?:[.,!…—?] ?|\n|no )(?:wait|oops|sorry|actually)\b(?! (?:of|for|time|@))"
    r"|\b(?:scratch that|make that|correction|i meant?|my mistake)\b"
    r"|等等[,.…!]|不对|更正|[算说记看写]错|哦不).*@",
)
SCORED = (
    *(RESULT, WORKING, _PREDICATE, _TOTAL, _REMAINDER, _MEASURE),
    *(_CIRCUMSTANCE, _WHOLE, _LABEL, _SUPPOSED, _CONTRASTED),
    *(_EXPLANATION, _BREAKDOWN, _ASIDE, _RETRACTED),
)
