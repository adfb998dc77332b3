"""`regrade` and `request`."""

import time
from collections.abc import Sequence

import click

from grader.cli.output import json_option, print_json, tell
from grader.cli.progress import Bar
from grader.cli.remote.common import (
    assignment_argument,
    connected,
    message,
    print_data,
    reason_option,
    shown_score,
    shown_time,
)
from grader.client.api import Client, route, submission_route
from grader.client.review import Apply, Regrade, RegradeRequest, Words

LONGEST_PAUSE_SECONDS = 10


@click.command()
@assignment_argument
@click.option("--apply", is_flag=True, help="Put the new results in force. Without it, no score changes.")
@click.option("--no-wait", is_flag=True, help="Start the grading, and come back for the preview.")
@reason_option
@json_option
def regrade(assignment: tuple[str, str], apply: bool, no_wait: bool, reason: str, as_json: bool) -> None:
    """Grade earlier submissions by the live spec, and show whose score would move.

    Stored evidence is reused where a run has not changed, and marks are kept.
    """
    with connected() as client:
        state = client.about(Regrade, "POST", assignment, "regrade")
        if not no_wait:
            state = _finished(client, assignment, state)
        if apply:
            change = message(Apply, version=state.version, reason=reason)
            state = client.about(Regrade, "POST", assignment, "regrade", "apply", message=change)
    if as_json or state.moves:
        rows = ((m.id, m.name, m.assignment, shown_score(m.before), shown_score(m.after)) for m in state.moves)
        print_data(state, as_json, ("id", "name", "assignment", "before", "after"), rows)
    tell(_summary(state), err=as_json)
    if state.failed:
        tell(f"The grader failed on {state.failed}, which keep their old results. See `bellmark status` and `retry`.")
        raise SystemExit(1)


@click.group()
def request() -> None:
    """Ask for a regrade, or answer such a request."""


@request.command()
@click.argument("submission_id", metavar="ID")
@click.argument("text")
@json_option
def new(submission_id: str, text: str, as_json: bool) -> None:
    """Ask staff to look again at your submission ID. In TEXT, say which check you mean, and why."""
    _send(submission_route(submission_id, "requests"), text, as_json)


@request.command()
@click.argument("number", type=int)
@click.argument("text")
@json_option
def answer(number: int, text: str, as_json: bool) -> None:
    """Close a request with an answer, which the student reads at once. To change points, use `mark set`."""
    _send(route("requests", number, "answer"), text, as_json)


@request.command("list")
@assignment_argument
@json_option
def list_requests(assignment: tuple[str, str], as_json: bool) -> None:
    """List requests and their answers. A student sees their own."""
    with connected() as client:
        print_requests(client.about(list[RegradeRequest], "GET", assignment, "requests"), as_json)


def print_requests(requests: Sequence[RegradeRequest], as_json: bool) -> None:
    if as_json:
        print_json(requests)
        return
    if not requests:
        tell("No requests.", err=False)
    for each in requests:
        when = shown_time(each.asked_at)
        tell(f"Request {each.id} of {each.student}, about {each.submission_id}, {when}", err=False)
        tell(f"  Asked   {each.text}", err=False)
        tell(f"  Answer  {each.answer or '(none yet)'}", err=False)


def _send(path: str, text: str, as_json: bool) -> None:
    with connected() as client:
        sent = client.call(RegradeRequest, "POST", path, message=message(Words, text=text))
    if as_json:
        print_json(sent)
    else:
        print_requests([sent], as_json=False)


def _finished(client: Client, assignment: tuple[str, str], state: Regrade) -> Regrade:
    pause = 0.1
    with Bar("Regrading") as bar:
        while state.waiting or state.unstarted:
            done = state.outdated - state.waiting
            bar.show(done, state.outdated, otherwise=f"Regrading: {done} of {state.outdated} submissions.")
            pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)
            time.sleep(pause)
            state = client.about(Regrade, "POST" if state.unstarted else "GET", assignment, "regrade")
    return state


def _summary(state: Regrade) -> str:
    if not state.outdated:
        return f"Version {state.version} has graded every submission, so there is nothing to do."
    if state.waiting:
        return f"{state.waiting} of {state.outdated} submissions are waiting. Run this again for the preview."
    if state.applied:
        return f"Version {state.version} is applied. Scores that moved: {len(state.moves)}."
    return f"Scores that would move: {len(state.moves)}. Nothing has changed yet: add --apply."
