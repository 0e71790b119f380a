"""Name the services that an outage takes down."""

from dataclasses import dataclass

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.dimensions.kit.names import services
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


@dataclass(frozen=True, slots=True)
class _Service:
    name: str
    uses: list[str]
    needs: int  # this many of them must be up

    def line(self, draw: Draw) -> str:
        uses = listing(draw, self.uses)
        if len(self.uses) == 1:
            return draw.local(f"{self.name} needs {uses}", f"{self.name} 依赖 {uses}")
        if self.needs == len(self.uses):
            return draw.local(
                f"{self.name} needs all of: {uses}", f"{self.name} 需要 {uses} 全部正常"
            )
        return draw.local(
            f"{self.name} needs at least {self.needs} of: {uses}",
            f"{self.name} 需要 {uses} 中至少 {self.needs} 个正常",
        )


def _hosts(draw: Draw, count: int) -> list[str]:
    return [f"db{number}" for number in sorted(draw.sample(range(10, 100), count))]


def _stack(
    draw: Draw, hosts: list[str], layers: tuple[int, ...], shapes: list[tuple[int, int]]
) -> list[_Service]:
    """Returns layers that rest on each other. A shape is how many are needed, of how many used."""
    names, below, stack = iter(services(draw, sum(layers))), hosts, []
    for width in layers:
        layer = [
            _Service(next(names), draw.sample(below, min(uses, len(below))), needs)
            for needs, uses in draw.choices(shapes, k=width)
        ]
        stack += layer
        below = [service.name for service in layer]
    return stack


def _down(stack: list[_Service], lost: list[str]) -> list[str]:
    """Returns the services that go down with these hosts."""
    down: list[str] = []
    for service in stack:
        if len(set(service.uses) - {*lost, *down}) < service.needs:
            down.append(service.name)
    return down


def _describe(draw: Draw, stack: list[_Service]) -> str:
    return draw.say(
        [
            "A service is up as long as what it needs is up:",
            "A service goes down exactly when its need is unmet:",
        ],
        [
            "各服务的依赖如下，依赖满足就正常，否则不可用：",
            "依赖得不到满足的服务会不可用，其余照常运行。依赖关系如下：",
        ],
    ) + ("\n" + bullets(service.line(draw) for service in draw.sample(stack, len(stack))))


def outage_impact(draw: Draw) -> Dialogue:
    hosts = _hosts(draw, draw.by_level(3, 5))
    lost = draw.sample(hosts, draw.level)
    while True:
        if draw.level == 1:
            stack = _stack(draw, hosts, (5,), [(1, 1)])
        else:
            stack = _stack(draw, hosts, (5, 4, 3), [(1, 1), (1, 2), (2, 2), (2, 3)])
        names, hit = [service.name for service in stack], _down(stack, lost)
        if len(hit) in draw.by_level((2,), (4, 5, 6, 7)):
            break
    question = draw.local(
        f"If we shut down {' and '.join(lost)}, which services go down?",
        f"如果关停 {' 和 '.join(lost)}，哪些服务会不可用？",
    )
    form = draw.local("the names of those services", "这些服务的名称")
    return ask(draw, paragraphs(_describe(draw, stack), question), SetOf(hit, names), form)
