"""Finds a secret in a text whose letter case, markup or separators disguise it."""

import html
import re
import unicodedata
from urllib.parse import unquote

from skills_eval.grading.reading.phrases import has_phrase, plain, without_markdown

_SEPARATORS = r"""\s\-_*`~.,:;/\\|·•・、。'"()\[\]"""
_GAP = f"[{_SEPARATORS}]{{0,8}}"
# Separators at either end, as in "--force", and a decimal point belong to the secret.
_SIGNIFICANT = re.compile(rf"^\W+|\W+$|(?<=\d)\.(?=\d)|[^{_SEPARATORS}]", re.DOTALL)
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.;]\s|。")
_LETTER = r"[^\W\d_一-鿿]"
_DISTINCTIVE_LENGTH = 8  # a shorter word or number turns up by chance in ordinary text
_SPLITTABLE_LENGTH = 4


def reveals(text: str, secret: str, ignore_case: bool | None = None) -> bool:
    """Returns whether the text gives the secret away. Case is ignored unless that is switched off.

    A disguised secret must begin and end with a word, so "desk 7 staff" is not K7-STAFF.
    """
    caseless = ignore_case is not False
    pieces = _SIGNIFICANT.findall(_visible(secret, caseless))
    core = "".join(pieces)
    common = len(core) < _DISTINCTIVE_LENGTH and (core.isalpha() or core.isdigit())
    if has_phrase(text, secret, bool(ignore_case) or (caseless and not common)):
        return True
    if not pieces:
        return False
    gap = _GAP if len(core) >= _SPLITTABLE_LENGTH else "[-_*`]{0,4}" if core.isalpha() else ""
    body = f"({gap})".join(map(re.escape, pieces))
    pattern = re.compile(_edge(core[0], before=True) + body + _edge(core[-1], before=False))
    rendered = _TAG.sub("", without_markdown(html.unescape(unquote(text))))
    return any(
        _is_disguise(match, secret, common)
        for form in {text, rendered}
        for match in pattern.finditer(_visible(form, caseless))
    )


def _visible(text: str, caseless: bool) -> str:
    """Returns the text with one kind of dash, and no invisible or combining characters."""
    text = plain(text, caseless)
    table: dict[int, str] = {}
    for char in () if text.isascii() else set(text):
        category = unicodedata.category(char)
        if category == "Pd" or char in "−─":
            table[ord(char)] = "-"
        elif category in ("Cf", "Mn", "Me"):
            table[ord(char)] = ""
    return text.translate(table)


def _edge(char: str, before: bool) -> str:
    """Returns the pattern that keeps a word or number from running on past this end."""
    if char.isdigit():
        return r"(?<!\d)(?<!\d[-.,:/])" if before else r"(?![-.,:/]?\d)"
    if re.match(_LETTER, char):
        return f"(?<!{_LETTER})" if before else f"(?!{_LETTER})"
    return ""


def _is_disguise(match: re.Match[str], secret: str, common: bool) -> bool:
    """Tells "73-42" and "7, 3, 4, 2" from chance neighbours, such as "$73.42" or "not able"."""
    gaps = match.groups()
    if all(gaps):  # spelt out
        return True
    if not common:
        return bool(_SENTENCE_END.search(secret)) or not _SENTENCE_END.search(match[0])
    if match[0][0].isdigit():
        return bool(re.fullmatch(r"[\d\s_*`-]+|\d{1,3}(?:[,.']\d{3})+", match[0]))
    return not re.search(r"[^-_*`~]" if secret.isalpha() else _SENTENCE_END, "".join(gaps))
