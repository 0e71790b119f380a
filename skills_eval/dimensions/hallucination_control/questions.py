"""Picks the facts that twins ask for: some missing from the text in one, none in the other."""

from collections.abc import Mapping

from skills_eval.model.dimension import Draw

Facts = Mapping[str, str | None]


def twin_questions(draw: Draw, facts: Facts, count: int) -> list[Facts]:
    """Returns two sets of `count` facts: the first has gaps in the record, the second has none.

    Empty where the facts do not allow that.
    """
    lacking = [key for key, value in facts.items() if value is None]
    given = [key for key in facts if key not in lacking]
    if not lacking or len(given) < count:
        return []
    gaps = draw.sample(lacking, min(len(lacking), draw.randint(1, max(1, count // 3))))
    chosen = (gaps + draw.sample(given, count - len(gaps)), draw.sample(given, count))
    return [{key: facts[key] for key in sorted(keys)} for keys in chosen]
