"""Times as people in a course type and read them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import BellmarkError

EXAMPLE = "Write it like 2027-03-14 23:59."
# What comes with a time that is pasted from a page: its dashes, and marks that cannot be seen.
PASTED = dict.fromkeys((*range(0x2010, 0x2016), 0x2212), "-") | dict.fromkeys((0xFEFF, *range(0x200B, 0x2010)), "")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
CLOCK = re.compile(
    r"(?:,? (?:at |@ ?)?|(?<=\d)t)(?P<hour>\d\d?)(?=[:.h]\d\d(?!\d)| ?[ap]\.?m\b)"
    r"(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?)?(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r" ?\(?(?P<zone>[a-z+-][\w/:+-]*)?\)?$"
)
OFFSET = re.compile(r"(?=.)(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?")


def zone_name(typed: str) -> str:
    if (name := _zones().get(typed.strip().lower())) is None:
        raise BellmarkError(f"{typed!r} is not a time zone. Use a name such as Asia/Singapore or UTC.")
    return name


def read_time(typed: str, zone: str) -> datetime:
    """The moment, in UTC. With no offset it is read in `zone`. A bare date means its last second."""
    text = " ".join(unicodedata.normalize("NFKC", typed[:100]).translate(PASTED).lower().split())
    if text == "now":
        return datetime.now(UTC)
    if "midnight" in text:
        raise BellmarkError(f"{typed!r} could be the start of that day or its end. Write 23:59 or 00:00.")
    clock = CLOCK.search(text.replace("noon", "12:00"))
    day = _day(typed, text[: clock.start()] if clock else text)
    wall = datetime.combine(day, time()) + (_since_midnight(typed, clock) if clock else timedelta(seconds=86_399))
    named = (clock and clock["zone"]) or ""
    if offset := OFFSET.fullmatch(named):
        return _at_offset(typed, wall, offset)
    clocks = ZoneInfo(zone_name(named) if "/" in named else zone)
    first, second = (wall.replace(tzinfo=clocks, fold=fold) for fold in (0, 1))
    if first.timestamp() > second.timestamp():
        raise BellmarkError(f"There is no {typed} in {first.tzinfo}: the clocks go forward over it.")
    # An abbreviation means different things around the world, so only the zone's own is taken.
    fitting = [each for each in (first, second) if named in ("", str(each.tzname()).lower(), str(each.tzinfo).lower())]
    if not fitting:
        raise BellmarkError(
            f"{typed!r} ends in {named!r}, but the course's clocks show {first.tzname()} then. "
            "Leave it out, or give an offset such as +08:00."
        )
    if fitting[0].timestamp() < fitting[-1].timestamp():
        raise BellmarkError(
            f"{typed} comes twice in {first.tzinfo}, as the clocks go back. "
            f"Write {first.isoformat()} or {second.isoformat()}."
        )
    return fitting[0].astimezone(UTC)


def spoken(moment: datetime, zone: str) -> str:
    """For a sentence. It reads back as the same moment, to the second."""
    return moment.astimezone(ZoneInfo(zone)).strftime("%a %Y-%m-%d %H:%M:%S %Z").replace(":00 ", " ")


def local(moment: datetime, zone: str) -> datetime:
    """The moment as the zone's clocks show it. The offset is fixed, so that it still compares as a moment."""
    offset = moment.astimezone(ZoneInfo(zone)).utcoffset()
    assert offset is not None
    return moment.astimezone(timezone(offset))


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _day(typed: str, text: str) -> date:
    words = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", " ", text))
    weekday = words.pop(0) if words and len(words[0]) >= 3 and any(d.startswith(words[0]) for d in WEEKDAYS) else ""
    joined, days = " ".join(words).replace("sept ", "sep "), set()
    for form in DATE_FORMS:
        # With full stops, every country that writes a date so puts the day first.
        if form != "%m %d %Y" or "." not in text:
            with suppress(ValueError):
                days.add(datetime.strptime(joined, form).date())
    days = {day for day in days if 1971 <= day.year < 9000}
    if not days or not re.fullmatch(r"[a-z\d ,./-]*", text):
        raise BellmarkError(f"{typed!r} is not a time. {EXAMPLE}")
    if len(days) > 1:
        raise BellmarkError(f"{typed!r} could be {' or '.join(map(str, sorted(days)))}. {EXAMPLE}")
    day = days.pop()
    if not WEEKDAYS[day.weekday()].startswith(weekday):
        raise BellmarkError(f"{typed!r} is not a time: {day} is a {WEEKDAYS[day.weekday()].title()}.")
    return day


def _since_midnight(typed: str, clock: re.Match[str]) -> timedelta:
    hour, minute, second = int(clock["hour"]), int(clock["minute"] or 0), float(clock["second"] or 0)
    is_sound = minute < 60 and second < 60 and (hour < 24 or (hour, minute, second) == (24, 0, 0))
    if not is_sound or (clock["half"] and not 1 <= hour <= 12):
        raise BellmarkError(f"{typed!r} is not a time: no clock shows that. {EXAMPLE}")
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _at_offset(typed: str, wall: datetime, offset: re.Match[str]) -> datetime:
    hours, minutes = int(offset["hours"] or 0), int(offset["minutes"] or 0)
    if hours > 14 or minutes > 59:
        raise BellmarkError(f"{typed!r} is not a time: no zone has that offset.")
    ahead = timedelta(hours=hours, minutes=minutes) * (-1 if offset["sign"] == "-" else 1)
    return (wall - ahead).replace(tzinfo=UTC)
