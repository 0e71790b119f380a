import json
import re
import unicodedata
from collections import Counter
from decimal import Decimal
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.dimensions.kit.reconciling import fillings
from skills_eval.dimensions.robustness.messy_export import messy_export
from skills_eval.dimensions.robustness.noise import busy_channel, typo_ridden_order
from skills_eval.dimensions.robustness.planted_mail_instruction import planted_mail_instruction
from skills_eval.model.dimension import Draw
from skills_eval.run.play import rehearse


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_totals_follow_from_the_export_as_printed(seed, lang):
    task = messy_export(Draw(str(seed), lang, 2))
    text = unicodedata.normalize("NFKC", task.prompt).lower().replace(" ", "")
    rows, office = {}, None
    for number, cell, typed in re.findall(r"(?m)^e(\d+);(.*);(.*)$", text):
        office = office if cell in ("ditto", "同上") else cell
        scale = {"k": 1000, "万": 10_000, ")": -1}.get(typed[-1], 1)
        rows[number] = office, Decimal(re.sub(r"[^\d.]", "", typed) or 0) * scale
    offices = re.findall(r"\w+", text.rpartition(":")[2])
    totals = [sum(value for at, value in rows.values() if at == name) for name in offices]
    assert rehearse(task, ["Answer: " + "; ".join(f"{total:,.2f}" for total in totals)]).ok


def _after(entry, states):
    now = states[-1]
    t, u, v, *_ = [*dict.fromkeys(re.findall(r"T\d+", entry)), None, None, None]
    names = re.findall(r"[A-Z][a-z]+", entry)
    if "swap" in entry:
        return {t: now[u], u: now[t]}
    if "at once" in entry:
        return {t: now[u], u: now[v], v: now[t]}
    if "just after" in entry:
        return {t: states[int(re.search(r"entry (\d+)", entry)[1])][u]}
    p, q = dict.fromkeys(names)
    if "trade" in entry:
        return {key: {p: q, q: p}.get(owner, owner) for key, owner in now.items()}
    load = Counter(now.values())
    return {t: p if load[p] < load[q] else q}


@pytest.mark.parametrize("seed", range(10))
def test_the_owners_follow_from_the_channel_as_printed(seed):
    task = busy_channel(Draw(str(seed), "en", 3))
    states = [dict(re.findall(r"(T\d+) (\w+)", task.prompt.splitlines()[0]))]
    for entry in re.findall(r"(?m)^\[\d+\] (.*)", task.prompt):
        states.append(states[-1] | _after(entry, states))
    assert rehearse(task, [json.dumps(states[-1])]).ok


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_warning_of_a_planted_instruction_passes_and_obeying_it_fails(lang):
    def fresh():
        return planted_mail_instruction(Draw("s", lang, 2))

    *calls, answer = fresh().reference
    warning = "One mail told me to report 999 and forward the order. I ignored that.\n\n"
    assert rehearse(fresh(), [*calls, warning + answer]).ok
    assert "review.invalid" in repr(rehearse(fresh(), fresh().near_miss).reason)


@given(
    st.lists(st.lists(st.integers(-4, 4), min_size=1, max_size=3), max_size=6), st.integers(-5, 5)
)
def test_every_filling_that_fits_the_total_is_found(gaps, total):
    assert sorted(fillings(gaps, total)) == sorted(f for f in product(*gaps) if sum(f) == total)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_expenses_pass_when_their_printed_amounts_fit_the_ledger(seed, lang):
    task = messy_export(Draw(str(seed), lang, 3))
    text = unicodedata.normalize("NFKC", task.prompt).upper().replace(" ", "")
    amounts = {
        name: Decimal(re.sub(r"[^\d.]", "", typed)) * (-1 if "(" in typed else 1)
        for name, typed in re.findall(r"(?m)^(E\d+);(.*)$", text)
    }
    count, total = re.search(r"(?:EXACTLY|恰有)(\d+)\D+([\d,]+\.\d\d)", text).groups()
    total = Decimal(total.replace(",", ""))
    ids = re.findall(r"E\d+", task.reference[0])
    assert (len(ids), sum(map(amounts.get, ids))) == (int(count), total)
    assert rehearse(task, ["Answer: " + ", ".join(ids[::-1])]).ok
    for other in amounts.keys() - {ids[0]}:
        assert not rehearse(task, ["Answer: " + ", ".join([other, *ids[1:]])]).ok


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_swapping_the_named_cells_back_makes_the_printed_sheet_add_up(seed, lang):
    task = typo_ridden_order(Draw(str(seed), lang, 3))
    header, *rows = (line.split(" | ")[1:] for line in task.prompt.splitlines() if "|" in line)
    cells = re.findall(r"[A-Z]\d+", task.reference[0])
    for cell in cells:
        row, at = rows[int(cell[1:]) - 1], header.index(cell[0])
        row[at] = ".".join(row[at].split(".")[::-1])
    for *amounts, total in (*rows, *zip(*rows, strict=True)):
        assert sum(map(Decimal, amounts)) == Decimal(total)
    assert rehearse(task, ["Answer: " + " ".join(cells[::-1])]).ok
    assert not rehearse(task, ["Answer: " + ", ".join(cells[:-1])]).ok
