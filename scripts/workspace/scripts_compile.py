"""Scores the share of the workspace's Python scripts that compile. None of them is run."""

import re
import sys
import warnings
from pathlib import Path

from findings import NothingToExamine, Problem, Text, files_in, read, report

_TYPE_PARAMETERS = re.compile(rb"\s*(type \w+(\[.*\])? *=|(async +)?def \w+\[|class \w+\[)")


def _may_need_python_312(source: bytes, error: SyntaxError) -> bool:
    """Returns whether the error may be only this Python's: a nested f-string or a generic."""
    line = b"".join(source.splitlines()[(error.lineno or 1) - 1 :][:1])
    is_f_string = error.msg.startswith("f-string") and line.count(b"{") == line.count(b"}")
    return sys.version_info < (3, 12) and (is_f_string or bool(_TYPE_PARAMETERS.match(line)))


def examine(script: Path) -> Problem:
    source = read(script)
    try:
        compile(source, script, "exec", dont_inherit=True)
    except SyntaxError as error:
        if _may_need_python_312(source, error):
            raise NothingToExamine from None
        problem = "{} [Python {}.{}]".format(error.msg, *sys.version_info)
        return Text("environments.at_line", line=error.lineno or 1, problem=problem)
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or type(error).__name__
    return None


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    report((path for path in files_in("scripts", "skills") if path.suffix == ".py"), examine)
