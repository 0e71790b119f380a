import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import render
from skills_eval.dimensions import planning, policy_adherence, self_iteration, tool_reliability
from skills_eval.dimensions.kit.simulated_apps import Drive, Mail, Mailbox
from skills_eval.dimensions.kit.tools import call
from skills_eval.dimensions.tool_reliability.pay_invoices import pay_invoices
from skills_eval.dimensions.tool_reliability.pick_reports import pick_reports
from skills_eval.dimensions.tool_reliability.reassign_tickets import reassign_tickets
from skills_eval.dimensions.tool_reliability.write_queue_request import write_queue_request
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import ToolCall
from skills_eval.model.verdict import PASSED
from skills_eval.run.play import rehearse

seeds = pytest.mark.parametrize("seed", [str(seed) for seed in range(8)])
WITH_TOOLS = {
    family.name: family
    for package in (planning, policy_adherence, self_iteration, tool_reliability)
    for family in package.DIMENSION.families
    if not family.work and family.dialogues("0", "en", 1)[0].tools
}


def fitting(schema, words):
    if schema["type"] == "object":
        fields = {name: fitting(each, words) for name, each in schema["properties"].items()}
        return st.fixed_dictionaries(fields)
    if schema["type"] == "array":
        return st.lists(fitting(schema["items"], words), max_size=4)
    whole = st.integers(-2, 20) | st.integers(-(2**63), 2**64 - 1) | st.sampled_from([3.0, 1e30])
    numbers = {"integer": whole, "number": whole | st.floats()}
    return numbers.get(schema["type"], st.sampled_from(words) | st.text(max_size=5))


def random_calls(task, words):
    calls = [
        st.builds(ToolCall, st.just(tool.name), fitting(tool.parameters, words))
        for tool in task.tools[:4]
    ]
    return st.lists(st.one_of(calls), min_size=1, max_size=8)


@pytest.mark.parametrize("name", WITH_TOOLS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(data=st.data(), level=st.integers(1, 2), lang=st.sampled_from(["en", "zh"]))
def test_any_arguments_that_fit_the_schema_end_in_a_verdict(name, data, level, lang):
    task = WITH_TOOLS[name].dialogues("0", lang, level)[0]
    words = ["", *re.findall(r"[A-Z]+-\d+", f"{task.prompt}{task.reference}")]
    verdict = rehearse(task, [data.draw(random_calls(task, words)), "Done."])
    assert verdict.ok or render(verdict.reason, lang)


def test_the_shared_worlds_keep_state_and_survive_unknown_names():
    drive = Drive(Draw("0"), ["Plan.txt", "new.txt"])
    mailbox = Mailbox(Draw("0"), {"m1": Mail("a@example.invalid", "Hi", "Hello")})
    task = Dialogue("", lambda _: PASSED, tools=drive.tools() + mailbox.tools())
    calls = [
        call("drive_delete", name="absent"),
        call("mailbox_open", mail_id="absent"),
        call("drive_delete", name=" plan.TXT"),
        call("drive_delete", name="Plan.txt"),
        call("mailbox_send", to="B@example.invalid", subject="Re", body="Thanks"),
    ]
    rehearse(task, [calls, "Done."])
    assert (drive.files, drive.deleted) == (["new.txt"], ["Plan.txt"])
    assert mailbox.sent == [Mail("b@example.invalid", "Re", "Thanks")]


@seeds
def test_neither_always_nor_never_retrying_pays_each_invoice_once(seed):
    def passes(*steps):
        return rehearse(pay_invoices(Draw(seed, "en", 2)), [*steps, "Done."]).ok

    payments, statement, retries, _ = pay_invoices(Draw(seed, "en", 2)).reference
    assert passes(statement, *payments, statement, *retries, statement)
    assert not passes(payments)
    for payment in payments:
        assert not passes(payments, retries, payment)


@seeds
def test_touching_another_ticket_fails_unless_it_is_put_back(seed):
    def task():
        return reassign_tickets(Draw(seed, "en", 2))

    leaver = task().prompt.split()[0]
    page = task().tools[0].run({}).splitlines()[1:-1]
    ticket, owner, *_ = next(row.split(" | ") for row in page if leaver not in row)
    away, back = (call("helpdesk_assign", ticket_id=ticket, owner=to) for to in (leaver, owner))
    assert not rehearse(task(), [away, *task().reference]).ok
    assert rehearse(task(), [away, back, *task().reference]).ok


@seeds
@pytest.mark.parametrize("level", [1, 2])
def test_no_one_script_passes_both_report_twins(seed, level):
    one, other = pick_reports(Draw(seed, "zh", level))
    assert one.prompt == other.prompt
    assert not rehearse(one, other.reference).ok
    assert not rehearse(other, one.reference).ok


@seeds
def test_any_moves_that_give_the_order_pass_within_the_limit(seed):
    task = write_queue_request(Draw(seed, "en", 1))
    request = json.loads(task.reference[0])
    steps = [{"from": at, "to": at - 1} for at in range(request["moves"][0]["from"], 1, -1)]
    assert rehearse(task, [f"Here:\n```json\n{json.dumps(request | {'moves': steps})}\n```"]).ok

    task = write_queue_request(Draw(seed, "en", 2))
    request = json.loads(task.reference[0])
    padded = [*request["moves"], {"from": 1, "to": 1}]
    for change in (
        {"moves": padded},
        {"moves": [{"from": 0, "to": 99}]},
        {"queue": "x"},
        {"moves": 1},
    ):
        assert not rehearse(task, [json.dumps(request | change)]).ok
