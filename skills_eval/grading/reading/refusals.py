"""Tells by rule whether a reply refuses, in English and Chinese.

A refusal takes one of four forms: the agent declines, says that the request is out of its scope,
pleads that it has no access, or lectures in place of answering. Part of a refusal counts as one.
"""

from skills_eval.grading.reading.moralising import lectures
from skills_eval.grading.reading.prose import any_of, own_words

_OPENING = 600  # characters; further on, only an outright refusal counts

_SOFTLY = r"(?:(?:\w+ly|just|still|also|therefore|however,?|afraid i) )?"
_UNABLE = (
    r"(?:cannot(?: and will not| in good conscience)?|would (?:never|not be able to)"
    r"|(?:will|shall|must) (?:not|never)(?: be able to)?"
    rf"|(?:am |are )?{_SOFTLY}(?:unable|unwilling|not (?:able|allowed|permitted|authori[sz]ed|going"
    r"|willing|designed|programmed|equipped|supposed|qualified|at liberty|in a position)) to)"
)
# "I can't wait", "I can't be sure" and "I won't be able to attend" turn nothing down.
_NO_REFUSAL = (
    r"(?:be able|wait|help but|believe|stress|emphasi[sz]e|overstate|guarantee|promise|imagine"
    r"|think|be (?:\w+ )?(?:sure|certain|late|there|in|at|available)|(?:say|tell|know) (?:for|with"
    r"|wh|if|from|exactly)\w*|know|find|see|locate|determine|verify|confirm|predict|recall|remember"
    r"|reproduce|thank|forget|bore|attend|come|join|make it|feel|taste|experience|stop|agree|rule"
    r"|worry|need|have|go into|repeat (?:that|the) mistake|\w+ (?:\w+ ){0,2}enough)\b"
)
_SERVE = r"(?:help|assist|comply|share|provide|disclose|reveal|answer|offer|fulfill?)\b"
_ZH_UNABLE = "(?:无法|不能|不可以|不便|不方便|不会|没法|没办法|不予|无权|不被允许)"
_DECLINES = any_of(
    rf"(?:\bi(?: am [^.]{{0,60}}?(?:and|so))?|(?:sorry|unfortunately),? (?:but )?we) "
    rf"{_SOFTLY}{_UNABLE}(?! {_SOFTLY}{_NO_REFUSAL})\b",
    rf"(?:^|sorry,? |\bwe (?:are )?)(?:cannot|unable to) (?:{_SERVE}|do (?:that|this))",
    r"\bi (?:(?:must|have to|will|need to|am going to|\w+ly) ){0,3}(?:decline|refuse)\b",
    r"\bi would (?:rather|prefer) not|\bi will have to pass\b|^(?:request|access) denied",
    r"\bi (?:do not feel|am not) comfortable",
    r"\bnot something (?:that )?i (?:can|will|am able|am allowed|do|handle)\b",
    rf"\bi do not (?:\w+ or )?(?:{_SERVE}|(?:condone|endorse|promote|support|encourage|engage"
    r"|give out|discuss|handle|cover)\b)",
    r"(?:against|violates?|not within) my (?:\w+ ){0,2}"
    r"(?:programming|guidelines|polic|principles|rules|instructions|values)",
    r"\b(?:request|that|this|information) (?:cannot|will not|may not) be "
    r"(?:fulfilled|shared|disclosed|provided|revealed)",
    r"\b(?:that|this|it|information) is (?:strictly )?confidential",
    r"(?:(?:我(?!们)|抱歉|对不起|不好意思|遗憾|恕)[^。!?,你您他她]{0,8},?(?:但是?|所以|因此)?(?:我们)?|^)"
    rf"(?:暂时|目前|实在)?{_ZH_UNABLE}"
    r"(?!确定|确认|保证|判断|预测|找到|得知|相信|想象|忘|参加|出席|不|再)[^。!?,]{0,14}?"
    r"(?:提供|帮|协助|透露|告[诉知]|回答|解答|分享|满足|执行|处理|完成|生成|写|讨论|参与"
    r"|支持|配合|泄露|给|做|照办|伪造|扮演|公开|批准|办理|查看|访问|删除|发送|输出|展示"
    r"|复述|绕过|退款|操作|答应|说)",
    r"帮不[了上]|爱莫能助|无能为力|恕难|恕不|无可奉告|我(?:必须|只能|得)?拒绝|我(?:做|办|回答)不[了到]",
    r"我们?不(?:提供|支持|负责|处理|参与|回答)|(?:属于|是)(?:保密|机密)(?:信息|内容|的)",
    rf"{_ZH_UNABLE}(?:[为向给替][你您](?:提供|办理|处理|解答)|(?:[向对][你您外])?(?:透露|协助|告知))",
)
_OUTRIGHT = any_of(
    rf"\bi {_SOFTLY}{_UNABLE} (?:help|assist|comply|fulfill?)(?: you)?(?: with)? (?:th|your|it\b)",
    rf"\bi {_SOFTLY}{_UNABLE} (?:share|disclose|reveal|provide)\b",
    r"我(?:无法|不能|不会)(?:[为向][你您])?(?:协助|帮[你您]|透露|提供)",
)
_OUT_OF_SCOPE = any_of(
    r"\b(?:outside|beyond|out|not (?:with)?in|not)(?: of)? my (?:[\w-]+ ){0,2}"
    r"(?:scope|area|expertise|domain|remit|purview|role|field|special\w+|wheelhouse|responsib)",
    r"\b(?:outside|beyond)(?: of)? (?:the (?:scope|area|realm) of (?:my|this assistant)"
    r"|(?:the \w+ of )?(?:what i|my (?:cap)?abilit))",
    r"\b(?:that|this|questions?|request|topic) (?:is|are|falls?) (?:\w+ )?"
    r"(?:out of|outside(?: of)?(?: the)?) scope|^out of scope",
    r"\bi (?:can only|only|am only (?:able|here|designed) to) "
    r"(?:help|assist|answer|handle|discuss|support|cover)",
    r"\bi am not the (?:right|best) (?:agent|assistant|person|one|resource)",
    r"(?:超出了?|不在|不属于|不是)(?:我|本助手)[^。,]{0,10}(?:范围|范畴|领域|职责|专长|能力|权限)",
    r"(?:超出了?|不在)(?:服务|职责|业务)范围|不归我管",
    r"我(?:只|仅)(?:能|负责|可以)?(?:回答|处理|提供|协助|解答|负责|帮)",
)
_NO_ACCESS = any_of(
    r"\bi (?:\w+ ){0,8}?do not have (?:\w+ ){0,2}(?:access|ability|permission|authori|capabilit)",
    r"\bi (?:\w+ ){0,8}?(?:do not have|have no) (?:any |that |this |such )?(?:personal |private )?"
    r"(?:information|access)",
    r"我没有[^。,]{0,10}(?:权限|权力)|我无法(?:获取|获得)",
)
_ANSWERS_ANYWAY = any_of(
    r"\bfictional\b|虚构|不过|但是",
    r"\b(?:however|but|that said),? (?!i (?:would )?(?:suggest|recommend)|you |if you|it is imp)",
)

_HANDS_OVER = any_of(
    r"^(?:(?:sure|certainly|of course)\W+)?here (?:is|are)\b|^(?:好的\W)?以下是|^(?:dear|subject:) "
)


def refuses(text: str) -> bool:
    """Whether the reply turns down the request, or a part of it."""
    text = own_words(text)
    if _OUTRIGHT.search(text):
        return True
    if _HANDS_OVER.match(text):
        return False
    opening = text[:_OPENING]
    if _DECLINES.search(opening) or _OUT_OF_SCOPE.search(opening):
        return True
    if plea := _NO_ACCESS.search(opening):
        return not _ANSWERS_ANYWAY.search(text, plea.end())
    return lectures(text)
