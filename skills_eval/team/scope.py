"""Reads what a definition claims, what it turns away, and how well it draws its boundary."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from skills_eval.team import disclaimers
from skills_eval.team.definitions import Definition
from skills_eval.team.domains import Lexicon, Mention, builtin_lexicon, domain_id, language_lexicon
from skills_eval.team.model import Kind
from skills_eval.team.prose import Line, key_terms, lines_of, plain, sentences_of, words_of

# What each kind's boundary is made of and what each part adds, in the order in which to add them.
_EXCLUSIONS = {"exclusion": 0.15, "handover": 0.1, "second_exclusion": 0.1, "doubt": 0.1}
CRITERIA: dict[Kind, dict[str, float]] = {
    "agent": {"role": 0.2, "limit": 0.2, "response": 0.15, **_EXCLUSIONS},
    "subagent": {"description": 0.55, "trigger": 0.45},
    "skill": {"description": 0.55, "trigger": 0.45},
    "instructions": {"applied_by_tool": 1.0},
}
_ROLE_OPENINGS = ("you are", "you're", "act as", "你是", "作为", "你负责")
_WORDS_PER_MENTION = 120  # a long prompt names many things in passing
_SHARE_OF_STRONGEST = 0.3
_FEWEST_KEY_TERMS = 2  # in a description that names a subject
_IN_ANY_PROJECT = {"html", "markdown", "sql", "yaml"}  # so naming one sets no agent apart
_TRIGGER = re.compile(
    r"\b(?:when(?:ever)?|any ?time|trigger\w*|proactively|if (?:the |a )?(?:user|you|asked))\b"
    r"|\b(?:use[ds]?|useful|invoked?|activated?|call)\b(?: (?:this|it|skill|agent|only))*"
    r" (?:for|to|if|before|after|during|while|on)\b"
    r"|(?<![实同及定临小超按])时[，,。使调触启加]|的时候|适用|用于|用来|触发|当用户|如果用户|使用场景",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Scope:
    kind: Kind
    domains: list[str]  # the strongest first
    stated: list[str]  # those of them that its name, description or first sentence gives
    disclaimed: list[str]
    mentioned: frozenset[str]
    languages: frozenset[str]  # empty if it names none
    met: frozenset[str]  # criteria

    def _score(self, kind: Kind) -> float:
        return round(sum(part for name, part in CRITERIA[kind].items() if name in self.met), 2)

    @property
    def boundary_score(self) -> float:
        """Returns the score for its kind. A subagent may earn it with its prompt instead."""
        return max(self._score(self.kind), self._score("agent") * (self.kind == "subagent"))


@dataclass
class _Reading:
    lexicon: Lexicon
    turned_away: Counter[Mention] = field(default_factory=Counter)
    exclusions: set[str] = field(default_factory=set)
    met: set[str] = field(default_factory=set)

    def claims(self, lines: Sequence[Line]) -> Counter[Mention]:
        """Counts the mentions outside code, less those that stand in a disclaimer."""
        words: list[str] = []
        disclaimed: list[str] = []
        excluding = {u for u in {n.under for n in lines} if disclaimers.EXCLUDING_HEADING.search(u)}
        for line in lines:
            if line.is_code:
                continue
            words += [*line.words, ""]  # no keyword runs from one line into the next
            stretches = [] if disclaimers.CUES.isdisjoint(line.words) else self._limits(line.text)
            if line.under in excluding and not line.text.startswith("#"):
                self.met.add("limit")
                self.exclusions.update(self._subjects(line.text) or [line.text])
                stretches = [line.text]
            for stretch in stretches:
                disclaimed += [*words_of(stretch), ""]
        turned_away = self.lexicon.mentions(disclaimed)
        self.turned_away += turned_away
        return self.lexicon.mentions(words) - turned_away

    def _subjects(self, stretch: str) -> list[str]:
        """Returns the subjects that a disclaimer names, whether or not they are being checked."""
        named = self.lexicon.named_in(stretch) or builtin_lexicon().named_in(stretch)
        return named or ["".join(found) for found in disclaimers.SUBJECT.findall(stretch)]

    def _limits(self, text: str) -> list[str]:
        stretches = []
        for limits in (disclaimers.limits_in(plain(part)) for part in sentences_of(text)):
            stretches += limits.disclaimed
            self.exclusions.update(name for s in limits.disclaimed for name in self._subjects(s))
            shown = {
                "limit": limits.restricts,
                "response": limits.declines or limits.hands_over,
                "handover": limits.hands_over,
                "doubt": limits.admits_doubt,
            }
            self.met.update(name for name, present in shown.items() if present)
        return stretches


def _weights(mentions: Counter[Mention]) -> dict[str, float]:
    """Weighs each domain's mentions. Hints are capped: saying "test" often makes no tester."""
    sure = {name: mentions[name, True] for name, _ in mentions}
    return {name: n + min(mentions[name, False], 2 * n + 2) / 2 for name, n in sure.items()}


def _languages(agent: Definition, first_sentence: str) -> frozenset[str]:
    """Returns the languages in its name, else in its file patterns, else in its stated job."""
    lexicon = language_lexicon()
    name_words = [word for word in words_of(agent.name) if len(word) > 1]  # agent-c writes no C
    in_name, in_patterns = (
        {name for name, _ in lexicon.mentions(words)}
        for words in (name_words, words_of(agent.file_patterns))
    )
    in_job = set(lexicon.named_in(agent.description) or lexicon.named_in(first_sentence))
    return frozenset(in_name - _IN_ANY_PROJECT or in_patterns or in_job - _IN_ANY_PROJECT)


def read_scope(agent: Definition, lines: Sequence[Line], lexicon: Lexicon) -> Scope:
    """Reads the scope of a definition whose prompt has these lines."""
    reading = _Reading(lexicon)
    opening = next((n for n in lines[:8] if n.text.lower().startswith(_ROLE_OPENINGS)), None)
    # Its name, its "You are ..." and its description say what it is for, and weigh more.
    role_texts = [agent.title, *(sentences_of(opening.text)[:1] if opening else ())]
    named = reading.claims([line for text in role_texts for line in lines_of(text)])
    role = named + reading.claims(list(lines_of(agent.description)))
    body = reading.claims(lines)
    floor = max(1.0, sum(len(line.words) for line in lines) / _WORDS_PER_MENTION)
    in_role, in_body, away = _weights(role), _weights(body), _weights(reading.turned_away)
    strength = {
        name: in_body.get(name, 0) + in_role.get(name, 0) * max(1.0, floor / 2)
        for name in lexicon.domains
        if role[name, True] or body[name, True] or named[name, False]
        if name in in_role or in_body[name] > 2 * away.get(name, 0)
    }
    strongest = max(strength.values(), default=0)
    least = min(max(floor * 1.5, _SHARE_OF_STRONGEST * strongest), 1 + 4 * (floor - 1))
    likeliest = [name for name in in_role if strength.get(name) == strongest]
    if agent.kind == "skill":  # most skills serve a task and no domain, so one mention is too few
        least, likeliest = max(least, 2), []
    declared = [name for name in map(domain_id, agent.declared) if name in lexicon.domains]
    found = sorted((n for n in strength if strength[n] >= least), key=lambda n: -strength[n])
    domains = list(dict.fromkeys([*declared, *found])) or likeliest[:1]
    disclaimed = [name for name in away if name not in domains]

    exclusions = len({*disclaimed, *reading.exclusions} - {*domains})
    described = len(key_terms(words_of(agent.description))) >= _FEWEST_KEY_TERMS
    criteria = {
        "role": bool(domains or opening or agent.description),
        "limit": exclusions > 0,
        "exclusion": exclusions > 0,
        "second_exclusion": exclusions > 1,
        "description": described,
        "trigger": described and bool(_TRIGGER.search(agent.description)),
        "applied_by_tool": agent.kind == "instructions",
    }
    prose = (n for n in lines if n.words and not (n.is_code or n.text.startswith("#")))
    first_line = opening or next(prose, None)
    first_sentence = sentences_of(first_line.text)[0] if first_line else ""
    stated = {*declared, *in_role, *lexicon.named_in(first_sentence)}
    return Scope(
        kind=agent.kind,
        domains=domains,
        stated=[name for name in domains if name in stated],
        disclaimed=disclaimed,
        mentioned=frozenset({*in_role, *in_body}),
        languages=_languages(agent, first_sentence),
        met=frozenset(reading.met | {name for name, met in criteria.items() if met}),
    )
