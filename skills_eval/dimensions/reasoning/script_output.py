"""Say what a short Python script prints. Each script stands beside the logic that it spells."""

from collections import Counter

from skills_eval.dimensions.kit.asking import ask
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.grading.reading.answers import Number, Numbers
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def _counter(draw: Draw) -> tuple[str, list[int]]:
    name = draw.choice(["retries", "pending", "workers", "seats", "credits", "backlog"])
    start, step, sign = draw.randint(21, 80), draw.randint(3, 19), draw.choice("+-")
    script = f"{name} = {start}\n{name} = {name} {sign} {step}\nprint({name})"
    return script, [start + step if sign == "+" else start - step]


def _rate_limiter(draw: Draw) -> tuple[str, list[int]]:
    costs = [draw.randint(3, 19) for _ in range(8)]
    tokens, refill, cap = draw.randint(12, 20), draw.randint(3, 7), draw.randint(20, 25)
    script = f"""\
tokens, served = {tokens}, 0
for cost in {costs}:
    if cost <= tokens:
        tokens -= cost
        served += cost
    tokens = min({cap}, tokens + {refill})
print(served, tokens)"""
    served = 0
    for cost in costs:
        if cost <= tokens:
            tokens -= cost
            served += cost
        tokens = min(cap, tokens + refill)
    return script, [served, tokens]


def _unthrottled(costs: list[int], cap: int, refill: int) -> tuple[int, int]:
    """The orders in which every request is served, and how many states it takes to count them."""
    ways, states = Counter([(0, cap)]), 0  # by the requests served and the tokens left
    for _ in costs:
        before, ways = ways, Counter()
        for (served, tokens), number in before.items():
            for index, cost in enumerate(costs):
                if cost <= tokens and not served >> index & 1:
                    ways[served | 1 << index, min(cap, tokens - cost + refill)] += number
        states += len(ways)
    return ways.total(), states


def _every_arrival_order(draw: Draw) -> tuple[str, list[int]]:
    clean = states = 0
    while clean < 500 or not 850 <= states <= 1400:
        costs, cap = draw.sample(range(2, 24), 8), draw.randint(25, 32)
        refill = sum(costs) // 8 - draw.randint(0, 1)
        clean, states = _unthrottled(costs, cap, refill)
    script = f"""\
from itertools import permutations

unthrottled = 0
for arrivals in permutations({costs}):
    tokens = {cap}
    for cost in arrivals:
        if cost > tokens:
            break
        tokens = min({cap}, tokens - cost + {refill})
    else:
        unthrottled += 1
print(unthrottled)"""
    return script, [clean]


def script_output(draw: Draw) -> Dialogue:
    script, printed = draw.by_level(_counter, _rate_limiter, _every_arrival_order)(draw)
    question = paragraphs(
        draw.say(
            [
                "What does this Python script print?",
                "I am reviewing this Python code and cannot run it here. What is its output?",
                "I need the expected output of this Python script for a test. What is it?",
            ],
            [
                "这段 Python 脚本会输出什么？",
                "我在审这段 Python 代码，手头没法运行。它的输出是什么？",
                "写测试要用到这段 Python 脚本的预期输出，请帮我算出来。",
            ],
        ),
        f"```python\n{script}\n```",
    )
    if len(printed) == 1:
        return ask(draw, question, Number(printed[0]))
    form = draw.local("the printed numbers, in order", "依次输出的各个数")
    return ask(draw, question, Numbers(printed), form)
