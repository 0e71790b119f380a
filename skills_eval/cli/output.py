"""Results go to standard output or a file; messages go to standard error."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from skills_eval.common.secrets import redact
from skills_eval.common.text import printable
from skills_eval.model.errors import InputError

_FORMATS_BY_ENDING = {
    ".json": "json",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xml": "junit",
    ".txt": "terminal",
}


def tell(message: str) -> None:
    print(printable(redact(message)), file=sys.stderr, flush=True)


class Output:
    """Made before the work starts, so that a bad path or format costs nothing."""

    def __init__(self, file: str | None, named: str | None, allowed: Sequence[str] = ()) -> None:
        self._path = Path(file).expanduser() if file and file != "-" else None
        self.on_terminal = not self._path and sys.stdout.isatty()
        implied = self._path and _FORMATS_BY_ENDING.get(self._path.suffix.lower())
        self.format = named or implied or ("terminal" if self.on_terminal else "json")
        if allowed and self.format not in allowed:
            raise InputError(f"This command has no {self.format} form. Use {', '.join(allowed)}.")
        if self._path and self._path.is_dir():
            raise InputError(f"--output {self._path} is a folder. Name a file.")

    @property
    def shows_report(self) -> bool:
        """Whether somebody is reading the terminal report as it comes."""
        return self.on_terminal and self.format == "terminal"

    def spare(self, inputs: Iterable[Path]) -> None:
        if self._path and os.path.realpath(self._path) in map(os.path.realpath, inputs):
            raise InputError(
                f"--output {self._path} is an input of this command. Name another file."
            )

    def write(self, text: str) -> bool:
        """False if the file could not be written, in which case the result is printed."""
        text = text if text.endswith("\n") or not text else text + "\n"
        if self._path:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(text, encoding="utf-8")
                tell(f"Wrote {self._path}")
                return True
            except OSError as error:
                tell(f"Cannot write {self._path} ({error.strerror}), so the result is printed.")
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except BrokenPipeError:  # as with `| head`; Python would complain again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return not self._path
