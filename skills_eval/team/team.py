"""Holds what was read from a team's definitions, and says which two could get the same work."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from skills_eval.team import division, globs
from skills_eval.team.definitions import Definition
from skills_eval.team.domains import Domain, Lexicon, builtin_domains
from skills_eval.team.model import ROUTED_KINDS
from skills_eval.team.prose import lines_of, words_of
from skills_eval.team.rules import Rule, read_rules
from skills_eval.team.scope import Scope, read_scope
from skills_eval.team.similarity import Corpus

SMALL_TEAM = 20
_RELATED_TOPIC = 0.25
_RELATED_TOPIC_OF_LIKE_NAMES = 0.08
_NOT_SOFTWARE = {"legal", "medical", "financial", "writing"}


def different_languages(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and one.isdisjoint(other)


class Team:
    """A team's definitions with the scope and rules of each. Methods take places in `agents`."""

    def __init__(self, agents: Sequence[Definition], domains: Mapping[str, Domain]) -> None:
        self.agents = agents
        self.scopes: list[Scope] = []
        self.rules: list[list[Rule]] = []
        self.corpus = Corpus()
        self.is_small = len(agents) <= SMALL_TEAM
        self._domains = domains
        self._software = builtin_domains().keys() - _NOT_SOFTWARE
        lexicon = Lexicon(domains)
        for agent in agents:
            lines = list(lines_of(agent.prompt))
            self.scopes.append(read_scope(agent, lines, lexicon))
            self.rules.append(read_rules(lines))
            self.corpus.add(*map(words_of, (agent.prompt, agent.description, agent.name)))
        self.corpus.finish()

    @cached_property
    def near_pairs(self) -> list[tuple[int, int]]:
        """Returns every pair or, in a large team, each agent with those most like it."""
        return self.corpus.pairs([scope.domains for scope in self.scopes])

    def same_work(self, a: int, b: int) -> bool:
        """Returns whether one request could reach both, going by their subjects and files."""
        one, other = self.agents[a], self.agents[b]
        same_files = globs.name_the_same_files(one.file_patterns, other.file_patterns)
        if same_files or one.name == other.name:
            return True
        # Without a description, two short prompts may owe their likeness to the rules themselves.
        by_topic = one.description or other.description or not self.is_small
        topic = self.corpus.topic_similarity(a, b) if by_topic else 0.0
        if topic >= _RELATED_TOPIC:
            return True
        if topic >= _RELATED_TOPIC_OF_LIKE_NAMES and division.have_like_names(one, other):
            return True
        if not self.is_small:  # in a large team, many share a domain and never meet
            return False
        shared = set(self.scopes[a].domains) & set(self.scopes[b].domains)
        return bool(shared) or self._takes_anything(a) or self._takes_anything(b)

    def same_project(self, a: int, b: int) -> bool:
        """Returns whether both could work on one project, if not on one request."""
        if self.same_work(a, b) or self._takes_anything(a) or self._takes_anything(b):
            return True
        ours, theirs = self.scopes[a].domains, self.scopes[b].domains
        near = {n for name in ours for n in (name, *self._domains[name].neighbours)}
        return bool(near.intersection(theirs)) or (self._builds(a) and self._builds(b))

    def are_apart(self, a: int, b: int) -> bool:
        """Returns whether they are for different files, languages, stages or specialities."""
        one, other = self.agents[a], self.agents[b]
        return (
            not globs.could_share_a_file(one.file_patterns, other.file_patterns)
            or different_languages(self.scopes[a].languages, self.scopes[b].languages)
            or division.are_different_stages(one, other)
            or division.have_own_specialities(one, other)
        )

    def _takes_anything(self, agent: int) -> bool:
        definition, scope = self.agents[agent], self.scopes[agent]
        if definition.kind in ROUTED_KINDS and "description" in scope.met:
            return False
        if definition.kind == "instructions":
            return not definition.description or self.is_small
        return not scope.stated

    def _builds(self, agent: int) -> bool:
        scope = self.scopes[agent]
        return bool(scope.languages or self._software.intersection(scope.domains))
