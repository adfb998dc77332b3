"""The marking form. Each item carries what its marker saw, so that only what they changed is sent."""

from dataclasses import dataclass

from grader.client.review import Comment, Marking, NewMark, Sheet, SheetItem
from grader.report.text import number
from grader.web.pages.visits import Visit, checked


@dataclass(frozen=True)
class Entry:
    points: str  # or "yes" or "no", for an item that has none of its own
    comment: str


@dataclass(frozen=True)
class Row:
    item: SheetItem
    stored: Entry
    shown: Entry  # what was typed, if that could not be saved
    clashes: bool  # someone changed it while this marker did
    comments: list[Comment]

    @property
    def is_prominent(self) -> bool:
        """What the grader has decided stays folded away, until a person has had a hand in it."""
        return self.item.for_a_person or self.item.marked_by is not None or self.shown != self.stored


def rows(sheet: Sheet, visit: Visit) -> list[Row]:
    changes, made = _changes(visit), []
    for item in sheet.items:
        stored = _stored(item)
        seen, typed = changes.get(item.check, (stored, stored))
        comments = [comment for comment in sheet.comments if comment.check == item.check]
        made.append(Row(item, stored, typed, stored not in (seen, typed), comments))
    return made


def marking_in(visit: Visit) -> Marking | None:
    """None if nothing was changed."""
    marks = [_new_mark(check, typed) for check, (_, typed) in _changes(visit).items()]
    fields = {"marks": marks, "revision": visit.typed("revision"), "anyway": bool(visit.typed("anyway"))}
    return checked(Marking, "In the form", **fields) if marks else None


def _changes(visit: Visit) -> dict[str, tuple[Entry, Entry]]:
    """By check: what the marker saw, and what they made of it."""

    def entry(prefix: str, check: str) -> Entry:
        return Entry(visit.typed(f"{prefix}points:{check}"), visit.typed(f"{prefix}comment:{check}"))

    checks = [field.removeprefix("seen-points:") for field in visit.form if field.startswith("seen-points:")]
    both = {check: (entry("seen-", check), entry("", check)) for check in checks}
    return {check: (seen, typed) for check, (seen, typed) in both.items() if seen != typed}


def _new_mark(check: str, typed: Entry) -> NewMark:
    fields: dict[str, object] = {"clear": not typed.comment}
    if typed.points in ("yes", "no"):
        fields = {"accepted": typed.points == "yes"}
    elif typed.points:
        fields = {"score": typed.points}
    return checked(NewMark, f"In {check}", check=check, comment=typed.comment, **fields)


def _stored(item: SheetItem) -> Entry:
    # Withdrawn points read as 0, which must not be saved as if a person had given it.
    if item.marked_by is None or item.status == "skipped":
        return Entry("", item.comment)
    return Entry(number(item.score) if item.max_score else "yes" if item.status == "passed" else "no", item.comment)
