"""Loads the domains that an agent can own, and finds their keywords in a text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from msgspec import Struct

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.inputs.document import load_document
from skills_eval.team.prose import words_of

Phrase = tuple[str, ...]
Mention = tuple[str, bool]  # a domain, and whether by a keyword rather than a hint


class Domain(Struct, frozen=True, forbid_unknown_fields=True):
    keywords: list[str]
    hints: list[str] = []
    neighbours: list[str] = []


class _Builtin(Struct, forbid_unknown_fields=True):
    domains: dict[str, Domain]
    not_keywords: list[str]
    languages: dict[str, Domain]


@cache
def _builtin() -> _Builtin:
    document = load_document(CONFIG_DIR / "domains.yaml")
    return document.convert(document.data, _Builtin)


def builtin_domains() -> dict[str, Domain]:
    return _builtin().domains


def domain_id(name: str) -> str:
    """Returns a domain's id: `api_design` for `API design` or `api-design`."""
    return "_".join(name.lower().replace("-", " ").replace("/", " ").split())


def _forms(keyword: str) -> Iterator[Phrase]:
    if words := words_of(keyword):
        *head, last = words
        plural = last[:-1] + "ies" if last.endswith("y") and last[-2:-1] not in "aeou" else ""
        for form in filter(None, (last, last + "s", plural)):
            yield (*head, form)


class Lexicon:
    """Finds keywords from left to right, the longest first, as a Chinese word segmenter does."""

    def __init__(self, domains: Mapping[str, Domain]) -> None:
        self.domains = domains
        self._meanings: dict[Phrase, dict[str, bool]] = {
            tuple(words_of(phrase)): {} for phrase in _builtin().not_keywords
        }
        for name, domain in domains.items():
            for sure, keywords in ((False, domain.hints), (True, domain.keywords)):
                for phrase in (form for keyword in keywords for form in _forms(keyword)):
                    self._meanings.setdefault(phrase, {})[name] = sure
        self._lengths: dict[str, list[int]] = {}
        for first, length in sorted({(p[0], len(p)) for p in self._meanings}, reverse=True):
            self._lengths.setdefault(first, []).append(length)

    def mentions(self, words: Sequence[str]) -> Counter[Mention]:
        """Counts the keywords and hints of each domain."""
        found: list[Mention] = []
        lengths, end = self._lengths, 0
        for start in [index for index, word in enumerate(words) if word in lengths]:
            for length in lengths[words[start]] if start >= end else ():
                phrase = tuple(words[start : start + length])
                if phrase in self._meanings:
                    found += self._meanings[phrase].items()
                    end = start + len(phrase)
                    break
        return Counter(found)

    def named_in(self, text: str) -> list[str]:
        """Returns the domains that have a keyword in the text."""
        return [name for name, sure in self.mentions(words_of(text)) if sure]


@cache
def builtin_lexicon() -> Lexicon:
    return Lexicon(builtin_domains())


@cache
def language_lexicon() -> Lexicon:
    """Returns a lexicon whose domains are programming languages and file formats."""
    return Lexicon(_builtin().languages)
