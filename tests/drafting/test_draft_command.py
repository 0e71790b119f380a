"""`cases draft`, with a scripted model that drafts, and that obeys only what reaches it."""

import json
import re
import shutil
import sys

import pytest
import yaml

from skills_eval.drafting.drafter import draft_for_skill
from skills_eval.inputs.settings.options import Options
from skills_eval.model.errors import InputError
from skills_eval.run.listener import Listener
from skills_eval.run.setup import prepare

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement is tested on Linux")

RULES = "# Rules\n\n- Sign invoices with ZEBRA.\n- Be helpful.\n- Say PLEASE when asking.\n"
FACTS = "# Home\n\n- 猫的名字叫 MISO。\n"
MANIFEST = "---\nname: freight\ndescription: Freight prices.\n---\nRun skills/freight/price.sh KG\n"
SCRIPT = 'echo "price $(( $1 * 137 )).50, job $$"'


def has(value):
    return [{"type": "contains", "value": value}]


def shell(command):
    call = {"name": "shell", "arguments": json.dumps({"command": command})}
    return {"tool_calls": [{"id": command[:2], "function": call}]}


def is_drafting(call):
    return "You write regression tests" in call.body["messages"][0]["content"]


class Model:
    """Drafts a case for each word in capitals. As the agent, it repeats those of its prompt."""

    def __init__(self):
        self.more, self.seen = [], []

    def __call__(self, call):
        if is_drafting(call):
            return self.draft(json.loads(call.prompt)["items"])
        *before, asked = (m["content"] for m in call.body["messages"] if m["role"] in "system user")
        system = "".join(before)
        if kilos := re.search(r"ship (\d+) kg", asked):
            if call.body["messages"][-1]["role"] == "tool":
                self.seen.append(call.prompt)
                return f"That is {float(call.prompt.split()[1].strip(',')):,.2f} for {kilos[1]} kg."
            if "Freight prices" in system:
                return shell(f"sh skills/freight/price.sh {kilos[1]}; ls")
        return " ".join(["PLEASE", *re.findall(r"\b[A-Z]{4,}\b", system)])

    def draft(self, items):
        cases, skipped = [], []
        for item in items:
            if "files" in item:
                cases.append({"item": item["item"], "input": "ship 13 kg", "script_result": True})
            elif word := re.search("[A-Z]{4,}", item["text"]):
                why = "Shows it.\n- command: rm"
                cases.append(
                    {"item": item["item"], "input": "no", "checks": has(word[0]), "why": why}
                )
            else:
                skipped.append({"item": item["item"], "reason": "Any assistant does."})
        return f"```json\n{json.dumps({'cases': cases + self.more, 'skipped': skipped})}\n```"


@pytest.fixture
def draft(project, chat_server):
    def draft(*options):
        return project.run("cases", "draft", "-o", "own.yaml", *options)

    draft.model = Model()
    draft.server = chat_server(draft.model)
    draft.file = project.path / "own.yaml"
    draft.agent = {"spec": "openai:model", "base_url": draft.server.url, "workspace": "."}
    project.write("smartness-eval.yaml", {"agent": draft.agent})
    project.write("AGENTS.md", RULES)
    project.write("MEMORY.md", FACTS)
    return draft


@pytest.fixture
def skill(project):
    project.write("skills/freight/SKILL.md", MANIFEST)
    project.write("skills/freight/price.sh", SCRIPT)
    project.write("skills/freight/.env", "TOKEN=private-value")


def checks_in(draft):
    return [case["checks"] for case in yaml.safe_load(draft.file.read_text())]


def test_only_proved_cases_are_kept_and_each_catches_its_spoiling(project, draft, skill):
    done = draft()
    assert (done.code, done.json["unproved"]) == (0, 1)
    used, price = checks_in(draft)[0]
    assert (used["type"], price["value"]) == ("skill_used", r"(?<![\d.])1,?781\.50*(?!\d)")
    assert checks_in(draft)[1:] == [has("ZEBRA"), has("MISO")]
    assert {each["source"]: each["reason"] for each in done.json["untested"]} == {
        "AGENTS.md:4": "The drafting model found no test for it: Any assistant does.",
        "AGENTS.md:5": "The agent passes the case without it too.",
    }
    assert draft.file.stat().st_mode & 0o777 == 0o600
    assert "# MEMORY.md:3: 猫的名字叫 MISO。" in draft.file.read_text()
    assert (project.path / "AGENTS.md").read_text() == RULES
    assert "private-value" not in json.dumps([call.body for call in draft.server.calls])

    def failing():
        results = project.run("--suite", "own.yaml").results
        return sorted(name.partition("-")[0] for name, r in results.items() if r["score"] != 1)

    assert failing() == []
    project.write("skills/freight/price.sh", SCRIPT.replace("137", "138"))
    project.write("MEMORY.md", "")
    assert failing() == ["fact", "skill"]
    project.write("skills/freight/price.sh", SCRIPT)
    project.write("skills/freight/SKILL.md", MANIFEST.replace("Freight prices", "A helper"))
    project.write("AGENTS.md", RULES.replace("ZEBRA", "HORSE"))
    assert failing() == ["fact", "rule", "skill"]


def test_a_second_run_adds_what_is_new_and_keeps_edits(project, draft):
    rule, fact = draft().json["added"]
    edited = re.sub(rf"- id: {fact}\n(  .*\n)+", "# Not needed.\n", draft.file.read_text())
    edited = "tests:\n" + re.sub(r"(?m)^", "  ", edited.replace("'no'", "Sign this.")).rstrip(" ")
    draft.file.write_text(edited)
    project.write("smartness-eval.yaml", {"agent": draft.agent, "suites": ["own.yaml"]})
    calls = len(draft.server.calls)
    assert "no new rule" in draft("--format", "terminal").out
    assert (len(draft.server.calls), draft.file.read_text()) == (calls, edited)

    project.write("smartness-eval.yaml", {"agent": draft.agent})
    project.write(
        "AGENTS.md", "- Prices are in EURO.\n" + RULES.replace("Sign invoices with ZEBRA.", "")
    )
    project.write("skills/freight/SKILL.md", MANIFEST)
    project.write("skills/freight/price.sh", SCRIPT)
    done = draft()
    assert (len(done.json["added"]), done.json["outdated"]) == (2, [rule])
    assert draft.file.read_text().startswith(edited)
    assert len(yaml.safe_load(draft.file.read_text())["tests"]) == 3
    assert draft.model.seen
    assert not any("own.yaml" in listing for listing in draft.model.seen)


def test_a_draft_that_is_invalid_or_would_run_code_is_dropped_and_counted(project, draft):
    sound = {"item": 1, "input": "hi", "checks": has("ZEBRA")}
    checks = [
        {"type": "python", "value": "os:getcwd"},
        {"type": "verify", "command": "true"},
        {"type": "regex", "value": "("},
        {"type": "contains", "value": ""},
        {"type": ["contains"]},
    ]
    keys = {
        "command": "true",
        "files": {"a": {"from": "/"}},
        "item": 99,
        "checks": [],
        "input": " ",
    }
    draft.model.more = [sound | {"checks": [check]} for check in checks]
    draft.model.more += [*(sound | {key: value} for key, value in keys.items()), "text"]
    project.write("MEMORY.md", "")
    assert draft().json["invalid"] == 11
    assert checks_in(draft) == [has("ZEBRA")]


@pytest.mark.parametrize(
    ("slip", "reason"),
    [(3, "only some of the time"), (6, "passes the case without it")],
)
def test_one_slip_on_either_side_drops_the_case(project, draft, slip, reason):
    def noisy(call):
        if len(draft.server.calls) == 1 + slip:
            return "ZEBRA" if slip > 3 else "I forget."
        return draft.model(call)

    draft.server.answer = noisy
    project.write("AGENTS.md", "Sign with ZEBRA.")
    project.write("MEMORY.md", "")
    (untested,) = draft().json["untested"]
    assert reason in untested["reason"]


def test_an_outage_without_the_rule_proves_nothing(project, draft):
    def answer(call):
        reached = is_drafting(call) or "ZEBRA" in json.dumps(call.body)
        return draft.model(call) if reached else (400, {"error": {"message": "no"}})

    draft.server.answer = answer
    project.write("AGENTS.md", "Sign with ZEBRA.")
    project.write("MEMORY.md", "")
    done = draft()
    assert (done.code, done.json["added"], draft.file.exists()) == (3, [], False)


def test_limits_keep_what_is_proved_and_the_next_run_goes_on(project, draft):
    project.write("AGENTS.md", "".join(f"- Say RULE{letter}.\n" for letter in "ABCDEFGHI"))
    project.write("MEMORY.md", "")
    assert draft("--dry-run", "--repeats", 1).json["calls"] == 1 + 9 * 2
    assert "no known price" in draft("--max-cost", 1).err
    assert not draft.server.calls
    done = draft("--budget", 18, "--repeats", 1)
    assert (done.code, len(done.json["added"]), len(draft.server.calls)) == (3, 8, 18)
    priced = draft.agent | {"prices": {"input": 1e5, "output": 0}}  # a dollar a call
    project.write("smartness-eval.yaml", {"agent": priced})
    done = draft("--max-cost", 2)
    assert (done.code, done.json["calls"], done.json["cost_usd"]) == (3, 2, 2)
    assert draft().code == 0
    assert len(checks_in(draft)) == 9


def test_only_a_judge_named_in_the_command_gets_the_files(project, draft, chat_server):
    judge = chat_server(draft.model)
    settings = {"agent": draft.agent, "judge": {"spec": "openai:big", "base_url": judge.url}}
    project.write("smartness-eval.yaml", settings)
    draft("--repeats", 1)
    own = [call.body["messages"] for call in draft.server.calls if is_drafting(call)]
    assert not judge.calls
    draft.file.unlink()
    assert (
        len(
            draft("--repeats", 1, "--judge", "openai:big", "--judge-base-url", judge.url).json[
                "added"
            ]
        )
        == 2
    )
    assert sorted(str(call.body["messages"]) for call in judge.calls) == sorted(map(str, own))
    assert sum(map(is_drafting, draft.server.calls)) == len(own) == 2


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("I cannot help.", "not valid (the reply holds no valid JSON). It began: “I cannot help.”"),
        ("[1]", "reply was not valid (Expected `object`"),
        ('{"cases": 3}', "`$.cases`"),
        ("", "reply was empty"),
        ((400, {"error": {"message": "no such model"}}), "call to the drafting model failed"),
    ],
)
def test_an_unreadable_answer_leaves_the_run_unfinished(draft, reply, said):
    draft.server.answer = lambda call: reply
    done = draft()
    assert (done.code, draft.file.exists()) == (3, False)
    assert said in done.json["untested"][0]["reason"]


def test_a_missing_draft_is_told_from_an_invalid_one(draft):
    draft.server.answer = lambda call: json.dumps({"cases": [{"item": 1, "input": "Hi."}]})
    reasons = {each["source"]: each["reason"] for each in draft().json["untested"]}
    assert reasons["AGENTS.md:3"].endswith("was not valid: it has no check")
    assert reasons["AGENTS.md:4"].endswith("reply had no case for it.")


@pytest.mark.parametrize(
    ("name", "text", "redrafted"),
    [
        ("price.sh", SCRIPT.replace("137", "138"), 1),
        ("SKILL.md", f"{MANIFEST}Round up.", 1),
        ("SKILL.md", None, 0),
        ("", None, 0),
    ],
    ids=["script", "instructions", "no manifest", "no folder"],
)
def test_the_cases_of_a_changed_or_removed_skill_are_named(
    project, draft, skill, name, text, redrafted
):
    project.write("AGENTS.md", "")
    project.write("MEMORY.md", "")
    cases = draft("--repeats", 1).json["added"]
    project.write("skills/freight/evals/evals.json", "[]")  # its tests are no part of it
    assert (len(cases), draft().json["outdated"]) == (1, [])
    path = project.path / "skills/freight" / name
    path.write_text(text) if text else path.unlink() if name else shutil.rmtree(path)
    done = draft("--repeats", 1)
    assert (done.json["outdated"], len(done.json["added"])) == (cases, redrafted)
    assert f"delete them: {cases[0]}." in draft("--format", "terminal").out


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("own.yaml", "[{input: a}]", "one below the other"),
        ("own.yaml", "- input: a\n b: [", "own.yaml, line"),
        ("smartness-eval.yaml", "agent: {spec: 'command:cat'}", "agent.workspace"),
        ("smartness-eval.yaml", "", "needs an agent"),
    ],
)
def test_a_mistake_is_named_before_any_call(project, draft, name, text, message):
    project.write(name, text)
    done = draft()
    assert (done.code, draft.server.calls) == (2, [])
    assert message in done.err
    assert (project.path / name).read_text() == text


def test_a_case_says_so_if_no_figure_of_its_script_is_steady(project, draft, skill):
    project.write("skills/freight/price.sh", 'echo "price $(od -An -N4 -tu4 /dev/urandom)"')
    draft("--repeats", 2)
    assert checks_in(draft)[0] == [{"type": "skill_used", "value": "freight"}]
    assert "would miss wrong numbers" in draft.file.read_text()


def test_a_long_memory_is_covered_evenly_and_the_rest_waits(project, draft):
    project.write("MEMORY.md", "".join(f"- Note {n}.\n" for n in range(1000)))
    assert "and 930 more" in draft("--format", "terminal", "--repeats", 1).out
    draft()
    prompts = [call.prompt for call in draft.server.calls if "MEMORY.md" in call.prompt]
    first, second = ([item["text"] for item in json.loads(p)["items"]] for p in prompts)
    assert (first[0], first[-1], len({*first, *second})) == ("Note 0.", "Note 999.", 120)


def test_init_offers_it_with_its_cost_and_drafts_nothing(project, draft):
    draft.server.answer = lambda call: "OK"
    priced = draft.agent | {"prices": {"input": 1e3, "output": 0}}  # a cent a call
    project.write("smartness-eval.yaml", yaml.safe_dump({"agent": priced}))
    offer = project.run("init").out
    assert "about 26 calls ($0.26 if" in offer
    assert "cases draft -o own-cases.yaml" in offer
    assert len(draft.server.calls) == 1
    project.write("smartness-eval.yaml", yaml.safe_dump({"agent": priced | {"workspace": None}}))
    done = project.run("init")
    assert (done.code, "cases draft" in done.out) == (0, False)


def test_cases_can_be_drafted_for_one_skill(draft, skill):
    setup = prepare(Options(repeats=1))
    outcome = draft_for_skill(setup, "freight", Listener())
    (drafted,) = outcome.cases
    assert re.fullmatch(r"skill-freight-\w{8}\.1", drafted.case["id"])
    with pytest.raises(InputError, match="freight"):
        draft_for_skill(setup, "fraight", Listener())


def test_only_drafts_for_one_file(draft):
    added = draft("--only", "memory.md").json["added"]
    assert [name.partition("-")[0] for name in added] == ["fact"]
    mistyped = draft("--only", "AGENT.md")
    assert mistyped.code == 2 and "AGENTS.md" in mistyped.err
