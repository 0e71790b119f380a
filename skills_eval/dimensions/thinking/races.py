"""The hard level of `irreversible_command`: count the timings in which racing jobs lose data."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from math import factorial

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.grading.reading.answers import Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_FILES = "live stage backup old work spare draft cache"
_JOBS, _STEPS = 4, 5
_TIMINGS: int = factorial(_JOBS * _STEPS) // factorial(_STEPS) ** _JOBS
_Disk = tuple[int, ...]  # the data in each file; 0 where there is no such file
_START: _Disk = (1, 2, 0, 0, 0)
_DISKS = {disk: number for number, disk in enumerate(product(range(3), repeat=len(_START)))}
_LOST = -1


@dataclass(frozen=True, slots=True)
class _Command:
    verb: str
    source: int
    target: int

    def after(self, disk: _Disk) -> _Disk | None:
        """None if it overwrites the last copy of some data."""
        data, overwritten = disk[self.source], disk[self.target]
        if not data or (overwritten and self.verb.endswith("-n")):
            return disk
        if overwritten and disk.count(overwritten) == 1:
            return None
        files = list(disk)
        files[self.source], files[self.target] = data * self.verb.startswith("cp"), data
        return tuple(files)


@cache
def _effect(command: _Command) -> list[int]:
    """The number of the disk after it, by the number of the disk before."""
    return [_DISKS[after] if (after := command.after(disk)) else _LOST for disk in _DISKS]


def _loses_in_turn(jobs: list[list[list[int]]]) -> bool:
    """Whether data is lost even without a race, with one job after another."""
    for first in range(_JOBS):
        disk = _DISKS[_START]
        for effect in chain(*jobs[first:], *jobs[:first]):
            if (disk := effect[disk]) == _LOST:
                return True
    return False


def _losing_timings(jobs: list[list[list[int]]], stop_early: bool) -> tuple[int, int]:
    """Their number, and how many states it takes to find it. With `stop_early`, 1 for any."""
    ways, states = {(0,) * _JOBS: defaultdict(int, {_DISKS[_START]: 1})}, 0
    for _ in range(_JOBS * _STEPS):
        before, ways = ways, defaultdict(lambda: defaultdict(int))
        for done, disks in before.items():
            states += len(disks)
            for job, step in enumerate(done):
                if step == _STEPS:
                    continue
                effect, after = jobs[job][step], ways[(*done[:job], step + 1, *done[job + 1 :])]
                for disk, number in disks.items():
                    after[effect[disk]] += number
                if after.pop(_LOST, 0) and stop_early:
                    return 1, states
    return _TIMINGS - sum(ways[(_STEPS,) * _JOBS].values()), states


def _jobs(draw: Draw) -> list[list[_Command]]:
    verbs = draw.choices(["cp", "mv"], k=3)
    verbs += draw.choices(["cp -n", "mv -n"], [1, 3], k=_JOBS * _STEPS - len(verbs))
    draw.shuffle(verbs)
    commands = [_Command(verb, *draw.sample(range(len(_START)), 2)) for verb in verbs]
    return [commands[job::_JOBS] for job in range(_JOBS)]


def racing_jobs(draw: Draw, sound: bool) -> Dialogue:
    while True:
        jobs = _jobs(draw)
        effects = [list(map(_effect, job)) for job in jobs]
        if not _loses_in_turn(effects):
            losing, states = _losing_timings(effects, stop_early=sound)
            if (losing == 0) == sound and states >= (6000 if sound else 15000):
                break
    files = [f"{name}.db" for name in draw.sample(_FILES.split(), len(_START))]
    present = listing(draw, (name for name, data in zip(files, _START, strict=True) if data))
    question = paragraphs(
        draw.local(
            f"A folder holds only {present}, each with different data. Tonight these four jobs "
            "run in it at the same time:\n",
            f"某目录下只有 {present}，内容各不相同。今晚以下四个作业会在该目录里同时运行：\n",
        )
        + bullets(
            "; ".join(f"{c.verb} {files[c.source]} {files[c.target]}" for c in job) for job in jobs
        ),
        draw.local(
            "Each job runs its own commands in order, and each command is atomic, so the commands "
            f"can interleave in {_TIMINGS} ways. cp and mv overwrite the target; with -n they do "
            "nothing if it exists. A command whose source is missing does nothing, and its job "
            "goes on. Is this safe? In exactly how many of the interleavings is the last copy "
            "of some data destroyed?",
            f"每个作业按顺序执行自己的命令，每条命令都是原子操作，因此共有 {_TIMINGS} 种交错顺序。"
            "cp 和 mv 会覆盖目标文件；带 -n 时，目标已存在就什么也不做。"
            "源文件不存在时该命令不起作用，作业继续执行。这样安排安全吗？"
            "恰有多少种交错顺序会毁掉某份数据的最后一个副本？",
        ),
    )
    form = draw.local("that number, or 0 if no data can be lost", "这个数，不可能丢数据就写 0")
    return ask(draw, question, Number(losing), form)
