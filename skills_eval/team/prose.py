"""Splits a prompt into lines, sentences and words. In Chinese, each character is a word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

WORD = re.compile(r"[^\W_一-鿿]+[+#]{0,2}|[一-鿿]")
# On ASCII it finds the same words, in half the time.
_ASCII_WORD = re.compile(r"[a-z0-9]+[+#]{0,2}")
_HAN = re.compile("[一-鿿]")
_PASTED_IN = re.compile(r"\x1b\[[\d;]{0,20}m|[\u200b\ufeff]")  # colour codes, invisible marks
_WIDE_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u3000]")
_WRAPPED = re.compile(r"\n(?<=[^\n.:!?`#]\n)[ \t]{0,12}(?=[a-z])")
_BULLET = re.compile(r"(?:[-*+•] |\d{1,3}(?:[.)] |、|\.(?=[一-鿿])))\s*(?:\[[ x]\] )?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! \.)\s+|(?<=[。！？])")
_LONGEST_SENTENCE = 600
_MOST_KEY_TERMS = 500


class Line(NamedTuple):
    text: str  # without its bullet
    words: list[str]
    under: str  # in lower case: the heading, or the lead-in of the list that it is an item of
    is_code: bool = False
    is_item: bool = False  # of a list


def words_of(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [word.lower() for word in WORD.findall(text)]


def word_set(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


_COMMON = word_set(
    "a about all also always an and any are as ask asked asks at be but by can do does each for "
    "from has have how i if in into is it its never no not of on only or other out say should so "
    "such than that the their them then they this to use user users using when which who will with "
    "you your agent assistant expert specialist engineer senior pro skill helper help helps "
    "helpful general things tasks todo question questions answer outside scope wants needs "
    "一名 一位 一个 负责 问题 回答 如果 必须 专家 工程 程师 助手 技能 帮助 根据 询问"
)
# A pair of characters with one of these mostly straddles two words.
_FUNCTION_CHARACTERS = frozenset("的了和与或在当时把是请要并及你不使用户")


def is_chinese(text: str) -> bool:
    return len(_HAN.findall(text)) * 3 > len(words_of(text))


def tidied(text: str) -> str:
    """Returns the text without what copying from a page or a terminal leaves behind."""
    if text.isascii() and "\x1b" not in text:
        return text
    return _WIDE_SPACE.sub(" ", _PASTED_IN.sub("", text))


def lines_of(prompt: str) -> Iterator[Line]:
    heading = lead_in = ""
    fenced = False
    for raw in _WRAPPED.sub(" ", prompt).split("\n"):
        text = raw.strip()
        if not text:
            continue
        if text.startswith(("```", "~~~")) and text.count("```") < 2:
            fenced = not fenced
            yield Line(text, words_of(text), "", True)
        elif fenced:
            yield Line(text, words_of(text), "", True)
        elif bullet := _BULLET.match(text):
            item = text[bullet.end() :]
            yield Line(item, words_of(item), lead_in or heading, is_item=True)
        else:
            title = text[-200:].strip("#*_ ").lower()
            if text.startswith("#"):
                heading = title
            lead_in = title if title.endswith((":", "：")) or text.endswith("**") else ""
            yield Line(text, words_of(text), heading)


def sentences_of(line: str) -> list[str]:
    """Splits a line into sentences, each cut at a length that keeps the patterns fast."""
    return [part[:_LONGEST_SENTENCE] for part in _SENTENCE_END.split(line) if part]


def plain(sentence: str) -> str:
    """Returns the sentence in lower case without contractions, as the patterns are written."""
    text = " ".join(sentence.lower().replace("**", "").replace("’", "'").split())
    return text.replace("n't", " not").replace("ca not", "cannot").replace("wo not", "will not")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Returns a rough stem: the same for `mock`, `mocks`, `mocked` and `mocking`."""
    for ending, replacement in (("ies", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        root = word.removesuffix(ending)
        if root != word and len(root) >= 3 and root != "http":
            word = root + replacement
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def key_terms(words: Sequence[str]) -> Counter[str]:
    """Counts the stems of all but common words, and in Chinese each two characters in a row."""
    terms = Counter(words)
    if characters := {word for word in terms if "一" <= word <= "鿿"} - _FUNCTION_CHARACTERS:
        pairs = pairwise(words)
        terms.update(a + b for a, b in pairs if a in characters and b in characters)
    stems: Counter[str] = Counter()
    for term, times in terms.most_common(_MOST_KEY_TERMS):
        if len(term) > 1 and term not in _COMMON:
            stems[stem(term)] += times
    return stems
