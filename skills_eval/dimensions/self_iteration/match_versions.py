"""The hard `learn_from_runs`: each run tells how many versions were right, but not which."""

from collections.abc import Collection, Sequence

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import paragraphs, table
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_SERVICES, _VERSIONS, _RUNS = 13, 4, 16


def match_versions(draw: Draw) -> Dialogue:
    services = sorted(name.removesuffix("-svc") for name in names.services(draw, _SERVICES))
    builds = [[f"{name}-v{n}" for n in range(1, _VERSIONS + 1)] for name in services]
    right = [draw.choice(versions) for versions in builds]
    runs: list[list[str]] = []

    def passed(run: Sequence[str], working: Collection[str]) -> int:
        return sum(build in working for build in run)

    while len(runs) < _RUNS:
        run = [draw.choice(versions) for versions in builds]
        if 3 <= passed(run, right) <= 5:  # a score near chance favours no version
            runs.append(run)

    def fault(plan: Sequence[str]) -> Text | None:
        if any(passed(versions, plan) != 1 for versions in builds):
            return Text("dimensions.each_once", expected=services, actual=list(plan))
        for number, run in enumerate(runs, 1):
            seen, implied = passed(run, right), passed(run, plan)
            if seen != implied:
                return Text("dimensions.run_misfit", number=number, expected=seen, actual=implied)
        return None

    header = [draw.local("run", "轮次"), *services, draw.local("passed", "通过数")]
    rows = (
        [number, *(build.rpartition("-")[2] for build in run), passed(run, right)]
        for number, run in enumerate(runs, 1)
    )
    question = paragraphs(
        draw.local(
            f"Our partner's certification keeps failing. Each of our {_SERVICES} services has "
            f"versions v1 to v{_VERSIONS}, and exactly one of them passes, whatever the other "
            "services run. The partner reports only how many services passed. Our runs so far:",
            f"我们一直通不过合作方的认证。{_SERVICES} 个服务各有 v1 到 v{_VERSIONS} 这几个版本，"
            "每个服务恰好只有一个版本能通过，与其他服务用什么版本无关。"
            "合作方只告知通过的服务个数。我们之前的尝试如下：",
        ),
        table(header, rows),
        draw.say(
            ["Which versions should we submit next?", "We have one run left. What do we submit?"],
            ["下一次应该提交哪些版本？", "只剩最后一次机会了，该提交哪些版本？"],
        )
        + draw.local(
            " Give a set that could pass in full, given every result above.",
            "请给出一组与上面每次结果都吻合、有可能全部通过的版本。",
        ),
    )
    form = draw.local(
        "one version of each service, each written like name-v2",
        "每个服务的版本，每项写成“服务名-v2”的形式",
    )
    candidates = [build for versions in builds for build in versions]
    return ask(draw, question, Arrangement(right, candidates, fault, runs[0]), form)
