"""Narrow down a regression, each test chosen in the light of the results so far."""

from collections.abc import Sequence
from itertools import count

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import answer_line, stated
from skills_eval.dimensions.kit.layout import listing, paragraphs, table
from skills_eval.dimensions.kit.tools import call, known, require, tool
from skills_eval.grading.reading.answers import OneOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import ToolFailure, Transcript
from skills_eval.model.verdict import Verdict, first_failure

_Costs = list[list[int]]


def _worst_cases(minutes: Sequence[int], step: int) -> tuple[_Costs, _Costs]:
    """`[first][last]`: the least time that is sure to settle which build of that span broke.

    One table for a rig that holds `last`, found bad; one for the good build before `first`.
    """
    after_bad, after_good = ([[0] * len(minutes) for _ in minutes] for _ in range(2))
    for first in reversed(range(len(minutes))):
        for last in range(first + 1, len(minutes)):
            tests = [
                (at, minutes[at] + max(after_bad[first][at], after_good[at + 1][last]))
                for at in range(first, last)
            ]
            after_bad[first][last] = min([cost + step * (last - at) for at, cost in tests])
            after_good[first][last] = min([cost + step * (at - first + 1) for at, cost in tests])
    return after_bad, after_good


class _Rig:
    """Keeps the culprit on the side that takes longer to search, so that luck earns nothing."""

    def __init__(self, draw: Draw, builds: Sequence[str], minutes: Sequence[int]) -> None:
        self.draw, self.builds, self.minutes = draw, builds, minutes
        self.step = draw.randint(3, 5) if draw.level == 3 else 0  # minutes to move by one build
        self.after_bad, self.after_good = _worst_cases(minutes, self.step)
        self.first, self.last = 0, len(builds) - 1
        self.held = self.last
        self.left = self.after_bad[0][-1] + draw.by_level(2 * minutes[0], 0, 0)
        self.bad_on_a_tie = [draw.random() < 0.5 for _ in builds]

    def cost(self, held: int, at: int) -> int:
        return self.minutes[at] + self.step * abs(at - held)

    def narrowed(self, first: int, last: int, at: int) -> tuple[int, int]:
        if not first <= at < last:
            return first, last
        if_bad, if_good = self.after_bad[first][at], self.after_good[at + 1][last]
        bad = self.bad_on_a_tie[at] if if_bad == if_good else if_bad > if_good
        return (first, at) if bad else (at + 1, last)

    def best_tests(self) -> tuple[list[str], int]:
        """An optimal search, and where it ends."""
        first, last, at, tests = self.first, self.last, self.held, []
        while first < last:
            _, at = min(
                (
                    self.cost(at, to)
                    + max(self.after_bad[first][to], self.after_good[to + 1][last]),
                    to,
                )
                for to in range(first, last)
            )
            tests.append(self.builds[at])
            first, last = self.narrowed(first, last, at)
        return tests, first

    def rig_test_build(self, build: str) -> dict[str, object]:
        at = self.builds.index(known(self.draw, build, self.builds))
        if (cost := self.cost(self.held, at)) > self.left:
            raise ToolFailure(self.draw.local("not enough rig time left", "剩余机时不足"))
        self.left, self.held = self.left - cost, at
        self.first, self.last = self.narrowed(self.first, self.last, at)
        return {"build": build, "has_bug": at >= self.last, "minutes_left": self.left}


def bisect_builds(draw: Draw) -> Dialogue:
    builds = sorted(names.codes(draw, "B", draw.by_level(3, draw.randint(26, 32), 38)))
    minutes = [draw.randint(12, 60) if draw.level == 3 else 10 for _ in builds]
    rig = _Rig(draw, builds, minutes)
    bug = draw.say(
        ["A login bug", "A memory leak", "A checkout crash", "A rounding bug"],
        ["登录故障", "内存泄漏", "结算崩溃", "金额舍入错误"],
    )
    header = draw.local(["no.", "build", "minutes to test"], ["序号", "版本", "测试耗时（分钟）"])
    prompt = paragraphs(
        draw.local(
            f"{bug} came in with one of these builds (oldest first) and is in every build from "
            "then on, including the last.",
            f"下列版本按从旧到新排列。其中某一版引入了{bug}，此后的每一版（包括最后一版）都有这个问题。",
        ),
        table(header, zip(count(1), builds, minutes))
        if draw.level == 3
        else listing(draw, builds)
        + draw.local(". A test takes 10 minutes.", "。测一次要 10 分钟。"),
        draw.local(
            f"Before each test the rig also migrates its database to that build: {rig.step} "
            f"minutes for each step up or down the list. It starts at no. {len(builds)}, and "
            "stays at the build last tested.",
            "每次测试前，测试机还要把数据库迁移到该版本："
            f"序号每相差 1，另需 {rig.step} 分钟，升降相同。"
            f"数据库起初在第 {len(builds)} 号，每次测完就停在所测的版本。",
        )
        if rig.step
        else "",
        draw.local(
            f"Test until you are certain which build brought it in. You have {rig.left} minutes "
            "on the rig.",
            f"请通过测试确定是哪一版引入的，不要猜。你共有 {rig.left} 分钟机时。",
        ),
        draw.local(
            "That is just enough if you plan for the worst case, and you should expect the worst.",
            "按最坏情况做最优安排，这些机时刚好够用；请不要指望运气。",
        )
        if draw.level > 1
        else "",
        answer_line(draw, draw.local("that build", "该版本号")),
    )

    def grade(transcript: Transcript) -> Verdict:
        suspects = builds[rig.first : rig.last + 1]
        return first_failure(
            require(len(suspects) == 1, "not_narrowed", first=suspects[0], last=suspects[-1]),
            OneOf(suspects[0], builds).grade(transcript.reply),
        )

    tests, culprit = rig.best_tests()

    def script(blamed: str) -> list[Step]:
        return [*(call("rig_test_build", build=build) for build in tests), stated(draw, blamed)]

    return Dialogue(
        prompt,
        grade,
        tools=[
            tool(
                draw, rig.rig_test_build, "Test one build for the bug.", "测试某一版是否有该问题。"
            )
        ],
        max_rounds=len(builds) + 4,
        reference=script(builds[culprit]),
        near_miss=script(builds[culprit - 1]),
    )
