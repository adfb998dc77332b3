"""The arithmetic of late work. A day is one by the course's clocks, so it may last 23 or 25 hours."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    grace_days: int = 0  # that were spent
    penalty: float = 0  # percent

    def applied_to(self, score: float) -> float:
        """In decimals, so that half a hundredth goes up as it does on paper."""
        if not self.penalty:
            return score
        kept = Decimal(str(score)) * (100 - Decimal(str(self.penalty))) / 100
        return float(kept.quantize(Decimal("0.01"), ROUND_HALF_UP))


def days_after(moment: datetime, days: int, zone: str) -> datetime:
    """The same time of day, later. Where the clocks skip or repeat it, the later reading."""
    if not days:
        return moment
    wall = moment.astimezone(ZoneInfo(zone)) + timedelta(days=days)
    return max(wall.replace(fold=fold).astimezone(UTC) for fold in (0, 1))


def days_late(arrived_at: datetime, due_at: datetime | None, zone: str) -> int:
    """Each day that has begun counts."""
    if due_at is None or arrived_at <= due_at:
        return 0
    days = max(1, (arrived_at - due_at).days - 1)
    while days_after(due_at, days, zone) < arrived_at:
        days += 1
    return days


def lateness(days: int, penalty_a_day: float, grace_at_hand: int) -> Lateness:
    """Grace days cover the first days. None is spent where it would save nothing."""
    spent = min(days, grace_at_hand)
    penalty = min(100, round((days - spent) * penalty_a_day, 6))
    return Lateness(days, spent if penalty_a_day and penalty < 100 else 0, penalty)
