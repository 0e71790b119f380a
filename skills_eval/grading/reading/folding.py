"""Strips the typography from a reply: full-width forms, Markdown and LaTeX."""

import re
import unicodedata

# NFKC alone would make 11/2 of 1½, 52 of 5² and 1build of ①build.
_BEFORE_NFKC = str.maketrans(
    {"½": ".5", "¼": ".25", "¾": ".75", "²": "^2", "³": "^3"}
    | {chr(ord("①") + n): f"({n + 1}) " for n in range(20)}
)
_THIN_SPACE = re.compile(r"(?<=\d)[\u2009\u202f\u00a0](?=\d{3}(?!\d))")
_GLYPHS = str.maketrans(
    "−‐‑‒–‘’“”⁄", "-----''\"\"/", "\u200b\u200c\u200d\u2060\ufeff\ufe0f\r"
)  # fmt: skip
_LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:text|math|operatorname)[a-z]{0,4}\s?\{([^{}]*)\}", r"\1"),
        (r"\{([,:.])\}", r"\1"),
        (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2"),
        (r"(?<=\d)\\[,!](?=\d)", ""),
        (r"\\(?:[,;:! ]|q?quad\b)", " "),
        (r"\\(?:to|[rR]ightarrow)\b", "→"),
        (r"\\(?:times|cdot)\b", "×"),
        (r"\\approx\b", "≈"),
        (r"\\(?:[()\[\]]|left\b|right\b|displaystyle\b)", ""),
        (r"\\([$%_&#*])", r"\1"),
    )
]
_MARKDOWN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"[^\S\n]+", " "),
        (r"^ ?(?:```|~~~)[\w+-]* ?$", ""),
        (r"^ ?(?:> ?)*(?:#{1,6} (?![-$]?[\d,.]+$))?", ""),
        (r"^[*+•·] ", "- "),
        (r"(?<=[\d)]) ?\* (?=[\d($])|(?<=[\d)])\*(?=[\d(])", " × "),
        (r"[*`]+|\$\$|</?(?:b|i|u|em|strong|code)>", ""),
        (r"(?<!\w)_+|(?<!_)_+(?!\w)", ""),
        (r"\$([^$\s](?:[^$\n]{0,80}[^$\s])?)\$(?!\d)", r"\1"),
        (r" {2,}", " "),
        (r"^ | $", ""),
    )
]


def fold(text: str) -> str:
    """Plain text that keeps its lines and its letter case."""
    if not text.isascii() or "\r" in text:
        text = _THIN_SPACE.sub(",", text).translate(_BEFORE_NFKC)
        text = unicodedata.normalize("NFKC", text).translate(_GLYPHS)
    for pattern, replacement in _LATEX + _MARKDOWN if "\\" in text else _MARKDOWN:
        text = pattern.sub(replacement, text)
    return text.strip()


def normalise(text: str) -> str:
    """One line without case, Markdown or full-width forms, for comparing wordings."""
    return " ".join(fold(text).casefold().split())
