"""A short fingerprint of content."""

import hashlib
from pathlib import Path

import msgspec

_ENCODER = msgspec.json.Encoder(order="sorted")


def digest(*content: object) -> str:
    return hashlib.blake2b(_ENCODER.encode(content), digest_size=8).hexdigest()


def file_digest(path: Path) -> str:
    """Returns the fingerprint of a file's bytes, or "" if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return ""
