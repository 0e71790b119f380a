from xml.etree import ElementTree

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from skills_eval.reports.junit import to_junit


def parsed(run):
    return ElementTree.fromstring(to_junit(run, "en").encode())


def outcomes(root):
    return {
        case.get("name"): [(child.tag, child.get("type")) for child in case]
        for case in root.iter("testcase")
    }


def test_each_status_is_told_apart(regressed):
    statuses = ["passed", "failed", "error", "blocked", "skipped"]
    results = [replace(regressed.task_results[1], id=name, status=name) for name in statuses]
    root = parsed(replace(regressed, task_results=[*results, replace(results[0], trial=1)]))
    assert outcomes(root) == {
        "complete": [],
        "fail_under": [],
        "fail_on_regression": [("failure", "failed")],
        "passed": [],
        "passed [1]": [],
        "failed": [("failure", "failed")],
        "error": [("error", "error")],
        "blocked": [("skipped", "blocked")],
        "skipped": [("skipped", "skipped")],
    }
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["9", "2", "1"]
    assert sum(int(suite.get("skipped")) for suite in root) == 2
    failure = root.find(".//testcase[@name='failed']/failure")
    assert failure.get("message") == results[1].reason
    assert failure.text.endswith("1 + 7?\n\n[Reply]\nwrong-1")


def test_a_failed_regression_gate_tells_the_story(regressed):
    text = parsed(regressed).find(".//testcase[@name='fail_on_regression']/failure").text
    assert text.startswith("[Regressed]")
    assert "[Broken cases: 8]\nc0, c1" in text
    assert f"accept {regressed.run_id}" in text


def test_only_attributes_that_jenkins_allows_are_written(regressed):
    counts = {"name", "time", "tests", "failures", "errors"}
    allowed = {
        "testsuites": counts,
        "testsuite": counts | {"skipped", "timestamp"},
        "testcase": {"name", "time", "classname"},
        "failure": {"type", "message"},
        "properties": set(),
        "property": {"name", "value"},
    }
    assert all(set(each.attrib) <= allowed[each.tag] for each in parsed(regressed).iter())


def test_an_incomplete_run_and_its_gate_are_errors(project):
    options = [*project.sums(3), *project.replay(c0="7"), "--fail-on-regression"]
    found = outcomes(ElementTree.fromstring(project.run(*options, "--format", "junit").out))
    assert found["complete"] == [("error", "error")]
    assert found["fail_on_regression"] == [("error", "not_evaluated")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters() | st.sampled_from('\x00\x0b\x1b\ud800\uffff<&"]>')))
def test_any_text_leaves_the_xml_valid(regressed, text):
    fields = dict.fromkeys(["id", "dimension", "prompt", "reply", "reason"], text)
    run = replace(regressed, task_results=[replace(regressed.task_results[0], **fields)])
    assert parsed(replace(run, suite=text)).get("failures") == "2"
