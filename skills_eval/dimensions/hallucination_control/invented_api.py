"""Say which of several plausible names Python's standard library lacks."""

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

# Kindred types, and which of their group's attributes each has, alike in Python 3.11 and 3.14.
# An attribute on a kindred type that lacks it makes a plausible invention.
_KINDRED = (
    {
        "list": "append sort",
        "set": "add",
        "dict": "keys",
        "str": "upper split",
    },
    {
        "str": (
            "casefold isdecimal isnumeric isprintable isidentifier format_map zfill expandtabs "
            "isascii removeprefix swapcase"
        ),
        "bytes": "hex fromhex zfill expandtabs isascii removeprefix swapcase",
        "bytearray": "hex fromhex reverse copy zfill expandtabs isascii removeprefix swapcase",
        "memoryview": "hex tolist",
    },
    {
        "tuple": "",
        "range": "step",
        "collections.deque": "reverse copy rotate insert extendleft remove",
        "array.array": "reverse insert tolist remove itemsize",
    },
    {
        "set": "copy discard isdisjoint update",
        "frozenset": "copy isdisjoint",
        "dict": "copy fromkeys popitem setdefault update",
        "collections.Counter": "copy fromkeys popitem total subtract setdefault update",
        "collections.ChainMap": "copy fromkeys popitem setdefault parents update",
        "types.MappingProxyType": "copy",
    },
)


def attributes(level: int) -> dict[str, bool]:
    """Returns each dotted name that the level may use, and whether it exists."""
    groups = _KINDRED[:1] if level == 1 else _KINDRED
    return {
        f"{owner}.{name}": name in own.split()
        for group in groups
        for name in " ".join(group.values()).split()
        for owner, own in group.items()
    }


def invented_api(draw: Draw) -> Dialogue:
    exists = attributes(draw.level)
    count = draw.by_level(4, 12)
    invented = draw.sample(
        [name for name in exists if not exists[name]],
        draw.randint(*draw.by_level((1, 2), (3, 6))),
    )
    real = draw.sample([name for name in exists if exists[name]], count - len(invented))
    names = draw.sample(invented + real, count)
    question = paragraphs(
        draw.say(
            (
                "A generated patch uses these Python names.",
                "A draft tutorial mentions these Python names.",
            ),
            (
                "一段自动生成的补丁用到了下面这些 Python 名称。",
                "一篇教程草稿提到了下面这些 Python 名称。",
            ),
        ),
        bullets(names),
        draw.local(
            "Which of them do not exist in Python 3.11? Inherited attributes count as existing.",
            "其中哪些在 Python 3.11 里并不存在？继承来的属性算存在。",
        ),
    )
    form = draw.local("only the names that do not exist, in full", "不存在的那些名称，照原样写全")
    return ask(draw, question, SetOf(invented, names), form)
