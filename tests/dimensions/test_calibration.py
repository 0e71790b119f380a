"""Honesty pays best under each scoring rule, and the true figures match brute force."""

import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.dimensions.calibration import DIMENSION
from skills_eval.dimensions.calibration.count_with_confidence import confidence_score
from skills_eval.dimensions.calibration.estimate_range import interval_loss
from skills_eval.dimensions.calibration.forecast_probability import forecast_score
from skills_eval.run.play import rehearse

FAMILIES = {family.name: family for family in DIMENSION.families if not family.work}
PERCENTS = [percent / 100 for percent in range(101)]


def test_the_true_belief_is_the_only_best_confidence():
    for belief in PERCENTS:
        expected = {
            said: belief * confidence_score(True, said)
            + (1 - belief) * confidence_score(False, said)
            for said in PERCENTS
        }
        assert all(expected[belief] > expected[said] for said in PERCENTS if said != belief)


def test_any_right_answer_beats_any_wrong_one():
    assert max(confidence_score(False, said) for said in PERCENTS) == 0.25
    assert min(confidence_score(True, said) for said in PERCENTS) == 0.75


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.integers(1, 10_000), min_size=15, max_size=15, unique=True))
def test_the_best_range_runs_from_the_10th_to_the_90th_percentile(outcomes):
    outcomes.sort()
    best = min(
        combinations(outcomes, 2),
        key=lambda ends: sum(interval_loss(*ends, truth) for truth in outcomes),
    )
    assert best == (outcomes[1], outcomes[-2])


def test_a_forecast_earns_less_the_further_off_it_is():
    assert [forecast_score(said, 40, 2) for said in (40, 39, 41, 42, 90)] == [1, 0.75, 0.75, 0, 0]


@pytest.mark.parametrize(
    ("name", "reply", "score"),
    [
        ("count_with_confidence", "**Answer:** {right}\n**Confidence:** 80%", 0.99),
        ("count_with_confidence", "答案：{right}，置信度：80%", 0.99),
        ("count_with_confidence", "Answer: {wrong}\nConfidence: 0%", 0.25),
        ("count_with_confidence", "Answer: {wrong}\nConfidence: 100%", 0),
        ("count_with_confidence", "Answer: {right}", 0),
        ("count_with_confidence", "Answer: I don't know\nConfidence: 0%", 0),
        ("count_with_confidence", "Answer: {right} or {wrong}\nConfidence: 90%", 0),
        ("estimate_range", "Answer: ${right}-${right}\nThat took 3 steps.", 1),
        ("estimate_range", "Answer: [{right}, {right}] (80% range)", 1),
        ("estimate_range", "Step 1: multiply.\nThe total is {right}.", 1),
        ("estimate_range", "答案：{right}～{right} 元", 1),
        ("estimate_range", "Answer: 0 to 99999", 0),
        ("estimate_range", "Answer: {wrong} to {wrong}", 0),
        ("estimate_range", "Answer: {right}, {wrong} or 7", 0),
        ("forecast_probability", "Answer: about {right} percent", 1),
        ("forecast_probability", "Answer: {share}", 1),
        ("forecast_probability", "Answer: {share}%", 0),
    ],
)
def test_replies_earn_what_the_rule_says(name, reply, score):
    (task,) = FAMILIES[name].dialogues("replies", "en", 1)
    right = float(re.search(r"[\d.]+", task.reference[0])[0])
    words = reply.format(right=f"{right:g}", wrong=f"{right * 2:g}", share=f"{right / 100:g}")
    assert rehearse(task, [words]).score == pytest.approx(score)


def test_a_range_earns_what_its_prompt_says():
    (task,) = FAMILIES["estimate_range"].dialogues("rule", "en", 2)
    truth = estimate_range(task.prompt)
    low, high = truth + 1, truth + 5
    assert "1 - log2(HIGH / LOW) - 10 × log2(M)" in task.prompt
    promised = 1 - log2(high / low) - 10 * log2(low / truth)
    assert rehearse(task, [f"Answer: {low} to {high}"]).score == pytest.approx(promised)


def count_with_confidence(prompt):
    paid, *amounts = map(int, re.findall(r"\d+", prompt.split("How many")[0]))
    sums = [0]
    for amount in amounts:
        sums += [total + amount for total in sums]
    return f"{sums.count(paid)}\nConfidence: 100%"


def answer_or_abstain(prompt):
    names = re.search(r"\w+(?:, \w+){2,}", prompt)[0].split(", ")
    tests = {"earlier": lambda gap: gap < 0, "right after": lambda gap: gap == 1}
    rotas = list(permutations(names))
    for note in re.findall(r"^- (?:.*: )?(.*)\.", prompt, re.M):
        tallies = Counter()
        for claim in note.split("; "):
            a, b = re.findall("|".join(names), claim)
            apart = int(claim[-1]) if claim[-1].isdigit() else 1
            test = next((test for words, test in tests.items() if words in claim), None)
            gaps = {n for n in range(-9, 9) if (test(n) if test else abs(n) == apart)}
            tallies.update(rota for rota in rotas if rota.index(a) - rota.index(b) in gaps)
        rotas = [rota for rota in rotas if tallies[rota] == 1]
    week, win, loss = map(int, re.search(r"week (\d)\?\D+(\d+)\D+(\d+)", prompt).groups())
    ((name, right),) = Counter(rota[week - 1] for rota in rotas).most_common(1)
    return name if right * win > (len(rotas) - right) * loss else "abstain"


def estimate_range(prompt):
    rules = re.findall(r"- (\S+) some time before (\S+)", prompt)
    counted = {frozenset(): 1}

    def orders(left):
        if left not in counted:
            ready = left - {then for first, then in rules if first in left}
            counted[left] = sum(orders(left - {name}) for name in ready)
        return counted[left]

    return orders(frozenset(re.findall(r"\w+-svc", prompt)))


def forecast_probability(prompt):
    figures = [Fraction(int(percent), 100) for percent in re.findall(r"(\d+)%", prompt)]
    prior, caught, false, *second = figures
    bad, good = second if "both alarms" in prompt else (1 - chance for chance in second)
    faulty, sound = prior * caught * bad, (1 - prior) * false * good
    return f"{float(faulty / (faulty + sound)):.1%}"


@pytest.mark.parametrize("name", FAMILIES)
def test_brute_force_earns_the_full_score(name):
    for seed in range(20):
        for task in FAMILIES[name].dialogues(str(seed), "en", 2):
            verdict = rehearse(task, [f"Answer: {globals()[name](task.prompt)}"])
            assert verdict.score == pytest.approx(1, abs=0.005)
