"""Puts the customary space between Chinese characters and Latin names or figures."""

import re

_EDGE = re.compile(r"(?<=[一-鿿])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[一-鿿])")


def spaced(text: str) -> str:
    """Returns the text with those spaces, for blanks that may be filled in either script."""
    return _EDGE.sub(" ", text)
