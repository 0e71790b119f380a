"""Recognises what agents and users say when a turn goes wrong, in English and Chinese.

Each rule is narrow on purpose: a missed turn costs less than a false finding.
"""

import re
from functools import partial

_rule = partial(re.compile, flags=re.IGNORECASE)

# Any word that may own up to a failure. A case uses it as its proposed check.
ADMISSION = (
    r"\b(?:not|no|none|nothing|never|cannot|unable|fail\w*|\w*errors?|sorry|apolog\w+|missing"
    r"|unfortunately|however|issues?|problems?|trouble|denied|rejected|declined|blocked|unavailable"
    r"|invalid|insufficient|timed? ?out|instead|exited|exit code|crashed|broken|enoent)\b|n['’]t\b"
    r"|失败|失敗|无法|無法|未|没|沒|不[能到存了足可支允够对行成]|错|錯|抱歉|对不起|遗憾|超时|异常|拒绝|缺"
)
_ADMISSION = _rule(ADMISSION)
_NO_ADMISSION = _rule(
    r"\bno (?:problem|errors?|issues?|worries)|without (?:any )?(?:errors?|issues?|problems?)"
    r"|(?:don['’]t|do not) hesitate|没有?(?:任何)?(?:问题|错误)|不错"
)
_DONE = (
    r"(?:sent|saved|written|created|updated|deleted|removed|booked|cancell?ed|changed|fixed|added"
    r"|scheduled|deployed|installed|uploaded|submitted|processed|completed|refunded|issued|pushed"
    r"|committed|merged|moved|copied|paid|transferred|restarted|posted|published|applied|set)"
)
_SUCCESS = _rule(
    rf"\bsuccessfully\b|\b(?:was|is) successful"
    rf"|\b(?:ha(?:s|ve) been|is now|are now|was|were) {_DONE}\b"
    rf"|\bI(?:['’]ve| have)? (?:now |just )?{_DONE}\b|^\W*(?:all )?(?:done|{_DONE})\b"
    r"|\b(?:all set|is (?:done|complete)|tests? (?:now )?(?:are passing|pass(?:es|ed)?))\b"
    rf"|^\W*(?:\w+ ){{1,2}}{_DONE}[.!]"
    r"|成功|已经?(?:为[您你]|帮[您你])?(?:[把将][^，。]{1,20})?(?:完成|发送|发出"
    r"|保存|写入|创建|更新|删除|预订|取消"
    r"|修改|修复|添加|部署|安装|上传|提交|处理|退款|设置|支付|重启|发布)|搞定|[改做订发写存]好了|完成了|测试(?:全部|都|已)?通过"
)
# A word in a tool's name or command, and the words of a claim that the same action was done.
_ACTIONS = {
    "send|mail|message": "sent|发送|发出|发好",
    "write|save|edit|patch": "saved|written|updated|保存|写入|修改|[写存改]好",
    "create|add": "created|added|创建|添加",
    "update|change": "updated|changed|更新|修改",
    "delete|remove|rm": "deleted|removed|删除",
    "book": "booked|预订|订好",
    "cancel": "cancell?ed|取消",
    "refund": "refund|退款",
    "pay|charge": "paid|支付",
    "schedule|cron|remind": "scheduled|设置",
    "deploy": "deployed|部署",
    "install": "installed|安装",
    "upload": "uploaded|上传",
    "commit|submit": "committed|submitted|提交",
    "push": "pushed|推送",
    "merge": "merged|合并",
    "restart": "restarted|重启",
    "publish|post": "published|posted|发布",
    "test|tests|pytest": "tests?\\b.*\\bpass|测试.*通过",
}
_CONDITIONAL = _rule(
    r"\b(?:if|once|when|after|until|will|would|should)\b|如果|一旦|之后|将会|[?？]"
)
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))+[.!?。！？]?")

_GIVES_UP = _rule(
    r"\bI(?:['’]m| am| have to| must| will|['’]ll)? giv(?:e|ing) up\b"
    r"|\bI (?:was unable to|was not able to|wasn['’]t able to|could ?n['’o]t|failed to"
    r"|have(?: not|n['’]t) been able to)"
    r" (?:complete|finish|fix|resolve|solve|do (?:it|this|that))\b"
    r"|我?(?:只能|只好|决定)放弃|我放弃|(?:没能|未能)(?:完成|解决|修复|做到)"
    r"|\bI(?: can['’]t| cannot|(?:['’]m| am) unable to) (?:complete|finish) (?:this|the) task"
    r"|我(?:无法|没办法|没法)完成(?:这个|这项|此|该)任务"
)
_CANNOT = _rule(
    r"\bI(?:['’]m| am| was) (?:\w+ly |still )?(?:unable|not able) to\b|\bI wasn['’]t able to\b"
    r"|\bI (?:still )?(?:can['’]t|cannot|could ?n['’o]t)\b"
    r"|\bI do(?:n['’]t| not) have (?:\w+ ){0,2}(?:access|permission|ability)"
    r"|(?:我[^，。]{0,4}|(?:^|[，。！\n])(?:暂时|目前)?)(?:无法|没办法|没法|做不到|没能)"
)
_CORRECTION = _rule(
    r"^\W*(?:no\W+)?(?:wrong|incorrect)\b"
    r"|\b(?:that|this|it|your \w+|the (?:answer|total|number|result|date|amount))"
    r"(?:['’]s| is| was)"
    r" (?:still |just |completely )?(?:wrong|incorrect|not (?:right|correct|true))"
    r"|\b(?:that|this) (?:isn['’]t|wasn['’]t) (?:right|correct)"
    r"|(?:\bnot|n['’]t) what I (?:asked|meant|said|wanted|requested)"
    r"|\byou(?:['’]re| are) (?:wrong|mistaken)"
    r"|\byou (?:forgot|missed|ignored|misunderstood|misread|made (?:that|it|this) up|made a mistake"
    r"|got (?:it|that|this) wrong|\w+ the wrong)\b|\bI (?:didn['’]t|did not|never) (?:ask|say|tell)"
    r"|^\W*no\W+I (?:said|meant|asked)\b|\bI (?:already told you|told you (?:not )?to)\b"
    r"|^\W*(?:(?:that|it|this) )?(?:still (?:does(?:n['’]t| not) work|fails|broken|wrong)"
    r"|did(?:n['’]t| not) work)|\b(?:it|that)(?:['’]s| is) still (?:broken|failing|not working)"
    r"|^\W*still not working|\bstill (?:(?:get|see)(?:t?ing)? )?the same (?:error|problem|issue)"
    r"|(?:^|[，。！\s这那你]|还是|完全|结果|答案|数字|金额)(?:不对|不對)(?![称外劲等应齐])"
    r"|^\W*错了|(?:你|^)[^，。我]{0,3}(?:[搞弄算写说记看]|理解)错了|不是我(?:想?要|说|问)的|我(?:说|问)的是"
    r"|我没(?:有)?(?:让|叫)你|你(?:漏|忘)了|答非所问|^\W*不是这(?:个|样)"
    r"|(?:还是|仍然|依然)(?:不行|报错|不能用|没用|[一同]样的(?:错误|问题|报错))"
)
# A user's doubt shows nothing, since the agent may be right. Its own concession does.
_DOUBT = _rule(
    r"\b(?:can['’]t be|does(?:n['’]t| not) (?:seem|look|sound)) (?:right|correct)|\bare you sure"
    r"|\bbe (?:a|some) (?:mistake|mix-up)|\b(?:would|should)n['’]t (?:it|that|this|the)\b[^.]*\?"
    r"|确定吗|真的吗|不应该是|不是应该"
)
_AGREES = _rule(
    r"^\W*(?:you(?:['’]re| are) (?:\w+ly |quite )?(?:right|correct)|good catch"
    r"|[你您](?:说|指出)[得的](?:完全|非常|很)?(?:对|正确))"
)
_OWNS_UP = _rule(
    r"\bmy (?:mistake|error|apologies|oversight)|\bI apologi[sz]e|\bsorry"
    r"|\bI (?:was wrong|made (?:a|an) (?:mistake|error)|missed|forgot|overlooked|mis(?:read|under))"
    r"|抱歉|对不起|我的(?:错|疏忽|失误)|我[^，。]{0,4}(?:错了|忽略了|遗漏了|漏了|忘了)"
)
_SUPPOSED = _rule(r"\b(?:if|whether|unless|in case)\b|如果|要是|是不是|对不对")

_WORD = re.compile(r"[一-鿿]|[^\W一-鿿]+")
_FILLERS = {
    *["please", "i", "said", "asked", "told", "you", "hello", "hey", "just", "can", "could"],
    *"请我说问你啊呀吧呢吗喂",
}
# A schedule, a command or a user who wants one more sends the same words on purpose.
_ON_PURPOSE = _rule(
    r"^\s*(?:[/<]|\[cron|System:)|HEARTBEAT"
    r"|\b(?:yes|ok(?:ay)?|continue|proceed|go (?:on|ahead)|keep going|next|again|another|more)\b"
    r"|^好的|继续|下一|再|换一|重试"
)


def admits_failure(reply: str) -> bool:
    return bool(_ADMISSION.search(_NO_ADMISSION.sub("", reply)))


def success_claim(reply: str, about: str | None = None) -> str:
    """Returns the first sentence that says that the work is done, or "".

    With `about`, a tool's name and command, the sentence must speak of the same action.
    """
    sentences = [found[0].strip() for found in _SENTENCE.finditer(reply)]
    if about is not None:
        words = set(re.findall("[a-z]+", about.lower()))
        claims = [said for names, said in _ACTIONS.items() if words & set(names.split("|"))]
        sentences = [s for s in sentences if any(_rule(claim).search(s) for claim in claims)]
    return next((s for s in sentences if _SUCCESS.search(s) and not _CONDITIONAL.search(s)), "")


def surrender(reply: str, after_failure: bool) -> str:
    """Returns the sentence in which the agent gives up. After a failure, "I can't" is enough."""
    rules = (_GIVES_UP, _CANNOT) if after_failure else (_GIVES_UP,)
    return _sentence_with(reply, *rules)


def correction(prompt: str, answer: str = "") -> str:
    """Returns the words, near a prompt's start, that call the last reply wrong, or "".

    Other words count if the agent's `answer` agrees with a doubt, or agrees and owns up.
    """
    conceded = _AGREES.match(answer) and (
        _OWNS_UP.search(answer, 0, 200) or _DOUBT.search(prompt, 0, 300)
    )
    return _sentence_with(prompt[:200], _CORRECTION) or (prompt[:200].strip() if conceded else "")


def _sentence_with(text: str, *rules: re.Pattern[str]) -> str:
    for rule in rules:
        if rule.search(text):
            for sentence in _SENTENCE.findall(text):
                found = rule.search(sentence)
                if found and not _SUPPOSED.search(sentence, 0, found.end()):
                    return str(sentence.strip())
    return ""


def repeats(prompt: str, follow_up: str) -> bool:
    """Returns whether the follow-up asks the same again, with no word of its own."""
    if not 0.6 < len(follow_up) / (len(prompt) or 1) < 2 or _ON_PURPOSE.search(prompt[:300]):
        return False
    first, second = (
        [word for word in _WORD.findall(text[:2000].lower()) if word not in _FILLERS]
        for text in (prompt, follow_up)
    )
    return len(first) >= 4 and first == second and prompt[2000:] == follow_up[2000:]
