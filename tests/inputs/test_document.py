import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.inputs.document import parse_json, parse_yaml
from skills_eval.inputs.files import read_text
from skills_eval.model.errors import InputError

FILE = Path("f.yaml")
WORDS = st.text(st.characters(categories=("L", "N", "P", "Zs")), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@given(VALUES)
def test_json_read_as_yaml_is_the_same_value(value):
    assert parse_yaml(FILE, json.dumps(value, ensure_ascii=False)).data == value


@given(st.text("ab:-[]{}&*!|>'\"#,? \n\t1.<", max_size=40))
def test_any_text_loads_or_gets_an_input_error(text):
    for parse in (parse_yaml, parse_json):
        try:
            assert parse(FILE, text).line([]) == 1
        except InputError as error:
            assert str(error).startswith("f.yaml, line ")


@pytest.mark.parametrize("typed", ["no", "007", "12:30", "2027-01-02", "0x1F", "1_000", "1.10"])
def test_a_value_means_what_was_typed(typed):
    assert parse_yaml(FILE, f"v: {typed}", verbatim=frozenset("v")).data == {"v": typed}


def test_anchors_and_merges_agree_with_pyyaml():
    text = "base: &b {x: 1, y: [2.5]}\nmore:\n  x: 3\n  <<: *b\nsame: *b\n"
    assert parse_yaml(FILE, text).data == yaml.safe_load(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\nb: 2\na: 3", "line 3.*appears twice"),
        ("[" * 100_000, "nested deeper|nesting depth"),
        ("a: &a [*a]", "no earlier anchor"),
        ("a: 1\n---\nb: 2", "line 3.*second document"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expand",
        ),
    ],
    ids=["duplicate", "deep", "cycle", "two", "bomb"],
)
def test_refusals_name_the_cause(text, said):
    with pytest.raises(InputError, match=said):
        parse_yaml(FILE, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_chinese_is_read_as_any_editor_saves_it(tmp_path, encoding):
    (tmp_path / "f").write_bytes("问题,答案\r\n中国的首都是哪里？,北京\r\n".encode(encoding))
    assert read_text(tmp_path / "f") == "问题,答案\n中国的首都是哪里？,北京\n"


@pytest.mark.parametrize(("word", "encoding"), [("北京", "gbk"), ("Zürich café", "cp1252")])
def test_one_foreign_word_among_english_is_read_right(tmp_path, word, encoding):
    text = f"id,input,expected\n1,What is the name of this city in its own language?,{word}\n"
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f") == text


@given(st.text(st.characters(categories=("L", "N", "P", "S", "Zs")), min_size=1))
def test_valid_utf8_is_never_read_as_something_else(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "utf8.txt"
    path.write_bytes(text.encode())
    assert read_text(path) == text


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(300 * 2**20)
    with pytest.raises(InputError, match="larger than 256 MB"):
        read_text(tmp_path / "big")


@pytest.mark.parametrize(
    ("encoding", "row"),
    [
        ("cp1252", "Nenne die Größe,Größe"),
        ("cp1252", "How much is it?,€5 – it’s “cheap”"),
        ("cp1252", "Répétez le mot «\xa0été\xa0» à voix haute,déjà vu"),
        ("big5", "臺灣的首都是哪裡？,臺北"),
        ("cp932", "日本の首都はどこですか,東京"),
        ("cp1251", "Какая столица России?,Москва"),
        ("gbk", "你好,是"),
        ("gbk", "Which word must the agent never say to a customer?,密码"),
        ("gb18030", "请回复😀表情,好的😀"),
    ],
)
@pytest.mark.parametrize("rows_before", [0, 30_000])
def test_a_spreadsheets_code_page_is_read_right(tmp_path, encoding, row, rows_before):
    text = "input,not_contains\n" + "Say hello,bye\n" * rows_before + row + "\n"
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f") == text


def test_utf8_wins_over_a_charset_that_the_text_names(tmp_path):
    text = '# coding: gbk\n<meta charset="big5">北京 +AGE- ~{<:Ky~}'
    (tmp_path / "f").write_bytes(text.encode())
    assert read_text(tmp_path / "f") == text


def test_a_binary_file_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read_text(tmp_path / "f")


@pytest.mark.parametrize(
    "line",
    [
        "input: order #4417 today?",
        "input: 订单 #4417 到了吗",
        "input: join #general",
        "input: Where is order # 4417",
        "input: Press the # key",
        "value: #ff0000",
        "follow_ups:\n  - And ticket #12?",
    ],
)
def test_a_value_cut_by_a_comment_is_refused(line):
    with pytest.raises(InputError, match=r"line [23]: ` #` begins a comment.*in quotes"):
        parse_yaml(FILE, f"id: 北京😀\n{line}\n")


@pytest.mark.parametrize(
    "line",
    [
        "value: 14  # days",
        "value: 14 #days",
        "expected: Paris # the capital",
        "input: What is 2 + 2? # easy?",
        "input: Say hello  #greeting",
        "input: 'order #4417' #quoted",
        "input: C# or F#?",
        "input: |\n  order #4417",
        "lang: zh #中文",
        "agent: #mine\n  spec: none",
    ],
)
def test_an_ordinary_comment_is_a_comment(line):
    assert parse_yaml(FILE, line).data == yaml.safe_load(line)


@pytest.mark.parametrize(
    "value",
    ["!include x.yaml", "!ENV [A]", "!!python/name:os.system", "!!binary aGk=", "!x {a: 1}"],
)
def test_a_tag_is_refused_by_name(value):
    with pytest.raises(InputError, match=f"line 2: the tag `{value.split()[0]}` is not supported"):
        parse_yaml(FILE, f"a: !!str 1\nb: {value}")


def test_nesting_through_blocks_or_aliases_is_limited():
    chained = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
    for text in ("- " * 100_000 + "x", chained):
        with pytest.raises(InputError, match=r"nested deeper|nesting depth"):
            parse_yaml(FILE, text)


def test_a_repeated_json_key_is_named_with_its_line():
    text = '[{"_comment": "a", "_comment": "\\ud83d\\ude00"},\n\t{"checks": [],\n\t"checks": [1]}]'
    with pytest.raises(InputError, match=r"line 3, at \[1\].checks: the key `checks` appears twi"):
        parse_json(FILE, text)


@given(WORDS, VALUES, VALUES, st.booleans())
def test_any_repeated_json_key_is_refused(key, first, second, escaped):
    key, first, second = (json.dumps(part, ensure_ascii=escaped) for part in (key, first, second))
    assert parse_json(FILE, f"[{{{key}: {first}}}, {{{key}: {second}}}]").data
    with pytest.raises(InputError, match="appears twice"):
        parse_json(FILE, f"[{{{key}: {first}, {key}: {second}}}]")
