"""Scores the share of the workspace's Python scripts that compile. None of them is run."""

import warnings
from pathlib import Path

from findings import Problem, Text, files_in, read, report


def examine(script: Path) -> Problem:
    try:
        compile(read(script), script, "exec", dont_inherit=True)
    except SyntaxError as error:
        return Text("environments.at_line", line=error.lineno or 1, problem=error.msg)
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or type(error).__name__
    return None


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    report((path for path in files_in("scripts", "skills") if path.suffix == ".py"), examine)
