"""Lets an agent that reads the user's own set-up run on another machine, without its keys."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable
from urllib.parse import parse_qsl, urlsplit

from skills_eval.agents.http import SECRET_NAME
from skills_eval.common.secrets import holds_secret, remember
from skills_eval.environments.key_files import is_key_file
from skills_eval.model.agent import Agent
from skills_eval.model.errors import InputError

_KEY_NAME = re.compile(r"(api.?key|_key|^key|token|secret|password|^access|^refresh)$", re.I)
# A variable's name, a reference to one, or a word that a local server takes as its key.
_NO_KEY = re.compile(r"[A-Z0-9_]+_(KEY|TOKEN)|.*\$\{\w+\}.*|\$\w+|[a-z -]{,15}")
_PUBLIC_HEADER = re.compile(r"user-agent|http-referer|x-title|anthropic-(beta|version)", re.I)


@dataclass(frozen=True, slots=True)
class Recipe:
    """How another machine makes the same agent. It can be pickled, and holds no key."""

    make: Callable[[], Agent]
    variables: Collection[str] = ()  # the names of those that must be set there
    programs: Collection[str] = ()  # that must be on PATH there


@runtime_checkable
class Portable(Protocol):
    def recipe(self) -> Recipe:
        """Returns the recipe, and remembers the user's keys so that no file takes one along.

        Raises InputError if the agent needs a key that is written into its settings.
        """
        ...

    def without_keys(self, place: str, source: Path) -> bytes | None:
        """Returns what to send in place of a workspace's file, if that holds the settings."""
        ...


def remember_keys(value: object, name: str = "") -> None:
    """Remembers each text in a program's settings whose name says that it is a key."""
    if isinstance(value, dict):
        for key, item in value.items():
            remember_keys(item, str(key))
    elif isinstance(value, list):
        for item in value:
            remember_keys(item, name)
    elif isinstance(value, str) and _KEY_NAME.search(name) and not _NO_KEY.fullmatch(value):
        remember(value)


def refuse_key_in_file(path: Path, content: bytes) -> None:
    """Raises InputError for a file that must not be sent."""
    if is_key_file(path) or holds_secret(content):
        raise InputError(
            f"{path} holds a key or is named like a key file, and no key is sent to a cluster. "
            "Take the key out, or rename the file if it holds none."
        )


def keys_in_url(url: str) -> list[str]:
    """Returns a URL's password, and the values in its query that are named like keys."""
    parts = urlsplit(url)
    in_query = (value for name, value in parse_qsl(parts.query) if SECRET_NAME.search(name))
    return list(filter(None, [parts.password, *in_query]))


def refuse_provider_keys(source: Path, url: str, written_headers: Iterable[str], how: str) -> None:
    """Raises InputError if a provider's URL holds a key, or a header's written value may.

    `how` tells the way in which the program takes a header from a variable.
    """
    if keys_in_url(url):
        raise InputError(
            f"The provider's URL in {source} holds a key, and no key is sent to a cluster. "
            f"Put it in a header instead, {how}."
        )
    for name in written_headers:
        if not _PUBLIC_HEADER.fullmatch(name):
            raise InputError(
                f"The provider's header `{name}` in {source} may hold a key, and no key is sent "
                f"to a cluster. Set a variable on each worker, and name it {how}."
            )
