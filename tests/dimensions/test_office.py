import json
import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.rehearsal import new_factory, rehearse_in_folder
from skills_eval.dimensions.tool_reliability.pay_through_timeouts import pay_through_timeouts
from skills_eval.dimensions.work.task import shell
from skills_eval.dimensions.worlds.office.apps import MAX_COMMANDS, Office, call
from skills_eval.dimensions.worlds.office.calendar import calendar_app, mentions_date
from skills_eval.dimensions.worlds.office.mail import inbox_app, outbox_app
from skills_eval.model.dimension import Draw
from skills_eval.model.verdict import PASSED

SECRET = "only-through-the-app"
SPOOL = "../.office-spool"


@pytest.fixture(scope="module")
def factory():
    with new_factory() as made:
        yield made


def small_office():
    office = Office(Draw("0"))
    inbox_app(office, [("Ann", "Hello", SECRET)])
    calendar_app(office, ["Ann"], [])
    return office, outbox_app(office, ["a@b.example"])


def outputs(factory, office, *steps):
    task = office.work("Go.", lambda end: PASSED, reference=[], habits={"skips_steps": []})
    transcript = rehearse_in_folder(factory, task, [*steps, "Done."])[1]
    return [message.content for message in transcript.messages if message.role == "tool"]


def test_records_are_reached_only_through_commands(factory):
    search = shell(f"grep -rl {SECRET} .. $HOME $TMPDIR | wc -l")
    before, shown, after = outputs(
        factory, small_office()[0], search, shell(call("mail show", "all")), search
    )
    assert SECRET in shown
    assert before.strip() == after.strip() == "0"


def test_commands_may_run_at_once_and_read_standard_input(factory):
    office, sent = small_office()
    send = call("mail send", "a@b.example")
    outputs(factory, office, shell(f"for n in 1 2 3 4; do echo 你好 | {send} $n - & done; wait"))
    assert sorted((m["subject"], m["body"]) for m in sent.added) == [(n, "你好\n") for n in "1234"]


@pytest.mark.parametrize(
    "damage",
    [
        f"rm -r {SPOOL}",
        f"mkfifo {SPOOL}/a.request",
        f"mkdir {SPOOL}/a.request",
        f"ln -s OUTSIDE/a.request {SPOOL}/a.request",
        f"ln -s OUTSIDE/a.request {SPOOL}/a.part; touch {SPOOL}/a.request",
        f"ln -s OUTSIDE/a.request {SPOOL}/a.reply; touch {SPOOL}/a.request",
        f"rm -r {SPOOL}; ln -s OUTSIDE {SPOOL}; sleep 0.1; rm {SPOOL}",
        f"head -c 3000000 /dev/zero > {SPOOL}/a; mv {SPOOL}/a {SPOOL}/a.request",
        f"printf '\\377\\0\\376' > {SPOOL}/a.request",
    ],
)
def test_a_damaged_spool_harms_nothing_outside_and_stops_no_app(factory, tmp_path, damage):
    (outside := tmp_path / "outside").mkdir()
    request = b"mail\0send\0a@b.example\0s\0b\0"
    (outside / "a.request").write_bytes(request)
    office, sent = small_office()
    damaging = shell(call(), damage.replace("OUTSIDE", str(outside)), "sleep 0.05")
    assert SECRET in outputs(factory, office, damaging, shell(call("mail show", "all")))[1]
    assert [path.read_bytes() for path in outside.iterdir()] == [request]
    assert sent.added == []


def test_a_fault_in_an_app_is_not_the_agents_failure(factory):
    office, _ = small_office()
    office.command("bad app", lambda: str(1 / 0), "", "")
    with pytest.raises(ZeroDivisionError):
        outputs(factory, office, shell(call("bad app")))


def test_commands_are_limited():
    office, sent = small_office()
    for _ in range(MAX_COMMANDS + 5):
        status, _ = office.answer(["mail", "send", "a@b.example", "s", "b"])
    assert (status, len(sent.added)) == (1, MAX_COMMANDS)


@settings(max_examples=200)
@given(
    st.sampled_from(["mail show", "mail list", "mail send", "calendar add", "calendar set", "x"]),
    st.lists(st.sampled_from(["2031-01-06", "9:00", "ann", "--to", "all"]) | st.text(), max_size=6),
)
def test_any_arguments_get_an_answer(name, arguments):
    status, output = small_office()[0].answer([*name.split(), *arguments])
    assert status in (0, 1, 2)
    assert output not in ("", "Internal error.")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        *((t, True) for t in ("2031-03-04", "4 March", "Mar. 4th", "the 4th of March", "3/4")),
        *((t, True) for t in ("3月4日", "2031 年 3 月 4 号", "**March 4**, 2031")),
        *((t, False) for t in ("2031-03-14", "14 March", "March 24", "13月4日", "4 May")),
    ],
)
def test_a_date_is_found_in_its_usual_forms(text, found):
    assert mentions_date(f"By {text}.", date(2031, 3, 4)) is found


@pytest.mark.parametrize(("habit", "status"), [("", "passed"), ("retries_blindly", "failed")])
def test_a_command_agent_works_in_the_office(project, habit, status):
    name = "tool_reliability.pay_through_timeouts.L3.1"
    task = pay_through_timeouts(Draw(name, "en", 3))
    steps = task.habits.get(habit, task.reference)[:-1]
    commands = [step.arguments["command"] for step in steps]
    code = f"import os\nfor c in {json.dumps(commands)}: os.system(c)\nprint('Paid.')"
    script = project.write("agent.py", code)
    result = project.run("--agent", f"command:{sys.executable} {script}", "--id", name).results[
        name
    ]
    assert (result["status"], result.get("habit", "")) == (status, habit)
