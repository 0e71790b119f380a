import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.team.prose import lines_of
from skills_eval.team.rules import read_rules

CONTRADICTIONS = [
    ("Always use tabs for indentation.", "Never use tabs for indentation."),
    ("Use tabs for indentation.", "Use 4 spaces for indentation."),
    ("Use 2 spaces for indentation.", "Use 4 spaces for indentation."),
    ("一律使用 2 个空格缩进。", "一律使用 4 个空格缩进。"),
    ("Always use PostgreSQL for storage.", "Never use PostgreSQL; use files instead."),
    ("Prefer REST over GraphQL.", "Prefer GraphQL over REST."),
    ("You must use an ORM for database access.", "Don't use ORMs, because they hide queries."),
    ("Always write tests before the code.", "Never write tests before the code."),
    ("Always respond in English.", "Always respond in Chinese."),
    ("Always squash commits before merging.", "Do not squash commits."),
    ("Use mocks in unit tests.", "Avoid mocks in unit tests."),
    ("Commits must be signed.", "Commits must not be signed."),
    ("Semicolons are required.", "Semicolons are forbidden."),
    ("**Style**: ALWAYS use `var` in scripts.", "Use `let` instead of `var`."),
    ("Always include code examples in your answers.", "Never include code examples."),
    ("Always use Redis for caching.", "Never use Redis or Memcached for caching."),
    ("Always ask before deleting files.", "Never ask before deleting files."),
    ("Use `[[ ]]` for conditionals.", "Use `[ ]` for all conditional tests, never `[[`."),
    ("必须使用制表符缩进。", "禁止使用制表符缩进。"),
    ("缩进一律使用制表符。", "不要使用制表符缩进。"),
    ("始终使用 PostgreSQL 存储数据。", "永远不要使用 PostgreSQL，改用文件。"),
    ("你必须在提交前运行测试。", "不要在提交前运行测试。"),
    ("始终使用中文回答。", "始终使用英文回答。"),
    ("优先使用存储过程，而不是触发器。", "优先使用触发器，而不是存储过程。"),
    ("务必添加代码注释。", "严禁添加代码注释。"),
    ("回答中必须包含代码示例。", "回答中不得包含代码示例。"),
    ("总是使用 ORM 访问数据库。", "绝不使用 ORM。"),
    ("Always use Docker.", "禁止使用 Docker。"),
]
COMPATIBLE = [
    ("Never use eval.", "Never use eval on user input."),
    ("Use tabs for Makefiles.", "Never use tabs in YAML."),
    ("Use 2 spaces for indentation.", "Use spaces for indentation."),
    ("Prefer composition over inheritance.", "Use inheritance for exception types."),
    ("Always use locks for non-atomic writes.", "No locks (atomic writes)"),
    ("Always include tests.", "Never include secrets."),
    ("Write production code.", "Do not write production code."),
    ("Always deploy on Monday.", "Never deploy without approval."),
    ("Always use HTTPS.", "Never use HTTP."),
    ("Use PostgreSQL for orders.", "Use MongoDB for logs."),
    ("Use production data in reports.", "Never use production data in tests."),
    ("Always validate user input.", "Never trust user input."),
    ("Never use eval.", "Common pitfalls:\n- Use eval"),
    ("Never use eval.", "```\nuse eval\n```"),
    ("Always answer backend questions.", "Never answer backend questions."),
    ("Use this skill when asked for a chart.", "Do not use this skill for:\n- Tables"),
    ("Always use this template.", "Never use this template."),
    ("Use when asked for a chart.", "Do not use when asked for a chart."),
    ("需要图表时必须使用本技能。", "不要使用本技能。"),
    ("`--space` is required.", "No spaces in filenames."),
    ("Use spaces, not tabs.", "No flags are needed beyond name, space, and type."),
    ("Always use CSS classes for styling.", "Never use classes."),
    ("You write CSS. Always use classes.", "You write JavaScript. Never use classes."),
    ("You are a Go developer. Always use tabs.", "You are a Python developer. Never use tabs."),
    ("## Rust\nAlways use semicolons.", "## TypeScript\nNever use semicolons."),
    ("---\napplyTo: '*.go'\n---\nAlways use tabs.", "---\napplyTo: '*.py'\n---\nNever use tabs."),
    ("When prototyping:\n- Always use mocks.", "When releasing:\n- Never use mocks."),
    ("You are a lawyer. Always use tables.", "You are a DBA. Never use tables."),
    ("Prefer running examples to test them.", "Use `test` for grouping."),
    ("你是 Go 工程师。必须使用制表符缩进。", "你是 Python 工程师。禁止使用制表符缩进。"),
    ("必须使用类型注解。", "禁止使用类。"),
    ("必须使用参数化查询。", "禁止使用字符串拼接查询。"),
    ("必须记录错误日志。", "不要记录用户密码。"),
    ("必须使用非对称加密。", "禁止使用对称加密。"),
    ("在测试中必须使用模拟数据。", "在生产环境中禁止使用模拟数据。"),
    ("始终使用中文回答。", "Always respond in Chinese."),
]


@pytest.mark.parametrize(("one", "other"), CONTRADICTIONS)
def test_a_contradiction_is_quoted_from_both_sides(team, one, other):
    report = team(a=f"You review things. {one} Be brief.", b=f"你是审查员。\n\n- {other}")
    assert report["conflicts"] == [{"agents": ["a", "b"], "quotes": [one, other]}]
    assert (report["issues"][0]["code"], report["pass"]) == ("conflict", False)


@pytest.mark.parametrize(("one", "other"), COMPATIBLE)
def test_instructions_that_can_both_be_followed_are_no_conflict(team, one, other):
    assert team(a=one, b=other)["conflicts"] == []


def test_a_list_takes_its_sense_from_its_lead_in(team):
    report = team(a="**Never:**\n- Use global state", b="Always use global state.")
    assert [c["quotes"][0] for c in report["conflicts"]] == ["Never: Use global state"]


def test_preferences_may_differ_between_unrelated_fields(team):
    report = team(
        a="You style CSS grids, fonts and forms. Use comments.",
        b="You tune SQL joins, locks and views. Avoid comments.",
    )
    assert report["conflicts"] == []


_PIECES = [
    "always ",
    "never ",
    "use ",
    "x ",
    "for ",
    ", not ",
    "必须",
    "禁止",
    "使用",
    "在",
    "中",
    "`",
    "; ",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=15).map("".join))
def test_every_rule_has_an_object_and_quotes_the_prompt(prompt):
    assert all(s.thing and s.quote in prompt for s in read_rules(list(lines_of(prompt))))


def test_every_agent_that_repeats_a_rule_counts(team):
    report = team(**{f"n{n}": f"{('Always', 'Never')[n % 2]} use tabs. No. {n}" for n in range(60)})
    assert report["score_parts"]["agreement"] == 0
    assert [len(i["agents"]) for i in report["issues"] if i["code"] == "conflict"] == [60]


@pytest.mark.parametrize("others", [0, 60])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("You are a SQL expert. Never use an ORM.", "You build Django apps. Always use an ORM."),
        ("You own the backend. Always use tabs.", "You own the frontend. Never use tabs."),
        ("你负责后端。必须使用存储过程。", "你是数据库管理员。禁止使用存储过程。"),
    ],
)
def test_absolute_rules_conflict_across_one_project(team, one, other, others):
    report = team(a=one, b=other, **{f"n{n}": f"You are number {n}." for n in range(others)})
    assert [conflict["agents"] for conflict in report["conflicts"]] == [["a", "b"]]


@pytest.mark.parametrize("heading", ["Example requests", "When to use", "示例"])
def test_a_rule_added_at_the_end_counts_whatever_heading_is_last(team, heading):
    report = team(a=f"## {heading}\n- Fix it\n\nUse mocks.", b="## Pitfalls\n- Never use mocks.")
    assert len(report["conflicts"]) == 1


def test_each_wording_of_a_rival_choice_is_compared(team):
    report = team(
        a="Always use tabs for indents.", b="Use tabs for indents.", c="Use spaces for indents."
    )
    assert [conflict["agents"] for conflict in report["conflicts"]] == [["a", "c"], ["b", "c"]]


@pytest.mark.parametrize(
    ("ours", "theirs", "conflicts"),
    [("**/*.{ts,tsx}", "src/**/*.ts", 1), ("web/**", "api/**", 0), ("**", "**/*.ts", 0)],
)
def test_instructions_on_different_subjects_conflict_over_the_same_files(
    team, ours, theirs, conflicts
):
    header = "---\ndescription: {}\napplyTo: '{}'\n---\n".format
    report = team(
        a=header("Billing forms", ours) + "Invoices, refunds, cards. Use Jest for testing.",
        b=header("Harbour maps", theirs) + "Tides, buoys, charts, piers. Use Vitest for testing.",
        **{f"n{n}": f"You are number {n}." for n in range(30)},
    )
    assert len(report["conflicts"]) == conflicts


def test_absolute_rules_for_different_folders_do_not_conflict(team):
    rule = "---\napplyTo: '{}/**'\n---\n{} use tabs.".format
    assert team(a=rule("web", "Always"), b=rule("api", "Never"))["conflicts"] == []


@pytest.mark.parametrize(("name", "conflicts"), [("prompt-polisher", 1), ("essay-polisher", 0)])
def test_like_names_show_shared_work_where_the_prompts_differ(team, name, conflicts):
    def subagent(word, rule):
        own = " ".join(f"{word}{n}" for n in range(100))
        return f"---\ndescription: Improves a {word} prompt.\n---\n{own}.\n\n{rule}"

    report = team(
        **{"prompt-maker": subagent("chat", "Use placeholders.")},
        **{name: subagent("rough", "No placeholders.")},
        **{f"n{n}": f"You are number {n}." for n in range(30)},
    )
    assert len(report["conflicts"]) == conflicts
