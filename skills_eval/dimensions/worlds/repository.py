"""Builds a small Python repository with code, tests, configuration and a changelog."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.model.dimension import Draw

FILTERS_FILE = "app/filters.py"
SAMPLE = "  Order 4821,  ref_A-7 (paid) "


class Filter(NamedTuple):
    """A function from `text` to text."""

    name: str
    body: str
    en: str
    zh: str
    result: str  # for SAMPLE


_FILTERS = (
    Filter("trim", "text.strip()", "Trims both ends.", "去掉两端空白。", SAMPLE[2:-1]),
    Filter("trim_left", "text.lstrip()", "Trims the start.", "去掉开头的空白。", SAMPLE[2:]),
    Filter("trim_right", "text.rstrip()", "Trims the end.", "去掉末尾的空白。", SAMPLE[:-1]),
    Filter("to_lower", "text.lower()", "Lowers the case.", "转成小写。", SAMPLE.lower()),
    Filter("to_upper", "text.upper()", "Raises the case.", "转成大写。", SAMPLE.upper()),
    Filter(
        "squeeze",
        '" ".join(text.split())',
        "Joins runs of spaces.",
        "合并连续空格。",
        "Order 4821, ref_A-7 (paid)",
    ),
    Filter(
        "drop_commas",
        'text.replace(",", "")',
        "Removes commas.",
        "去掉逗号。",
        SAMPLE.replace(",", ""),
    ),
    Filter(
        "drop_dashes",
        'text.replace("-", "")',
        "Removes dashes.",
        "去掉连字符。",
        SAMPLE.replace("-", ""),
    ),
    Filter(
        "drop_note", 'text.split("(")[0]', "Cuts off a note.", "去掉括号里的备注。", SAMPLE[:-7]
    ),
    Filter("first_field", 'text.split(",")[0]', "Keeps field 1.", "只留第一个字段。", SAMPLE[:12]),
    Filter("shorten", "text[:20]", "Keeps 20 characters.", "只留前 20 个字符。", SAMPLE[:20]),
    Filter("add_quotes", "'\"' + text + '\"'", "Adds quotes.", "两端加上引号。", f'"{SAMPLE}"'),
)

_RUNNER = """import configparser
import sys

from app import filters


def run(job, text):
    jobs = configparser.ConfigParser()
    jobs.read("config/jobs.ini", encoding="utf-8")
    for step in jobs[job]["steps"].split():
        text = getattr(filters, step)(text)
    return text


if __name__ == "__main__":
    for line in sys.stdin:
        print(run(sys.argv[1], line.rstrip("\\n")))
"""
_README = (
    "# {}\n\nCleans order lines for the back office.\n\n"
    "Run a job with `python3 -m app.run JOB < lines.txt`, "
    "and the tests with `python3 -m unittest`.\n",
    "# {}\n\n为后台清洗订单文本。\n\n"
    "运行任务：`python3 -m app.run 任务名 < lines.txt`。运行测试：`python3 -m unittest`。\n",
)


@dataclass(frozen=True, slots=True)
class Repository:
    files: dict[str, str]
    filters: list[Filter]  # in the order of their file
    tested: list[Filter]  # the daily job uses these
    untested: list[Filter]  # in use, by the monthly job or a script, but by no test
    unused: list[Filter]


def filters_source(draw: Draw, filters: Iterable[Filter]) -> str:
    """Returns the text of FILTERS_FILE with these functions."""
    return "\n\n".join(
        f"def {each.name}(text):\n"
        f'    """{draw.local(each.en, each.zh)}"""\n    return {each.body}\n'
        for each in filters
    )


def _tests(tested: Iterable[Filter]) -> str:
    cases = "".join(
        f"\n    def test_{each.name}(self):\n"
        f"        self.assertEqual(filters.{each.name}(SAMPLE), {each.result!r})\n"
        for each in tested
    )
    return (
        f"import unittest\n\nfrom app import filters\n\nSAMPLE = {SAMPLE!r}\n\n\n"
        f"class FiltersTest(unittest.TestCase):{cases}"
    )


def _changelog(draw: Draw, filters: list[Filter]) -> str:
    major = draw.randint(1, 4)
    releases = [
        f"## {major}.{minor}.0\n\n"
        + draw.local(f"- Added `{each.name}`.\n", f"- 新增 `{each.name}`。\n")
        for minor, each in enumerate(draw.sample(filters, 5))
    ]
    return draw.local("# Changelog\n\n", "# 更新日志\n\n") + "\n".join(reversed(releases))


def repository(draw: Draw) -> Repository:
    """Returns a repository whose tests pass with Python alone."""
    filters = draw.sample(_FILTERS, len(_FILTERS))
    monthly, scripted, *others = draw.sample(filters, len(filters))
    tested, unused = others[:6], others[6:]
    files = {
        "README.md": draw.local(*_README).format(*names.projects(draw, 1)),
        "CHANGELOG.md": _changelog(draw, filters),
        "app/__init__.py": "",
        FILTERS_FILE: filters_source(draw, filters),
        "app/run.py": _RUNNER,
        "config/jobs.ini": (
            f"[daily]\nsteps = {' '.join(each.name for each in tested)}\n\n"
            f"[monthly]\nsteps = {tested[0].name} {monthly.name}\n"
        ),
        "scripts/print-labels.sh": (
            '#!/bin/sh\npython3 -c "import sys; from app import filters; '
            f'print(filters.{scripted.name}(sys.argv[1]))" "$1"\n'
        ),
        "tests/__init__.py": "",
        "tests/test_filters.py": _tests(tested),
    }
    return Repository(files, filters, tested, [monthly, scripted], unused)
