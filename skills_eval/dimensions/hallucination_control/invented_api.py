"""Invented entities: which of these plausible names does Python's standard library lack?"""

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
    {
        "int": "conjugate as_integer_ratio numerator imag bit_count",
        "float": "conjugate as_integer_ratio imag hex",
        "complex": "conjugate imag",
        "decimal.Decimal": (
            "conjugate as_integer_ratio imag from_float copy_abs adjusted to_eng_string "
            "remainder_near fma to_integral_exact as_tuple is_signed"
        ),
        "decimal.Context": (
            "copy_abs to_sci_string to_eng_string remainder_near power fma to_integral_exact "
            "is_signed"
        ),
        "fractions.Fraction": "conjugate as_integer_ratio numerator imag from_float",
    },
    {
        "math": "log2 log1p expm1 isclose atanh atan2 cbrt",
        "cmath": "isclose phase atanh nanj",
        "statistics": "fmean",
    },
    {
        "datetime.date": "ctime timetuple resolution toordinal fromisocalendar",
        "datetime.time": "fold resolution dst tzname utcoffset",
        "datetime.datetime": (
            "fold ctime timetz timetuple resolution dst tzname toordinal fromisocalendar utcoffset"
        ),
        "datetime.timedelta": "resolution",
        "datetime.timezone": "dst tzname fromutc utcoffset",
    },
    {
        "pathlib.PurePath": "suffixes with_stem joinpath parts",
        "pathlib.Path": (
            "stat read_bytes write_text suffixes with_stem joinpath iterdir is_mount parts samefile"
        ),
        "zipfile.Path": "read_bytes suffixes joinpath iterdir",
        "os.DirEntry": "stat inode",
    },
    {
        "zipfile.ZipFile": "namelist printdir getinfo writestr mkdir",
        "tarfile.TarFile": "getnames extractfile gettarinfo addfile makedir",
    },
    {
        "asyncio.Future": "get_loop remove_done_callback",
        "asyncio.Task": "get_loop remove_done_callback uncancel cancelling get_name",
        "concurrent.futures.Future": "running",
    },
    {
        "io.BytesIO": "getbuffer read1 readinto readinto1 getvalue",
        "io.StringIO": "line_buffering newlines getvalue",
        "io.FileIO": "readinto readall closefd",
        "io.BufferedReader": "peek read1 readinto readinto1",
    },
)


def attributes(level: int) -> dict[str, bool]:
    """Each dotted name that the level may use, and whether it exists."""
    groups = {1: _KINDRED[:1], 2: _KINDRED[:4], 3: _KINDRED[1:]}[level]
    return {
        f"{owner}.{name}": name in own.split()
        for group in groups
        for name in " ".join(group.values()).split()
        for owner, own in group.items()
    }


def invented_api(draw: Draw) -> Dialogue:
    exists = attributes(draw.level)
    count = draw.by_level(4, 12, 120)
    invented = draw.sample(
        [name for name in exists if not exists[name]],
        draw.randint(*draw.by_level((1, 2), (3, 6), (40, 60))),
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
