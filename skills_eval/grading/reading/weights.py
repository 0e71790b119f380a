"""Weighs the features of a reply. benchmarks/reading_weights.py fits the weights."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

import orjson

Model = Literal["refusal", "number"]

_TOKEN = re.compile(r"([a-z]{1,6})[a-z]*|(\S)")
_DIGITS = re.compile(r"\d+")


def tokens(text: str) -> list[str]:
    """Splits text into the stems of English words and other single characters. A number is 0."""
    return [stem or other for stem, other in _TOKEN.findall(_DIGITS.sub("0", text.lower()))]


def weights_file(model: Model) -> Path:
    return Path(__file__).with_name(f"{model}_weights.json")


@cache
def weights(model: Model) -> dict[str, int]:
    """Returns each feature's weight in hundredths, so that a sum is the same in any order."""
    table: dict[str, int] = orjson.loads(weights_file(model).read_bytes())
    return table


def weigh(model: Model, features: Iterable[str]) -> float:
    """Returns the sum of the features' weights, which is a log of odds."""
    return sum(filter(None, map(weights(model).get, features))) / 100
