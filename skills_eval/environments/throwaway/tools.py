"""The tools that are lent to an agent with none of its own. Each runs confined in the folder."""

import shutil
from collections.abc import Sequence
from typing import Any

from skills_eval.common.text import render
from skills_eval.model.folder import Folder
from skills_eval.model.transcript import Tool, ToolFailure

MAX_RESULT_CHARACTERS = 50_000
NO_OUTPUT = "The command succeeded, with no output."  # a small model takes silence for a failure
_MAX_ARGUMENT_BYTES = 120_000  # Linux takes 128 KB in one argument
_WRITE = 'mkdir -p -- "$(dirname -- "$1")" && cat > "$1"'


def lent_tools(folder: Folder, timeout: float) -> list[Tool]:
    """Returns `shell`, `read_file` and `write_file`.

    A call that passes `timeout` or another limit raises AgentFailed, which ends the trial.
    """
    shell = "bash" if shutil.which("bash") else "sh"

    def run(argv: Sequence[str], stdin: str = "") -> str:
        if len(argv[-1].encode(errors="replace")) > _MAX_ARGUMENT_BYTES:
            raise ToolFailure("The argument is too long. Put long text in a file with write_file.")
        outcome = folder.run(argv, stdin=stdin.encode(errors="replace"), timeout=timeout)
        folder.raise_for_limit(outcome, timeout)
        output = _shortened(outcome.stdout + outcome.stderr)
        if not outcome.exit_code:
            return output
        denials = [render(denial, "en") for denial in folder.note_denials(outcome, argv)]
        raise ToolFailure("\n".join([f"Exit code {outcome.exit_code}", output.rstrip(), *denials]))

    def write_file(arguments: dict[str, Any]) -> str:
        run(["sh", "-c", _WRITE, "write_file", arguments["path"]], arguments["content"])
        return f"Wrote {arguments['path']}."

    path = "The file's path, relative to the working folder."
    return [
        Tool(
            "shell",
            "Runs a shell command and returns its output. Each call starts in the working folder, "
            "and ends any background process with it. Temporary files go in $TMPDIR.",
            _parameters(command="The command line."),
            lambda arguments: run([shell, "-c", arguments["command"]]) or NO_OUTPUT,
        ),
        Tool(
            "read_file",
            "Returns the text of a file.",
            _parameters(path=path),
            lambda arguments: run(["cat", "--", arguments["path"]]),
        ),
        Tool(
            "write_file",
            "Creates or replaces a file, and any folders that it needs.",
            _parameters(path=path, content="The file's whole text."),
            write_file,
        ),
    ]


def _parameters(**descriptions: str) -> dict[str, Any]:
    properties = {
        name: {"type": "string", "description": text} for name, text in descriptions.items()
    }
    return {"type": "object", "properties": properties, "required": list(properties)}


def _shortened(output: str) -> str:
    if len(output) <= MAX_RESULT_CHARACTERS:
        return output
    half, cut = MAX_RESULT_CHARACTERS // 2, len(output) - MAX_RESULT_CHARACTERS
    return f"{output[:half]}\n[{cut} characters left out]\n{output[-half:]}"
