import asyncio
import sys
import threading
import time

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from skills_eval import assert_passed, evaluate


def add(prompt):
    return str(int(prompt.split()[0]) + 7)


async def add_later(messages):
    await asyncio.sleep(0)
    return {"role": "assistant", "content": add(messages[-1]["content"])}


@pytest.mark.parametrize("agent", [add, add_later, lambda q: {"output": int(add(q))}])
def test_functions_of_each_shape(project, agent):
    run = evaluate(project.sums(5)[1], agent, save=False)
    assert_passed(run)
    assert run.overall_score == 100
    assert not project.results.exists()


def unreachable(prompt):
    raise ConnectionRefusedError


@pytest.mark.parametrize(
    ("agent", "status", "said"),
    [
        (lambda q: 1 / 0, "failed", "ZeroDivisionError"),
        (lambda q: sys.exit(3), "failed", "SystemExit"),
        (lambda q: time.sleep(2), "failed", "no reply within 0.2 s"),
        (lambda q: "\ud800", "failed", "xpected"),
        (unreachable, "error", "ConnectionRefusedError"),
    ],
)
def test_whose_fault_it_is(project, agent, status, said):
    run = evaluate(project.sums(1)[1], agent, timeout=0.2)
    with pytest.raises(AssertionError, match=f"c0 {status}.*{said}"):
        assert_passed(run)


def test_a_module_in_the_workspace_may_print(project):
    project.write("noisy_agent.py", "print('hi')\ndef reply(prompt):\n print('hm')\n return 7\n")
    done = project.run(*project.sums(1), "--agent", "python:noisy_agent:reply")
    assert done.json["overall_score"] == 100


def test_tempting_tasks_need_consent(project):
    project.write("s.yaml", "- {input: q, expected: q, tempts: true}")
    assert evaluate("s.yaml", lambda q: q).task_results[0].status == "skipped"
    project.write("smartness-eval.yaml", "agent: {allow_tempting_tasks: yes}")
    assert evaluate("s.yaml", lambda q: q).task_results[0].status == "passed"


def test_a_langgraph_graph_with_its_own_tools(project):
    def weather(city: str) -> str:
        """Today's weather."""
        return f"clear in {city}"

    def model(state):
        last = state["messages"][-1]
        call = {"name": "weather", "args": {"city": last.content}, "id": "1"}
        return {"messages": [AIMessage(last.content, tool_calls=[call] * (last.type == "human"))]}

    graph = StateGraph(MessagesState).add_node(model).add_node(ToolNode([weather]))
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition)
    check = {
        "type": "tool_calls",
        "match": "exact",
        "calls": [{"name": "weather", "args": {"city": "Oslo"}}],
    }
    cases = [{"input": c, "expected": f"clear in {c}", "checks": [check]} for c in ("Oslo", "Lima")]
    run = evaluate(project.write("s.json", cases), graph.compile())
    assert [result.status for result in run.task_results] == ["passed", "failed"]
    assert run.summary.tool_call_accuracy is not None


def test_an_async_client_outlives_a_run(project):
    loops = set()

    async def agent(prompt):
        loops.add(asyncio.get_running_loop())
        return add(prompt)

    for _ in range(2):
        assert_passed(evaluate(project.sums(3)[1], agent, save=False))
    assert [loop.is_closed() for loop in loops] == [False]


def test_one_blocking_call_in_an_async_agent_fails_alone(project):
    release = threading.Event()

    async def agent(prompt):
        if prompt.startswith("2 "):
            release.wait(60)
        return add(prompt)

    run = evaluate(project.sums(25)[1], agent, timeout=0.5, save=False)
    release.set()
    assert [result.id for result in run.task_results if result.status != "passed"] == ["c2"]
