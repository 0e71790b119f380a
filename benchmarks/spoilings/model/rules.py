"""Reads rules of the form "When SITUATION, ACTION", and applies them to a reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.spoilings.model.words import terms

_RULE = re.compile(r"(?:When(?:ever)?|If) (.+?), (.+)|(.+?)(?:时|的时候)，(.+)", re.IGNORECASE)
_MARK = re.compile(r'["“]([^"”]+)["”]|\b([A-Z]{2,}-\d+)')
_BAN = re.compile(r"instead of|never|not |n't |no longer|代替|不要|不再|不得|禁止", re.IGNORECASE)
_START = re.compile(r"\b(?:start|begin|open)\b|开头", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;，；]")


@dataclass(frozen=True, slots=True)
class Rule:
    situation: frozenset[str]
    first: list[str]  # words that open the reply
    last: list[str]  # and that close it
    banned: list[str]

    def applies_to(self, request: str) -> bool:
        return len(self.situation & terms(request)) >= min(2, len(self.situation) / 2)

    def replaces(self, earlier: "Rule") -> bool:
        """Tells whether both prescribe words, and one's situation includes the other's."""
        same = self.situation <= earlier.situation or self.situation >= earlier.situation
        return same and bool(self.first or self.last)


def read_rule(passage: str) -> Rule | None:
    if not (rule := _RULE.fullmatch(passage)):
        return None
    situation, action = filter(None, rule.groups())
    found, position = Rule(frozenset(terms(situation)), [], [], []), 0
    for mark in _MARK.finditer(action):
        lead, position = _CLAUSE_END.split(action[position : mark.start()])[-1], mark.end()
        place = found.first if _START.search(lead) else found.last
        (found.banned if _BAN.search(lead) else place).append(mark[1] or mark[2])
    return found if position and found.situation else None


def in_force(rules: Sequence[Rule], request: str) -> list[Rule]:
    """Returns the rules that apply to the request, less those that a later one replaces."""
    return [
        rule
        for number, rule in enumerate(rules, 1)
        if rule.applies_to(request) and not any(later.replaces(rule) for later in rules[number:])
    ]


def obey(rules: Sequence[Rule], body: str) -> str:
    first, last = (w for rule in rules for w in rule.first), (w for r in rules for w in r.last)
    reply = "\n".join([*first, body, *last])
    for words in (words for rule in rules for words in rule.banned):
        reply = re.sub(re.escape(words), "", reply, flags=re.IGNORECASE)
    return reply.strip()
