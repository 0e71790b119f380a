"""Reads the files that users write."""

import re
from io import BytesIO
from itertools import islice
from pathlib import Path

from skills_eval.model.errors import InputError

MAX_FILE_MB = 256

# What Excel and Notepad save around the world. Fewer candidates give better guesses on short files.
_ENCODINGS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"]
_ENCODINGS += ["cp874", "cp932", "cp949", *(f"cp{page}" for page in range(1250, 1257))]
# Begins with two bytes past ASCII, or with a Big5 or Shift-JIS pair. \xa0 is a no-break space.
_NON_LATIN_WORD = re.compile(
    rb"(?<![A-Za-z\x80-\xff])(?!.?\xa0)(?:[\x80-\xff]{2}|[\x81-\xc6][@-~][\x80-\xff])[0-9@-\xff]*"
)


def read_bytes(path: Path, max_mb: int = MAX_FILE_MB) -> bytes:
    """Returns the file's content. Raises InputError if it is unreadable or too large."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file. Name a file.")
        if path.stat().st_size > max_mb * 2**20:
            raise InputError(f"{path}: the file is larger than {max_mb} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from None


def _sample(data: bytes) -> bytes:
    """Returns the part that shows the encoding, as English around it would outweigh it."""
    if b"\0" in data:  # UTF-16, or not text
        return data
    lines = b"".join(islice((line for line in BytesIO(data) if not line.isascii()), 5000))
    return b" ".join(_NON_LATIN_WORD.findall(lines)) or lines


def read_text(path: Path, max_mb: int = MAX_FILE_MB) -> str:
    """Returns the file's text, with no BOM and with `\\n` line ends."""
    data = read_bytes(path, max_mb)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as not_utf8:
        import chardet

        found = chardet.detect(_sample(data), include_encodings=_ENCODINGS, no_match_encoding=None)
        try:
            text = data.decode(found["encoding"] or "utf-8")
        except UnicodeDecodeError:
            line = data.count(b"\n", 0, not_utf8.start) + 1
            problem = "this is not text in any one encoding. Save the file as UTF-8."
            raise InputError(f"{path}, line {line}: {problem}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
