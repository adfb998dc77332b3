"""Handing in a Canvas or Moodle bulk download. It is split here, so no upload is larger than one student's."""

import hashlib
from collections.abc import Sequence

from grader.cli.output import tell
from grader.cli.progress import with_progress
from grader.cli.remote.common import message, print_data
from grader.client.api import Client, route
from grader.client.connection import RefusedError
from grader.client.terms import BulkOwners, BulkRow
from grader.intake.bulk import BulkEntry


def submit_bulk(
    client: Client,
    assignment: tuple[str, str],
    entries: Sequence[BulkEntry],
    at: str | None,
    reason: str,
    as_json: bool,
) -> None:
    course = assignment[0]
    owners = [{"system": e.system, "external_id": e.external_id, "name": e.person_name} for e in entries]
    path, asked = route("courses", course, "bulk-owners"), message(BulkOwners, owners=owners)
    matches = client.call(list[BulkRow], "POST", path, course=course, message=asked)
    rows = [
        _submit(client, assignment, entry, row, at, reason)
        for entry, row in with_progress(zip(entries, matches, strict=True), len(entries), "Handing in")
    ]
    cells = ((row.owner, row.id, row.submission_id, row.problem or "late" * row.late) for row in rows)
    print_data(rows, as_json, ("in the download", "id", "submission", "note"), cells)
    taken = sum(row.submission_id is not None for row in rows)
    tell(f"Handed in {taken} of {len(rows)}. Follow the grading with: bellmark overview {'/'.join(assignment)}")
    if at is None and any(row.late for row in rows):
        tell("The download does not say how late the late ones were, so each counts as one day late.")
    if taken < len(rows):
        raise SystemExit(1)


def _submit(
    client: Client, assignment: tuple[str, str], entry: BulkEntry, row: BulkRow, at: str | None, reason: str
) -> BulkRow:
    if entry.problem or row.id is None:
        return row.model_copy(update={"problem": entry.problem or row.problem})
    when = at or ("late" if entry.late else "due")
    # The same download again makes no second attempt.
    key = hashlib.sha256(ascii((row.id, when)).encode() + entry.archive).hexdigest()
    why = reason or f"From a {entry.system.title()} bulk download."
    try:
        state = client.submit(
            *assignment, entry.archive_name[-255:], entry.archive, key=key, student=row.id, reason=why, at=when
        )
    except RefusedError as refusal:
        return row.model_copy(update={"problem": str(refusal)})
    problem = state.report.message if state.report.status == "rejected" else ""
    return row.model_copy(update={"submission_id": state.receipt.id, "late": state.receipt.late, "problem": problem})
