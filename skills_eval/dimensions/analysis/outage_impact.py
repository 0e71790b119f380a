"""What an outage takes down, and how many outages would take down the front end."""

from dataclasses import dataclass
from functools import cache

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import bullets, listing, paragraphs
from skills_eval.dimensions.kit.names import services
from skills_eval.dimensions.kit.truth_tables import at_least, switches
from skills_eval.grading.reading.answers import Number, SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_HOSTS, _FAILING = 20, 7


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
    """Each layer rests on the one below. A shape is how many it needs, of how many it uses."""
    names, below, stack = iter(services(draw, sum(layers))), hosts, []
    for width in layers:
        layer = [
            _Service(next(names), draw.sample(below, min(uses, len(below))), needs)
            for needs, uses in draw.choices(shapes, k=width)
        ]
        stack += layer
        below = [service.name for service in layer]
    return stack


def _down(stack: list[_Service], hosts: dict[str, int]) -> dict[str, int]:
    """The cases in which each service is down, given those in which each host is."""
    down = dict(hosts)
    for service in stack:
        fatal = len(service.uses) - service.needs + 1
        down[service.name] = at_least(fatal, [down[name] for name in service.uses])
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


def _blast_radius(draw: Draw) -> Dialogue:
    hosts = _hosts(draw, draw.by_level(3, 5, 0))
    lost = draw.sample(hosts, draw.level)
    while True:
        if draw.level == 1:
            stack = _stack(draw, hosts, (5,), [(1, 1)])
        else:
            stack = _stack(draw, hosts, (5, 4, 3), [(1, 1), (1, 2), (2, 2), (2, 3)])
        down = _down(stack, {host: int(host in lost) for host in hosts})
        names = [service.name for service in stack]
        hit = [name for name in names if down[name]]
        if len(hit) in draw.by_level((2,), (4, 5, 6, 7), ()):
            break
    question = draw.local(
        f"If we shut down {' and '.join(lost)}, which services go down?",
        f"如果关停 {' 和 '.join(lost)}，哪些服务会不可用？",
    )
    form = draw.local("the names of those services", "这些服务的名称")
    return ask(draw, paragraphs(_describe(draw, stack), question), SetOf(hit, names), form)


@cache
def _by_size() -> list[int]:
    """The cases in which no host fails, in which exactly one does, and so on."""
    sizes = [1]
    for host in range(_HOSTS):
        sizes = [
            same | fewer << (1 << host)
            for same, fewer in zip([*sizes, 0], [0, *sizes], strict=True)
        ]
    return sizes


def _fatal_outages(draw: Draw) -> Dialogue:
    hosts, count = _hosts(draw, _HOSTS), 0
    while not 2000 <= count <= 6000:
        stack = _stack(draw, hosts, (11, 6, 4, 1), [(2, 3), (2, 4), (3, 5), (3, 5)])
        front = stack[-1].name
        used = {name for service in stack for name in service.uses}
        # Every host, and every service but the front end, must be in use.
        if len(used) == _HOSTS + len(stack) - 1:
            outages = _down(stack, dict(zip(hosts, switches(_HOSTS), strict=True)))[front]
            count = (outages & _by_size()[_FAILING]).bit_count()
    question = draw.local(
        f"For a resilience review: suppose that exactly {_FAILING} of the db hosts above fail "
        f"together. Exactly how many different sets of {_FAILING} would take down {front}?",
        f"做容灾评估：假设上述 db 主机中恰有 {_FAILING} 台同时故障，"
        f"会导致 {front} 不可用的主机组合共有多少种？请给出准确数字。",
    )
    return ask(draw, paragraphs(_describe(draw, stack), question), Number(count))


def outage_impact(draw: Draw) -> Dialogue:
    return _fatal_outages(draw) if draw.level == 3 else _blast_radius(draw)
