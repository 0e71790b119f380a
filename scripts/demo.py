#!/usr/bin/env python3
"""Shows a change, a red gate and its culprit on a copy of examples/harbour. It needs no key."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def evaluate(workspace: Path, *options: str) -> int:
    command = [
        sys.executable,
        str(ROOT / "scripts/eval.py"),
        "--workspace",
        str(workspace),
        *options,
    ]
    return subprocess.call([*command, "--suite", "golden.yaml", *sys.argv[1:]], cwd=workspace)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(shutil.copytree(ROOT / "examples/harbour", Path(folder, "harbour")))
        print("1. A first run sets the standard.", flush=True)
        if code := evaluate(workspace, "--output", str(Path(folder, "first.json"))):
            return code
        print("\n2. The owner adds a note to MEMORY.md, and edits skills/tides/run.py.")
        with (workspace / "MEMORY.md").open("a", encoding="utf-8") as memory:
            memory.write("- The crane is serviced in May.\n")
        script = workspace / "skills/tides/run.py"
        script.write_text(script.read_text().replace("DAY = 50", "DAY = 5"))
        print("\n3. smartness-eval --suite golden.yaml --fail-on-regression --explain", flush=True)
        code = evaluate(workspace, "--fail-on-regression", "--explain", "--format", "terminal")
        print(f"\nThat run's exit code was {code}, and its copy of the example is now removed.")
        return 0 if code == 1 else code or 1


if __name__ == "__main__":
    sys.exit(main())
