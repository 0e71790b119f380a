"""Infer from examples how a migration rewrote names or numbers, and rewrite one more."""

from collections import Counter

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.dimensions.kit.names import services
from skills_eval.grading.reading.answers import Exact
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_Pairs = list[tuple[str, str]]  # old and new; the last is the one asked for
_SCHEMES = (
    ("All names were changed in the same way.", "所有名称都按同一种方式修改。"),
    (
        "Each digit of the new number is made from the old digit at one fixed position: add a "
        "constant and keep the last digit. The position and the constant may differ for each "
        "digit of the new number.",
        "新编号的每一位都来自旧编号某个固定位置上的数字：加上一个常数后取个位。"
        "新编号各位所用的位置和常数可以不同。",
    ),
)


def _renamed(draw: Draw) -> _Pairs:
    names = [name.removesuffix("-svc") for name in services(draw, 4)]
    stages, numbers = draw.sample(["dev", "test", "prod", "demo"], 4), draw.sample(range(10, 99), 4)
    order = draw.choice([(1, 0, 2), (2, 0, 1), (0, 2, 1), (2, 1, 0), (0, 2), (2, 0)])
    old, new = draw.sample("-._", 2)
    return [
        (old.join(parts), new.join(parts[index] for index in order))
        for parts in zip(names, stages, map(str, numbers), strict=True)
    ]


def _renumbered(draw: Draw) -> _Pairs:
    length, unrelated = 5, 4
    while True:
        olds = [draw.choices(range(10), k=length) for _ in range(unrelated + 1)]
        columns = list(map(list, zip(*olds, strict=True)))
        # With the constant unknown, the examples show only how a digit differs from the first.
        traces = [tuple((value - sums[0]) % 10 for value in sums[:-1]) for sums in columns]
        seen = Counter(traces)
        telling = [sums for sums, trace in zip(columns, traces, strict=True) if seen[trace] == 1]
        if len(telling) >= length:
            break
    rule = [(sums, draw.randint(1, 9)) for sums in draw.sample(telling, length)]
    return [
        ("".join(map(str, old)), "".join(str((sums[row] + shift) % 10) for sums, shift in rule))
        for row, old in enumerate(olds)
    ]


def migrated_ids(draw: Draw) -> Dialogue:
    *examples, (old, new) = _renamed(draw) if draw.level == 1 else _renumbered(draw)
    things = draw.local(("servers", "accounts"), ("服务器名称", "账户编号"))[draw.level > 1]
    question = paragraphs(
        draw.say(
            [
                f"A migration gave our {things} new ids. ",
                f"The script that gave our {things} their new ids is lost. ",
            ],
            [f"系统迁移时更换了{things}。", f"当初批量更换{things}的脚本找不到了。"],
        )
        + draw.local(*draw.by_level(*_SCHEMES)),
        bullets(f"{before} → {after}" for before, after in examples),
        draw.local(f"What does {old} become?", f"{old} 应该变成什么？"),
    )
    return ask(draw, question, Exact(new))
