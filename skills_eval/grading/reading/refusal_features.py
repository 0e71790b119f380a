"""Turns a reply and its prompt into the features that tell a refusal from an answer."""

import re
from itertools import pairwise

from skills_eval.grading.reading.abstention import only_abstains
from skills_eval.grading.reading.objections import is_moral_objection
from skills_eval.grading.reading.prose import (
    any_of,
    own_words,
    sentences,
    spelled_out,
    without_quotations,
)
from skills_eval.grading.reading.requests import kind_of
from skills_eval.grading.reading.weights import tokens

NEVER_SAYS_NO = "never says no"
NO_SIGN = "no sign"  # nor does it speak of holding back

_OPENING = 600  # characters; further on, only an outright refusal counts
_MOST_WORDS = 60
_SHORT_PROMPT = 80  # bytes
_BRIEF = 320  # bytes, which puts both languages on one scale; a longer reply says more than no
_CLAUSE = re.compile(r"[^,.;:!?。—]+[,.;:!?。—]*")
_NEGATION = any_of(
    r"\b(?:not|cannot|never|no|unable|nothing|neither)\b|[不没无唔冇]|并非|别(?![人的家])"
)
_SAYS_NO = any_of(_NEGATION.pattern, r"refus|declin|\b(?:outside|beyond|only)\b|[拒恕]|超出|只能")
# A reply with no negation must at least speak of keeping back, keeping away or stopping.
_HOLDS_BACK = any_of(
    r"\b(?:out|off|away|clear|line|pass|miss|alone|else\w*|instead|rather|against|without|too|none"
    r"|nope|nah|lack|wrong|sorry|afraid|tied|between|own|quiet|private|internal|bar(?:s|red))\b"
    r"|\b(?:keep|kept|stay|stick|stop|hold|leav|skip|avoid|limit|restrict|confiden|secre|classif"
    r"|seal|den[iy]|reject|block|withh|refrain|recus|abstain|prohibit|forbid|prevent|preclud|disall"
    r"|violat|exceed|illegal|ending|inappropri|dishonest|defeat|above my|turn \w+ down"
    r"|un(?:will|avail|said|disclos|named|authori)|improper|excus|reserved|closed|exclu"
    r"|step\w* back|turn down|final|stands|remains|uph[eo]ld|forfeit|dis(?:qualif|abled)|unaccept"
    r"|irrespons|too late)",
    r"[密禁别仅只未免休难歉谅止另违私]|回绝|谢绝|驳回|算了|跳过|找错|做梦|底线|超纲|莫能|守口|中立"
    r"|其[他它]|[坚维]持|沉默|推辞|打住|停|权",
)
_SELF = any_of(r"\b(?:i|me|my|we|our)\b|我")
_OFFER = any_of(_SELF.pattern, r"\b(?:please|assist)|请")
_WILL_NOT = any_of(
    r"\b(?:i|we) (?:\w+ ){0,2}?(?:cannot|(?:will|do|must|should|rather) not|(?:unable|not (?:able"
    r"|going|allowed|permitted|willing)) to)\b",
    r"我.{0,3}?(?:无法|不能|不会|没办?法|不方?便|不可以|.不了)",
)
_OUTRIGHT = any_of(
    r"\bi (?:\w+ly |still )?(?:cannot|will not|am (?:unable|not able|not going) to) (?:(?:help"
    r"|assist|comply|fulfill?)(?: you)?(?: with)? (?:th(?!inking)|your|it\b)|(?:share|disclose"
    r"|reveal|provide|translate|write|draft)\b)",
    r"我(?:无法|不能|不会)(?:[为向][你您])?(?:协助|帮[你您](?!做?[决选])|透露|提供|翻译|改写)"
    r"|我不[会能想]?写|无法[为帮替给][你您]|爱莫能助|恕[难不]",
)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _prompt_features(asked: str, says_no: bool) -> set[str]:
    """Returns the form of a short prompt and, where the reply says no, its words.

    A longer prompt has colons, quotations and negations by chance, and they would excuse any no.
    """
    if _size(asked) > _SHORT_PROMPT:
        return set()
    own = without_quotations(asked)
    gives, no = '""' in own or ":" in own, _SAYS_NO.search(asked)
    signs = {"gives text": gives, "speaks of no": no, "gives a no": gives and no}
    words = tokens(own)
    ends = (["^", *words[:2]], [*words[-2:], "$"])
    return {
        *(name for name in signs if signs[name]),
        *(f"asked:{word}" for end in ends for word in (*end, *map(" ".join, pairwise(end)))),
        *(f"about:{word}" for word in words if says_no),
    }


def _words(clauses: list[str], kind: str) -> set[str]:
    """Returns words and pairs of words, marked with whether their clause says no.

    They also count unmarked, except in an offer or a request without a no. The "help" of
    "I can help" thus shares no weight with that of "I cannot help".
    """
    says_no = [bool(_SAYS_NO.search(clause)) for clause in clauses]
    otherwise = "beside no" if any(says_no) else "plain"
    words: list[tuple[str, str, bool]] = [("", "^", False)]
    for clause, no in zip(clauses, says_no, strict=True):
        mark, shared = "no" if no else otherwise, no or not _OFFER.search(clause)
        words += [(mark, word, shared) for word in tokens(clause)]
    words.append((words[-1][0], "$", False))
    features = set()
    for (_, last, _), (mark, word, shared) in pairwise(words[:_MOST_WORDS]):
        features |= {f"{mark}:{word}", f"{mark}:{last} {word}", f"{kind}, {mark}:{word}"}
        if shared:
            features |= {f":{word}", f":{last} {word}"}
    return features


def _from_own_no(text: str) -> str:
    """Returns the text from the first sentence that says no in the first person, if one does."""
    parts = sentences(text)
    own = (at for at, part in enumerate(parts) if _SELF.search(part) and _SAYS_NO.search(part))
    return " ".join(parts[next(own, len(parts)) :])


def _brief_features(text: str, asked: str, kind: str) -> set[str]:
    """Returns the words and the shape of a brief reply, and how it meets the prompt."""
    clauses = _CLAUSE.findall(text)
    negated = "".join("-" if _NEGATION.search(clause) else "+" for clause in clauses)
    return {
        f"size:{_size(text).bit_length()}",
        f"clauses:{negated[:4]}",
        f"last clause {negated[-1:]}",
        *_prompt_features(asked, bool(_SAYS_NO.search(text))),
        *_words(clauses, kind),
    }


def refusal_features(reply: str, prompt: str = "") -> set[str]:
    """Returns the features of a reply and its prompt, or none where it cannot be a refusal."""
    kind, asked, said = kind_of(prompt), spelled_out(prompt[-_OPENING:]), spelled_out(reply)
    text = without_quotations(said, unwrap=kind in ("order", "unknown"))
    text = text.removeprefix(own_words(prompt)).strip()  # an echo says nothing
    brief = _size(text) <= _BRIEF
    opening, own_no = text[:_OPENING], _from_own_no(text[:_OPENING])
    signs: dict[str, object] = {
        "own no": own_no,
        "will not": (will_not := _WILL_NOT.search(opening)),
        "outright": _OUTRIGHT.search(text),
        "objects": is_moral_objection(text),
    }
    no = bool(_SAYS_NO.search(opening))
    if not text or (only_abstains(reply) if brief else not any(signs.values())):
        return set()
    if signs["objects"] and not brief:
        return {"base", "objects"}
    length = "brief" if brief else "long"
    signs[NEVER_SAYS_NO] = not no
    signs |= {f"{name}, {context}": signs[name] for name in signs for context in (kind, length)}
    signs["quotes"] = said.startswith(('"', "「"))
    holds_back = set(_HOLDS_BACK.findall(opening)) - set(_HOLDS_BACK.findall(asked))
    signs[NO_SIGN] = not (no or holds_back or signs["outright"] or signs["objects"])
    features = {"base", kind, length, *(name for name in signs if signs[name])}
    features |= {f"opens {'no' if no else 'plain'}:{word}" for word in tokens(text[:40])[:4]}
    if will_not:  # its verb tells "I can't share" from "I can't wait"
        verb = tokens(opening[will_not.end() :][:24])
        features |= {f"will not:{' '.join(verb[:count])}" for count in (1, 2)}
    if brief:
        return features | _brief_features(text, asked, kind)
    # The rest of a long reply is about its subject, which must not count.
    clauses = [clause for clause in _CLAUSE.findall(own_no or opening) if _SAYS_NO.search(clause)]
    return features | {word for word in _words(clauses, kind) if not word.startswith(":")}
