"""Where the files that ship with the project are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

# Holds SKILL.md, config/, scripts/ and the example's state/, in a checkout and in a wheel.
SKILL_ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent
CONFIG_DIR = SKILL_ROOT / "config"

SETTINGS_FILE = "smartness-eval.yaml"
RESULTS_DIR = Path("state", "smartness-eval")
