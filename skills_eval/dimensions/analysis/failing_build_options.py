"""Find, from a CI log, the combinations of build options that break the build."""

from functools import reduce
from itertools import combinations
from operator import and_

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.dimensions.kit.names import projects
from skills_eval.dimensions.kit.truth_tables import sole_explanation, where
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_OPTIONS = "gzip brotli jit lto simd asan pgo tls zstd mmap numa cuda icu quic ldap sasl xattr lua"
_CAUSES = (
    (
        "One option is broken: a build fails exactly when it is on. Which option?",
        "有一个选项是坏的：开了它构建必定失败，不开就能通过。是哪个选项？",
    ),
    (
        "Two options clash: a build fails exactly when both are on. Which two?",
        "有两个选项互相冲突：同时开启时构建必定失败，否则就能通过。是哪两个？",
    ),
    (
        "There are three separate bugs. Each is set off by its own three options being on "
        "together, and no option takes part in two bugs. A build fails exactly when it sets off "
        "at least one bug. Which nine options are involved?",
        "已知有三个互不相关的缺陷，每个缺陷都在特定的三个选项同时开启时触发，且三组选项互不重叠。"
        "触发任一缺陷构建就失败，否则通过。涉及的是哪九个选项？",
    ),
)


def failing_build_options(draw: Draw) -> Dialogue:
    known, switched_on, builds = draw.by_level((5, 2, 4), (8, 4, 10), (18, 9, 72))
    bugs, size = draw.by_level((1, 1), (1, 2), (3, 3))
    options = draw.sample(_OPTIONS.split(), known)
    while True:
        culprits = draw.sample(options, bugs * size)
        triggers = [set(culprits[start::bugs]) for start in range(bugs)]
        log = [draw.sample(options, switched_on) for _ in range(builds)]
        failures = [any(trigger.issubset(build) for trigger in triggers) for build in log]
        using = [where(option in build for build in log) for option in options]
        suspects = [reduce(and_, group) for group in combinations(using, size)]
        named = list(dict.fromkeys(option for build in log for option in build))
        given_away = culprits in ([named[0]], [named[-1]], [log[-1][-1]])
        fair = 2 <= sum(failures) < builds and not given_away
        if fair and sole_explanation(where(failures), suspects, bugs):
            break
    (project,), first = projects(draw, 1), draw.randint(100, 900)
    question = paragraphs(
        draw.say(
            [
                f"The CI log of {project} lists the options that were on in each build.",
                f"Some {project} builds are failing. Each line shows the options switched on.",
            ],
            [
                f"下面是{project}项目的 CI 日志，每行列出该次构建开启的选项。",
                f"{project}项目最近有些构建失败了。日志里每行是一次构建及其开启的选项。",
            ],
        ),
        "\n".join(
            f"#{number} {'FAIL' if failure else 'PASS'}: {' '.join(build)}"
            for number, (build, failure) in enumerate(zip(log, failures, strict=True), first)
        ),
        draw.local(*draw.by_level(*_CAUSES)),
    )
    return ask(draw, question, SetOf(culprits, options))
