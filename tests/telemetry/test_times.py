from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills_eval.traces.times import parse_time

MOMENT = datetime(2026, 12, 3, 1, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2026-12-03T01:30:00Z",
        " 2026-12-03t01:30:00.000z ",
        "2026-12-03 01:30 UTC",
        "2026-12-03 09:30:00 +0800",
        "2026-12-03T09:30:00.000000000+08:00",
        "2026-12-03T09:30",
        "2026/12/3 9:30",
        "2026年12月3日 9:30:00",
        "20261203093000",
        "20261203T013000Z",
        str(int(MOMENT.timestamp())),
        str(MOMENT.timestamp()),
        str(int(MOMENT.timestamp() * 1000)),
    ],
)
def test_spellings_of_one_moment(text, in_shanghai):
    assert parse_time(text) == MOMENT


@pytest.mark.parametrize("text", ["2026-12-03", "20261203", "2026.12.3"])
def test_a_date_is_local_midnight(text, in_shanghai):
    assert parse_time(text) == datetime(2026, 12, 2, 16, tzinfo=UTC)


@pytest.mark.parametrize("text", ["", "2026", "nan", "-1", "01/02/2026", "2026-13-01", "today"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="is not a time"):
        parse_time(text)


@settings(derandomize=True, deadline=None)
@given(st.datetimes(datetime(1990, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)))
def test_round_trip(moment):
    assert parse_time(moment.isoformat()) == moment
    assert parse_time(str(int(moment.timestamp()))) == moment.replace(microsecond=0)


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789-/:.TZ+ 年月", max_size=26))
def test_any_text_is_a_time_or_a_value_error(text):
    with suppress(ValueError):
        assert parse_time(text).tzinfo is UTC
