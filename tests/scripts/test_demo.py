import subprocess
import sys

from tests.conftest import ROOT


def test_the_demo_prints_the_lines_that_the_readme_quotes(tmp_path):
    done = subprocess.run(
        [sys.executable, ROOT / "scripts/demo.py"], cwd=tmp_path, capture_output=True, text=True
    )
    printed = " ".join(done.stdout.split())
    assert done.returncode == 0, done.stderr
    quoted = (ROOT / "README.md").read_text().partition("```text\n")[2].partition("```")[0]
    broken, changes, culprit = (" ".join(line.split()) for line in quoted.splitlines())
    assert broken in printed
    assert changes.partition(": 2 ")[2] in printed
    assert culprit in printed
