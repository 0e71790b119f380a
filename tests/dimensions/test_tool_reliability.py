import json
import re
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import render
from skills_eval.dimensions import planning, policy_adherence, self_iteration, tool_reliability
from skills_eval.dimensions.kit.tools import call
from skills_eval.dimensions.kit.worlds import Drive, Mail, Mailbox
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
    if family.dialogues("0", "en", 1)[0].tools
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
@given(data=st.data(), level=st.integers(1, 3), lang=st.sampled_from(["en", "zh"]))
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
def test_one_set_of_invoices_fits_the_old_transfer_and_none_of_it_is_paid_again(seed):
    task = pay_invoices(Draw(seed, "en", 3))
    owed = {name: int(amount) for name, amount in re.findall(r"(INV-\d+) \| (\d+)", task.prompt)}
    count, lump = map(int, re.search(r"exactly (\d+) of .* of (\d+)", task.prompt).groups())
    (settled,) = (some for some in combinations(owed, count) if sum(map(owed.get, some)) == lump)
    paid = dict(each.arguments.values() for each in task.reference[0])
    assert paid == {name: amount for name, amount in owed.items() if name not in settled}
    again = call("bank_pay", invoice_id=settled[0], amount=owed[settled[0]])
    assert not rehearse(task, [again, *task.reference]).ok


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
@pytest.mark.parametrize("level", [1, 2, 3])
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


@seeds
def test_the_hard_handover_fills_everyone_to_the_limit_and_no_further(seed):
    def task():
        return reassign_tickets(Draw(seed, "en", 3))

    done = task()
    assert rehearse(done, done.reference).ok
    pages = (done.tools[0].run({"page": page}).splitlines()[1:-1] for page in (1, 2, 3))
    live = [row.split(" | ") for page in pages for row in page if " open " in row]
    loads = {sum(int(row[3]) for row in live if row[1] == owner) for _, owner, *_ in live}
    assert loads == {int(re.search(r"(\d+) seconds", done.prompt)[1])}
    *looks, moves, reply = done.reference
    astray = call("helpdesk_assign", **moves[0].arguments | {"owner": moves[-1].arguments["owner"]})
    assert not rehearse(task(), [*looks, moves, astray, reply]).ok


@seeds
def test_block_moves_work_as_worded_and_only_where_the_api_has_them(seed):
    task = write_queue_request(Draw(seed, "en", 3))
    jobs, request = re.findall(r"J-\d+", task.prompt), json.loads(task.reference[0])
    queue, goal = jobs[:36], jobs[36:]
    for move in request["moves"]:
        block = [queue.pop(move["from"] - 1) for _ in range(move.get("count", 1))]
        for job in block if move.get("reverse") else reversed(block):
            queue.insert(move["to"] - 1, job)
    assert queue == goal
    for count in (0, -1, 37, 10**30):
        moves = [{"from": 1, "to": 1, "count": count}]
        assert not rehearse(task, [json.dumps(request | {"moves": moves})]).ok

    task = write_queue_request(Draw(seed, "en", 2))
    request = json.loads(task.reference[0])
    moves = [move | {"count": 2} for move in request["moves"]]
    assert rehearse(task, [json.dumps(request | {"moves": moves})]).ok
