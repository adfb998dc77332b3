from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.course.lateness import days_after, days_late, lateness
from grader.course.times import read_time, spoken
from grader.errors import BellmarkError

# Lord Howe moves by half an hour, and Santiago at midnight. The due times fall in the weeks when clocks change.
zones = st.sampled_from(
    ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Asia/Kolkata"]
)
weeks = st.sampled_from(
    [datetime(2027, month, day, tzinfo=UTC) for month, day in ((3, 10), (3, 25), (10, 1), (10, 28))]
)
dues = st.builds(lambda week, minutes: week + timedelta(minutes=minutes), weeks, st.integers(0, 12 * 24 * 60))
delays = st.integers(-3600, 15 * 86_400).map(lambda seconds: timedelta(seconds=seconds))
days, rates = st.integers(0, 30), st.integers(0, 1000).map(lambda tenths: tenths / 10)


@given(dues, delays, zones)
def test_days_late_are_those_on_the_calendar(due, delay, zone):
    walls = [moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None) for moment in (due, due + delay)]
    on_the_wall = (walls[1].date() - walls[0].date()).days + (walls[1].time() > walls[0].time())
    expected, found = max(on_the_wall, 1) if delay > timedelta() else 0, days_late(due + delay, due, zone)
    moment, hours = (due + delay).astimezone(ZoneInfo(zone)), timedelta(hours=2)
    near_a_change = len({(due + delay + shift).astimezone(moment.tzinfo).utcoffset() for shift in (-hours, hours)}) > 1
    assert found == expected or (near_a_change and found == expected - 1)


@given(dues, days, zones)
def test_a_day_ends_on_its_last_instant(due, count, zone):
    end = days_after(due, count, zone)
    assert days_late(end, due, zone) == count
    assert days_late(end + timedelta(microseconds=1), due, zone) == count + 1
    assert abs(end - due - timedelta(days=count)) <= timedelta(hours=1)


@given(days, rates, days, st.integers(0, 20_000))
def test_penalty_and_grace(late, rate, grace, hundredths):
    score, cost = hundredths / 100, lateness(late, rate, grace)
    exact = Fraction(hundredths) * max(0, 1 - Fraction(str(rate)) * max(0, late - grace) / 100)
    assert cost.applied_to(score) == int(exact + Fraction(1, 2)) / 100
    assert 0 <= cost.grace_days <= min(late, grace)
    assert lateness(late, rate, cost.grace_days) == cost  # it spent all that it needed
    if cost.grace_days:
        assert lateness(late, rate, cost.grace_days - 1).penalty > cost.penalty  # and no more
    assert lateness(late + 1, rate, grace).penalty >= cost.penalty >= lateness(late, rate, grace + 1).penalty


@given(dues, zones | st.timezone_keys())
def test_a_time_in_a_message_can_be_typed_back(moment, zone):
    assert read_time(spoken(moment, zone), zone) == moment


@pytest.mark.parametrize(
    "typed",
    [
        "2027-03-14 23:59",
        "2027/3/14 23:59:00",
        "14.03.2027, 23.59",
        "14/03/2027 23h59",
        "3/14/2027 11:59 PM",
        "Mar 14, 2027 at 11:59\u202fp.m.",
        "Sunday, 14th of March 2027 11:59pm",
        "14-Mar-2027 23:59 CET",
        "\ufeff2027\u201303\u201314\u00a023:59\r\n",
        "\uff12\uff10\uff12\uff17-03-14 23\uff1a59",
        "2027-03-14 22:59 UTC",
        "2027-03-15 06:59 GMT+8",
        "2027-03-14T17:59:00-0500",
        "2027-03-15 06:59 (Asia/Singapore)",
    ],
)
def test_times_as_people_type_them(typed):
    assert read_time(typed, "Europe/Berlin") == datetime(2027, 3, 14, 22, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2027-03-14 12am", "2027-03-13 23:00"),
        ("2027-03-14 noon", "2027-03-14 11:00"),
        ("2027-03-14 24:00", "2027-03-14 23:00"),
        ("03.04.2027", "2027-04-03 21:59:59"),
        ("3 Sept 2027 5pm", "2027-09-03 15:00"),
        ("3 September 2027 5pm", "2027-09-03 15:00"),
        ("2027-10-31 02:30 CEST", "2027-10-31 00:30"),
        ("2027-10-31 02:30 CET", "2027-10-31 01:30"),
    ],
)
def test_times_that_are_easily_misread(typed, utc):
    assert read_time(typed, "Europe/Berlin") == datetime.fromisoformat(f"{utc}Z")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2027 10:00", "could be 2027-03-04 or 2027-04-03"),
        ("Friday 14 March 2027", "is a Sunday"),
        ("2027-03-14 midnight", "start of that day or its end"),
        ("2027-03-14 23:59 EST", "clocks show CET"),
        ("2027-07-14 23:59 CET", "clocks show CEST"),
        ("2027-03-14 13pm", "no clock"),
        ("2027-03-14 23:59+25", "no zone"),
        ("14 March", "not a time"),
        ("14.03.27", "not a time"),
        ("2027-03-14 5", "not a time"),
        ("", "not a time"),
    ],
)
def test_a_time_is_never_guessed(typed, cause):
    with pytest.raises(BellmarkError, match=cause):
        read_time(typed, "Europe/Berlin")


@given(st.text("0123456789-/.:+ TZapm", max_size=30) | st.text(max_size=30))
def test_any_text_gives_a_time_or_a_reason(typed):
    try:
        assert read_time(f"2027-{typed}", "Europe/Berlin").year in (2026, 2027, 2028)
    except BellmarkError as error:
        assert "Write" in str(error) or "time" in str(error) or "clocks" in str(error)
