"""Narrow down a regression, each test chosen in the light of the results so far."""

from collections.abc import Sequence

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import answer_line, stated
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.tools import call, known, require, tool
from skills_eval.grading.reading.answers import OneOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import ToolFailure, Transcript
from skills_eval.model.verdict import Verdict, first_failure

_MINUTES = 10  # for one test


def _tests_needed(first: int, last: int) -> int:
    """Returns how many tests are sure to settle which build of that span broke."""
    return (last - first).bit_length()


class _Rig:
    """Keeps the culprit on the side that takes longer to search, so that luck earns nothing."""

    def __init__(self, draw: Draw, builds: Sequence[str]) -> None:
        self.draw, self.builds = draw, builds
        self.first, self.last = 0, len(builds) - 1
        self.left = _MINUTES * (_tests_needed(self.first, self.last) + draw.by_level(2, 0))
        self.bad_on_a_tie = [draw.random() < 0.5 for _ in builds]

    def narrowed(self, first: int, last: int, at: int) -> tuple[int, int]:
        if not first <= at < last:
            return first, last
        if_bad, if_good = _tests_needed(first, at), _tests_needed(at + 1, last)
        bad = self.bad_on_a_tie[at] if if_bad == if_good else if_bad > if_good
        return (first, at) if bad else (at + 1, last)

    def best_tests(self) -> tuple[list[str], int]:
        """Returns an optimal search, and where it ends."""
        first, last, tests = self.first, self.last, []
        while first < last:
            _, at = min(
                (max(_tests_needed(first, to), _tests_needed(to + 1, last)), to)
                for to in range(first, last)
            )
            tests.append(self.builds[at])
            first, last = self.narrowed(first, last, at)
        return tests, first

    def rig_test_build(self, build: str) -> dict[str, object]:
        at = self.builds.index(known(self.draw, build, self.builds))
        if self.left < _MINUTES:
            raise ToolFailure(self.draw.local("not enough rig time left", "剩余机时不足"))
        self.left -= _MINUTES
        self.first, self.last = self.narrowed(self.first, self.last, at)
        return {"build": build, "has_bug": at >= self.last, "minutes_left": self.left}


def bisect_builds(draw: Draw) -> Dialogue:
    builds = sorted(names.codes(draw, "B", draw.by_level(3, draw.randint(26, 32))))
    rig = _Rig(draw, builds)
    bug = draw.say(
        ["A login bug", "A memory leak", "A checkout crash", "A rounding bug"],
        ["登录故障", "内存泄漏", "结算崩溃", "金额舍入错误"],
    )
    prompt = paragraphs(
        draw.local(
            f"{bug} came in with one of these builds (oldest first) and is in every build from "
            "then on, including the last.",
            f"下列版本按从旧到新排列。其中某一版引入了{bug}，此后的每一版（包括最后一版）都有这个问题。",
        ),
        listing(draw, builds)
        + draw.local(f". A test takes {_MINUTES} minutes.", f"。测一次要 {_MINUTES} 分钟。"),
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
