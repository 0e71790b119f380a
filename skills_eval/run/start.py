"""When a run began, which gives it its id."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from random import SystemRandom


@dataclass(frozen=True)
class Start:
    moment: datetime
    nonce: str  # tells apart runs that begin in the same millisecond
    seed: int

    @classmethod
    def now(cls, seed: int | None = None) -> "Start":
        seed = SystemRandom().getrandbits(52) if seed is None else seed  # exact in any JSON reader
        return cls(datetime.now(UTC), os.urandom(2).hex(), seed)

    @property
    def timestamp(self) -> str:
        return self.moment.isoformat(timespec="microseconds").replace("+00:00", "Z")

    @property
    def run_id(self) -> str:
        return f"{self.moment:%Y%m%dT%H%M%S}-{self.moment.microsecond // 1000:03d}{self.nonce}"
