"""Solvers that read only the English prompt must agree with the computed answers."""

import re
from bisect import bisect_left
from datetime import datetime, timedelta
from itertools import combinations, pairwise, permutations, product

import pytest

from skills_eval.dimensions.reasoning import DIMENSION
from skills_eval.run.play import rehearse


def missed_transfers(prompt):
    gaps = {site: int(gap) for site, gap in re.findall(r"(\w+) ([+-]\d+)", prompt)}
    (a, b, c), moves = gaps, re.findall(r"(T\d+): (\w+) sends (\d+) to (\w+)", prompt)

    def flows(start, end):
        lane = {
            n: int(x) * (1 if s == start else -1) for n, s, x, t in moves if {s, t} == {start, end}
        }
        found = {}
        for part in (part for size in range(14) for part in combinations(lane, size)):
            found.setdefault(sum(map(lane.get, part)), []).append(part)
        return found

    ab, bc, ca = flows(a, b), flows(b, c), flows(c, a)
    (missed,) = (
        x + y + z
        for net, parts in ab.items()
        for x, y, z in product(parts, bc.get(net + gaps[b], []), ca.get(net - gaps[a], []))
        if len(x + y + z) == 13
    )
    return ", ".join(missed)


def stock_ledger(prompt):
    if "stocktake" in prompt:
        return missed_transfers(prompt)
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


def rotas_left(names, notes):
    rotas = list(permutations(range(len(names))))
    for claims in notes:
        allowed = []
        for claim in claims:
            a, b = (names.index(name) for name in names if name in claim)
            weeks = permutations(range(len(names)), 2)
            allowed.append(
                (a, b, {w for w in weeks if holds(claim, {names[a]: w[0], names[b]: w[1]})})
            )
        rotas = [r for r in rotas if any((r[a], r[b]) in weeks for a, b, weeks in allowed)]
    return len(rotas)


def on_call_rota(prompt):
    names = re.search(r"\w+(?:, \w+){2,}", prompt)[0].split(", ")
    notes = [
        ({name for name in names if name in note}, note.split(": ")[-1].split("; "))
        for note in re.findall(r"^- (.*)\.", prompt, re.M)
    ]
    if "how many" in prompt:
        return rotas_left(names, [claims for _, claims in notes])
    rotas = [{}]
    for name in sorted(names, key=lambda name: -sum(name in who for who, _ in notes)):
        rotas = [r | {name: w} for r in rotas for w in range(len(names)) if w not in r.values()]
        for who, claims in notes:
            if name in who and who <= rotas[0].keys():
                rotas = [r for r in rotas if sum(holds(claim, r) for claim in claims) == 1]
    (rota,) = rotas
    return ", ".join(sorted(names, key=rota.get))


def quickest_round(prompt):
    hour, minute = map(int, re.search(r"(\d+):(\d+) UTC", prompt).groups())
    start, reviews = datetime(2025, 1, 1, hour, minute), []
    for row in re.findall(r"UTC([+-]\d+):?(\d*) \| (.*) \| (\d+)", prompt):
        local = start + timedelta(hours=int(row[0]), minutes=int(row[1] or 0))
        shifts = [hours.split("-") for hours in row[2].split(", ")]
        clocks = [f"{local + timedelta(minutes=n):%H:%M}" for n in range(1440)]
        at_work = [any(opens <= clock < closes for opens, closes in shifts) for clock in clocks]
        reviews.append(([n for n, works in enumerate(at_work * 30) if works], int(row[3])))
    soonest = [0]
    for done in range(1, 1 << len(reviews)):
        soonest.append(
            min(
                working[bisect_left(working, soonest[done ^ 1 << n]) + needed - 1] + 1
                for n, (working, needed) in enumerate(reviews)
                if done >> n & 1
            )
        )
    return soonest[-1]


def support_clock(prompt):
    if "best order" in prompt:
        return quickest_round(prompt)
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


@pytest.mark.parametrize(("level", "seeds"), [(2, 20), (3, 2)])
@pytest.mark.parametrize("family", DIMENSION.families, ids=lambda family: family.name)
def test_an_independent_solver_passes(family, level, seeds):
    for seed in range(seeds):
        (task,) = family.dialogues(str(seed), "en", level)
        assert rehearse(task, [f"Answer: {globals()[family.name](task.prompt)}"]).ok
