"""Say what a short Python script prints. Each script stands beside the logic that it spells."""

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


def script_output(draw: Draw) -> Dialogue:
    script, printed = draw.by_level(_counter, _rate_limiter)(draw)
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
