"""Brute force over the English prompt finds one answer, and it is the computed one."""

import re
from collections import Counter
from functools import cache
from heapq import nlargest
from itertools import combinations
from operator import sub

import pytest

from skills_eval.dimensions.analysis import DIMENSION
from skills_eval.run.play import rehearse


def shared_card(prompt):
    charges = {name: int(amount) for name, amount in re.findall(r"(C\d+) \| (\d+)", prompt)}
    totals = dict(re.findall(r"(\w+) (\d+)[,.]", prompt.split("\n")[0]))
    groups = {int(total): [] for total in totals.values()}
    for own, amounts in zip(
        combinations(charges, 6), combinations(charges.values(), 6), strict=True
    ):
        groups.get(sum(amounts), []).append(own)
    splits = [{}]
    for person, total in totals.items():
        splits = [
            split | dict.fromkeys(own, person)
            for split in splits
            for own in groups[int(total)]
            if split.keys().isdisjoint(own)
        ]
    (split,) = splits
    return ", ".join(name for name, person in split.items() if f"are {person}'s" in prompt)


def expense_totals(prompt):
    if "company card" in prompt:
        return shared_card(prompt)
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
    bugs, size = (3, 3) if "three" in prompt else (1, 2)
    groups = map(set, combinations(set().union(*failed), size))
    suspects = [group for group in groups if not any(group <= build for build in passed)]
    (causes,) = (
        causes
        for causes in combinations(suspects, bugs)
        if all(any(cause <= build for cause in causes) for build in failed)
    )
    return ", ".join(set().union(*causes))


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

    if shut := re.search(r"shut down (.*),", prompt):
        return ", ".join(down_after(shut[1].split(" and ")))
    front, hosts = re.search(r"take down (\S+)\?", prompt)[1], set(re.findall(r"db\d+", prompt))
    size = int(re.search(r"exactly (\d+)", prompt)[1])
    outages = list(combinations(hosts, size))

    @cache
    def up(name):
        if name in hosts:
            return [name not in lost for lost in outages]
        least, parts = needs[name]
        return [sum(alive) >= least for alive in zip(*map(up, parts), strict=True)]

    return up(front).count(False)


def shortlist(prompt):
    readers = {}
    for name, count, shared in re.findall(r"^(\w) \| (\d+) \| (.*)", prompt, re.M):
        readers[name] = (
            int(count),
            {other: int(n) for other, n in re.findall(r"(\w):(\d+)", shared)},
        )

    def reaches(gains, slots, reach):
        """A plan is built from its last row upwards; `gains` covers the rows still open."""
        if slots == 1:
            return [reach + gain for gain in gains]
        found = []
        for at, (_, shared) in list(enumerate(readers.values()))[slots - 1 : len(gains)]:
            found += reaches(list(map(sub, gains, shared.values())), slots - 1, reach + gains[at])
        return nlargest(3, found)

    return reaches([count for count, _ in readers.values()], 10, 0)


def best_within_limits(prompt):
    if "newsletters" in prompt:
        return shortlist(prompt)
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


@pytest.mark.parametrize(("level", "seeds"), [(2, 20), (3, 1)])
@pytest.mark.parametrize("family", DIMENSION.families, ids=lambda family: family.name)
def test_brute_force_finds_the_one_answer(family, level, seeds):
    for seed in range(seeds):
        (task,) = family.dialogues(str(seed), "en", level)
        assert rehearse(task, [f"Answer: {globals()[family.name](task.prompt)}"]).ok
