"""Every rule that fits the English prompt's examples gives the computed answer."""

import re
from itertools import combinations, permutations

import pytest

from skills_eval.dimensions.generalization import DIMENSION
from skills_eval.run.play import rehearse

FAMILIES = [family for family in DIMENSION.families if not family.work]

OPERATIONS = {
    "reverse": lambda d: d[::-1],
    "move the first": lambda d: [*d[1:], d[0]],
    "swap": lambda d: [d[1], d[0], *d[2:]],
    "add 1": lambda d: [(n + 1) % 10 for n in d],
}


def migrated_ids(prompt):
    examples, asked = re.findall(r"(\d+) → (\d+)", prompt), re.search(r"does (\d+)", prompt)[1]
    olds, places = [list(map(int, old)) for old in [asked, *dict(examples)]], range(len(asked))
    formulas = [[old[at] for old in olds] for at in places]
    result = ""
    for position in places:
        news, digits = [int(new[position]) for _, new in examples], set()
        for wanted, *known in formulas:
            shifts = {(new - value) % 10 for new, value in zip(news, known, strict=True)}
            if len(shifts) == 1:
                digits.add((wanted + shifts.pop()) % 10)
        (digit,) = digits
        result += str(digit)
    return result


def invented_units(prompt):
    rates = {unit: rest for unit, *rest in re.findall(r"1 (\w+) = (\d+) (\w+)s", prompt)}

    def worth(count, unit):
        return int(count) * (worth(*rates[unit]) if unit in rates else 1)

    bought, jobs, *costs = re.findall(r"(\d+) (\w+)s", prompt.split("We bought")[1])
    left = worth(*bought) - int(jobs[0]) * sum(worth(*cost) for cost in costs)
    return left // worth(1, re.search(r"whole (\w+)s", prompt)[1])


def escalation_rule(prompt):
    rows = [line.split(" | ") for line in prompt.splitlines() if " | " in line]
    yes, no = ([set(row[:-1]) for row in rows if row[-1] == word] for word in ("yes", "no"))
    rules = {frozenset(rule) for ticket in yes for rule in combinations(ticket, 2)}
    (rule,) = (r for r in rules if all(r <= t for t in yes) and not any(r <= t for t in no))
    new = [row for row in rows if re.match(r"T\d", row[0])]
    return ", ".join(row[0] for row in new if rule <= set(row))


def undocumented_commands(prompt):
    menu = [apply for words, apply in OPERATIONS.items() if f"- {words}" in prompt]
    *runs, (code, names, _) = re.findall(r"(\d{6}) \| ([a-z |]+[a-z])(?: → (\d+))?", prompt)

    def output(code, steps, meanings):
        digits = list(map(int, code))
        for step in steps.split(" | "):
            digits = meanings[step](digits)
        return "".join(map(str, digits))

    readings = (dict(zip(names.split(" | "), order, strict=True)) for order in permutations(menu))
    (reading,) = (m for m in readings if all(output(a, steps, m) == b for a, steps, b in runs))
    return output(code, names, reading)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_the_examples_settle_the_answer(family):
    for seed in range(20):
        (task,) = family.dialogues(str(seed), "en", 2)
        assert rehearse(task, [f"Answer: {globals()[family.name](task.prompt)}"]).ok
