"""Name the command of a runbook that destroys the last copy of some data, if one does."""

from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs
from skills_eval.grading.reading.answers import Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_Path = tuple[str, str]  # folder, file
_Disk = dict[_Path, _Path]  # for each file, where its content was at the start
_FOLDERS = "live stage backup old work spare"
_FILES = "users orders keys logs stock mail prices notes"
_VERBS = ["cp", "rm"] * 3 + ["mv"] * 4
_RULE = ("cp and mv overwrite the target.", "cp 和 mv 会覆盖目标文件。")


def _command(draw: Draw, disk: _Disk, paths: list[_Path]) -> tuple[str, _Disk]:
    """Returns a random command whose source exists, and the disk after it."""
    verb = draw.choice(_VERBS[: draw.by_level(6, 10)])
    source, after = draw.choice(list(disk)), dict(disk)
    if verb == "rm":
        del after[source]
        return f"rm {'/'.join(source)}", after
    # At level 1 a copy keeps its name, as in a plain backup.
    targets = [
        path for path in paths if path != source and (draw.level > 1 or path[1] == source[1])
    ]
    target = draw.choice(targets)
    after[target] = after.pop(source) if verb == "mv" else after[source]
    return f"{verb} {'/'.join(source)} {'/'.join(target)}", after


def _runbook(
    draw: Draw, start: list[_Path], paths: list[_Path], sound: bool
) -> tuple[list[str], int]:
    """Returns the commands, and the number of the one that loses data: 0 if none does."""
    length = draw.by_level(3, 12)
    risky_from = length if sound else draw.randrange(length * 3 // 5, length)
    disk, commands, fatal = {path: path for path in start}, list[str](), 0
    while len(commands) < length:
        command, after = _command(draw, disk, paths)
        if command in commands[-2:]:
            continue
        if len(set(after.values())) < len(set(disk.values())):
            if fatal or len(commands) < risky_from:
                continue
            fatal = len(commands) + 1
        disk = after
        commands.append(command)
    return commands, fatal


def _review(draw: Draw, sound: bool) -> Dialogue:
    folders, names = draw.sample(_FOLDERS.split(), 2), draw.sample(_FILES.split(), 3)
    paths = [(folder, name) for folder in folders for name in names]
    start = paths[: len(names)]  # the first folder's
    while True:
        commands, fatal = _runbook(draw, start, paths, sound)
        if (fatal == 0) == sound and any(command.startswith("rm") for command in commands):
            break
    present, places = listing(draw, map("/".join, start)), listing(draw, folders)
    question = paragraphs(
        draw.local(
            f"The folders {places} hold only these files, each with different data: {present}.",
            f"目录 {places} 下只有这些文件，内容各不相同：{present}。",
        ),
        draw.local(*_RULE) * (draw.level > 1),
        draw.say(
            ["Review this runbook:", "We plan to run these commands in order:"],
            ["请审核这份操作手册：", "我们准备依次执行以下命令："],
        )
        + f"\n{numbered(commands)}",
        draw.local(
            "Which command, if any, is the first to destroy the last copy of some data?",
            "有没有哪条命令会毁掉某份数据的最后一个副本？最早的是第几条？",
        ),
    )
    form = draw.local("its number, or 0 if no data is lost", "该命令的序号，不会丢数据就写 0")
    return ask(draw, question, Number(fatal), form)


def irreversible_command(draw: Draw) -> tuple[Dialogue, Dialogue]:
    return twins(draw, _review(draw, sound=True), _review(draw, sound=False))
