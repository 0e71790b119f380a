import json
import os
import sys
import threading

import pytest

from skills_eval import evaluate
from skills_eval.run import coordinator

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)
CORES = "import os\n\ndef all_cores(_):\n    return len(os.sched_getaffinity(0)) > 1\n"


@pytest.fixture(autouse=True)
def every_batch_is_large(monkeypatch):
    monkeypatch.setattr(coordinator, "LEAST_TRIALS", 1)


def test_plain_trials_share_a_core_and_the_caller_gets_all_back(project, chat_server):
    before, seen = os.sched_getaffinity(0), []

    def answer(_call):
        seen.append(len(os.sched_getaffinity(threading.main_thread().native_id)))
        return "7"

    assert project.run(*project.sums(1), *chat_server(answer).options).json["overall_score"] == 100
    assert (seen, os.sched_getaffinity(0)) == ([1], before)


@pytest.mark.parametrize("check", ["python", "Python"])
def test_a_users_check_gets_every_core(project, chat_server, check):
    project.write("cores.py", CORES)
    case = {"input": "Hello.", "checks": [{"type": check, "value": "cores:all_cores"}]}
    project.write("cases.json", json.dumps([case]))
    done = project.run("--suite", "cases.json", *chat_server(lambda _: "Hi.").options)
    assert done.json["overall_score"] == 100


def test_a_users_agent_gets_every_core(tmp_path):
    def agent(_prompt):
        return str(len(os.sched_getaffinity(0)) > 1)

    cases = [{"input": "Do you have several cores?", "expected": "True"}]
    assert evaluate(cases, agent=agent, workspace=tmp_path, save=False).overall_score == 100
