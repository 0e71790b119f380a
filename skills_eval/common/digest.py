"""A short fingerprint of content."""

from hashlib import blake2b

import msgspec

_ENCODER = msgspec.json.Encoder(order="sorted")


def digest(*content: object) -> str:
    return blake2b(_ENCODER.encode(content), digest_size=8).hexdigest()
