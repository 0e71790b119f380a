"""Loads the questions of `team test`: built-in, made from keywords, or the user's own."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from skills_eval.common.text import LANGUAGES, Lang, Text, render
from skills_eval.grading.reading.answers import Answer, Exact, Number
from skills_eval.inputs.document import load_document, suggest
from skills_eval.inputs.files import read_text
from skills_eval.inputs.settings.section import Section
from skills_eval.model.errors import InputError
from skills_eval.team.discovery import DATA_ENDINGS
from skills_eval.team.domains import Domain, Lexicon, builtin_domains, domain_id

GENERAL = ""  # the key of the questions that belong to no domain
_TEMPLATES = ("team.ask_explain", "team.ask_mistakes", "team.ask_start", "team.ask_check")


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    wording: Mapping[Lang, str]
    domains: tuple[str, ...] = ()
    answer: Answer | None = None
    owners: tuple[str, ...] = ()  # the agents that should take it, where the user says so


class _Written(Section):
    question: str
    domain: str = ""
    agents: list[str] = []
    expected: int | float | str | None = None


def _answer(value: float | str) -> Answer:
    return Exact(value) if isinstance(value, str) else Number(value)


def _from_keywords(name: str, domain: Domain) -> list[Question]:
    field = name.replace("_", " ")
    texts = (
        Text(template, keyword=keyword, domain=field)
        for template, keyword in zip(_TEMPLATES, cycle(domain.keywords))
    )
    return [Question({lang: render(text, lang) for lang in LANGUAGES}, (name,)) for text in texts]


def question_bank(domains: Mapping[str, Domain]) -> dict[str, list[Question]]:
    """Returns the questions by domain. A redefined domain gets new ones, from its keywords."""
    known = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))

    def with_answers(name: str) -> list[Question]:
        about = (name,) if name else ()
        return [Question({"en": en, "zh": zh}, about, _answer(key)) for en, zh, key in known[name]]

    bank = {}
    for name, domain in domains.items():
        builtin = builtin_domains().get(name)
        same = builtin and {*builtin.keywords} <= {*domain.keywords}
        bank[name] = with_answers(name) if same else _from_keywords(name, domain)
    return bank | {GENERAL: with_answers(GENERAL)}


def _question(written: _Written, lexicon: Lexicon) -> Question:
    domains = [domain_id(written.domain)] if written.domain else lexicon.named_in(written.question)
    answer = None if written.expected in (None, "") else _answer(written.expected or 0)
    wording = dict.fromkeys(LANGUAGES, written.question)
    return Question(wording, tuple(domains), answer, tuple(written.agents))


def _entries(path: Path, lexicon: Lexicon, agents: Collection[str]) -> list[_Written]:
    document = load_document(path)
    place = ["questions"] if isinstance(document.data, dict) else []
    listed = document.data.get("questions") if place else document.data
    entries = []
    for index, entry in enumerate(document.convert(listed, list[str | _Written], place)):
        written = _Written(question=entry) if isinstance(entry, str) else entry
        if written.domain and domain_id(written.domain) not in lexicon.domains:
            remedy = suggest(written.domain, list(lexicon.domains))
            raise document.error([*place, index], f"no domain is `{written.domain}`. {remedy}")
        for name in (name for name in written.agents if name not in agents):
            remedy = suggest(name, list(agents))
            raise document.error([*place, index], f"no agent is `{name}`. {remedy}")
        entries.append(written)
    return entries


def load_questions(path: Path, lexicon: Lexicon, agents: Collection[str]) -> list[Question]:
    """Reads a list in YAML or JSON or, from any other file, one question a line."""
    if path.suffix.lower() in DATA_ENDINGS:
        entries = _entries(path, lexicon, agents)
    else:
        entries = [_Written(question=line.strip()) for line in read_text(path).split("\n")]
    questions = [_question(entry, lexicon) for entry in entries if entry.question.strip()]
    if not questions:
        raise InputError(f"{path}: there is no question in it. Add one, or leave out --questions.")
    return questions
