"""Finds rules about the same thing and situation, in two definitions that could share work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, cycle, islice, product

from skills_eval.team.domains import language_lexicon
from skills_eval.team.globs import could_share_a_file
from skills_eval.team.model import Conflict
from skills_eval.team.prose import stem, words_of
from skills_eval.team.rules import USE, Rule
from skills_eval.team.team import Team, different_languages

Holder = tuple[int, Rule]  # an agent's place in the team, and its rule with the sentence

_MOST_PAIRINGS = 100
_COMPARED_PER_RULE = 200
# For one purpose, choosing one of a row rules out the others.
_RIVALS = [
    [frozenset(map(stem, words_of(choice))) for choice in row.split(",")]
    for row in (
        "tabs,spaces,制表符,空格",
        "2 spaces,4 spaces",
        "2 空格,4 空格",
        "single quotes,double quotes,单引号,双引号",
        "camelcase,snake_case,pascalcase,kebab-case,驼峰,下划线",
        "english,chinese,japanese,french,german,spanish,英文,中文,日文",
        "npm,yarn,pnpm,bun",
        "rest,graphql,grpc,soap",
        "postgresql,mysql,mongodb,sqlite,dynamodb",
        "react,vue,angular,svelte",
        "pytest,unittest",
        "jest,vitest,mocha",
        "rebase,merge commits",
        "utc,local time",
    )
]


def _same_thing(required: Rule, banned: Rule) -> bool:
    """Returns whether both name one thing. "CSS classes" are not "classes"."""
    if required.thing == banned.thing:
        return True
    if "".join(required.thing).isascii():
        return False
    # Chinese runs a purpose on after its object: 使用 ORM 访问数据库 is about ORM. One character
    # is too little to go by, as 类 also begins 类型.
    shorter, longer = sorted((required.thing, banned.thing), key=len)
    if longer[: len(shorter)] != shorter or len("".join(shorter)) < 2:
        return False
    if shorter == required.thing:
        return {*banned.thing} <= {*required.thing, *required.context}
    return banned.verb == USE and banned.firm and required.firm


def _same_situation(required: Rule, banned: Rule) -> bool:
    """Returns whether the ban holds where the requirement does."""
    if banned.has_exception and not required.has_exception:
        return False
    if required.context and not (banned.context or banned.firm or required.firm):
        return False  # a general preference leaves room for a special case
    if not banned.context or (required.firm and not required.context):
        return True
    shared = len(required.context & banned.context)
    return 2 * shared > min(len(required.context), len(banned.context))


def _contradicts(required: Rule, banned: Rule) -> bool:
    if required.verb != USE and not required.firm:
        return False  # "write the code" and "never write code" only divide the work
    return _same_thing(required, banned) and _same_situation(required, banned)


def _opposed(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Yields each ban with the requirements that it contradicts."""
    required: defaultdict[tuple[str, str], list[Rule]] = defaultdict(list)
    for rule in rules:
        for term in set(rule.thing) if rule.required else ():
            required[rule.verb, term].append(rule)
    for ban in (rule for rule in rules if not rule.required):
        likely = [required[ban.verb, term] for term in ban.thing]
        for other in min(filter(None, likely), key=len, default=[])[:_COMPARED_PER_RULE]:
            if _contradicts(other, ban):
                yield other, ban


def _rival_choices(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Yields the pairs of rules that choose different options for one purpose."""
    choices: defaultdict[object, dict[frozenset[str], list[Rule]]] = defaultdict(dict)
    for rule in (s for s in rules if s.required and not s.has_exception):
        terms = rule.context.union(rule.thing)
        for row, rivals in enumerate(_RIVALS):
            named = [choice for choice in rivals if choice.issubset(rule.thing)]
            if len(named) == 1:
                purpose = frozenset(term for term in terms - named[0] if not term.isdigit())
                if purpose or rule.firm:
                    choices[row, rule.verb, purpose].setdefault(named[0], []).append(rule)
    for by_choice in choices.values():
        for (one, first), (other, second) in combinations(by_choice.items(), 2):
            if min(one).isascii() == min(other).isascii():  # else one may translate the other
                yield from islice(product(first, second), _MOST_PAIRINGS)


def _pairings(ours: list[Holder], theirs: list[Holder]) -> Iterator[tuple[Holder, Holder]]:
    """Yields every pair or, where many agents repeat a rule, each of them once."""
    if len(ours) * len(theirs) <= _MOST_PAIRINGS:
        return product(ours, theirs)
    return islice(zip(cycle(ours), cycle(theirs)), max(len(ours), len(theirs)))


def _languages(team: Team, agent: int, rule: Rule) -> frozenset[str]:
    """Returns the languages that a rule is for: its sentence's, its heading's or its agent's."""
    lexicon = language_lexicon()
    if not rule.context:  # then a language in the sentence is the thing, as in "use TypeScript"
        return frozenset(lexicon.named_in(rule.heading)) or team.scopes[agent].languages
    named = lexicon.named_in(rule.quote) or lexicon.named_in(rule.heading)
    return frozenset(named) or team.scopes[agent].languages


def _could_meet(team: Team, first: Holder, second: Holder) -> bool:
    """Returns whether one piece of work could fall under both rules."""
    (a, one), (b, other) = first, second
    if not could_share_a_file(team.agents[a].file_patterns, team.agents[b].file_patterns):
        return False
    # Absolute rules clash across a project, while preferences may differ between its fields.
    absolute = one.firm and other.firm
    if not (team.same_project(a, b) if absolute else team.same_work(a, b)):
        return False
    return not different_languages(_languages(team, a, one), _languages(team, b, other))


def find_conflicts(team: Team) -> list[Conflict]:
    """Returns the conflicts, in the order of the team."""
    holders: defaultdict[Rule, list[Holder]] = defaultdict(list)
    for agent, own in enumerate(team.rules):
        for rule in own:
            holders[rule._replace(quote="", heading="")].append((agent, rule))
    found: set[tuple[tuple[int, str], ...]] = set()
    for one, other in (*_opposed(list(holders)), *_rival_choices(list(holders))):
        # Whoever holds both rules means them for different situations.
        both = {agent for agent, _ in holders[one]} & {agent for agent, _ in holders[other]}
        ours, theirs = ([h for h in holders[rule] if h[0] not in both] for rule in (one, other))
        for first, second in _pairings(ours, theirs):
            if first[1].quote != second[1].quote and _could_meet(team, first, second):
                found.add(tuple(sorted((agent, rule.quote) for agent, rule in (first, second))))
    return [
        Conflict((team.agents[a].id, team.agents[b].id), (quote_a, quote_b))
        for (a, quote_a), (b, quote_b) in sorted(found)
    ]
