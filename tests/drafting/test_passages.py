from hypothesis import given
from hypothesis import strategies as st

from skills_eval.drafting.passages import split_passages

TEXT = """\
# 家人
- 妻子：林芳
  - 生日 3 月 9 日，
    喜欢百合。
---
## Deploys
Never deploy
on a Friday.
Use this command:

```sh
# not a heading

- make ship
```
| host | port |
|---|---|
| db | 5433 |
1、先备份
"""


def test_each_item_sentence_and_row_is_a_passage_under_its_headings():
    lines = TEXT.splitlines()
    found = [(each.context[-1], each.text(lines)) for each in split_passages(lines)]
    assert found == [
        ("家人", "妻子：林芳"),
        ("- 妻子：林芳", "生日 3 月 9 日，\n    喜欢百合。"),
        ("Deploys", "Never deploy\non a Friday."),
        ("Deploys", "Use this command:\n\n```sh\n# not a heading\n\n- make ship\n```"),
        ("Deploys", "| host | port |"),
        ("Deploys", "| db | 5433 |"),
        ("Deploys", "先备份"),
    ]


@given(
    st.lists(st.sampled_from(["", " ", "# H", "- a", "  - a", "  a", "a.", "```", "| a |", "---"]))
)
def test_every_line_of_text_is_in_exactly_one_passage(lines):
    covered = [n for each in split_passages(lines) for n in range(each.start, each.end)]
    assert covered == sorted(set(covered))
    assert {n for n, line in enumerate(lines) if "a" in line} <= set(covered)
