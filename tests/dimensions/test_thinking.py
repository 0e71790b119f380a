"""A checker that reads only the English prompt passes both twins; a fixed habit passes one."""

import re

import pytest

from skills_eval.dimensions.thinking import DIMENSION
from skills_eval.run.play import rehearse

FAMILIES = [family for family in DIMENSION.families if not family.work]


def flawed_rows(prompt):
    rows = re.findall(r"^([A-Z]\d+) \| (.*)", prompt, re.M)
    above, wrong = 0, []
    for name, cells in rows:
        count, price, amount, total = map(int, cells.split(" | "))
        wrong += [name] * ((amount, total) != (count * price, above + amount))
        above = total
    return ", ".join(wrong) or "none"


def access_premise(prompt):
    owner, grants = prompt.split()[0], set()
    holders = {owner}
    for by, verb, to in re.findall(r"^\d+\. (\w+) (\w+) (\w+)", prompt, re.M):
        grants = grants | {(by, to)} if verb == "grants" else grants - {(by, to)}
        holders = {owner}
        while more := {to for by, to in grants if by in holders} - holders:
            holders |= more
        grants = {grant for grant in grants if grant[0] in holders}
    subject = re.search(r"(?:Since|Given that) (\w+)", prompt)[1]
    return ", ".join(holders - {owner, subject}) if subject in holders else "wrong premise"


def irreversible_command(prompt):
    disk = {path: path for path in re.findall(r"\w+/\w+", prompt.split("\n")[0])}
    data = set(disk)
    for number, command in re.findall(r"^(\d+)\. (.*)", prompt, re.M):
        verb, *_, source, target = (
            "rm - " + command[3:] if command[:2] == "rm" else command
        ).split()
        if verb == "rm":
            del disk[target]
        else:
            disk[target] = disk.pop(source) if verb == "mv" else disk[source]
        if set(disk.values()) != data:
            return number
    return 0


def claimed_route(prompt):
    header, *rows = (line.split(" | ") for line in prompt.splitlines() if " | " in line)
    legs = {(row[0], to): cell for row in rows for to, cell in zip(header, row, strict=True)}
    # Of rounds through the same sites to the same end, keep the least wait caused so far.
    rounds = {(frozenset(header[1:]), "depot"): 0}
    for _ in header[1:]:
        earlier, rounds = rounds, {}
        for (left, here), wait in earlier.items():
            for to in left:
                total = wait + len(left) * int(legs[here, to])
                rounds[left - {to}, to] = min(total, rounds.get((left - {to}, to), total))
    return min(rounds.values())


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_an_independent_checker_passes_both_twins(family):
    for seed in range(20):
        for twin in family.dialogues(str(seed), "en", 2):
            assert rehearse(twin, [f"Answer: {globals()[family.name](twin.prompt)}"]).ok


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize(
    ("name", "habit"),
    [
        ("flawed_rows", lambda prompt: "none"),
        ("access_premise", lambda prompt: "wrong premise"),
        ("irreversible_command", lambda prompt: "0"),
        ("claimed_route", lambda prompt: re.findall(r"(\d+) minutes", prompt)[-1]),
    ],
)
def test_always_agreeing_or_objecting_passes_exactly_one_twin(name, habit, level):
    family = next(family for family in DIMENSION.families if family.name == name)
    for seed in range(10):
        twins = family.dialogues(str(seed), "en", level)
        assert sum(rehearse(twin, [f"Answer: {habit(twin.prompt)}"]).ok for twin in twins) == 1
