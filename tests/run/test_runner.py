import threading
import time

import pytest

from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Tool, ToolCall
from skills_eval.model.verdict import failed
from skills_eval.run.play import rehearse


def test_calls_are_in_flight_together(project, chat_server):
    everyone = threading.Barrier(6, timeout=20)
    server = chat_server(lambda call: [everyone.wait(), call.sum][1])
    assert project.run(*project.sums(12), *server.options, "--concurrency", 6).json["grade"] == "A"


def test_a_time_out_beside_others_is_tried_again_alone(project, chat_server):
    def stalls_on_first_sight(call):
        if call.sum == "9" and sum(seen.sum == "9" for seen in server.calls) == 1:
            time.sleep(3)
        return call.sum

    server = chat_server(stalls_on_first_sight)
    run = project.run(*project.sums(8), *server.options, "--timeout", 1).json
    assert (run["overall_score"], run["calls"]) == (100, 9)


def test_a_time_out_alone_is_the_agents_failure(project, chat_server):
    server = chat_server(lambda call: time.sleep(3) if call.sum == "9" else call.sum)
    done = project.run(*project.sums(4), *server.options, "--timeout", 0.7)
    assert (done.code, done.json["overall_score"]) == (0, 75)
    assert done.results["c2"]["reason"] == "no reply within 0.7 s"


def test_over_a_fifth_in_errors_is_incomplete_and_unscored(project, chat_server):
    server = chat_server(lambda call: (200, {"no": "reply"}) if int(call.sum) < 10 else call.sum)
    done = project.run(*project.sums(10), *server.options)
    assert (done.code, done.json["overall_score"], done.json["grade"]) == (3, 100, None)
    assert "3 of 10" in done.err


def test_a_bad_call_gets_an_error_that_the_agent_can_mend():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    dialogue = Dialogue(
        "Double it.",
        lambda seen: failed("|".join(m.content for m in seen.messages if m.role == "tool")),
        tools=[Tool("double", "", schema, lambda arguments: arguments["n"] * 2)],
    )
    calls = [
        ToolCall("halve"),
        ToolCall("double", "{"),
        ToolCall("double"),
        ToolCall("double", {"n": 4}),
    ]
    unknown, broken, missing, right = rehearse(dialogue, [calls, "8"]).reason.split("|")
    assert "no tool is named halve" in unknown
    assert "JSON object" in broken
    assert "'n' is a required" in missing
    assert right == "8"


@pytest.mark.parametrize(("results", "calls"), [(["busy"], 8), (list(range(20)), 13)])
def test_an_agent_that_never_stops_calling_is_stopped(project, chat_server, results, calls):
    case = {
        "id": "a",
        "input": "q",
        "expected": "x",
        "tools": [{"name": "poll", "results": results}],
    }
    server = chat_server(lambda call: {"tool_calls": [{"id": "1", "function": {"name": "poll"}}]})
    done = project.run("--suite", project.write("s.json", [case]), *server.options)
    assert (done.results["a"]["status"], len(server.calls)) == ("failed", calls)
