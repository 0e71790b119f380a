"""The base of everything that users write by hand: an unknown key is a mistake."""

from typing import Annotated

from msgspec import Meta, Struct

Positive = Annotated[float, Meta(gt=0, le=1e9)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=1)]


class Section(Struct, forbid_unknown_fields=True, kw_only=True):
    pass
