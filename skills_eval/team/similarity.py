"""Measures how alike two definitions are, and picks the pairs worth comparing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from heapq import nsmallest
from itertools import combinations, count, islice
from math import hypot, log

from rapidfuzz.distance import Indel, Prefix

from skills_eval.team.prose import WORD, key_terms

Pair = tuple[int, int]
Vector = dict[str, float]

ALL_PAIRS_UP_TO = 50  # agents
_KEYS = 24  # of each kind, by which an agent finds its likes
_PEERS_PER_KEY = 40
_CANDIDATES = 5  # of each kind, for each agent
_TERMS = 100
_ROUTING_WEIGHT = 3
_SEED = 3  # words: the shortest shared passage
_PLACES_PER_SEED = 20


class Corpus:
    """Holds each prompt as a string of one character a word, on which RapidFuzz is fast."""

    def __init__(self) -> None:
        numbers = count(1)
        self._letters: defaultdict[str, str] = defaultdict(lambda: chr(next(numbers) % 0x110000))
        self._texts: list[str] = []
        self._topics: list[Vector] = []
        self._descriptions: list[Vector] = []

    def add(self, words: Sequence[str], description: Sequence[str], name: Sequence[str]) -> None:
        """Adds the words of one definition's prompt, description and name."""
        self._texts.append("".join(map(self._letters.__getitem__, words)))
        weights = {term: 1 + log(times) for term, times in key_terms(words).items()}
        # A router chooses an agent by its name and description.
        routing = Counter([*key_terms(description), *key_terms(name)])
        for term, times in routing.items():
            weights[term] = weights.get(term, 1) + _ROUTING_WEIGHT * times
        self._topics.append(weights)
        self._descriptions.append(dict(routing) if description else {})

    def finish(self) -> None:
        """Weighs the terms by their rarity. Call it once, after the last `add`."""
        self._topics = _tf_idf(self._topics, 1)
        # A term that only two descriptions share is as telling as one that only one has.
        self._descriptions = _tf_idf(self._descriptions, 2)

    def pairs(self, domains: Sequence[Sequence[str]]) -> list[Pair]:
        """Returns every pair or, in a large team, each agent with those nearest to it."""
        if len(self._texts) <= ALL_PAIRS_UP_TO:
            return list(combinations(range(len(self._texts)), 2))
        topics: list[list[Hashable]] = [
            [*islice(topic, _KEYS), *([frozenset(owned)] if owned else [])]
            for topic, owned in zip(self._topics, domains, strict=True)
        ]
        described = [list(islice(terms, _KEYS)) for terms in self._descriptions]
        sketches = list(map(_sketch, self._texts))
        return sorted({*_nearest(topics), *_nearest(sketches), *_nearest(described, 1)})

    def length(self, agent: int) -> int:
        return len(self._texts[agent])

    def topic_similarity(self, a: int, b: int) -> float:
        return _cosine(self._topics[a], self._topics[b])

    def description_similarity(self, a: int, b: int) -> float:
        return _cosine(self._descriptions[a], self._descriptions[b])

    def text_similarity(self, a: int, b: int) -> float:
        """Returns twice the longest common subsequence of words, over the two lengths."""
        one, other = self._texts[a], self._texts[b]
        return Indel.normalized_similarity(one, other) if one and other else 0.0

    def shared_passage(self, a: int, b: int, prompt_a: str) -> str:
        start, length = longest_run(self._texts[a], self._texts[b])
        words = list(islice(WORD.finditer(prompt_a), start, start + length))
        return prompt_a[words[0].start() : words[-1].end()] if words else ""


def _tf_idf(vectors: Sequence[Vector], fewest_holders: int) -> list[Vector]:
    """Returns unit vectors, smoothed so that in a team of two a shared word still counts."""
    spread = Counter(term for vector in vectors for term in vector)
    rarity = {t: log((len(vectors) + 10) / max(n, fewest_holders)) for t, n in spread.items()}
    weighted = []
    for vector in vectors:
        top = Counter({term: n * rarity[term] for term, n in vector.items()}).most_common(_TERMS)
        length = hypot(*(weight for _, weight in top))
        weighted.append({term: weight / length for term, weight in top})
    return weighted


def _cosine(one: Vector, other: Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def longest_run(one: str, other: str) -> tuple[int, int]:
    """Returns the start in `one`, and the length, of their longest common substring."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for index in range(len(other) - _SEED + 1):
        places[other[index : index + _SEED]].append(index)
    start = best = 0
    for here in range(len(one) - _SEED + 1):
        for there in places.get(one[here : here + _SEED], ())[:_PLACES_PER_SEED]:
            if here and there and one[here - 1] == other[there - 1]:
                continue  # the tail of a run that was measured from its start
            if one[here + best : here + best + 1] == other[there + best : there + best + 1]:
                length = Prefix.similarity(one[here:], other[there:])
                if length > best:
                    start, best = here, length
    return start, best


def _sketch(text: str) -> list[int]:
    """Returns a bottom-k MinHash (Broder 1997) of its runs of three words."""
    codes = list(map(ord, text))  # unlike a string's, a number's hash is the same in every run
    return nsmallest(_KEYS, set(map(hash, zip(codes, codes[1:], codes[2:], strict=False))))


def _nearest(
    keys_by_agent: Sequence[Iterable[Hashable]], most: int = _CANDIDATES
) -> Iterable[Pair]:
    """Pairs each agent with those that share the most keys with it."""
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    places = []
    for agent, keys in enumerate(keys_by_agent):
        places.append([(holders[key], len(holders[key])) for key in keys])
        for group, _ in places[-1]:
            group.append(agent)
    for agent, own in enumerate(places):
        shared: Counter[int] = Counter()
        for group, at in own:
            shared.update(group[max(0, at - _PEERS_PER_KEY) : at + _PEERS_PER_KEY])
        del shared[agent]
        for other, _ in shared.most_common(most):
            yield min(agent, other), max(agent, other)
