"""Find, from a CI log, the option or pair of options that breaks the build."""

from collections.abc import Sequence
from itertools import combinations

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.dimensions.kit.names import projects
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
)


def _failures(culprits: Sequence[str], log: list[list[str]]) -> list[bool]:
    return [set(culprits).issubset(build) for build in log]


def failing_build_options(draw: Draw) -> Dialogue:
    known, switched_on, builds, size = draw.by_level((5, 2, 4, 1), (8, 4, 10, 2))
    options = draw.sample(_OPTIONS.split(), known)
    while True:
        culprits = draw.sample(options, size)
        log = [draw.sample(options, switched_on) for _ in range(builds)]
        failures = _failures(culprits, log)
        fitting = sum(_failures(group, log) == failures for group in combinations(options, size))
        named = list(dict.fromkeys(option for build in log for option in build))
        given_away = culprits in ([named[0]], [named[-1]], [log[-1][-1]])
        fair = 2 <= sum(failures) < builds and not given_away
        if fair and fitting == 1:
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
