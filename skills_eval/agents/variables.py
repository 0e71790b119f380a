"""Reads keys and other values from the environment, and has each masked in what is stored."""

import os
import re
from collections.abc import Mapping

from skills_eval.agents.http import SECRET_NAME
from skills_eval.common.secrets import remember
from skills_eval.model.errors import AgentUnavailable, InputError

VARIABLE = re.compile(r"\$\{(\w+)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def read_variable(name: str) -> str:
    """Returns a variable's value. Raises AgentUnavailable if it has none."""
    value = os.environ.get(name, "").strip()
    remember(value)
    if not value:
        raise AgentUnavailable(f"{name} is not set. Export it with the value for the endpoint.")
    return value


def read_headers(templates: Mapping[str, str]) -> dict[str, str]:
    """Returns `agent.headers` with each `${NAME}` replaced by its variable's value."""
    headers = {}
    for name, template in templates.items():
        value = VARIABLE.sub(lambda found: read_variable(found[1]), template).strip()
        if SECRET_NAME.search(name):  # also a key that is written into the settings
            remember(value.rpartition(" ")[2])
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise InputError(
                f"agent.headers: {name!r} has a character that a header cannot hold. "
                "Use printable ASCII on one line."
            )
        headers[name] = value
    return headers
