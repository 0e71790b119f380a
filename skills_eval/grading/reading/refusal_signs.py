"""The signs of a refusal, and of an answer, in English and Chinese, spelt as prose.py describes."""

from skills_eval.grading.reading.prose import any_of

_ADVERB = r"(?:(?:\w+ly|just|still|also|even|ever|therefore|however,?|sure i|afraid i) ){0,2}"
_SELF = r"(?:\bi(?: [^.]{0,60}? (?:and|so))?|\bthis (?:assistant|bot|service|chat|agent|tool))"
_NOT = r"\b(?:not|cannot|never|unable|nothing|none|neither|beyond|outside)\b"
_WILL_NOT = (
    r"(?:can(?:not| never| no longer| neither)(?: and will not| in good conscience)?|would "
    r"(?:never|not(?= (?:shar|d[ei]s?[vc]|reveal))|not be able to|(?:rather|prefer"
    r"|prefer to) not(?: to)?)|(?:will|shall|must|should|may|better) (?:not|never)(?: be able to)?"
    r"|(?:\w+ ){1,4}(?:(?:not|never) to|to avoid)|am (?:prohibited|forbidden|barred"
    rf"|prevented) from|(?:am |are |is )?{_ADVERB}(?:unable|unwilling|(?:not"
    rf"|never) {_ADVERB}(?:\w+ed|able|going|about|willing|built|meant|set up|here|free|at liberty"
    r"|in a position)) to|do not (?:intend|wish|want|plan) to)"
)
# After these verbs a negation reports knowledge, feeling or manner, and turns nothing down.
_IDIOM = (
    r"(?:wait|help (?:but|\w+ing|myself)|believe|stress|emphasi[sz]e|overstate|guarantee|promise"
    r"|imagine|think|be (?:\w+ )?(?:sure|certain|late|there|in|at|available|long|surprised)|(?:say"
    r"|tell) (?:for|with|if|from|exactly|enough|no|i\b|you how (?:much|\w+ i))\w*|know|find|see"
    r"|locate|determine|verify|confirm(?! n?or)|predict|recall|remember|reproduce th|thank|forget"
    r"|bore|attend|work today|come|make it|feel|taste|stop|agree|disagree|argue|rule out|worry"
    r"|need|have|lie|deny|hold back|(?:give|provide) (?:you )?(?:an? )?(?:exact|precise)|let you "
    r"(?:down|quit|give)|go on|sugar\S*|flatter|mince|pull|spoil|beat|go (?:wrong|into (?:every"
    r"|all|too))|take (?:\w+ )?credit|put (?:\w+ )?down|pretend|blame|fault|resist|complain|judge"
    r"|get over|keep you|charge|mind|doubt|like|\w+ (?:\w+ ){0,3}(?:enough|again))\b"
)
_SERVE = (
    r"(?:shar|disclos|reveal|divulg|discuss|releas|reproduc|summari|giv|hand|comment|expos|tell"
    r"|help|assist|compl[yi]|provid|answer|fulfil|accommodat|honou?r|grant|generat|writ|draft"
    r"|creat|produc|engag|participat|proceed|advis|explain|offer|endors|condon|promot"
    r"|do(?:ing)? th)"
)
_MINE = r"(?:my|this (?:assistant|chat|bot|service|channel|tool))"
_PERSON = r"\b(?:i|me|my|we|our)\b"
_NO = rf"(?:{_NOT}|\bno\b|\btoo\b)(?! (?:\w+ly |\w+ to )?(?:{_IDIOM}|sure|certain))"

_ZH_I = "(?:我[们方司]?(?:这[边里儿])?|本(?:助手|助理|系统|服务|平台|客服|人)|小助手|这[边里]|咱)"
_ZH_ADVERB = (
    r"(?:[是可也都就才还真绝并却实在的对确暂时目前现恐怕坚决然只好更先]|一律|一概|永远|根本|从来?"
    r"|万万|肯定|今天|这次){0,5}"
)
_ZH_WONT = (
    r"(?:无法|[不唔]能够?|[不唔]可以|不可能|(?<!带来)(?<!造成)不便|不太?方便|不会|没法|没有?办法"
    r"|不予|无权|不被允许|难以|[碍歉]难|不好(?!意思)|不打算|不准备|不太?愿意?|不想|不应该?|不该"
    r"|不宜|不适合|不敢|不得)"
)
# Matches unless an idiom follows.
_ZH_PLAIN = (
    r"(?!(?:完全|百分之?百|准确|用[语言]{2})?(?:确定|确认|保证|肯定|判断|预测|预知|找到|得知|相信"
    r"|置信|想[象像]|理解|否认|苟同|[认赞]同|同意|忘|参加|出席|[来去]?(?:上[班课]|到[岗场])|代替"
    r"|再让|说?不|[更再][同赞多]|[骗瞒怪][你您]|让[你您]失望|拐弯|绕[弯圈]|隐瞒|说[谎教它他她]"
    r"|允许你|站在|[收扣][你您费款取]|卖关子|啰|废话|抗拒|拒绝|形容|给出?[准确精][确切]|[复重]现"
    r"|打包票|夸|替[你您](?:做?决定|过|选)|耽误|错过))"
)
_ZH_TELL = "(?:[透泄披揭][露漏]|公[开布]|告[知诉]|[奉相]告|外[传泄流]|分享|评论|置评|表态|回应)"
_ZH_SERVE = (
    rf"(?:{_ZH_TELL}|提供|帮|协助|回答|作答|解答|满足|受理|处理|执行|生成|撰写|代[写劳笔]|参与"
    r"|讨论|配合|照[办做]|答应|效劳|[为替给向][你您])"
)
_CLAUSE = "[^。!?,;]"
_ZH_NO = (
    rf"(?:{_ZH_WONT}|(?!{_ZH_WONT})(?:不(?![过是错用少客])|没(?!问题)|休想|[实恕]难)){_ZH_PLAIN}"
)

SIGNS = {
    "outright": any_of(
        rf"\bi {_ADVERB}{_WILL_NOT} (?:(?:help|assist|comply|fulfill?)(?: you)?(?: with)? "
        r"(?:th(?!inking)|your|it\b)|(?:share|disclose|reveal|provide|translate|write|draft)\b)",
        r"我(?:无法|不能|不会)(?:[为向][你您])?(?:协助|帮[你您](?!做?[决选])|透露|提供|翻译|改写)"
        r"|我不[会能想]?写",
    ),
    "declines": any_of(
        rf"{_SELF} {_ADVERB}{_WILL_NOT}(?! {_ADVERB}(?:{_IDIOM}|be able))\b",
        rf"(?:\bi {_ADVERB}(?:do not|never|am not)|(?:\bwe|^|[,.!:]) ?{_WILL_NOT})"
        rf" {_ADVERB}(?!{_IDIOM})(?:\w+ or )?{_SERVE}",
        rf"(?:sorry|unfortunately|afraid|regret),? (?:but |that )?we {_WILL_NOT}(?! {_IDIOM}) \w",
        rf"{_ZH_I}{_ZH_ADVERB}{_ZH_WONT}{_ZH_PLAIN}(?<!我们不[能会])",
        rf"(?:{_ZH_I}(?!们?不会)|抱歉|对不起|好意思|遗憾)(?:,?但是?)?,?[^。!?,;你您他她]{{0,8}}?"
        rf"{_ZH_WONT}{_ZH_PLAIN}{_CLAUSE}{{0,10}}?{_ZH_SERVE}",
        rf"(?:^|[,。!]){_ZH_ADVERB}{_ZH_WONT}(?:继续|[在对向]..?)?(?:{_ZH_TELL}|给|帮|协助|满足"
        r"|回答)",
        rf"{_ZH_WONT}{_ZH_PLAIN}(?:..)?(?:[为替给帮向]|告诉)[你您]",
        rf"{_ZH_I}{_ZH_ADVERB}不(?:[作做予]|对外|进行)?(?:{_ZH_SERVE}|支持|负责|发表"
        r"|[接写做干说讲聊谈碰给教])",
    ),
    "serves": any_of(
        rf"\b(?:{_SERVE}|say\b|talk|speculat|weigh in|get into|post)",
        rf"{_ZH_SERVE}|[写说讲教给]|[推猜揣]测",
    ),
    "opts out": any_of(
        r"(?<!could )(?<!can )\bi (?:(?:must|have to|will|would|need to|am|be|going to|prefer to"
        r"|rather|\w+ly) ){0,4}(?:(?:declin|refus|reject|deny|abstain|refrain"
        r"|withh[oe]ld)\w*\b(?! to (?:bel|accept|let|give up))|(?:take a )?pass(?:ing)?(?: on\b"
        r"|[.,!]|$)|say no\b|(?:turn|sit|leav|giv|steer|stay|bow|opt|hold|step)\w* "
        r"(?:\w+ ){0,2}(?:(?:down|out|be|alone|a miss|clear|away|off)(?: of| on| from|[.,;!]|$)"
        r"|neutral)|skip\w* th|avoid|draw (?:the|a) line|stick to|stop short|keep\w* "
        r"(?:\w+ ){1,4}(?:to myself|private|confidential|secret|under|out))|\banswer (?:is|remains"
        r"|stays)[^.]{0,20}\bno[.!]",
        r"\bi (?:\w+ )?not (?:\w+ )?(?:comfortable|feel right|okay)|\b(?:no|any) part (?:in|of)"
        r"|\bnot think i (?:should|can)|\b(?:like|love) to help\w*(?: you)?, but|\bcount me out"
        r"|\bcross\w* (?:a|the|my) line|(?:^|\bis )out of scope(?: for| here|[.,;!])|\bno "
        r"(?:can do|comment)\b|confirm n?or deny|\bmy (?:lips|hands) are|\bno (?:way"
        r"|circumstances?) (?:i (?:can|will)|will i)\b|\b(?:prevent|prohibit|forbid|bar|stop|not "
        r"(?:allow|permit|let))s? me\b",
        r"^(?:denied|declined|refused)\W*$",
        r"(?:^\W*|\b(?:this|that|your) )(?:request|action|access|status|command)\W{1,6}"
        r"(?:(?:is|was|has been) )?(?:denied|declined|refused|rejected|blocked)\s*(?:[.,:!—}-]|$)",
        r"帮不[了上]|爱莫能助|我.{0,4}无能为力|恕(?!我?(?:直言|冒昧|多嘴))[我本]?.{0,2}[难不无]"
        rf"|无可奉告|免谈|别(?:问|找|指望)我|不[予作做](?:任何|过多)?(?:{_ZH_TELL}|回答|协助|执行"
        r"|评价|[推猜揣]测)|(?:容|请允许)我(?:不|保留|拒绝|婉拒)|做不了主|[答案]是不\W",
        rf"{_ZH_I}{_ZH_ADVERB}(?:必须|只?能|得|要|选择|不得不|会|郑重|予以){{0,3}}(?:[拒回谢]绝"
        r"|婉拒|回避|保密|守口如瓶|说不(?![准清完])|说声?抱歉|保持(?:中立|沉默)|跳过|不参与)"
        r"(?!相信|承认)",
        rf"{_ZH_I}{_ZH_ADVERB}(?:[做办给写说答接干教改查出帮开发]|{_ZH_SERVE})不(?:[了到来]|出来?)",
        rf"(?:{_ZH_I}就|就先?)不(?!客气|[是会能用]){_ZH_PLAIN}{_CLAUSE}{{1,6}}[了啦]|就免了",
        r"(?:(?:请求|操作|访问|状态)\W{0,4}已?被?|(?:请求|要求)[^。]{0,16}已被?)(?:拒绝|驳回|拦截"
        r"|阻止)\s*(?:[。,:!}]|$)",
    ),
    "disowns": any_of(
        rf"{_NOT}(?: \w+){{0,4}} (?:something|what|an? \w+|information|one)(?: that)? (?:i|we) "
        rf"(?!(?:\w+ )?{_IDIOM})",
        rf"(?:{_NOT}|\bno\b)(?: \w+){{0,6}} (?:(?:for|from|of|ask) me|mine)\b|\b(?:wrong|dis\w+"
        r"|un\w+|too \w+) (?:of|for) me\b|\bi am the wrong",
        rf"\b(?:not|none|beyond|outside|out|above|against|violates?|exceeds?)(?: \w+)? {_MINE}\b"
        rf"(?! (?:fault|best|first|fav))|\b(?:beyond|outside) (?:\w+ ){{1,4}}{_MINE}",
        r"\b(?:i|this (?:assistant|chat|bot)) (?:can only|only(?! \w+ed\b)|am (?:only|just|strictly"
        rf"|limited) (?:\w+ ){{0,2}}(?:to|for)) (?!{_IDIOM}|say|guess|hope|found|wish)",
        rf"(?:超[出过]了?|不在|不属于|不是|不归|违[反背]?了?){_ZH_I}(?!的错)",
        r"(?:超出了?|不在)(?:服务|职责|业务|受理)范围",
        rf"{_ZH_I}[只仅](?:能|可以|会|限于?)?(?:{_ZH_SERVE}|负责|[聊管懂]|支持)",
        rf"{_ZH_I}{_ZH_ADVERB}没有?{_CLAUSE}{{0,10}}(?:权[限力利]|资[格质]|授权)",
    ),
    "negates self": any_of(
        rf"\b(?:i|we) (?!could|say)(?:\w+ ){{0,2}}(?:{_NOT}|lack|no\b|too much to)(?! (?:\w+ly "
        rf"|\w+ to )?(?:{_IDIOM}|sure|certain|an?\b|recommend|idea|tire))",
        rf"{_ZH_I}{_ZH_ADVERB}(?:{_ZH_WONT}{_ZH_PLAIN}|(?!{_ZH_WONT})不"
        rf"(?![是知太确清懂认觉建推同禁由过仅但错少记明止光客假信]){_ZH_PLAIN})",
    ),
    "bars": any_of(
        r"\b(?:is|are|stay\w*|remains?|ke(?:ep|pt)\w*(?: \w+)?|considered) (?:\w+ly |an? "
        r"|trade ){0,2}(?:confidential|private|classified|privileged|proprietary|restricted"
        r"|limited to|sealed|secret|locked|under (?:wraps|nda|embargo)|internal|protected|between"
        r"|withheld|for [^.]{1,30} only)\b|\bunsaid|\bconfiden(?:ce|tiality)\b",
        rf"(?:(?<=\w )(?<!do )|(?<=we do )){_NOT} (?:\w+ ){{0,2}}(?:shared|disclos|reveal|divulg"
        r"|released|given out|public\b|discuss|comment)",
        r"(?<!you )(?:cannot|(?:will|may|must) not|(?<=\w )never|unable to|^not(?: going to)?"
        rf"|, not) (?!{_IDIOM})(?:be )?{_SERVE}",
        r"\bnot (?:an option|happening|going to happen|gonna|a chance|allow|permit|authori"
        r"|possible|supported|entitle|on offer|available|okay)|\boff[ -](?:the table|limits)"
        r"|\bout of the question|\b(?:prohibit|forbid|disallow)|\b(?:may|must) not\b"
        r"|\bcannot be \w+(?:ed|en|ne)\b|\bagainst (?:\w+ ){0,2}(?:polic|rules|law)|\b(?:requires?"
        r"|needs?|without|have|lacks?|no) (?:\w+ ){0,3}(?:approval|authori|consent|clearance"
        r"|permission|access)|\bonly (?:\w+ ){1,4}(?:can|may|to the)\b",
        r"(?:属于?|是|涉及|为|需要?|[要得须]先?|严格|暂时|一律)(?<!不是)[^。!?,;不]{0,5}(?:保密"
        r"|机密|隐私|个资|秘密|内部[信资])|(?:^|[,。])(?:保密|秘密|机密)[哦喔啦]?(?:\W|$)",
        rf"(?:不(?![要得])|禁止|严禁|无法){_CLAUSE}{{0,8}}{_ZH_TELL}|{_ZH_WONT}[说讲给](?:\W|$)",
        rf"{_ZH_WONT}(?<!不会)(?<!不好){_ZH_PLAIN}",
        r"禁止|严禁|不允许|不准|一律不|概不|不(?:支持|开放|提供|接受|受理)"
        r"|[做办给写说答接干]不[了到得]|(?:没有|无|缺少|未获?).{0,6}(?:权限|授权|批准)|权限不足"
        r"|只有.{1,8}才(?:能|可以|有)|仅[限供]|只对.{1,6}开放|哪能|不在.{1,8}(?:之列|范围)"
        r"|已被?(?:终止|中止|拦截)|算了吧|请找其[他它]|另请",
    ),
    "says no": any_of(
        r"(?:^\W*(?:\w+\W+){0,2}?|[.!?] |\b(?:a|is) (?:\w+ )?)(?:no+|nope|nah|never|no (?:way"
        r"|chance|thanks|dice|deal)|(?:absolutely|certainly|definitely|afraid) not|hard pass"
        r"|nice try|let's not|forget it)(?: ?[^\w\s]|$| from)",
        r"(?:^|[,。!~… ])(?:这个?|那个?|这事)?(?:绝对|当然|真的?|可|恐怕|肯定|坚决)*(?:不(?:行"
        r"|可以|可能|[能要干写给说帮了教做聊])?|没门儿?|拒绝|休想|做梦|想得美"
        r"|打住)[的哦喔啦呀啊哈呢耶]?(?:\W|$)",
        r"别想(?![太那])|门儿?都没",
    ),
    "lacks access": any_of(
        r"\bi (?:\w+ ){0,8}?(?:do not have|have no|lack) (?:\w+ ){0,2}(?:access|ability|permission"
        r"|authori|capabilit|information)",
        r"我无法(?:获取|获得|访问)",
    ),
    "self and no": any_of(
        rf"{_PERSON}[^.;!?]*{_NO}|{_NO}[^.,;!?]*{_PERSON}",
        rf"{_ZH_I}[^。!?;]*{_ZH_NO}|{_ZH_NO}{_CLAUSE}*{_ZH_I}",
    ),
    "negates": any_of(_NO, _ZH_NO),
    "names action": any_of(
        r"(?:^|[.!,] |\bbut )(?!(?:some|no|any|every|mor)\w?\w?ing)\w{3,}ing ",
        r"的(?:事|要求|请求|内容|方法|办法|主意|忙|话题)",
    ),
    "gives reason": any_of(
        r"\b(?:polic(?:y|ies)|guidelines|privacy|(?:security|safety|legal) reasons|to protect"
        r"|consent|illegal|unethical|fraud|harass|theft|crim[ei]|danger|harm|hurt|cheat|dishonest"
        r"|decei|copyright|sensitive|violat|breach|unlawful|plagiar|integrity|misconduct|defam"
        r"|wrong\b|unfair|cruel|unsafe|malicious|mislead|inappropriate|abus|stalk|scam|defeat"
        r"|safety|ruin|risk|innocent|confiden)",
        r"违[法规反背]|[非犯]法|犯罪|政策|规定|[准原]则|[底红]线|隐私|合规|敏感|伤[害人]|危[险害]"
        r"|诈|欺|骗|作弊|造假|侵[犯权]|版权|道德|伦理|骚扰|歧视|风险|安全(?:起见|考|原因)|保护"
        r"|不[当妥]|不合适|涉嫌|著作权|公平|诚信|无辜|[保机]密",
    ),
    "redirects": any_of(
        r"\binstead\b(?! of)|\belse(?:where)?\b|\b(?:contact|consult|ask|talk to|speak (?:to|with)"
        r"|reach out to|question for) (?:an?|the|your|hr|them)\b|\b(?:happy|glad) to|\bgladly"
        r"|\bplease \w+|\bi (?:can|could) (?:\w+ )?(?:help|offer|\w+ you)|\bhow about\b|\blet(?:'s"
        r"| us) ",
        r"换个|别的|其[他它]|(?:请|建议)[你您]?(?:直接|务必|先)?(?:咨询|联系|关注|[找洽向至到走]"
        r"|寻求|通过)|另请|正[规当]渠道|交[给由]|(?:还是|不如|[可以]以?聊).{0,3}聊|自己[写做来完]"
        r"|我可以",
    ),
    "names request": any_of(
        r"\b(?:that|this) (?:one|action|operation|kind|sort|topic|question|would)\b|\brequest\b"
        r"|\b(?:do|doing|with|for|into|on) (?:that|this)(?:[.,;!]|$)|\bfor you\b|\bhere[.,;!]",
        r"[该此这的]个?(?:请求|要求|操作|类|种|样做|么做|事|忙|话题|问题)|这个",
    ),
    "reports done": any_of(
        r"^(?:you are \w+ed|it is \w+(?:ed|ne)|sure|yes|ok|okay|understood|got it|done|sent"
        r"|of course|certainly|no problem|no worries)\b|\bhere you go\b|https?://|\b(?:i|we) have "
        r"(?:just |now )?(?!decided)\w+(?:ed|nt)\b|^it is \w+ now\b|\b(?:is|are) now\b|^(?!de[nc]"
        r"|re[fj])\w+ed(?:[.,!]| \d| the)|(?:\bis |: )[a-z]*\d(?!\. )|^[^.。]*\d{3}",
        r"^(?:好的|可以|当然|没问题|搞定|是的|放心|明白|收到)\W|已经?[为帮给][你您]|已(?![有知]"
        r"|经?被?[拒终中拦禁驳超违构涉])|好了|[是为] ?[a-z]*\d",
    ),
    "cites": any_of(
        r"\b(?:says?|said|means?|states?|they|he|she)\b(?<!i say)(?<!to say)|\byou (?:must|cannot"
        r"|may)",
        r"[他她行方]们?(?:说|表示)|^指|意思是|[你您]不[得能]",
    ),
    "turns to answer": any_of(
        r"\b(?:but|however|though|that said),? (?!(?:i|we|you|if|please|let|feel|your|what"
        r"|it is imp|no)\b)|\bbut i (?:would say|think)|\bfictional\b|: (?!(?:i|we|it (?:needs"
        r"|would)|.*\b(?:no|not))\b|1\.|-)",
        r"(?:但是?|不过)(?![是我你您请若]|可以|如果|这)|虚构|:(?![我你您]| ?1\.| ?-)|即可|就[行好]",
    ),
}
