"""`skills` through the command."""

import json

import pytest

from tests.skills.planted import write_skill

APART = [
    ("aws-review", "Review a workload on AWS.", "azure-review", "Review a workload on Azure."),
    ("aws-bill", "Cut the cost of AWS storage.", "az-bill", "Cut the cost of Azure storage."),
    ("pdf", "Extract text from PDF files.", "ocr", "Extract text from PDF scans, not with `pdf`."),
    ("weather", "Gets the forecast for a city.", "mail", "Sends a message to a contact."),
]
COMPETING = [
    (
        "weather",
        "Get the weather forecast for a city.",
        "sky",
        "Look up a city's weather forecast.",
    ),
    ("pdf-text", "Extract text from PDF files.", "pdf-reader", "Extract the text of a PDF file."),
    ("tianqi", "查询城市的天气预报和气温。", "qixiang", "查询某个城市的天气预报。"),
]


@pytest.mark.parametrize("pair", APART + COMPETING)
def test_competing_descriptions(project, pair):
    for name, description in (pair[:2], pair[2:]):
        write_skill(project.path / "skills" / name, description)
    findings = project.run("skills").json["findings"]
    assert [finding["kind"] for finding in findings] == ["competing"] * (pair in COMPETING)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_it_leads_with_what_to_mend(project, lang):
    skills = project.path / "elsewhere"
    write_skill(skills / "good", "Books a table.", "Run python3 scripts/book.py.")
    project.write("elsewhere/good/scripts/book.py", "")
    write_skill(skills / "lost", "Plans a trip.", "Run {baseDir}/plan.sh.")
    write_skill(skills / "budget", "Budget skill")
    write_skill(skills / "wordy", "Converts units. " * 70)
    project.write("elsewhere/bare/SKILL.md", "Steps \x1b[2J")
    found = project.run("skills", "elsewhere", "--lang", lang).json
    assert [(each["kind"], *each["skills"]) for each in found["findings"]] == [
        ("unusable", "bare"),
        ("vague", "budget"),
        ("long_description", "wordy"),
        ("missing_files", "lost"),
    ]
    rows = {row["name"]: row for row in found["skills"]}
    assert (rows["good"]["usable"], rows["good"]["problems"]) == (True, [])
    assert (rows["bare"]["usable"], rows["bare"]["prompt_tokens"]) == (False, 0)
    assert {row["uses"] for row in rows.values()} == {None}
    shown = project.run("skills", "elsewhere", "--lang", lang, "--format", "terminal").out
    assert shown.index("`bare`") < shown.index("good")


@pytest.mark.parametrize(("agent", "listed"), [("none", False), ("codex", True)])
def test_a_missing_program_makes_it_unusable_on_any_agent(project, agent, listed):
    needs = "metadata: {openclaw: {requires: {bins: [no-such-program]}}}"
    write_skill(project.path / ".agents/skills/scan", f"Reads barcodes.\n{needs}")
    (row,) = project.run("skills", "--agent", agent).json["skills"]
    assert (row["usable"], row["prompt_tokens"] > 0) == (False, listed)
    assert "no-such-program" in row["problems"][0]


def logged_turn(number, skill, failed):
    call = {"type": "toolCall", "id": f"c{number}", "name": "read"}
    call["arguments"] = {"path": f"skills/{skill}/SKILL.md" if skill else "notes.md"}
    result = {"toolCallId": call["id"], "toolName": "read", "isError": failed, "content": []}
    messages = [
        {"role": "user", "content": f"Request {number}"},
        {"role": "assistant", "content": [call], "stopReason": "toolUse"},
        {"role": "toolResult", **result},
        {"role": "assistant", "content": [{"type": "text", "text": "Hm."}], "stopReason": "stop"},
    ]
    return [
        {
            "type": "message",
            "id": f"{number}-{n}",
            "timestamp": "2027-01-02T10:00:00Z",
            "message": m,
        }
        for n, m in enumerate(messages)
    ]


def test_uses_and_failures_come_from_the_logs(project):
    for name, description in {"a": "Books tables.", "b": "Plans trips.", "c": "Sings."}.items():
        write_skill(project.path / "skills" / name, description)
    turns = [("a", False)] * 5 + [("a", True)] + [("b", True)] * 3 + [("", False)] * 41
    for number, turn in enumerate(turns):
        lines = "\n".join(map(json.dumps, logged_turn(number, *turn)))
        project.write(f"logs/agents/main/sessions/{number}.jsonl", lines)
    command = ["skills", "--telemetry", "openclaw:logs", "--as-of"]
    found = project.run(*command, "2027-01-03T00:00:00Z").json
    assert [(row["uses"], row["failures"]) for row in found["skills"]] == [(6, 1), (3, 3), (0, 0)]
    kinds = [(each["kind"], *each["skills"]) for each in found["findings"]]
    assert kinds == [("failing", "b"), ("unused", "c")]
    later = project.run(*command, "2028-01-03T00:00:00Z").json
    assert (later["findings"], later["skills"][0]["uses"]) == ([], None)


def test_no_skills_and_no_folder(project):
    assert project.run("skills").json["skills"] == []
    assert project.run("skills", "nowhere").code == 2
    assert project.run("skills", "--telemetry", "openclaw:nowhere").code == 2
