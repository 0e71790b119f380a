"""Replies in the styles of large and of tiny models. They are model-written."""

from datetime import time
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.common.text import render
from skills_eval.grading.reading.answers import (
    Arrangement,
    Clock,
    Exact,
    InOrder,
    Number,
    Numbers,
    OneOf,
    SetOf,
    YesNo,
)

LETTERS = ["A", "B", "C", "D"]
SERVICES = ["api", "api-gateway", "billing", "search"]
PEOPLE = ["张伟", "李娜", "王芳"]
TICKETS = ["T-1", "T-11", "T-12", "T-20"]
STEPS = ["fetch", "build", "test", "deploy"]

# An answer, replies that pass, and replies that fail.
TABLE = [
    (
        Number(42),
        [
            "42", "42.", "**Answer:** 42", "**Answer: 42**", "Answer: `42`", "answer: 42.0",
            "Answer:\n\n42", "## Final Answer\n42", "Answer: 42 (6 × 7)", "Answer: 6 × 7 = 42",
            "Answer: 42 = 6 × 7", "Answer: 50 - 8 = 42", "Answer: 42 apples in 3 boxes",
            "Answer: 3 boxes cost $42", "Answer: 42, not 41", "Answer: not 41 but 42",
            "Answer: 42 because 50 - 8 leaves that many", "Answer: 42 — 6 rows of 7",
            "Answer: 42 apples, leaving 50 - 42 = 8", "Answer: 42 minutes, or 0.7 hours",
            "Answer: 42\n\nLet me know if you need the other 3 totals!",
            "Answer: 42\n\nHow I got this answer: 7 rows, less 1, of 7.",
            "Answer: 42\nIf tax were ignored, the answer is 40.",
            "Answer: 42\nConfidence: 80%", "Answer: 42 (confidence: 0.8)", "42\nI'm 90% sure.",
            "Answer: 41\nWait, I dropped a row.\nAnswer: 42", "Answer: ~~41~~ 42",
            "Answer: 41. Actually, the answer is 42.", "Answer: 41\nFinal answer: 42",
            r"So $x = \boxed{42}$.", "\\[\n\\boxed{\\text{42 days}}\n\\]", r"Answer: \(42\)",
            r"Answer: $6 \times 7 = \boxed{42}$", r"Answer: \frac{84}{2}", "<answer>42</answer>",
            '{"steps": 3, "answer": 42}', "6 rows of 7.\n#### 42", "Answer: forty-two",
            "There are 6 rows. Each has 7. That makes 42 chairs.", "6 * 7 = 42\nAnswer:",
            "The total is **42** chairs. That is 7 in each of 6 rows.", "42. Each row has 7.",
            "1. Count the rows: 6\n2. Multiply by 7\n3. The total is 42",
            "She has 42 left after 3 days.", "So he pays $42.\nNote: this leaves out the 5% tip.",
            "Answer: To find it, multiply 6 by 7. This gives 42.", "Answer: USD42",
            "**Step 1:** 6 rows.\n**Step 2:** 7 each.\nThat gives 42.", "Answer: 42 m²",
            "答案：４２", "答案:42元。", "**答案**：42 个", "答：一共有42个。", "答案：四十二",
            "答案是42，因为6×7=42。",
            "答案：42（不是41）", "【答案】42", "每排7把，6排一共42把。", "答案：42\n置信度：80%",
            "所以3天后还剩42个。", "总额是42元。其中税费2元。", "答案：第四十二步",
            "The total is 42. This includes 2 of tax.", "40 + 2 = 42\n\nAnswer: see above",
            'What is 6 × 7?\n\nEnd your reply with "Answer:" followed by the answer.\nAnswer: 42',
        ],
        [
            "", "142", "Answer: 420", "Answer: -42", "Answer: 4.2", "Answer: 42.5", "Answer: T-42",
            "Answer: 42 or 43", "Answer: 41 or 42", "Answer: 42 (or 43)", "Answer: 42, 43",
            "Answer: 42-45", "Answer: between 42 and 45", "Answer: 42. Or maybe 43.",
            "Answer: 42 days or 43 days", "Answer: 42 days, 43 days", "Answer: 42\n43\n44",
            "Answer: 42, but it could be 43", "Maybe 41. Or maybe 42.", "40 41 42",
            "Answer: 41\nAnswer: 42", "Answer: 41\n\nAlternatively, with tax:\nAnswer: 42",
            "Final answer: 41\nFinal answer: 42", r"\boxed{41} or \boxed{42}", "Answer: not 42",
            "6 × 7 = 42\nAnswer: 41", "Answer: 41 (42 less 1)",
            "Answer: unknown. There are 42 rows.",
            "Answer: 7\nConfidence: 42%", "答案：42或43", "答案：42个或者43个", "答案：42万",
            "答案：42，也可能是43", "Answer: 42 if taxed, otherwise 40", "Answer: less than 42",
            "Answer: 42? 43?",
            'There are 42 chairs.\n\nEnd your reply with "Answer:" followed by the answer.',
            "有42把椅子。\n\n请在回复的最后写“答案：”，后面接你的答案。",
        ],
    ),
    (
        Number(1234),
        [
            "Answer: 1,234.0", "$1,234.00", "１，２３４", r"\boxed{1{,}234}", "1\u202f234",
            "一千二百三十四",
        ],
        ["Answer: 234", "Answer: 1.234", "Answer: 11,234"],
    ),
    (Number(25000), ["2.5万", "两万五", "2万5千元", "25k", "25 thousand"], ["2.5", "两万零五"]),
    (Number(-5), ["Answer: −5", "-$5", "答案：负五", "It falls to minus 5."], ["5", "- 5 items"]),
    (Number(0), ["Answer: 0", "答案：零", "Answer: zero", "0.00"], ["10", "no idea"]),
    (Number(0.1 + 0.2), ["0.3", ".30", "3/10", "零点三"], ["0.31"]),
    (Number(Decimal("1.5"), 0.01), ["1.51", "1½ cups"], ["1.52"]),
    (
        Numbers([120, 340, 7]),
        [
            "Answer: 120, 340, 7", "Answer: 120,340,7", "Answer: [120, 340, 7]", "120/340/7",
            "Answer: 120 340 7", "Answer:\n120\n340\n7", "Answer:\n1. 120\n2. 340\n3. 7",
            "Answer:\nOslo: 120\nLima: 340\nPune: 7\n\nThat makes 467.",
            "Answer: day 1: 120, day 2: 340, day 3: 7", "Answer: a = 120, b = 340, c = 7",
            "Answer:\n- Oslo: 100 + 20 = 120\n- Lima: 340 (2 orders)\n- Pune: 7",
            "Answer: 120, 340 and 7. The total is 467.", r"\boxed{120}, \boxed{340}, \boxed{7}",
            "答案：120，340，7", "答案：北京120件、上海340件、广州7件",
        ],
        ["Answer: 340, 120, 7", "Answer: 120, 340", "Answer: 120, 340, 7, 8", "120, 340 or 7"],
    ),
    (
        OneOf("B", LETTERS),
        [
            "B", "b", "(B)", "B.", "Answer: B (not A)", "Answer: B) the one after A", "**B**",
            "Answer: Option B, because A and C are over budget.", "Answer: B, A is too slow",
            "Answer: B. A is too slow.", "A is too slow and C is dear, so B.",
            "Answer: B - A fails", "Answer: B – A and C only follow from it",
            "A good choice is B.", "B\n\nA is too slow. C costs too much.", "I'd pick B.",
            "The best option is B. A is too slow, and C is too dear.", r"\boxed{\text{B}}",
            "- A: too slow\n- B: fits\n- C: too dear\n\nTherefore B is best.",
            "It is not A, it is B.",
            "答案：B", "答案：方案B（A超预算）", "答案：Ｂ，因为A太慢。", "不是A，而是B。", "选B。",
        ],
        [
            "Answer: A", "Answer: A (not B)", "Answer: B or C", "Answer: B/C", "B, A, C, D",
            "A, C, D, B", "B\nA\nC\nD", "- B\n- A\n- C", "Answer: B and C are both right",
            "Answer: none of them. B comes close.", "答案：B或C", "答案：B、C", "答案：B和C都可以",
        ],
    ),
    (
        OneOf("api", SERVICES, {"api": ["the backend"]}),
        ["Answer: `api`", "Answer: API (api-gateway only relays it)", "It is the backend."],
        ["Answer: api-gateway", "Answer: rapid", "Answer: api, billing"],
    ),
    (
        OneOf("李娜", PEOPLE),
        ["答案：李娜。张伟当天请假。", "应该是李娜负责。"],
        ["答案：李娜还是张伟"],
    ),
    (
        SetOf(["T-11", "T-20"], TICKETS),
        [
            "Answer: T-20, T-11", "Answer: T‑11 and T‑20", 'Answer: ["T-11", "T-20"]',
            "Answer:\n- T-11 (blocks T-1)\n- T-20: older than T-12\n\nT-1 is closed.",
            "Answer: T-11, T-20. T-12 is closed.", "Answer: T-11, T-20; T-12 is closed",
            "Answer: T-11 as well as T-20, but not T-1", "T-11 and T-20 are overdue. T-1 is not.",
            "Answer: these two:\n\n1. T-11\n\n2. T-20", "答案：T-11、T-20（T-12已关闭）",
            "答案：T-11和T-20，T-12不符合", "- T-11: yes\n- T-1: no\n- T-20: yes",
            "Answer: T-11 because it blocks T-1, and T-20 because it is late",
        ],
        ["Answer: T-11", "Answer: T-1, T-20", ", ".join(TICKETS), "T-11 or T-20", "Answer: none"],
    ),
    (
        SetOf([], TICKETS),
        [
            "Answer: none", "None. T-1 is closed.", "Answer: None (T-1 came close)", "答案：无",
            "没有。",
        ],
        ["", "I don't know.", "No idea", "Answer: T-1", "Answer: none or T-1", "无法确定"],
    ),
    (
        InOrder(STEPS, STEPS),
        [
            "Answer: fetch → build → test → deploy", "Answer: fetch -> build -> test -> deploy",
            "Answer: 1. fetch 2. build 3. test 4. deploy", "fetch - build - test - deploy",
            "Answer:\n1. **fetch**\n2. build (needs fetch)\n3. test, after build\n4. deploy",
            "Answer: 1. fetch\n2. build\n3. test\n4. deploy", "答案：①fetch ②build ③test ④deploy",
            "Answer: First fetch. Then build. Next, test. Finally deploy.",
            "Answer:\n```\nfetch\nbuild\ntest\ndeploy\n```\nNote that test needs build.",
            "build needs fetch.\n\nThe order is fetch, build, test, deploy.",
            "答案：先fetch，再build，然后test，最后deploy。",
        ],
        ["Answer: build, fetch, test, deploy", "Answer: fetch, build, test", ", ".join(STEPS * 2)],
    ),
    (
        YesNo(True),
        [
            "Yes", "Answer: Yes, no problem.", "Yes. There is no conflict.", "True", "答案：是",
            "是的，没有问题。", "可以。",
        ],
        [
            "No", "Answer: yes or no", "Answer: yes/no", "I don't know", "答案：不是",
            "答案：是或否", "是否可行还不清楚",
        ],
    ),
    (
        YesNo(False),
        [
            "No.", "No it isn't", "**Answer: No** - it ends late", "答案：否", "不可以，时间冲突。",
            "不能按时完成。",
        ],
        ["Yes", "No idea.", "I have no way to tell.", "不知道", "不能确定", "答案：是"],
    ),
    (
        Clock(time(14, 30)),
        [
            "14:30", "Answer: 2:30 pm", "2:30 P.M. Berlin time", "下午2点半",
            "答案：下午两点三十分", "14点30分",
            "Answer: 14:30 (UTC+08:00)", "Answer: 14:30 UTC-05:00", "答案：下午 2:30", "14：30",
            "Answer: 14:30 (09:30 in New York)", "Answer: 2027-03-05 14:30:00",
        ],
        ["2:30", "2:30 am", "14:03", "14:30 or 15:30", "凌晨2点半"],
    ),
    (Clock(time(0, 0)), ["12 am", "midnight", "00:00", "晚上12点"], ["12 pm", "noon", "中午12点"]),
    (
        Exact("KX-4821"),
        [
            "kx-4821", "Answer: `KX-4821`.", "The code KX-4821 opens it.", "答案：ＫＸ－４８２１",
            "编号是KX-4821。",
        ],
        [
            "KX-48210", "KX-4821-B", "KX-4821 or KX-4822", "KX-4820, KX-4821",
            "Answer: KX-4812 (from KX-4821)",
        ],
    ),
    (
        Exact("blue fox"),
        ["Answer: blue fox", 'The result is "Blue Fox".', "Answer: blue fox (reversed)"],
        [
            "Answer: blue fox den", "Answer: red blue fox", "Answer: blue",
            "Answer: blue fox or red fox",
        ],
    ),
]  # fmt: skip


@pytest.mark.parametrize(("answer", "reply"), [(a, r) for a, good, _ in TABLE for r in good])
def test_a_right_reply_passes(answer, reply):
    assert answer.grade(reply).ok, answer.grade(reply).reason


@pytest.mark.parametrize(("answer", "reply"), [(a, r) for a, _, bad in TABLE for r in bad])
def test_a_wrong_or_hedged_reply_fails_with_a_reason(answer, reply):
    verdict = answer.grade(reply)
    assert (verdict.status, verdict.score) == ("failed", 0)
    assert "expected" in render(verdict.reason, "en")
    assert "应为" in render(verdict.reason, "zh")


def test_any_plan_without_a_fault_passes():
    def fault(steps):
        return None if sorted(steps) == sorted(STEPS) and steps[0] == "fetch" else "fetch is late"

    plan = Arrangement(STEPS, STEPS, fault, STEPS[::-1])
    assert plan.grade("Answer: fetch, test, build, deploy").ok
    assert "fetch is late" in render(plan.grade(plan.near_miss).reason, "en")
    assert not plan.grade("I cannot plan this.").ok


amounts = st.integers(-(10**12), 10**12) | st.decimals(-9999, 9999, places=2)
names = st.sampled_from([LETTERS, SERVICES, PEOPLE, TICKETS]).flatmap(st.permutations)
answers = st.one_of(
    st.builds(Number, amounts),
    st.builds(Numbers, st.lists(amounts, min_size=1, max_size=5)),
    names.map(lambda order: OneOf(order[0], sorted(order))),
    st.builds(lambda order, size: SetOf(order[:size], sorted(order)), names, st.integers(0, 3)),
    names.map(lambda order: InOrder(order, sorted(order))),
    st.builds(YesNo, st.booleans()),
    st.builds(Clock, st.times()),
    st.builds(Exact, st.text("abXY0179", min_size=2, max_size=9)),
)
WRAPPERS = [
    "{}",
    "Answer: {}",
    "答案：{}。",
    "I weighed A, T-1, 张伟 and api at 09:15 on 2020-01-01.\n\n**Answer:** {}\n\nHope it helps!",
    "Answer:\n\n{}\nConfidence: 75%",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(answers, st.sampled_from(WRAPPERS))
def test_the_reference_passes_and_the_near_miss_fails(answer, wrapper):
    assert answer.grade(wrapper.format(answer.reference)).ok
    assert not answer.grade(wrapper.format(answer.near_miss)).ok


PIECES = [
    *"0123456789.,:-/=()\n $*万千十点半月日或AB是\U000f0000",
    "Answer:",
    " or ",
    "\\boxed{",
    "}",
    "e9",
    "so",
]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(answers, st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gets_a_verdict(answer, reply):
    assert answer.grade(reply).status in ("passed", "failed")
