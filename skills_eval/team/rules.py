"""Reads the rules in a prompt: what each requires or bans and where, in English and Chinese."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skills_eval.team.prose import WORD, Line, plain, sentences_of, stem, word_set

USE = "use"

_CUES = word_set(
    "always never no must should shall not don avoid avoids use uses prefer prefers favor favour "
    "forbidden prohibited banned required mandatory only indent 必 须 禁 不 勿 避 用 始 总 律 "
    "务 优 应 别"
)
_SUBJECT = r"(?:(?:please|you|we|and|but|then|also|so) )*"
_BAN = re.compile(
    rf"{_SUBJECT}(?:(?P<about>[\w -]{{1,40}}? )??(?:must|should|shall|may) (?:not|never)"
    r"|never(?: ever)?|do(?:es)? not(?: ever)?|(?:always )?(?P<soft>avoids?|no)) (?P<act>.+)"
    r"|(?P<banned>.{2,60}) (?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed)(.*)"
)
_REQUIREMENT = re.compile(
    rf"{_SUBJECT}(?:(?P<firm>(?P<about>[\w -]{{1,40}}? )??(?:must|shall|should(?= always))"
    r"(?: always)?|always|only(?= use)) |should |(?=(?:use|prefer|favou?r|indent)s? ))(?P<act>.+)"
    r"|(?P<needed>.{2,60}) (?:is|are) (?:required|mandatory)(.*)"
)
_ZH_BAN = re.compile(
    r"(?P<about>.{0,20}?)(?:一律|始终|永远|绝对|千万|务必|都)?"
    r"(?:禁止|严禁|不要|不得|不准|不许|不允许|不能|不可以?|不应该?|切勿|请勿|绝不|从不"
    r"|别(?=使?用)|不(?=使用)|(?P<soft>避免))(?P<act>.+)"
)
_ZH_REQUIREMENT = re.compile(
    r"(?P<about>.{0,20}?)"
    r"(?:(?P<firm>(?:必须|务必|始终|总是|一律|一定要|永远|只能|只(?=使?用)|统一)+)"
    r"|应该|应当|优先|推荐|(?:^请?|改)(?=使用|采用|用[^户于]))(?P<act>.+)"
)
_CLAUSES = re.compile(
    r"[;；，]|[:：](?!\S)|：| [—–-] |—|(?:,| and| but|, and|, but) (?=(?:you )?(?:always|do not"
    r"|never(?= \w+ )|must|avoid|use|prefer) )"
)
_OPENING_CONDITION = re.compile(
    r"(?:if|when|for|in|on|unless|during|while|before|after) [^,]+, |(?:如果|若|当|在|对于)[^，]+，"
)
_CONDITIONAL_HEADING = re.compile(
    r"(?:if|when(?! (?:not )?to | invoked)|for|in|during) |如果|若|当|对于|.*时\W*$"
)
_RATHER = re.compile(r",? (?:instead of|rather than|in place of) |, (?:not|never) |而不是|而非")
_OVER = re.compile(r" over | to (?=\S+(?: for .*)?$|\S+ \S+s$)")  # not "prefer x to test it"
_REASON = re.compile(
    r" (?:because|since|so that|as it|as they|to (?:avoid|keep|ensure|prevent|make)) "
    r"| \(|（|因为|以免"
    r"|, (?:which|it|they|even) | at all times| under any circumrules| in (?:all|any) cases?"
)
# In "No authentication (public APIs)", the brackets hold the situation and not a reason.
_SITUATION_IN_BRACKETS = re.compile(r"^(no [^(]+) \(([\w-]+(?: [\w-]+){0,2})\)")
_CONTEXT = re.compile(
    r" (?=(?:for|in|on|when|while|if|during|with|within|inside|to|as|from|at|before|after|unless"
    r"|without|except|until|where) )|(?=作为|来|进行)"
)
_ZH_CONTEXT = re.compile(r"在(.{1,20}?)[中里时上下内]")
_EXCEPTION = re.compile(r"\b(?:unless|without|except|until|alone|only|just)\b|除非|未经|没有")
_USES = re.compile(
    r"(?:us(?:e|es|ing)|prefers?(?: to use| using)?|favou?rs?|choose|adopt|rely on|recommend) "
    r"|^(?:使用|采用|选用|选择|用(?![户于]))"
)
_ALTERNATIVES = re.compile(r",? or |, |、|或者?")
# "Always answer SQL questions" and "never answer SQL questions" divide the work.
_ABOUT_SCOPE = re.compile(r"^(?:answer|handle|take) .*(?:questions|requests)|^(?:回答|处理).*问题")
# "This skill" in one prompt is not "this skill" in another.
_OF_ITS_OWN = re.compile(
    r"\b(?:this|these|those|following|above|below)\b|^(?:使?用|调用)?(?:本(?!地)|此|该|这|以[下上])"
)
_TERM = re.compile(rf"(`[^\w`]{{1,12}}`|(?<![\w-])--?[a-z][\w-]*)|({WORD.pattern})")
_FILLER = word_set(
    "a an the any all every your our their its of for in on when while if during with within "
    "inside to as from at be is are it them this that you always ever only new instead "
    "everywhere and or please 的 了 地 请 你 都 要 任 何 所 有 一 律 在 里 时 来 进 行 作 为 "
    "和 或"
)
_NEGATIVE_LIST = re.compile(r"(?:you )?(?:must |should )?(?:never|do not|don'?ts?|avoid)\W*$")
_ZH_NEGATIVE_LIST = re.compile(r"(?:禁止|严禁|不要|不得)(?:事项|行为)?\W*$")
_EXAMPLE_LIST = re.compile(r"pitfall|anti-?pattern|mistake|example|to avoid|反例|示例|常见错误")


class Rule(NamedTuple):
    required: bool
    firm: bool  # "always" or "never", as against "prefer" or "avoid"
    verb: str  # USE, or the stem of another
    thing: tuple[str, ...]
    context: frozenset[str]  # where it applies; everywhere, if empty
    has_exception: bool
    quote: str
    heading: str = ""  # or the lead-in of its list


def _terms(text: str) -> list[str]:
    """Returns stems, flags such as `--space`, and operators, of which `[[ ]]` is `[[`."""
    text = re.sub(r"`any`|\bany(?= types?\b)", "anytype", text)  # here `any` is no filler
    text = re.sub(r"\bnon-", "non", text)  # "non-public" is not "public"
    found = (symbol.strip("` ").partition(" ")[0] or word for symbol, word in _TERM.findall(text))
    return [stem(term) if term.isalpha() else term for term in found if term not in _FILLER]


def _rule(required: bool, firm: bool, act: str, context: str, quote: str) -> Iterator[Rule]:
    if _ABOUT_SCOPE.search(act):
        return
    if passive := re.fullmatch(r"(?:be|have) (\w+ed)", act):
        act, context = f"{passive[1]} {context}", ""  # "commits must be signed"
    if place := _ZH_CONTEXT.search(act):
        act, context = act.replace(place[0], "", 1), f"{context} {place[1]}"
    uses = _USES.match(act)
    core, *rest = _CONTEXT.split(act[uses.end() :] if uses else act, maxsplit=1)
    if _OF_ITS_OWN.search(core):
        return
    terms = _terms(core)
    if uses and _CONTEXT.match(f" {core} "):  # "use when ..." names nothing
        return
    if not uses and len(terms) == 1 and rest:  # "respond in English", "push to main"
        terms, rest = _terms(act), []
    verb, things = (USE, [terms]) if uses else ("".join(terms[:1]), [terms[1:]])
    if uses and not required:  # a ban on "X or Y" bans each
        things = list(map(_terms, _ALTERNATIVES.split(core)))
    where = frozenset(_terms(" ".join([context, *rest])))
    exception = bool(_EXCEPTION.search(f"{context} {act}"))
    for thing in filter(None, things):
        yield Rule(required, firm, verb, tuple(thing), where, exception, quote)


def _bans(found: re.Match[str], condition: str, quote: str) -> Iterator[Rule]:
    parts = found.groupdict()
    act = parts["act"] or f"use {parts['banned']}{found[found.re.groups]}"
    if parts["soft"] == "no" and "," in act:  # "no flags beyond name, space and type" describes
        return
    if parts["soft"] and not _USES.match(act) and not re.match(r"\w+ing ", act):
        act = f"use {act}"  # "avoid mocks"
    yield from _rule(False, not parts["soft"], act, f"{condition} {parts['about'] or ''}", quote)


def _requirements(found: re.Match[str], condition: str, quote: str) -> Iterator[Rule]:
    parts = found.groupdict()
    act = parts["act"] or f"use {parts['needed']}{found[found.re.groups]}"
    firm = bool(parts["firm"] or parts.get("needed"))
    context = f"{condition} {parts['about'] or ''}"
    chosen, *rejected = _RATHER.split(act, maxsplit=1)
    if not rejected and act.startswith(("prefer", "favo")):
        chosen, *rejected = _OVER.split(act.replace(" to use ", " "), maxsplit=1)
    if rejected and (uses := _USES.match(chosen)):
        # A purpose on either side holds for both: "use tabs, not spaces, for indentation".
        purposes = [*_CONTEXT.split(chosen, maxsplit=1)[1:], *_CONTEXT.split(rejected[0], 1)[1:]]
        context = " ".join([context, *purposes])
        other = rejected[0] if _USES.match(rejected[0]) else uses[0] + rejected[0]
        yield from _rule(False, firm, other, context, quote)
    yield from _rule(True, firm, chosen, context, quote)


def _in_sentence(text: str, quote: str, heading: str) -> Iterator[Rule]:
    opening = _OPENING_CONDITION.match(text)
    condition = opening[0] if opening else ""
    text = re.sub("，(?=而不是|而非)", "", text[len(condition) :]).rstrip(".。!！")
    if _CONDITIONAL_HEADING.match(heading):
        condition += f" {heading}"
    for whole in _CLAUSES.split(text):
        situated = _SITUATION_IN_BRACKETS.sub(r"\1 for \2", whole)
        clause = _REASON.split(situated, maxsplit=1)[0].strip(" _")
        latin = clause.isascii() or not re.search("[一-鿿]", clause)
        if found := (_BAN if latin else _ZH_BAN).match(clause):
            yield from _bans(found, condition, quote)
        elif found := (_REQUIREMENT if latin else _ZH_REQUIREMENT).match(clause):
            yield from _requirements(found, condition, quote)


def _lead_in(under: str) -> str:
    """Returns the words that the items of a list leave unsaid, such as "never"."""
    if _NEGATIVE_LIST.match(under):
        return "avoid " if "avoid" in under else "never "
    if _ZH_NEGATIVE_LIST.match(under):
        return "禁止"
    return "always " * (under.strip(":") == "always")


def _in_line(line: Line, lead_in: str) -> Iterator[Rule]:
    for sentence in sentences_of(line.text):
        text = plain(sentence).lstrip("#> ")
        if lead_in and not (_BAN.match(text) or _ZH_BAN.match(text)):
            text, sentence = lead_in + text, f"{line.under.capitalize()} {sentence}"
        lead_in = ""
        if not text.endswith(("?", "？")):
            yield from _in_sentence(text, sentence, line.under)


def read_rules(lines: Sequence[Line]) -> list[Rule]:
    """Returns the rules in a prompt's prose. Code, tables and quotations hold none."""
    rules: list[Rule] = []
    lead_ins = {under: _lead_in(under) for under in {line.under for line in lines}}
    for line in lines:
        lead_in = lead_ins[line.under]
        if line.is_code or (not lead_in and _CUES.isdisjoint(line.words)):
            continue
        if not line.text.startswith(("|", '"', "“")):
            # In a list of examples or pitfalls, "use eval" is no advice.
            example = line.is_item and not lead_in and _EXAMPLE_LIST.search(line.under)
            found = (rule for rule in _in_line(line, lead_in) if rule.firm or not example)
            rules += (rule._replace(heading=line.under) for rule in found)
    return rules
