"""Finds the skills whose descriptions would draw the same requests."""

import re
from collections.abc import Iterator, Sequence

from skills_eval.team.prose import key_terms, word_set, words_of
from skills_eval.team.similarity import Corpus
from skills_eval.workspace.skills import Skill

COMPETING_FROM = 0.45  # the similarity of two descriptions
SIBLINGS_FROM = 0.65  # names such as deploy-plan and deploy-apply show that the work was divided
_PREFIX = 5  # letters, so that "generator" is found in "generates"
_SHORTEST_PART = 4  # letters of a word that is looked for inside a name, as "core" in "aspnetcore"
_FILLERS = word_set("generator builder creator tool tools prompt guide plus my new")
_PREPARES = word_set("setup install init")


def terms_of(text: str) -> set[str]:
    return {term[:_PREFIX] for term in key_terms(words_of(text))}


def _name_terms(skill: Skill) -> set[str]:
    """Returns the words of its name that say which requests it is for."""
    own = set(words_of(skill.name)) - _FILLERS
    starts = tuple(word for word in own if len(word) > 1)  # "az" stands for "Azure"
    spelt_out = {
        word
        for word in words_of(skill.description)
        if word.startswith(starts) or (len(word) >= _SHORTEST_PART and word in skill.name)
    }
    return terms_of(" ".join(own | spelt_out - _FILLERS))


def _marks(skill: Skill, other: Skill) -> set[str]:
    """Returns what its name and description both say, and the other's do not."""
    own = _name_terms(skill) & terms_of(skill.description)
    return own - terms_of(f"{other.name} {other.description}")


def _refers_to(skill: Skill, other: Skill) -> bool:
    """Returns whether its description names the other, as in "for scans, use pdf-ocr"."""
    name = re.escape(other.name)
    named = rf"(?<![\w-]){name}(?![\w-])" if "-" in other.name else rf"`{name}`|\b{name} skill\b"
    return bool(re.search(named, skill.description))


def _are_apart(one: Skill, other: Skill, similarity: float) -> bool:
    """Returns whether a model has a plain way to choose, as between AWS and Azure."""
    if one.name != other.name and (_refers_to(one, other) or _refers_to(other, one)):
        return True
    if _marks(one, other) and _marks(other, one):
        return True
    ours, theirs = (set(words_of(skill.name)) - _FILLERS for skill in (one, other))
    divided = (ours - theirs and theirs - ours) or (ours ^ theirs) & _PREPARES
    return bool(ours & theirs and divided) and similarity < SIBLINGS_FROM


def competing_pairs(skills: Sequence[Skill]) -> Iterator[tuple[Skill, Skill, float]]:
    """Yields each competing pair with its similarity. A model sees only names and descriptions."""
    corpus = Corpus()
    for skill in skills:
        corpus.add((), words_of(skill.description), words_of(skill.name))
    corpus.finish()
    for a, b in corpus.pairs([()] * len(skills)):
        similarity = corpus.description_similarity(a, b)
        if similarity >= COMPETING_FROM and not _are_apart(skills[a], skills[b], similarity):
            yield skills[a], skills[b], similarity
