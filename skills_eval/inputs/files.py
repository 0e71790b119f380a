"""Reads the files that users write."""

from pathlib import Path

import chardet

from skills_eval.model.errors import InputError

MAX_FILE_MB = 256


def read_text(path: Path, max_mb: int = MAX_FILE_MB) -> str:
    """The file's text, with no BOM and with `\\n` line ends."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file. Name a file.")
        if path.stat().st_size > max_mb * 2**20:
            raise InputError(f"{path}: the file is larger than {max_mb} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    if not (encoding := chardet.detect(data)["encoding"]):
        raise InputError(f"{path}: the file is not text. Save it as UTF-8.")
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
