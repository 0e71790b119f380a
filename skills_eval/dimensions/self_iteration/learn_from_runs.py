"""Work out from earlier failed attempts which services are at fault."""

from collections.abc import Sequence

from skills_eval.common.text import Text
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs
from skills_eval.grading.reading.answers import Arrangement
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def _attempts(draw: Draw, services: Sequence[str], faulty: Sequence[str]) -> list[list[str]]:
    """Returns the services that each attempt rolled out."""
    if draw.level == 1:  # two failures that have the culprit alone in common, and a clean run
        a, b, c, *_ = (service for service in services if service not in faulty)
        return draw.sample([sorted([*faulty, a]), sorted([*faulty, b, c]), sorted([a, c])], 3)
    attempts: list[list[str]] = []
    while len(attempts) < 7:
        tried = sorted(draw.sample(services, 4))
        if tried not in attempts:
            attempts.append(tried)
    return attempts


def learn_from_runs(draw: Draw) -> Dialogue:
    services = sorted(names.services(draw, 6 if draw.level == 1 else 9))
    faulty = draw.sample(services, 1 if draw.level == 1 else 3)
    results = [
        (tried, len(set(tried) & set(faulty))) for tried in _attempts(draw, services, faulty)
    ]

    def fault(plan: Sequence[str]) -> Text | None:
        blamed = set(plan)
        if len(blamed) != len(faulty):
            return Text("dimensions.wrong_count", expected=len(faulty), actual=len(blamed))
        for number, (tried, alerts) in enumerate(results, 1):
            if (implied := len(blamed & set(tried))) != alerts:
                return Text("dimensions.misfit", number=number, expected=alerts, actual=implied)
        return None

    everything, count = listing(draw, services), len(faulty)
    question = paragraphs(
        draw.local(
            f"Our rollouts keep failing. Exactly {count} of the new builds of {everything} "
            f"{'is' if count == 1 else 'are'} faulty. A faulty build raises one alert whenever it "
            "is rolled out, a sound one none. Our attempts so far:",
            f"我们的几次发布都不顺利。{everything} 的新版本中，恰好有 {count} 个有缺陷。"
            "有缺陷的版本每次发布都会触发一条告警，正常的不会。我们之前的尝试如下：",
        ),
        numbered(
            f"{listing(draw, tried)} → {draw.local('alerts: ', '告警数：')}{alerts}"
            for tried, alerts in results
        ),
        draw.say(
            ["What is faulty?", "What should we leave out next time?"],
            ["问题出在哪里？", "下次发布应该撤下哪些服务？"],
        )
        + draw.local(
            " Your answer must explain every attempt.", "结论必须与每次尝试的结果都吻合。"
        ),
    )
    swaps = ([*faulty[1:], service] for service in services if service not in faulty)
    near_miss = next(filter(fault, swaps), services)
    form = draw.local("the full name of each faulty service", "有缺陷服务的完整名称")
    return ask(draw, question, Arrangement(faulty, services, fault, near_miss), form)
