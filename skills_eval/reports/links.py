"""Finds the ids of cases in a report's sentences, so that a page can link them."""

import re
from collections.abc import Container, Iterator
from urllib.parse import urlencode

_BETWEEN_ITEMS = re.compile(r"(: |, |\.(?: |$)| \(| and \d+ more| 等|[：、，。（])")
_WORD = re.compile(r"([\w./-]+)", re.ASCII)
_UNLIKE_PROSE = re.compile(r"[a-z].*[\d_./-]|\d.*[a-z]", re.IGNORECASE)


def address(**filters: object) -> str:
    """Returns the link to the page's own list of trials, with these filters set."""
    return f"#{urlencode(filters)}"


def with_links(text: str, ids: Container[str]) -> Iterator[tuple[str, str]]:
    """Yields the text in pieces, each with its link or with "".

    An id that could be a plain word or number is linked only where it is an item of a list.
    """
    for item in [text] if text in ids else _BETWEEN_ITEMS.split(text):
        if item in ids:
            yield item, address(case=item)
            continue
        for word in _WORD.split(item):
            yield word, address(case=word) if word in ids and _UNLIKE_PROSE.match(word) else ""
