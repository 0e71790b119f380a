import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills_eval.inputs.front_matter import read_front_matter

PATH = Path("SKILL.md")


@pytest.mark.parametrize(
    ("text", "fields", "loose"),
    [
        ("\n---\nname: a\n...\nBody", {"name": "a"}, False),
        ("---\n---\nBody", {}, False),
        (
            "---\nuse: when: slow\nos: [linux]\n---\nBody",
            {"use": "when: slow", "os": ["linux"]},
            True,
        ),
        (
            "---\nname: a\ndescription：查天气\n---\nBody",
            {"name": "a", "description": "查天气"},
            True,
        ),
    ],
)
def test_fields_are_read_even_where_yaml_rejects_them(text, fields, loose):
    found = read_front_matter(PATH, text)
    assert (found.fields, found.body, bool(found.yaml_error)) == (fields, "Body", loose)


@pytest.mark.parametrize("text", ["Body", "---\nSome prose\n---\nBody", "---\nname: a\nBody"])
def test_without_front_matter_all_is_body(text):
    assert read_front_matter(PATH, text) == (None, text, "")


@given(st.dictionaries(st.sampled_from(["name", "use-when", "x_1"]), st.text("a:#- [\n")))
def test_one_loose_field_does_not_change_the_others(fields):
    header = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    found = read_front_matter(PATH, f"---\n{header}loose: a: b\n---\nBody")
    assert found.fields == fields | {"loose": "a: b"}
