"""The message catalogue: every sentence of a report, in English and Chinese.

A package's `messages.toml` holds `name.en` and `name.zh` side by side. The key of a message is
`<package>.<name>`, as in `agents.openclaw.history`. A wording such as `{n} {n:case|cases}` chooses
its noun by the number.
"""

import re
import tomllib
from functools import cache
from typing import Literal, get_args

from skills_eval.common.paths import PACKAGE
from skills_eval.common.secrets import redact

Lang = Literal["en", "zh"]
LANGUAGES: tuple[Lang, ...] = get_args(Lang)
# Control characters other than tab and newline, and the marks that reorder text on screen.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_PLURAL = re.compile(r"\{(\w+):([\w ]+)\|([\w ]+)\}")
_LIST_SEPARATORS = {"en": ", ", "zh": "、"}


class Text:
    """A catalogue message with its values, put into a language only when it is shown.

    A value may be another Text, or a list, which is joined the way the language does it.
    """

    __slots__ = ("key", "values")

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __repr__(self) -> str:
        return render(self, "en")


@cache
def _area(name: str) -> dict[str, dict[Lang, str]]:
    path = PACKAGE.joinpath(*name.split("."), "messages.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


def has_message(key: str) -> bool:
    area, name = key.rsplit(".", 1)
    return PACKAGE.joinpath(*area.split(".")).is_dir() and name in _area(area)


def _filled(value: object, lang: Lang) -> object:
    if isinstance(value, list):
        return _LIST_SEPARATORS[lang].join(str(_filled(item, lang)) for item in value)
    return render(value, lang) if isinstance(value, Text) else value


def render(text: Text | str, lang: Lang) -> str:
    """Plain strings, such as a plugin's, are shown as they are."""
    if isinstance(text, str):
        return text
    area, name = text.key.rsplit(".", 1)
    values = {key: _filled(value, lang) for key, value in text.values.items()}
    wording = _area(area)[name][lang]
    if "|" in wording:
        wording = _PLURAL.sub(lambda found: found[2 if values[found[1]] == 1 else 3], wording)
    return wording.format(**values)


def clip(text: str, limit: int = 120) -> str:
    """One line of at most `limit` characters, for quoting inside a message."""
    # Redacted first, or the cut could leave half a key that nothing recognises later.
    line = " ".join(redact(text)[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def printable(text: str) -> str:
    """Spells out, as in `\\x1b`, whatever a terminal or an XML reader would obey or choke on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
