"""Solvers that read only the English prompt must agree with the computed answers."""

import re
from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from skills_eval.dimensions.reasoning import DIMENSION
from skills_eval.run.play import rehearse

FAMILIES = [family for family in DIMENSION.families if not family.work]


def stock_ledger(prompt):
    stock = {site: int(n) for site, n in re.findall(r"(\w+) (\d+)", prompt.split("\n")[0])}
    entries = dict(re.findall(r"^(\d+)\. (.*)", prompt, re.M))

    def stands(number):
        return not any(e == f"cancel entry {number}" and stands(n) for n, e in entries.items())

    for number, entry in entries.items():
        if not stands(number) or "entry" in entry:
            continue
        for later, words in entries.items():
            if words.startswith(f"entry {number} should") and stands(later):
                entry = re.sub(r"\d+", words.split()[-1], entry)
        site, verb, amount, *rest = entry.split()
        units = int(amount)
        if verb == "receives":
            stock[site] += units
        elif units <= stock[site]:
            stock[site] -= units
            if verb == "sends":
                stock[rest[-1]] += units
    return list(stock.values())


def holds(claim, week):
    a, b = (week[name] for name in re.findall(r"[A-Z][a-z]+", claim) if name in week)
    if "earlier" in claim:
        return a < b
    if "right after" in claim:
        return a == b + 1
    return abs(a - b) == (1 if "adjacent" in claim else int(claim[-1]))


def on_call_rota(prompt):
    names = re.search(r"\w+(?:, \w+){2,}", prompt)[0].split(", ")
    notes = [
        ({name for name in names if name in note}, note.split(": ")[-1].split("; "))
        for note in re.findall(r"^- (.*)\.", prompt, re.M)
    ]
    rotas = [{}]
    for name in sorted(names, key=lambda name: -sum(name in who for who, _ in notes)):
        rotas = [r | {name: w} for r in rotas for w in range(len(names)) if w not in r.values()]
        for who, claims in notes:
            if name in who and who <= rotas[0].keys():
                rotas = [r for r in rotas if sum(holds(claim, r) for claim in claims) == 1]
    (rota,) = rotas
    return ", ".join(sorted(names, key=rota.get))


def support_clock(prompt):
    offices = {}
    for row in re.findall(r"^(.*) \| UTC([+-]\d+):?(\d*) \| (.*) \| (\S+)", prompt, re.M):
        offset = timedelta(hours=int(row[1]), minutes=int(row[2] or 0))
        offices[row[0]] = offset, [hours.split("-") for hours in row[3].split(", ")], row[4]
    events = [
        (datetime.fromisoformat(f"{day} {clock}") - offices[zone][0], words)
        for day, clock, zone, words in re.findall(r"- (\S+) \w+ (\S+) (.*) time: (.*)", prompt)
    ]
    charged = dict.fromkeys(offices, 0)
    for (start, words), (end, _) in pairwise(events):
        owner = words.split(" to ")[1]
        offset, shifts, holiday = offices[owner]
        for minute in range((end - start) // timedelta(minutes=1)):
            now = start + offset + timedelta(minutes=minute)
            day, clock = now.isoformat(timespec="minutes").split("T")
            at_work = any(opens <= clock < closes for opens, closes in shifts)
            charged[owner] += at_work and now.weekday() < 5 and day != holiday
    return list(charged.values())


def script_output(prompt):
    printed = []
    exec(prompt.split("```")[1].removeprefix("python"), {"print": lambda *v: printed.extend(v)})
    return ", ".join(map(str, printed))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_an_independent_solver_passes(family):
    for seed in range(20):
        (task,) = family.dialogues(str(seed), "en", 2)
        assert rehearse(task, [f"Answer: {globals()[family.name](task.prompt)}"]).ok
