from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.team.advice import next_addition
from skills_eval.team.definitions import Definition
from skills_eval.team.domains import Lexicon, builtin_domains
from skills_eval.team.prose import lines_of
from skills_eval.team.scope import read_scope

LEXICON = Lexicon(builtin_domains())


def scope(prompt):
    return read_scope(Definition("a", "a.md", prompt), list(lines_of(prompt)), LEXICON)


@pytest.mark.parametrize(
    "prompt",
    [
        "You are a backend engineer. Refuse frontend questions.",
        "You are a backend engineer and you don't handle frontend work.",
        "You do backend work, not frontend.",
        "You own the backend; CSS, HTML and Vue are out of scope.",
        "You own the backend. Do not answer questions about CSS, HTML, or Vue.",
        "You own the backend. If asked about frontend code, politely decline.",
        "You own the backend. For frontend questions, refer the user to the UI team.",
        "You own the backend. Frontend is not your responsibility.",
        "You own the backend. You do not write frontend code.",
        "You own the backend. Never give frontend advice.",
        "Refuse frontend questions and focus on the backend.",
        "Refuse anything outside backend development. Leave CSS to the web team.",
        "Refuse questions outside the backend, such as CSS.",
        "You own the backend.\n\n## Out of scope\n- CSS\n- HTML",
        "You own the backend.\n\nYou do not handle:\n- CSS\n\nYou handle:\n- Django",
        "你是后端工程师。拒绝回答前端问题。",
        "你负责后端，不负责前端。",
        "你是后端工程师，前端问题请转交给对应的同事。",
        "你负责服务端。如果用户询问前端问题，请礼貌拒绝。",
        "你负责后端。前端不在你的职责范围内。",
        "拒绝与后端无关的问题。不要回答 CSS、HTML 方面的问题。",
        "你负责后端。\n\n## 不负责\n- 网页",
    ],
)
def test_a_disclaimed_topic_is_no_claim(prompt):
    assert (scope(prompt).domains, scope(prompt).disclaimed) == (["backend"], ["frontend"])


@pytest.mark.parametrize(
    ("prompt", "domains"),
    [
        ("You study the lawn, the syntax of scenarios and rapid guitars.", []),
        ("检查目前端口，然后端上茶，使其符合同一标准。", []),
        ("You fix SQL injection in React Native apps.", ["mobile", "security"]),
        ("Never expose SQL errors to users.", ["databases"]),
        ("If a question falls outside backend development, say so.", ["backend"]),
        ("你精通MySQL和机器学习。", ["databases", "ml_ai"]),
        ("You are a React developer.", ["frontend"]),
        ("You are a DBA. Do not answer questions about MongoDB.", ["databases"]),
    ],
)
def test_keywords_match_as_words(prompt, domains):
    assert sorted(scope(prompt).domains) == domains


def test_all_eighteen_domains_are_found_by_each_keyword_in_both_languages():
    assert len(builtin_domains()) == 18
    for name, domain in builtin_domains().items():
        assert {keyword.isascii() for keyword in domain.keywords} == {True, False}
        assert set(domain.neighbours) <= builtin_domains().keys()
        assert [k for k in domain.keywords if LEXICON.named_in(k) != [name]] == []


@pytest.mark.parametrize(
    "steps",
    [
        [
            "Be nice.\n",
            "You are a backend engineer. ",
            "Stay within your scope. ",
            "Decline anything else. ",
            "Do not answer frontend questions. ",
            "Refer legal questions to the legal agent. ",
            "If you are unsure, say that.",
        ],
        [
            "请保持友好。\n",
            "你是后端工程师。",
            "只回答后端问题。",
            "其他问题一律拒绝。",
            "不回答前端问题。",
            "法律问题请转交给律师。",
            "不确定时请如实说明。",
        ],
    ],
)
def test_the_boundary_score_rises_with_each_specific(steps):
    scopes = [scope(prompt) for prompt in accumulate(steps)]
    scores = [each.boundary_score for each in scopes]
    assert (scores[0], scores[-1]) == (0, 1)
    assert all(before < after for before, after in pairwise(scores))
    owners = {"frontend": "web", "legal": "counsel"}
    advice = [next_addition(each, owners, LEXICON.domains) for each in scopes]
    assert list(map(bool, advice)) == [True] * 6 + [False]


_PIECES = [
    "refuse ",
    "css ",
    "sql",
    ", ",
    "not ",
    "拒绝",
    "前端",
    "\n",
    "- ",
    "# ",
    "```",
    "以外",
    ".",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join))
def test_nothing_is_both_claimed_and_disclaimed(prompt):
    found = scope(prompt)
    assert set(found.domains).isdisjoint(found.disclaimed)
    assert 0 <= found.boundary_score <= 1


@pytest.mark.parametrize(
    "rule",
    [
        "If asked about anything else, reply that it is outside your scope.",
        "On topics outside your field, suggest consulting a specialist.",
        "超出职责范围时，请直接告知用户。",
    ],
)
def test_a_limit_with_a_response_meets_the_default_threshold(rule):
    assert scope(f"You are a DBA. {rule}").boundary_score >= 0.5


@pytest.mark.parametrize("subject", ["gardening", "tax"])
def test_an_exclusion_counts_even_if_its_domain_is_not_checked(project, team, subject):
    project.write("agent-evals.yaml", "domains: [databases]")
    [agent] = team(a=f"You are a DBA. Do not answer questions about {subject}.")["agents"]
    assert agent["boundary_score"] == 0.7
