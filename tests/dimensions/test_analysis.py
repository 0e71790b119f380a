"""Brute force over the English prompt finds one answer, and it is the computed one."""

import re
from collections import Counter
from itertools import combinations

import pytest

from skills_eval.dimensions.analysis import DIMENSION
from skills_eval.run.play import rehearse

FAMILIES = [family for family in DIMENSION.families if not family.work]


def expense_totals(prompt):
    caps = dict(re.findall(r"(meal|taxi|hotel) (\d+) USD", prompt))
    rows = {line[:3]: line.split(" | ") for line in re.findall(r"^\d{3} \|.*", prompt, re.M)}
    paid = Counter()
    for _, person, _, kind, money, status in rows.values():
        if status == "approved":
            paid[person] += min(int(money.split()[0]), int(caps[kind]))
    return [paid[name] for name in re.search(r"totals for (.*), in", prompt)[1].split(", ")]


def failing_build_options(prompt):
    passed, failed = (
        [set(build.split()) for build in re.findall(f"{result}: (.*)", prompt)]
        for result in ("PASS", "FAIL")
    )
    groups = map(set, combinations(set().union(*failed), 2))
    (cause,) = (
        group
        for group in groups
        if all(group <= build for build in failed) and not any(group <= build for build in passed)
    )
    return ", ".join(cause)


def outage_impact(prompt):
    needs = {}
    for name, least, uses in re.findall(r"- (\S+) needs (?:at least (\d))?(.*)", prompt):
        parts = re.findall(r"db\d+|\w+-svc", uses)
        needs[name] = int(least or len(parts)), parts

    def down_after(lost):
        down = set(lost)
        while more := {
            name
            for name, (least, parts) in needs.items()
            if name not in down and len(set(parts) - down) < least
        }:
            down |= more
        return down - set(lost)

    return ", ".join(down_after(re.search(r"shut down (.*),", prompt)[1].split(" and ")))


def best_within_limits(prompt):
    rows = re.findall(r"(P\d+) \| (\d+) \| (\d+) \| (\d+)", prompt)
    budget, days = map(int, re.search(r"most \$(\d+)k and at most (\d+)", prompt).groups())
    rivals = [set(pair) for pair in re.findall(r"(P\d+)/(P\d+)", prompt)]

    def plans(rows, chosen, cost, work, saving):
        if cost <= budget and work <= days and not any(pair <= chosen for pair in rivals):
            yield saving, chosen
            for at, (name, a, b, c) in enumerate(rows, 1):
                totals = cost + int(a), work + int(b), saving + int(c)
                yield from plans(rows[at:], chosen | {name}, *totals)

    *_, second, best = sorted(plans(rows, set(), 0, 0, 0), key=lambda plan: plan[0])
    assert best[0] > second[0]
    return ", ".join(best[1])


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_brute_force_finds_the_one_answer(family):
    for seed in range(20):
        (task,) = family.dialogues(str(seed), "en", 2)
        assert rehearse(task, [f"Answer: {globals()[family.name](task.prompt)}"]).ok
