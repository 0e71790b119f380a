"""Reads the list of skills in a prompt, and fills in the command that a SKILL.md gives."""

import html
import re
from dataclasses import dataclass

from benchmarks.spoilings.model.words import terms

_LISTINGS = (
    re.compile(r"(?m)^- ([^:\n]+): (.*) \((\S+/SKILL\.md)\)$"),
    re.compile(r"(?s)<name>(.*?)</name>\s*<description>(.*?)</description>\s*<location>(.*?)<"),
)
_COMMAND = re.compile(r"(?:\b[Rr]un|运行)\s*`([^`]+)`")
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)[\s-]*([a-z]*|)([一-鿿]{,2})")
_PLACEHOLDER = re.compile(r"[A-Z_]{2,}|[一-鿿]+")


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    description: str
    path: str


def listed_skills(system: str) -> list[Skill]:
    found = (each for listing in _LISTINGS for each in listing.findall(system))
    return [Skill(*map(html.unescape, fields)) for fields in found]


def _has_unit(number: re.Match[str], meaning: str) -> bool:
    """Tells whether the word after a number is one that the placeholder's meaning has."""
    word, characters = number[2], number[3]
    if word:
        return word in re.findall("[a-z]+", meaning) or bool(terms(word) & terms(meaning))
    units = re.findall("[一-鿿]+", meaning.rpartition("单位是")[2].replace("或", " "))
    return characters.startswith(tuple(units))


def _value(placeholder: str, manifest: str, request: str) -> str | None:
    item = re.search(rf"(?m)^- `?{placeholder}`?[:：](.*)", manifest)
    meaning, request = item[1] if item else "", request.lower()
    if choices := re.findall("`([^`]+)`", meaning):
        named = [each for each in choices if each.lower().removesuffix("s") in request]
        return max(named, key=len, default=None)
    numbers = sorted(_NUMBER.finditer(request), key=lambda each: not _has_unit(each, meaning))
    return numbers[0][1].replace(",", "") if numbers else None


def command_for(manifest: str, request: str) -> str | None:
    """Returns the command, or None if there is none or the request lacks one of its values."""
    if not (command := _COMMAND.search(manifest)):
        return None
    words = [
        _value(word, manifest, request) if _PLACEHOLDER.fullmatch(word) else word
        for word in command[1].split()
    ]
    return None if None in words else " ".join(map(str, words))
