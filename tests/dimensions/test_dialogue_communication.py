import re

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
