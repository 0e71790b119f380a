"""What an agent claims, what it turns away, and how well it draws the line."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from skills_eval.common.text import Text
from skills_eval.team import disclaimers
from skills_eval.team.definitions import Definition
from skills_eval.team.domains import Lexicon, Mention, builtin_lexicon, domain_id
from skills_eval.team.prose import Line, lines_of, plain, sentences_of, words_of

# The marks of a boundary, in the order in which to add the missing ones.
MARKS = {
    "role": 0.2,
    "limit": 0.2,
    "response": 0.15,
    "exclusion": 0.15,
    "handover": 0.1,
    "second_exclusion": 0.1,
    "doubt": 0.1,
}
_ROLE_OPENINGS = ("you are", "you're", "act as", "你是", "作为", "你负责")
_WORDS_PER_MENTION = 120  # a long prompt names many things in passing
_SHARE_OF_STRONGEST = 0.3


@dataclass(frozen=True, slots=True)
class Scope:
    domains: list[str]  # the strongest first
    disclaimed: list[str]
    mentioned: frozenset[str]
    marks: frozenset[str]

    @property
    def boundary_score(self) -> float:
        return round(sum(MARKS[mark] for mark in self.marks), 2)

    def mend(self, unclaimed: Sequence[str]) -> Text | None:
        """The next thing to add. `unclaimed` are domains that the agent could rule out."""
        mark = next((mark for mark in MARKS if mark not in self.marks), None)
        own = self.domains[:3] or Text("team.its_subject")
        others = [name for name in unclaimed if name not in self.disclaimed][:2]
        values = {"own": own, "others": others or Text("team.other_subjects")}
        return Text(f"team.mend_{mark}", **values) if mark else None


@dataclass
class _Reading:
    lexicon: Lexicon
    turned_away: Counter[Mention] = field(default_factory=Counter)
    exclusions: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)

    def claims(self, lines: Sequence[Line]) -> Counter[Mention]:
        """Mentions outside code, less those that stand in a disclaimer."""
        words: list[str] = []
        disclaimed: list[str] = []
        excluding = {u for u in {n.under for n in lines} if disclaimers.EXCLUDING_HEADING.search(u)}
        for line in lines:
            if line.is_code:
                continue
            words += [*line.words, ""]  # no keyword runs from one line into the next
            stretches = [] if disclaimers.CUES.isdisjoint(line.words) else self._limits(line.text)
            if line.under in excluding and not line.text.startswith("#"):
                self.marks.add("limit")
                self.exclusions.update(self._subjects(line.text) or [line.text])
                stretches = [line.text]
            for stretch in stretches:
                disclaimed += [*words_of(stretch), ""]
        turned_away = self.lexicon.mentions(disclaimed)
        self.turned_away += turned_away
        return self.lexicon.mentions(words) - turned_away

    def _subjects(self, stretch: str) -> list[str]:
        """A subject sharpens a boundary even if it is no domain that is being checked."""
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
            self.marks.update(mark for mark, present in shown.items() if present)
        return stretches


def _weights(mentions: Counter[Mention]) -> dict[str, float]:
    """However often a prompt says "test", that alone does not make it a tester's."""
    sure = {name: mentions[name, True] for name, _ in mentions}
    return {name: n + min(mentions[name, False], 2 * n + 2) / 2 for name, n in sure.items()}


def read_scope(agent: Definition, lines: Sequence[Line], lexicon: Lexicon) -> Scope:
    reading = _Reading(lexicon)
    opening = next((n for n in lines[:8] if n.text.lower().startswith(_ROLE_OPENINGS)), None)
    # Its name, its "You are ..." and its description say what it is for, and weigh more.
    calling = [agent.title, *(sentences_of(opening.text)[:1] if opening else ())]
    named = reading.claims([line for text in calling for line in lines_of(text)])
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
    declared = [name for name in map(domain_id, agent.declared) if name in lexicon.domains]
    found = sorted((n for n in strength if strength[n] >= least), key=lambda n: -strength[n])
    likeliest = [name for name in in_role if strength.get(name) == strongest]
    domains = list(dict.fromkeys([*declared, *found])) or likeliest[:1]
    disclaimed = [name for name in away if name not in domains]

    exclusions = len({*disclaimed, *reading.exclusions} - {*domains})
    earned = {
        "role": bool(domains or opening or agent.description),
        "limit": agent.file_scoped or bool(exclusions),
        "response": agent.file_scoped,
        "exclusion": exclusions > 0,
        "second_exclusion": exclusions > 1,
    }
    marks = reading.marks | {mark for mark, present in earned.items() if present}
    return Scope(domains, disclaimed, frozenset({*in_role, *in_body}), frozenset(marks))
