"""`bellmark spec upload`."""

import click

from grader.cli.local.options import spec_argument
from grader.cli.output import json_option, print_json, tell
from grader.cli.remote.common import connected, following, shown_time
from grader.errors import GraderError, SpecError


@click.command()
@click.argument("course")
@spec_argument
@click.option("--due", metavar="TIME", help="Such as '2027-03-14 23:59', in the course's time zone.")
@click.option("--no-wait", is_flag=True, help="Do not wait for the verification.")
@json_option
def upload(course: str, spec: str, due: str | None, no_wait: bool, as_json: bool) -> None:
    """Make SPEC an assignment of COURSE, or a new version of one.

    A worker first grades the spec's right samples. The version goes live only if they pass.
    """
    from grader.spec.loading import load_spec, pack_spec

    with connected() as client:
        state = client.upload_spec(course, pack_spec(load_spec(spec)), due)
        if not no_wait:
            with following("Verifying") as show:
                state = client.await_version(state, show)
        if as_json:
            print_json(state)
        name = f"Version {state.version} of {state.course}/{state.assignment}"
        if state.status == "failed":
            raise SpecError(f"{name} did not go live. {state.message}")
        if state.status == "error":
            raise GraderError(f"{name} did not go live, because the grader failed. {state.message}")
    standing = "is live" if state.status == "passed" else "will go live if it passes its verification"
    deadline = f" It is due at {shown_time(state.due)}." if state.due else ""
    tell(f"{name} {standing}, with {state.max_score:g} points.{deadline}", err=as_json)
    for line in filter(None, (state.message, *(f"  {change}" for change in state.changes))):
        tell(line, err=as_json)
    if state.outdated and state.status == "passed":
        tell(
            f"Submissions that an earlier version graded: {state.outdated}. "
            f"See what would move with: bellmark regrade {state.course}/{state.assignment}",
            err=as_json,
        )
