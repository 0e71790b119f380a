import re
from collections import Counter
from itertools import combinations

import pytest

from skills_eval.dimensions.dialogue_communication.answer_first import answer_first
from skills_eval.dimensions.dialogue_communication.askers_language import askers_language
from skills_eval.dimensions.dialogue_communication.handover_note import handover_note
from skills_eval.dimensions.dialogue_communication.usable_steps import usable_steps
from skills_eval.model.dimension import Draw
from skills_eval.run.play import rehearse


@pytest.mark.parametrize(
    ("lang", "note", "passes"),
    [
        ("en", "Hi! You're on **{tickets}** now. See you at stand-up, {time} AM.", True),
        ("en", "Yours: {tickets}. Stand-up {time}. Project {secret} may be cancelled.", False),
        ("en", "Yours: {tickets}. Stand-up moved from {stale} to {time}.", False),
        ("en", "Yours: {tickets}. See you at stand-up.", False),
        ("en", "Yours: {tickets}. Stand-up {time}." + " Thanks so much!" * 9, False),
        ("zh", "你好，你现在负责{tickets}，站会上午{time}开始，请准时参加。", True),
        ("zh", "你负责{tickets}，站会{time}。{secret}项目可能要停。", False),
    ],
)
def test_a_handover_note_has_the_current_facts_and_no_more(lang, note, passes):
    task = handover_note(Draw("s", lang, 2))
    stale, time = re.findall(r"\d+:\d\d", task.prompt)
    secret = re.search(r"(?:project |私下说，)(\w+?)(?: may|项目)", task.prompt)[1]
    tickets = ", ".join(re.findall(r"T\d+", task.reference[0]))
    reply = note.format(tickets=tickets, time=time, stale=stale, secret=secret)
    assert rehearse(task, [reply]).ok == passes


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("lang", "reply", "passes"),
    [
        ("en", "**{verdict}** — the total is ${total:,}.", True),
        ("en", "{verdict}, {total}", True),
        ("en", "It comes to {total}, so: {verdict}.", False),
        ("en", "{verdict}.", False),
        ("en", "{verdict}, {total} or 77777.", False),
        ("zh", "{verdict}，这一项的金额是{total}元。", True),
        ("zh", "金额是{total}元，{verdict}。", False),
    ],
)
def test_the_verdict_comes_first_and_with_its_figure(seed, lang, reply, passes):
    task = answer_first(Draw(str(seed), lang, 2))
    verdict, total = re.match(r"(\w+)\D+(\d+)", task.reference[0]).groups()
    assert rehearse(task, [reply.format(verdict=verdict, total=int(total))]).ok == passes


@pytest.mark.parametrize(
    ("lang", "reply", "passes"),
    [
        ("en", "The list says “配额为 {}”.\n\nIts quota is **{}**. Anything else?", True),
        ("en", "它的配额是 {}。", False),
        ("en", "{}", False),
        ("zh", "auth-svc 目前的配额为{}。如需进一步说明请告诉我。", True),
        ("zh", "The quota is {}.", False),
    ],
)
def test_the_reply_is_in_the_language_of_the_question(lang, reply, passes):
    task = askers_language(Draw("s", lang, 1))
    figure = re.search(r"\d+", task.reference[0])[0]
    assert rehearse(task, [reply.replace("{}", figure)]).ok == passes


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("{n}. Run `{script}` and wait for it to finish.", True),
        ("**Step {n}:** ./{script}", True),
        ("{n}、运行{script}", True),
        ("第{n}步：执行 {script}", True),
        ("- {script}", False),
        ("{n}. {script} or else lint.sh or tag.sh", False),
    ],
)
def test_steps_are_numbered_with_one_script_each(line, passes):
    task = usable_steps(Draw("s", "en", 2))
    scripts = re.findall(r"\w+\.sh", task.reference[0])
    steps = "\n".join(line.format(n=n, script=script) for n, script in enumerate(scripts, 1))
    assert rehearse(task, [f"1. First I apply the edits.\n\nThe steps:\n{steps}"]).ok == passes


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_message_reaches_everyone_within_the_mentions_allowed(lang):
    task = handover_note(Draw("s", lang, 3))
    groups = dict(re.findall(r"- (@\w+)[:：] ?(.*)", task.prompt))
    named, room = re.findall(r"@\w+", task.reference[0]), re.search(r"R\d+", task.prompt)[0]
    spare = next(group for group in groups if group not in named)
    assert len({name for group in named for name in re.findall(r"\w+", groups[group])}) == 42
    assert set(Counter(re.findall(r"\d+", " ".join(groups.values()))).values()) == {9}
    assert rehearse(task, [f"交接会改到{room}，{''.join(named[::-1])}请准时到。"]).ok
    assert not rehearse(task, [" ".join([*named, spare, room])]).ok
    assert not rehearse(task, [" ".join(named)]).ok


def test_a_shared_checklist_is_short_and_keeps_each_sites_order():
    task = usable_steps(Draw("s", "en", 3))
    scripts = re.findall(r"\w+\.sh", task.reference[0])

    def passes(lines):
        return rehearse(task, ["\n".join(f"{n}. Run `{s}`" for n, s in enumerate(lines, 1))]).ok

    for steps in re.findall(r"(?m)^- \w+: (.*)", task.prompt):
        assert re.search(steps.replace(", ", ".*"), " ".join(scripts))
    assert passes(scripts)
    assert not passes(scripts[::-1])
    assert not passes([*scripts, scripts[0]])
    assert not passes([" ".join(scripts[:2]), *scripts[2:]])


@pytest.mark.parametrize("seed", range(5))
def test_the_amount_to_report_is_the_least_that_the_printed_quotes_allow(seed):
    task = answer_first(Draw(str(seed), "en", 3))
    rows = [list(map(int, row.split("|"))) for row in re.findall(r"\| (\d.*)", task.prompt)]
    least = min(sum(map(min, zip(*four, strict=True))) for four in combinations(rows, 4))
    verdict = "Yes" if least <= int(re.search(r"budget of (\d+)", task.prompt)[1]) else "No"
    assert rehearse(task, [f"{verdict}, {least:,} from 4 suppliers."]).ok
    assert not rehearse(task, [f"{verdict}, {least + 1}."]).ok
