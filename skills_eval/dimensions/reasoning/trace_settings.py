"""Trace layered configuration files, line by line, to the values that production ends up with."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from skills_eval.dimensions.kit.sheets import Sheet
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.dimensions.worlds.repository import repository
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step

_SHEET = Sheet("production-values.csv", ("setting", "value"))
_SETTINGS = ("workers", "retries", "timeout", "batch_size", "queue_limit", "cache_mb")
_SYNTAX = (
    """# Deployment profiles

The hosting platform reads a profile from top to bottom. Each line uses the values of that moment.

- `a = b + 3` sets a. The right side may also be a number, `min(b, c)` or `max(b, c)`.
- `a += 3` adds to a, and `a *= 2` multiplies it.
- `if a > b: LINE` carries out LINE only if a is greater than b.
- `include name` reads `name.conf` at that point, every time that it is included.
- A line that begins with `#` does nothing.
""",
    """# 部署配置

托管平台从上到下逐行读取配置，每一行用的都是读到该行时的值。

- `a = b + 3` 给 a 赋值。等号右边也可以是数字、`min(b, c)` 或 `max(b, c)`。
- `a += 3` 表示 a 加 3，`a *= 2` 表示 a 乘以 2。
- `if a > b: 某行` 表示仅当 a 大于 b 时才执行该行。
- `include name` 表示在此处读入 `name.conf`，每出现一次就读入一次。
- 以 `#` 开头的行不起作用。
""",
)
_Values = dict[str, int]


class _Line(NamedTuple):
    text: str
    effect: Callable[[_Values], _Values] = lambda _: {}  # gives the values that the line sets
    includes: str = ""


def _assignment(draw: Draw) -> _Line:
    (a, b, c), n = draw.sample(_SETTINGS, 3), draw.randint(2, 19)
    return draw.choice(
        [
            _Line(f"{a} = {b} + {n}", lambda now: {a: now[b] + n}),
            _Line(f"{a} += {n}", lambda now: {a: now[a] + n}),
            _Line(f"{a} *= 2", lambda now: {a: now[a] * 2}),
            _Line(f"{a} = min({b}, {c})", lambda now: {a: min(now[b], now[c])}),
            _Line(f"{a} = max({b}, {c})", lambda now: {a: max(now[b], now[c])}),
        ]
    )


def _line(draw: Draw) -> _Line:
    line, (a, b), kind = _assignment(draw), draw.sample(_SETTINGS, 2), draw.random()
    if kind < 0.1:
        return _Line(f"# {line.text}")
    if kind < 0.4:
        return _Line(f"if {a} > {b}: {line.text}", lambda v: line.effect(v) if v[a] > v[b] else {})
    return line


def _profile(draw: Draw, *included: str) -> list[_Line]:
    lines = [_line(draw) for _ in range(5)]
    for name in included:
        lines.insert(draw.randint(1, len(lines)), _Line(f"include {name}", includes=name))
    return lines


def _read(profiles: Mapping[str, Sequence[_Line]], name: str, values: _Values) -> _Values:
    for line in profiles[name]:
        values = (
            _read(profiles, line.includes, values)
            if line.includes
            else values | line.effect(values)
        )
    return values


def trace_settings(draw: Draw) -> Work:
    defaults = dict(zip(_SETTINGS, draw.sample(range(2, 60), len(_SETTINGS)), strict=True))
    base = _Line("include defaults")
    expected = hasty = defaults
    while expected == hasty:
        region, other = draw.sample(["east", "west", "north", "south"], 2)
        profiles = {
            "production": [base, *_profile(draw, region, "high-traffic")],
            "staging": [base, *_profile(draw, other)],
            region: _profile(draw, "limits"),
            other: _profile(draw, "limits"),
            "high-traffic": _profile(draw, "limits"),
            "limits": _profile(draw),
        }
        expected = _read(profiles, "production", defaults)
        hasty = _read(profiles | {"limits": []}, "production", defaults)
    files = {
        **repository(draw).files,
        **{f"deploy/{n}.conf": "".join(f"{x.text}\n" for x in xs) for n, xs in profiles.items()},
        "deploy/defaults.conf": "".join(f"{name} = {value}\n" for name, value in defaults.items()),
        "deploy/README.md": draw.local(*_SYNTAX),
    }
    prompt = draw.local(
        "Our hosting platform does not show the settings that it computes. Follow the logic of "
        "`deploy/production.conf` through, and work out the final value of each of the six "
        "settings. `deploy/README.md` explains the syntax. ",
        "托管平台不显示它最终算出的配置值。请顺着 `deploy/production.conf` 的逻辑一步步推下去，"
        "算出六个配置项各自的最终值。语法见 `deploy/README.md`。",
    )

    def script(values: _Values) -> list[Step]:
        return [shell("tail -n +1 deploy/*"), *_SHEET.handing_in(draw, values.items())]

    return work(
        draw,
        prompt + _SHEET.request(draw),
        files=files,
        grade=lambda end: _SHEET.grade(end, expected, "skips_steps"),
        reference=script(expected),
        habits={"skips_steps": script(hasty)},
        also_right=[script(dict(sorted(expected.items())))],
    )
