import json
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct

from skills_eval.traces import json_list
from skills_eval.traces.damage import Damage, Unreadable
from skills_eval.traces.json_lines import read_lines
from skills_eval.traces.json_list import read_list


class Item(Struct):
    n: int


def read(text, piece=64):
    with (
        TemporaryDirectory() as folder,
        patch.object(json_list, "PIECE", 4 * piece),
    ):
        damage = Damage(Path(folder, "list.json"))
        damage.path.write_text(text)
        batches = read_list(damage.path, Item, ["records"], damage)
        return [item.n for batch in batches for item in batch], damage


# Values that look like the place where one record ends and the next begins.
DECOYS = st.recursive(
    st.sampled_from(
        ['},{"n"', "]", "\\", "\ud83d", "\ude00", "😀", "NaN,", "文" * 600, None, float("nan"), 7]
    ),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["n", "records"]), inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(DECOYS), DECOYS, st.sampled_from([None, 2]), st.booleans(), st.integers(40, 900))
def test_any_valid_list_is_read_whole(extras, before, indent, bare, piece):
    records = [{"n": n, "extra": extra} for n, extra in enumerate(extras)]
    document = records if bare else {"meta": before, "records": records, "after": [{"n": -1}]}
    found, damage = read(json.dumps(document, indent=indent), piece)
    assert found == list(range(len(extras)))
    assert not (damage.skipped or damage.problem)


@pytest.mark.parametrize("indent", [None, 2])
def test_regular_records_do_not_go_through_ijson(indent):
    records = [{"n": n, "inner": [{"k": 1}, {"k": '},{"n"'}]} for n in range(2000)]
    with patch.object(json_list, "_typed", wraps=json_list._typed) as slow:
        found, _ = read(json.dumps({"meta": [{"n": -1}], "records": records}, indent=indent))
    assert found == list(range(2000))
    assert sum(len(call.args[0]) for call in slow.call_args_list) < 10


@pytest.mark.parametrize("form", ['{"records": [], "other": %s}', "[%s]", '{"records": [%s]}'])
def test_another_list_is_not_taken_for_it(form):
    assert read(form % json.dumps([{"n": n} for n in range(200)]))[0] == []


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 1500))
def test_a_torn_list_gives_its_whole_records_and_says_so(length):
    text = json.dumps([{"n": n, "pad": "x"} for n in range(80)])[:length]
    found, damage = read(text)
    assert found == list(range(text.count("}")))
    assert damage.skipped or damage.problem


@pytest.mark.parametrize(
    "odd", ['{"n": NaN}', '{"n": "x\t"}', "null", '{"n": 1.5}', '{"n": -Infinity}', "[[]]"]
)
@pytest.mark.parametrize("place", [0, 25, 49])
def test_one_odd_record_costs_itself_only(odd, place):
    rows = [odd if n == place else json.dumps({"n": n}) for n in range(50)]
    found, damage = read("[" + ",\n".join(rows) + "]")
    assert found == [n for n in range(50) if n != place]
    assert (damage.skipped, damage.first.values) == (1, {"number": place + 1})


@pytest.mark.parametrize("odd", ['{"n": oops}', '{"n": "x', "\0\0"])
@pytest.mark.parametrize("place", [0, 25, 49])
def test_a_syntax_error_ends_the_list_and_its_place_is_named(odd, place):
    rows = [odd if n == place else json.dumps({"n": n}) for n in range(50)]
    found, damage = read("[" + ",\n".join(rows) + "]")
    assert found == list(range(place))
    assert damage.problem.values == {"count": place}


@pytest.mark.parametrize(
    "text",
    [
        "",
        pytest.param("[" * 10**6, id="deep lists"),
        pytest.param("[" + '{"a": ' * 10**5, id="deep objects"),
        "hello",
        "7",
        '{"other": []}',
        '{"records": 3}',
    ],
)
def test_a_file_without_the_list(text):
    with pytest.raises(Unreadable):
        read(text, piece=2**15)


def test_memory_does_not_grow_with_the_file(tmp_path):
    path = tmp_path / "log.json"
    path.write_text(json.dumps([{"n": n, "pad": "x" * 500} for n in range(30_000)]))
    tracemalloc.start()
    count = sum(map(len, read_list(path, Item, ["records"], Damage(path))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 30_000
    assert peak < path.stat().st_size / 8


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.booleans()), DECOYS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_lines_are_read_past_damaged_ones(tmp_path_factory, whole, extra, encoding):
    lines = [json.dumps({"n": n, "x": extra})[: None if ok else -1] for n, ok in enumerate(whole)]
    path = tmp_path_factory.getbasetemp() / "lines.jsonl"
    path.write_bytes("\r\n".join(lines).encode(encoding))
    damage = Damage(path)
    found = [item.n for batch in read_lines(path, Item, damage) for item in batch]
    assert found == [n for n, ok in enumerate(whole) if ok]
    assert damage.skipped == whole.count(False)
    if damage.skipped:
        assert damage.first.values == {"number": whole.index(False) + 1}
