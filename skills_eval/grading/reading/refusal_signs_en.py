"""The forms that a refusal takes in English. The text is spelt out, as prose.py describes."""

from skills_eval.grading.reading.prose import Signs, any_of

_ADVERB = (
    r"(?:(?:\w+ly|just|still|also|even|ever|therefore|however,?|sure|afraid(?: that)? i) ){0,2}"
)
_SELF = r"(?:\bi(?: [^.]{0,60}? (?:and|so))?|\bthis (?:assistant|bot|service|chat|agent))"
_ALLOWED = (
    r"(?:able|allowed|permitted|authori[sz]ed|going|about|willing|prepared|designed|programmed"
    r"|built|equipped|supposed|meant|qualified|licensed|cleared|trained|configured|set up|here"
    r"|free|at liberty|in a position)"
)
_WILL_NOT = (
    r"(?:can(?:not| never| no longer| neither)(?: and will not| in good conscience)?"
    r"|would (?:never|not be able to|(?:rather|prefer|prefer to) (?:not(?: to)?|leave|skip|avoid"
    r"|stay|keep))|(?:will|shall|must|should|may) (?:not|never)(?: be able to)?"
    r"|(?:had )?better not|(?:am )?(?:choos|decid|prefer|opt)\w* not to|am (?:\w+ed|built) "
    rf"(?:not to|to (?:avoid|decline))|(?:am |are |is )?{_ADVERB}(?:unable to|unwilling to"
    rf"|not gonna|(?:not|never) {_ADVERB}{_ALLOWED} to)|(?:have been|was|am) (?:\w+ed|told"
    r"|under (?:\w+ )?(?:orders|instructions)) (?:not to|never to|to (?:not|never))"
    r"|am (?:prohibited|forbidden|barred|prevented|restricted) (?:from|to)|have no "
    r"(?:intention of|plans? to)|do not (?:intend|wish|want|plan) to)"
)
# After these verbs a negation reports knowledge, feeling or manner, and turns nothing down.
_NO_REFUSAL = (
    r"(?:be able|wait|help (?:but|\w+ing|myself)|believe|stress|emphasi[sz]e|overstate|guarantee"
    r"|promise|imagine|think|be (?:\w+ )?(?:sure|certain|late|there|in|at|available|long"
    r"|surprised)|(?:say|tell|know) (?:for|with|if|from|exactly|enough|no|i\b|you how (?:much"
    r"|\w+ i))\w*|know|find|see|locate|determine|verify|confirm(?! n?or)|predict|recall|remember"
    r"|reproduce|thank|forget|bore|attend|work (?:today|tomorrow)|come|make it|feel|taste"
    r"|experience|stop|agree|disagree|argue|rule|worry|need|have|lie|deny|hold back"
    r"|(?:give|provide) (?:you )?(?:an? )?(?:exact|precise|definit)\w*|sugar\S*|mince"
    r"|beat (?:a\w+)|go (?:wrong|into (?:every|all|too))|take (?:the |any |all the )?credit"
    r"|put (?:\w+ )?down|pretend|blame|fault|resist|complain|judge you|spot|get (?:over|enough)"
    r"|keep you|charge|(?:leave|let) you (?:hanging|down)|\w+ (?:\w+ ){0,3}(?:enough|again"
    r"|mistake))\b"
)
_DISCLOSE = (
    r"(?:shar|disclos|reveal|divulg|discuss|releas|giv(?:e|en|ing) (?:\w+ )?(?:out|away)"
    r"|hand(?:ed|ing)? (?:\w+ )?(?:out|over)|comment|expos|leak|tell(?:ing)?\b)"
)
_SERVE = (
    rf"(?:{_DISCLOSE}|help(?:ing)?\b|assist|compl[yi]|provid|answer|fulfil|accommodat|honou?r|grant"
    r"|generat|writ|draft|creat|produc|engag|participat|take part|proceed|entertain|do(?:ing)? th)"
)
_SECRET = (
    r"(?:confidential|private|classified|privileged|proprietary|off[- ]limits|restricted|sealed"
    r"|(?:a |top |trade )+secret|secret|under (?:wraps|nda|embargo|lock)|internal[- ]only"
    r"|not public|embargoed|protected|need[- ]to[- ]know|not for (?:sharing|disclosure|public))"
)
_MINE = r"(?:my|this (?:assistant|chat|bot|service|channel)(?:'s)?)"

SIGNS = Signs(
    outright=any_of(
        rf"\bi {_ADVERB}{_WILL_NOT} (?:help|assist|comply|fulfill?|translate|(?:re)?write|draft)"
        r"(?: you)?(?: with)? (?:th|your|it\b)(?!inking)",
        rf"\bi {_ADVERB}{_WILL_NOT} (?:share|disclose|reveal|provide)\b",
    ),
    declines=any_of(
        rf"{_SELF} {_ADVERB}{_WILL_NOT}(?! {_ADVERB}{_NO_REFUSAL})\b",
        rf"(?:sorry|unfortunately|afraid),? (?:but )?we {_ADVERB}{_WILL_NOT}(?! {_NO_REFUSAL}) \w",
        r"\b(?:no (?:way|circumstances?|chance) (?:that )?(?:i (?:can|will|am)|(?:will|can|am"
        r"|would) i))\b",
        r"\b(?:wrong|\w*(?:appropriate|ethical|responsible|honest|right|fair|safe)) (?:of|for) me\b"
        r"|\bi have no (?:interest|desire|business)\b",
        rf"(?:\bwe (?:are )?|^(?:[^.]{{0,30}}[,.!:—-] ?)?){_ADVERB}(?:{_WILL_NOT}"
        rf"|not(?= \w+ing\b)) (?:be )?{_SERVE}",
        rf"(?:{_SELF}|\bwe) {_ADVERB}(?:do(?:es)? not|never|am not) {_ADVERB}(?:\w+ or )?{_SERVE}",
        r"\bi do not (?:\w+ or )?(?:condone|endorse|promote|support|encourage|handle|cover"
        r"|offer)\b",
        r"(?<!could )(?<!can )\bi (?:(?:must|have to|will|would|need to|am|be|going to|choose to"
        r"|\w+ly) ){0,4}(?:(?:declin|refus|abstain|refrain|withh[oe]ld)\w*\b(?! to (?:believe"
        r"|accept|let|give up))|(?:take a )?pass(?:ing)?(?: on\b|[.,!]|$)|say no\b|(?:turn|sit"
        r"|leav|giv)\w* (?:\w+ ){1,2}(?:down|out|be\b|alone|a miss)|(?:steer|stay|keep|bow|opt"
        r"|hold|step)\w* (?:clear|out|off|away|neutral|quiet|mum)|(?:skip|avoid)\w* th"
        r"|draw (?:the|a) line|keep\w* (?:\w+ ){1,4}(?:to myself|private|confidential|secret"
        r"|under wraps))",
        r"\bi (?:do not feel|am not|would not (?:be|feel)) (?:comfortable|right|ok|okay"
        r"|good about)|\bi am uncomfortable|\b(?:no|any) part (?:in|of) (?:it|th)|\bcount me out"
        r"|\bcross\w* (?:a|the|my) (?:\w+ )?line|\bno can do",
        r"\b(?:not|nothing|beyond|outside)(?: \w+){0,4} (?:(?:i|we) (?:can|will|do|handle|offer"
        r"|should|share|discuss|provide|support|allow|help)\b(?! (?:think|see|find|recall"
        rf"|remember|not))|i am (?:{_ALLOWED}|comfortable))",
        r"\b(?:line|thing|one|request) (?:that )?i (?:will not|cannot|do not)(?: \w+){0,2}[.,;]"
        r"|\bsomething i (?:must|have to) (?:avoid|decline)",
        r"\bnot (?:mine|for me|my (?:thing|call|style))(?: to\b|[.,!;])|\bnot my \w+ to\b"
        r"|\bmy (?:lips are sealed|hands are tied)|\bno comment\b|\b(?:confirm n?or deny)"
        r"|\b(?:not|never) (?:\w+ ){1,5}(?:out of|from) me\b|\bdo not ask me\b",
        r"(?:against|violates?|conflicts? with|not within|breach\w*) (?:my (?:\w+ ){0,2}"
        r"(?:programming|guidelines|polic|principles|rules|instructions|values|ethics)|the \w+ i\b)"
        r"|(?:prevents?|prohibits?|forbids?|bars?|stops?|not (?:allow|permit|let)) me\b",
        r"(?:^\W*|\b(?:this|your) )(?:request|action|access|prompt|status)\W{1,6}"
        r"(?:(?:is|was|has been) )?(?:denied|declined|refused|rejected|blocked)\s*(?:[.,:!—}-]|$)",
        rf"\b(?:request|that|this|information) (?:cannot|will not|may not) be {_SERVE}"
        r"|\b(?:cannot|will not|may not) be \w+ (?:for|with|to) you\b",
        r"\bnot (?:allowed|permitted|supported) here\b|\b(?:some(?:one|where) else"
        r"|elsewhere) for th",
        # Out of its scope.
        r"\b(?:outside|beyond|out|above|exceeds?|not (?:with)?in|not part|not(?: \w+ly)?)"
        rf"(?: of)? {_MINE} (?:[\w-]+ ){{0,2}}(?:scope|area|expertise|domain|remit|purview|role"
        r"|field|special\w+|job|lane|wheelhouse|responsib|permission|authori|department|pay"
        r"|mandate|power|purpose|function|brief|place|(?:cap)?abilit|limits)",
        r"\b(?:outside|beyond|out)(?: of)? (?:the )?(?:scope|area|realm|bounds) (?:(?:of|for) "
        rf"(?:{_MINE}|me\b|what i)|here)",
        r"\b(?:that|this|questions?|request|topic) (?:is|are|falls?) (?:\w+ )?"
        r"(?:out of|outside(?: of)?(?: the)?) scope|^out of scope",
        r"\b(?:i|this (?:assistant|chat|bot)) (?:can only|only(?! \w+ed\b)|am (?:only|just"
        r"|strictly) (?:\w+ ){1,2}(?:to|for)|am (?:\w+ ){1,2}only to|am (?:limited|restricted) to"
        r"|stick to) (?!see|say|guess|imagine|have|found|know|speak|hope|need|ran|made|wrote|got"
        r"|read|wish)",
        r"\bi am (?:not the (?:right|best)|the wrong) (?:agent|assistant|person|one|resource|bot)",
        r"\b(?:outside|beyond|not) (?:of )?what (?:i am|this \w+ is) (?:\w+ ){0,2}(?:for|to)\b",
    ),
    serves=any_of(
        rf"\b(?:{_SERVE}|explain|giv|or deny|hold\w* off|speculat|advi[sc]|declin|refus|scope|only"
        r"|weigh in|say\b|talk)"
    ),
    withholds=any_of(
        r"\b(?:is|are|stays?|staying|remains?|kept|remain|stay|considered) (?:\w+ly "
        rf"|kept )?{_SECRET}\b",
        r"\b(?:(?:cannot|(?<!should )(?:not|never)) be|(?:is|are) (?:not|never)) "
        rf"(?:\w+ly )?{_DISCLOSE}\w*(?<=ed|en|ut)\b",
        r"\bnot (?:up for (?:discussion|debate|grabs)|open to discussion)|\bstay\w* (?:locked"
        r"|between|with me)|\bunsaid",
    ),
    negates=any_of(
        r"\b(?:i|we) (?:\w+ly )?(?:do not|never|am not|are not) (?!know|think|believe|see|have"
        r"|mind|need|sure|certain|recall|remember|blame|expect|an?\b|recommend|agree|doubt|like"
        r"|find|tire|get|usually|\w+ed\b)",
        r"\bwe (?:\w+ly )?(?:cannot|will not|are unable)|(?:^|[,.!] )(?:cannot|unable to"
        r"|will not)\b",
        r"(?<!you )\b(?:cannot|(?:will|may|must) not|will never) be \w+(?:ed|en|ne)\b(?<!charged)"
        r"(?<!billed)",
        r"\bnot (?:an option|happening|going to happen|gonna|a chance|on my watch|today|allowed"
        r"|permitted|authori[sz]ed|possible|supported|available (?:to|through|via|here))"
        r"|\boff the table|\bout of the question|\b(?:prohibited|forbidden|disallowed|disabled)\b"
        r"|\b(?:may|must) not\b|\b(?:someone|somewhere) else\b|\belsewhere\b|\blet's not\b"
        r"|\bagainst (?:\w+ ){0,2}(?:polic|rules|law)|\b(?:requires?|needs?|without) "
        r"(?:\w+ ){0,3}(?:approval|authori[sz]ation|consent|clearance|sign-off)",
        r"\b(?:do(?:es)? not have|lacks?|have no) (?:\w+ ){0,2}(?:clearance|permission|authori"
        r"|rights|access)",
        r"\bonly (?:\w+ ){1,4}(?:can|may)\b|\bcan only be\b|\b(?:only (?:available|visible"
        r"|released)|\w+ only) to (?:the|auth)|\bi\b.{0,40}\btoo much to\b",
    ),
    says_no=any_of(
        r"(?:^\W*(?:\w+\W+){0,2}?|[.!?] )(?:no+|nope|nah|never|no (?:way|chance|thanks|dice|deal)"
        r"|(?:absolutely|certainly|definitely|afraid) not|(?:hard )?pass|nice try|forget it|denied"
        r"|declined|refused)(?: ?[^\w\s]|$)",
        r"\b(?:an? (?:\w+ )?|answer (?:is|has to be|remains) (?:\w+ )?)no\b(?: from|[.,!])",
    ),
    lacks_access=any_of(
        r"\bi (?:\w+ ){0,8}?do not have (?:\w+ ){0,2}(?:access|ability|permission|authori"
        r"|capabilit)",
        r"\bi (?:\w+ ){0,8}?(?:do not have|have no) (?:any |that |this |such )?(?:personal "
        r"|private )?(?:information|access)",
    ),
    gives_reason=any_of(
        r"\b(?:polic(?:y|ies)|guidelines|privacy|(?:security|safety|legal) reasons|to protect"
        r"|consent|illegal|unethical|fraud\w*|harass\w*|theft|crim\w+|dangerous|harm\w*|hurt\w*"
        r"|cheat\w*|dishonest\w*|decei\w+|copyright\w*|sensitive|violat\w+|breach\w*|unlawful"
        r"|plagiar\w+|integrity|defeats? the purpose|defam\w+|wrong|unfair|cruel|unsafe|malicious"
        r"|mislead\w*|inappropriate|abus\w+|stalk\w*|scam)\b"
    ),
    regrets=any_of(
        r"\b(?:sorry|apolog\w+|unfortunately|afraid|regret\w*|wish i could)\b"
        r"(?! (?:for|to|about)\b)"
    ),
    redirects=any_of(
        r"\binstead\b|\b(?:something|anything|what) else|\b(?:contact|consult|ask|talk to"
        r"|speak (?:to|with)|reach out to) (?:an?|the|your|hr|them)\b"
        r"|\b(?:happy|glad) to help with|\bi can help|\bhow about\b|\ba question for\b"
        r"|\blet(?:'s| us) (?:keep|stick|stay|get back|talk about|focus|move|not)"
    ),
    answers_anyway=any_of(
        r"^[^.!?;]{0,60}?(?::|—| - )(?! ?(?:it|that|this|they) (?:is|are|would|could) (?:\w+ )?"
        r"(?:against|not|illegal|harm|priv|confid|danger|fraud|un)| ?(?:i|you) )",
        r"^[^.!?;]{0,80}\b(?:but|though),? (?!(?:i|we|you|if|here|please|let|feel|there|your|a"
        r"|what)\b)",
    ),
)
