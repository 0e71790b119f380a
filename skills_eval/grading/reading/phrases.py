"""Compares a user's phrase with a reply, as a person who reads the rendered reply would."""

import re
import unicodedata

_TYPOGRAPHY = str.maketrans(
    "‘’“”‐‑\u00a0\u202f\u2009", "''\"\"--   ", "\r\u00ad\u200b\u200c\u200d\u2060\ufeff"
)
_HAN = "[一-鿿]"
_SPACE_BY_HAN = re.compile(rf"(?<={_HAN})[ \t]+|(?<![ \t])[ \t]++(?={_HAN})")
_MARKDOWN = re.compile(
    r"""(?P<mark>\*{1,3}|`{1,2}|(?<![^\W一-鿿])_{1,3})(?<!\d\*(?=\d))
        (?P<inner>[^\s*`_](?:[^\n]{0,300}?\S)??)(?P=mark)(?!(?<=_)[^\W一-鿿])
    | \[(?P<label>[^\[\]\n]{1,300})\]\([^()\s]{0,500}\)
    | \\(?P<escaped>[*_`#$.\[\]()-])
    | </?(?:b|i|u|em|strong|code|mark)> | ^\#{1,6}\  | ^>\  | ^```[\w+-]*$""",
    re.VERBOSE | re.MULTILINE,
)
# What makes digits part of a longer number. Zeros after a decimal point change nothing.
_NUMBER_START = re.compile(r"(?<![0-9])(?<![0-9]\.)(?!(?<=[0-9],)[0-9]{3}(?![0-9]))")
_NUMBER_END = re.compile(r"(?![0-9]|\.[0-9]*[1-9]|,[0-9]{3}(?![0-9]))")
_DECIMALS_END = re.compile(r"0*(?![0-9])")  # 2.50 has 2.5, and version 3.11.4 has 3.11


def without_markdown(text: str) -> str:
    """Returns the text without emphasis, code marks, headings and the targets of links."""
    for _ in range(2):  # bold may hold a link or code
        text = _MARKDOWN.sub(lambda m: m["inner"] or m["label"] or m["escaped"] or "", text)
    return text


def plain(text: str, ignore_case: bool, ignore_width: bool = True) -> str:
    """Returns the text without the differences that a reader cannot see, or would not count."""
    if not text.isascii() or "\r" in text:
        text = unicodedata.normalize("NFKC" if ignore_width else "NFC", text)
        text = _SPACE_BY_HAN.sub("", text.translate(_TYPOGRAPHY))
    return text.casefold() if ignore_case else text


def _is_boolean(phrase: str) -> bool:
    """Returns whether the phrase is true or false, whose case YAML, JSON and Excel each change."""
    return phrase.lower() in ("true", "false")


def same_text(phrase: str, reply: str, ignore_case: bool) -> bool:
    """Returns whether the reply, with or without its Markdown, is the phrase."""
    ignore_case = ignore_case or _is_boolean(phrase)
    wanted = plain(phrase, ignore_case, ignore_width=False)
    forms = (reply, without_markdown(reply).strip())
    return any(plain(form, ignore_case, ignore_width=False) == wanted for form in forms)


def has_phrase(text: str, phrase: str, ignore_case: bool, whole_numbers: bool = False) -> bool:
    """Returns whether the text, with or without its Markdown, has the phrase.

    With `whole_numbers`, digits at either end of the phrase must not run on: 140 lacks 14.
    """
    ignore_case = ignore_case or _is_boolean(phrase)
    wanted = plain(phrase, ignore_case)

    def found_in(form: str) -> bool:
        form = plain(form, ignore_case)
        return _has_with_whole_numbers(form, wanted) if whole_numbers else wanted in form

    return found_in(text) or found_in(without_markdown(text))


def _has_with_whole_numbers(text: str, phrase: str) -> bool:
    """Compiles no pattern for the phrase, which would cost more than the rest of its case."""
    end = _DECIMALS_END if re.search(r"[0-9]\.[0-9]+\Z", phrase) else _NUMBER_END
    at = -1
    while (at := text.find(phrase, at + 1)) >= 0:
        begins = not phrase[:1].isdecimal() or _NUMBER_START.match(text, at)
        if begins and (not phrase[-1:].isdecimal() or end.match(text, at + len(phrase))):
            return True
    return False
