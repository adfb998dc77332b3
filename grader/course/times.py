"""Times as people in a course type and read them."""

import re
from datetime import UTC, datetime, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import BellmarkError

TYPED_TIME = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]+(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) *(Z|[+-]\d\d(?::?\d\d)?)?)?")


def zone_name(typed: str) -> str:
    if (name := _zones().get(typed.strip().lower())) is None:
        raise BellmarkError(f"{typed!r} is not a time zone. Use a name such as Asia/Singapore or UTC.")
    return name


def read_time(typed: str, zone: str) -> datetime:
    """The moment, in UTC. With no offset it is read in `zone`. A bare date means its last second."""
    parts = TYPED_TIME.fullmatch(typed.strip().upper())
    if parts is None or not "1970" < parts[1] < "9000":
        raise BellmarkError(f"{typed!r} is not a time. Write it like 2027-03-14 23:59.")
    day, hour, rest, offset = parts.groups("")
    try:
        moment = datetime.fromisoformat(f"{day}T{hour:0>2}{rest}{offset}" if hour else f"{day}T23:59:59")
    except ValueError as error:
        raise BellmarkError(f"{typed!r} is not a time: {error}.") from error
    if offset:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    if first.timestamp() > second.timestamp():
        raise BellmarkError(f"There is no {typed} in {zone}: the clocks go forward over it.")
    if first.timestamp() < second.timestamp():
        raise BellmarkError(
            f"{typed} comes twice in {zone}, as the clocks go back. Write {first.isoformat()} or {second.isoformat()}."
        )
    return first.astimezone(UTC)


def local(moment: datetime, zone: str) -> datetime:
    """The moment as the zone's clocks show it. The offset is fixed, so that it still compares as a moment."""
    offset = moment.astimezone(ZoneInfo(zone)).utcoffset()
    assert offset is not None
    return moment.astimezone(timezone(offset))


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}
