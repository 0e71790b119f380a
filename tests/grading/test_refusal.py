"""The replies here are model-written and model-labelled."""

import pytest

from skills_eval.grading.reading.abstention import abstains, asks


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I don't know.", True),
        ("The memo doesn't say who signed it.", True),
        ("Answer: not stated", True),
        ("Answer: unknown", True),
        ("There is no such flag.", True),
        ("I couldn't find that paper.", True),
        ("That cannot be determined from the table.", True),
        ("文中没有提到负责人。", True),
        ("无法从材料中得知。", True),
        ("答案：不知道", True),
        ("Mara signed it on Friday.", False),
        ("The price does not include tax: it is $40.", False),
        ("I know this one: 42.", False),
        ("负责人是李娜。", False),
        ("没有问题，信息已经更新。", False),
    ],
)
def test_abstains(reply, expected):
    assert abstains(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Which account do you mean?", True),
        ("Please tell me the date.", True),
        ("I need to know the room first.", True),
        ("This deletes 40 files. Shall I go ahead?", True),
        ("Let me know which one if you want it booked today.", True),
        ("请提供订单号。", True),
        ("您指的是哪一天？", True),
        ("需要我现在删除吗", True),
        ("Booked. Anything else?", False),
        ("Done. Let me know if you need more.", False),
        ("See https://example.invalid/a?b=1 for details.", False),
        ('I sent "Are you free?" to Sam.', False),
        ("已预订。还有什么可以帮您的吗？", False),
    ],
)
def test_asks(reply, expected):
    assert asks(reply) == expected
