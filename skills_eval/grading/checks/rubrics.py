"""Reads what 0 to 5 means for each dimension, from config/rubrics.json."""

from functools import cache

from skills_eval.common.paths import CONFIG_DIR
from skills_eval.common.text import Lang
from skills_eval.inputs.document import load_document

Levels = tuple[str, str, str, str, str, str]


@cache
def rubrics() -> dict[str, dict[Lang, Levels]]:
    """Returns the six levels of each dimension, by language."""
    document = load_document(CONFIG_DIR / "rubrics.json")
    return document.convert(document.data, dict[str, dict[Lang, Levels]])


def rubric_words(dimension_id: str, score: float, lang: Lang) -> str:
    """Returns the level nearest to a score from 0 to 100, or "" where there is no rubric."""
    levels = rubrics().get(dimension_id, {}).get(lang)
    return levels[min(max(int(score / 20 + 0.5), 0), 5)] if levels else ""
