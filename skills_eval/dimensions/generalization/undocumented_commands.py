"""Work out what an old tool's commands do from logged runs, and predict a new run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.grading.reading.answers import Exact, Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_NAMES = "zib korm plax vunt dree gosk mib trel yarp nulf"


@dataclass(frozen=True, slots=True)
class _Operation:
    apply: Callable[[str], str]
    en: str
    zh: str


_PLUS_ONE = str.maketrans("0123456789", "1234567890")
_OPERATIONS = (
    _Operation(lambda code: code[::-1], "reverse the digits", "把各位数字倒序排列"),
    _Operation(
        lambda code: code[1:] + code[0], "move the first digit to the end", "把第一位移到末尾"
    ),
    _Operation(
        lambda code: code[1] + code[0] + code[2:], "swap the first two digits", "交换前两位"
    ),
    _Operation(lambda code: code.translate(_PLUS_ONE), "add 1 to each digit", "每一位加 1"),
)
_Meanings = dict[str, _Operation]
_Run = tuple[str, list[str], str]  # input, commands, output


def _fitting(run: _Run, known: _Meanings, menu: Sequence[_Operation]) -> Iterator[_Meanings]:
    """Returns every way to extend the known meanings so that the run comes out as logged."""
    code, commands, output = run
    if not commands:
        if code == output:
            yield known
        return
    name, *rest = commands
    taken = list(map(id, known.values()))
    for operation in [known[name]] if name in known else [o for o in menu if id(o) not in taken]:
        yield from _fitting((operation.apply(code), rest, output), known | {name: operation}, menu)


def _run(draw: Draw, meanings: _Meanings, length: int) -> _Run:
    code = output = "".join(draw.sample("0123456789", 6))
    commands = draw.sample(list(meanings), length)
    for name in commands:
        output = meanings[name].apply(output)
    return code, commands, output


def _telling_runs(draw: Draw, meanings: _Meanings, menu: Sequence[_Operation]) -> list[_Run]:
    """Returns runs that leave one reading of the commands."""
    runs, readings = [], [_Meanings()]
    while readings != [meanings]:
        runs.append(_run(draw, meanings, 2))
        readings = [more for known in readings for more in _fitting(runs[-1], known, menu)]
    return draw.sample(runs, len(runs))


def _one_command(draw: Draw) -> Dialogue:
    name, constant = draw.choice(_NAMES.split()), draw.randint(2, 10)
    inputs, multiplies = draw.sample(range(2, 13), 4), draw.random() < 0.5
    *shown, (last, result) = ((n, n * constant if multiplies else n + constant) for n in inputs)
    question = paragraphs(
        draw.local(
            f"An old tool's command `{name}` either adds a fixed number or multiplies by one.",
            f"某个旧工具有一条命令 `{name}`，它要么加上一个固定的数，要么乘以一个固定的数。",
        ),
        bullets(f"{name} {given} → {output}" for given, output in shown),
        draw.local(f"What does `{name} {last}` give?", f"`{name} {last}` 的结果是多少？"),
    )
    return ask(draw, question, Number(result))


def undocumented_commands(draw: Draw) -> Dialogue:
    if draw.level == 1:
        return _one_command(draw)
    menu, size = _OPERATIONS, len(_OPERATIONS)
    names = draw.sample(_NAMES.split(), size)
    meanings = dict(zip(names, draw.sample(menu, size), strict=True))
    runs = _telling_runs(draw, meanings, menu)
    code, commands, output = _run(draw, meanings, size)
    known = listing(draw, sorted(names))
    question = paragraphs(
        draw.local(
            f"An old tool scrambles six-digit voucher codes with the commands {known}. Each does "
            "a different one of these things, but the page that says which is lost. Where a "
            "digit would exceed 9, only its last digit is kept.",
            f"一个旧工具用 {known} 这几条命令变换六位券码。每条命令各对应下面的一种操作，互不相同，"
            "但对照表已经遗失。某一位的运算结果超过 9 时只保留个位。",
        ),
        bullets(draw.local(operation.en, operation.zh) for operation in menu),
        draw.local(
            "These runs were logged. Commands apply from left to right.\n",
            "日志里有以下运行记录，命令从左到右依次执行：\n",
        )
        + bullets(f"{' | '.join([given, *steps])} → {result}" for given, steps, result in runs),
        draw.local("What is the output of this run?\n", "下面这次运行会输出什么？\n")
        + " | ".join([code, *commands]),
    )
    return ask(draw, question, Exact(output), draw.local("the six digits", "这六位数字"))
