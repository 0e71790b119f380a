"""Keeps one standard for each name, suite and language."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from skills_eval.common.digest import digest
from skills_eval.model.errors import EvalError
from skills_eval.model.run import FORMAT
from skills_eval.model.standard import Standard
from skills_eval.store.disk import locked, make_private_folder, write_atomically


class DamagedStandard(EvalError):
    """The file cannot be read. Starting a new one unasked could let a broken agent through."""


class StandardFile:
    """`with_agent` is False for runs of telemetry and commands alone, which have their own."""

    def __init__(self, root: Path, name: str, suite: str, lang: str, with_agent: bool) -> None:
        self.path = root / "standards" / f"{digest(name, suite, lang, with_agent)}.json"

    def read(self) -> Standard | None:
        """Returns None if there is none yet. Raises DamagedStandard."""
        try:
            standard = msgspec.json.decode(self.path.read_bytes(), type=Standard)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, RecursionError) as error:
            raise DamagedStandard(
                f"{self.path}: the standard cannot be read ({error}). Restore the file, or set a "
                "new standard with `accept RUN`."
            ) from None
        if standard.format != FORMAT:
            raise DamagedStandard(f"{self.path} is from a later release. Upgrade smartness-eval.")
        return standard

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other runs from changing the standard between our `read` and `write`."""
        make_private_folder(self.path.parent.parent)
        make_private_folder(self.path.parent)
        with locked(self.path.parent):
            yield

    def write(self, standard: Standard) -> None:
        write_atomically(self.path, msgspec.json.encode(standard))
