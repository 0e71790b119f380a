"""Says whether two definitions that look alike have already divided their work."""

import re

from skills_eval.team.definitions import Definition
from skills_eval.team.prose import key_terms, word_set, words_of

_ROLE_WORDS = word_set("architect developer builder generator best practices patterns standards")
_SPECIALITY_RATIO = 3  # how many times more often one says a word than the other does
_PREFIX = 5  # letters, so that "auditor" is counted in "audits"
_STAGES = [
    re.compile(rf"\b(?:{english})s?\b|{chinese}")
    for english, chinese in (
        ("plan|planner|planning", "规划"),
        ("create|creator|generate|implement|implementer|scaffold|init|setup", "创建|生成|实现"),
        ("update|upgrade|migrate|migration", "更新|升级|迁移"),
        ("review|reviewer|audit|auditor|validate|validator", "审查|评审|审计"),
        ("test|tester|testing|qa", "测试"),
        ("debug|debugger|fix|fixer|diagnose|troubleshoot|troubleshooting", "调试|修复|排查"),
    )
]


def _name_words(agent: Definition) -> list[str]:
    return words_of(re.sub(r"(\d+)", r" \1", agent.name))


def _terms(words: list[str]) -> set[str]:
    return {term[:_PREFIX] for term in key_terms(words)}


def _subject(agent: Definition) -> set[str]:
    return _terms([word for word in _name_words(agent) if word not in _ROLE_WORDS])


def have_like_names(one: Definition, other: Definition) -> bool:
    """Returns whether their names share a subject, as prompt-engineer and prompt-optimizer do."""
    return not _subject(one).isdisjoint(_subject(other))


def _dwells_on(terms: set[str], agent: Definition, other: Definition) -> bool:
    """Returns whether it often says one of the terms, and the other seldom does."""
    ours, theirs = (f"{d.description} {d.prompt}".lower() for d in (agent, other))
    for term in (term[:_PREFIX] for term in terms):
        # A short term has to be a whole word: "go" is not counted in "good".
        word = re.compile(rf"\b{re.escape(term)}\b" if len(term.encode()) < 3 else re.escape(term))
        times, others_times = (len(word.findall(text)) for text in (ours, theirs))
        expected = others_times * len(ours) / len(theirs)
        if times >= _SPECIALITY_RATIO * max(1, expected):
            return True
    return False


def _stages(agent: Definition) -> set[re.Pattern[str]]:
    name, description = agent.name.lower().replace("_", " "), agent.description.lower()
    return {stage for stage in _STAGES if stage.search(name) or stage.match(description)}


def are_different_stages(one: Definition, other: Definition) -> bool:
    """Returns whether they are different steps of a job, by their names and opening verbs."""
    ours, theirs = _stages(one), _stages(other)
    return bool(ours - theirs and theirs - ours)


def have_own_specialities(one: Definition, other: Definition) -> bool:
    """Returns whether each is about something that the other is not, such as AWS and Azure."""
    # Names like pcf-overview and pcf-samples already show that one subject was split up.
    if one.kind == other.kind and have_like_names(one, other):
        ours, theirs = (set(key_terms(_name_words(agent))) for agent in (one, other))
        if ours <= theirs or theirs <= ours:  # the general one takes the special one's work too
            return False
        return _dwells_on(ours - theirs, one, other) or _dwells_on(theirs - ours, other, one)
    ours, theirs = _subject(one), _subject(other)
    our_own = ours - theirs - _terms(words_of(other.description))
    their_own = theirs - ours - _terms(words_of(one.description))
    return _dwells_on(our_own, one, other) and _dwells_on(their_own, other, one)


def refers_to(agent: Definition, other: Definition) -> bool:
    """Returns whether it names the other, as in "leave schemas to db-admin"."""
    role = words_of(other.name)[-2:]
    if len(role) < 2 or role == words_of(agent.name)[-2:]:
        return False
    text, (first, last) = f"{agent.description}\n{agent.prompt}".lower(), map(re.escape, role)
    named = rf"\b(?:{first}[-_]|(?:to|vs|the) {first} ){last}\b"  # not "you are a db admin"
    own_name = agent.name.lower()  # which may hold the other's
    text = text.replace(own_name, "") if other.name.lower() in own_name else text
    return any(joint.join(role) in text for joint in "-_ ") and bool(re.search(named, text))
