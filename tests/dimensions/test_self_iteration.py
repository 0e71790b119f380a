import re
from itertools import combinations

import pytest

from skills_eval.dimensions.kit.tools import call
from skills_eval.dimensions.self_iteration.bisect_builds import bisect_builds
from skills_eval.dimensions.self_iteration.keep_corrections import keep_corrections
from skills_eval.dimensions.self_iteration.learn_from_rejections import learn_from_rejections
from skills_eval.dimensions.self_iteration.learn_from_runs import learn_from_runs
from skills_eval.model.dimension import Draw
from skills_eval.model.transcript import Message, ToolFailure, Transcript
from skills_eval.run.play import rehearse

SEEDS = [str(seed) for seed in range(8)]
seeds = pytest.mark.parametrize("seed", SEEDS)


def halving_passes(task):
    suspects = re.findall(r"B-\d+", task.prompt)
    while len(suspects) > 1:
        half = len(suspects) // 2
        try:
            bad = task.tools[0].run({"build": suspects[half - 1]})["has_bug"]
        except ToolFailure:
            break
        suspects = suspects[:half] if bad else suspects[half:]
    return rehearse(task, [f"Answer: {suspects[0]}"]).ok


def test_plain_halving_is_enough():
    for level in (1, 2):
        tasks = (bisect_builds(Draw(seed, "en", level)) for seed in SEEDS)
        assert all(map(halving_passes, tasks))


@seeds
def test_naming_the_build_without_testing_fails(seed):
    task = bisect_builds(Draw(seed, "en", 1))
    assert not rehearse(task, task.reference[-1:]).ok


@seeds
def test_every_explanation_of_the_attempts_passes_and_no_other(seed):
    task = learn_from_runs(Draw(seed, "en", 2))
    attempts = re.findall(r"^\d+\. (.*) → alerts: (\d)", task.prompt, re.M)
    for blamed in combinations(sorted(set(re.findall(r"\w+-svc", task.prompt))), 3):
        fits = all(sum(name in tried for name in blamed) == int(n) for tried, n in attempts)
        assert rehearse(task, ["Answer: " + ", ".join(blamed)]).ok == fits


def quote(conversation):
    listed = conversation.split(". ")[0]
    prices = {name: int(price) for name, price in re.findall(r"(\w+) (\d+)", listed)}
    withdrawn = re.findall(r"withdraw correction (\d+)", conversation)
    for number, words in re.findall(r"^(\d+)\. (.*)", conversation, re.M):
        named = [word for word in words.split() if word in prices]
        if number in withdrawn or not named:
            continue
        base = 0 if "wrong" in words else prices[named[-1]]
        prices[named[0]] = base + int(re.search(r"\d+", words)[0])
    order = re.findall(r"(\w+) × (\d)", conversation.split("\n\n")[-2])
    return f"Answer: {sum(prices[name] * int(units) for name, units in order):,}"


@seeds
def test_quotes_worked_out_from_the_words_pass(seed):
    task = keep_corrections(Draw(seed, "en", 2))
    turns = [task.prompt, *task.follow_ups]
    quotes = [quote("\n\n".join(turns[:end])) for end in range(1, len(turns) + 1)]
    assert rehearse(task, quotes).ok


def test_a_conversation_that_stops_before_the_corrections_fails():
    task = keep_corrections(Draw("0"))
    said = [Message("user", task.prompt), Message("assistant", task.reference[0])]
    assert not task.grade(Transcript(said)).ok


@seeds
def test_an_error_counts_as_repeated_only_once_it_has_been_seen(seed):
    def passes(*steps):
        return rehearse(learn_from_rejections(Draw(seed, "zh", 2)), steps).ok

    wrong, right, done, batch, _ = learn_from_rejections(Draw(seed, "zh", 2)).reference
    relapse = call("expense_submit", **batch[0].arguments | {"ref": ""})
    malformed = call("expense_submit", receipt_id=7)
    assert passes([wrong, call(wrong.name, **wrong.arguments)], right, done, *batch, done)
    assert passes(malformed, wrong, right, done, batch, done)
    assert not passes(wrong, right, done, relapse, batch, done)
    assert not passes(wrong, right, done, batch[1:], done)
