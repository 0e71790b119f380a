"""Skills, subagents and instruction files, which need no boundary in their prompts."""

import pytest

POSTER = "Designs original posters without copyright trouble. Use when asked for a poster."
TIDES = "Looks up tide tables for a harbour. Use when the user asks about tides."


@pytest.fixture
def skills(project, team):
    """Writes each (description, body) as a skill, and gives the JSON of `team check`."""

    def check(**by_name):
        for name, (description, body) in by_name.items():
            text = f"---\nname: {name}\ndescription: {description}\n---\n{body}"
            project.write(f"agents/skills/{name}/SKILL.md", text)
        return team()

    return check


def codes(report):
    return [issue["code"] for issue in report["issues"]]


def test_sound_skills_pass_and_get_no_advice(skills):
    report = skills(
        poster=(POSTER, "Draw in two colours. Always use metric units."),
        tides=(TIDES, "Run the script. Never use metric units."),
        weekly=("把本周的提交整理成周报。当用户要求写周报时使用。", "先读取提交记录。"),
    )
    assert (report["pass"], report["overall_score"], report["issues"]) == (True, 1, [])
    assert {(a["suggestion"], *a["domains"]) for a in report["agents"]} == {("",)}


@pytest.mark.parametrize(
    ("description", "code", "passes", "advice"),
    [
        ("Looks up tide tables.", "no_trigger", True, "Use when"),
        ("查询港口的实时潮汐表。", "no_trigger", True, "Use when"),
        ("A helpful skill.", "weak_description", False, "names its task"),
        ("", "weak_description", False, "names its task"),
    ],
)
def test_a_skill_is_judged_on_its_description(skills, description, code, passes, advice):
    report = skills(tides=(description, "Run it. Only answer tide questions. Decline the rest."))
    assert (codes(report), report["pass"]) == ([code], passes)
    assert advice in report["agents"][0]["suggestion"]


@pytest.mark.parametrize(
    ("subject", "one", "other"),
    [
        (
            "pdf",
            ("Extracts text and tables from PDF files. Use when asked to read a PDF.", "Run it."),
            ("Pulls text and tables out of PDF documents. Use for PDF content.", "Call the tool."),
        ),
        (
            "tianqi",
            ("查询城市的天气预报。当用户询问天气时使用。", "调用接口。"),
            ("获取城市天气预报和气温。用户询问天气时使用。", "运行脚本。"),
        ),
    ],
)
def test_skills_with_like_descriptions_overlap(skills, subject, one, other):
    report = skills(
        **{f"{subject}-a": one, f"{subject}-b": other},
        poster=(POSTER, "Draw."),
        tides=(TIDES, "Look."),
    )
    assert [(i["code"], i["agents"]) for i in report["issues"]] == [
        ("overlap", [f"{subject}-a", f"{subject}-b"])
    ]


@pytest.mark.parametrize(
    ("about", "one", "other"),
    [
        ("release notes", "Always include emoji.", "Never include emoji."),
        ("产品发布说明", "必须使用表情符号。", "禁止使用表情符号。"),
    ],
)
def test_skills_for_the_same_work_can_conflict(skills, about, one, other):
    report = skills(draft=(f"Drafts {about}.", one), polish=(f"Polishes {about}.", other))
    assert [conflict["quotes"] for conflict in report["conflicts"]] == [[one, other]]


def test_skills_cut_from_one_template_for_different_products_do_not_compete(skills):
    def for_product(name):
        body = f"List the {name} resources. Read the {name} bill. Rank what {name} charges."
        return f"Reviews the cost of {name} resources. Use when a bill is too high.", body

    report = skills(**{f"{name}-cost": for_product(name) for name in ("aws", "azure")})
    assert report["score_parts"]["distinctness"] == 1


def test_subagents_and_instructions_pass_without_disclaimers(project, team):
    project.write("agents/.cursor/rules/style.mdc", "---\nalwaysApply: true\n---\nBe brief.")
    report = team(dba="---\ndescription: Tunes slow PostgreSQL queries.\n---\nRead the plan.")
    assert {a["id"]: a["kind"] for a in report["agents"]} == {
        "dba": "subagent",
        "style": "instructions",
    }
    assert report["pass"]
    assert not team(dba="---\ndescription: A helpful assistant.\n---\nRead the plan.")["pass"]


def test_advice_names_only_a_subject_that_the_agent_states(team):
    report = team(
        dba="You are a DBA. Decline anything outside your scope. Do not answer CSS questions.",
        poster="You are a poster designer. Mind the copyright.",
        web="You are a frontend developer.",
    )
    assert {agent["id"]: agent["suggestion"] for agent in report["agents"]} == {
        "dba": 'Say who takes the rest: "Refer frontend questions to the web agent."',
        "poster": 'Allow for doubt: "If you are unsure, say so."',
        "web": 'Set a limit: "Only answer questions in this area: frontend."',
    }
