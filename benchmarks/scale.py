"""Every API route, page and command with 300 and with 3,000 students: `python -m benchmarks.scale`.

Both classes have ten attempts a student, with real reports, and are half marked. The servers and the commands run in
this process, so no start-up time flatters a ratio. Pictures and the pairs page's comparison are timed once they are
kept; `similar` shows what the comparison itself takes. Memory is how far the process grows during a step.

It exits with 1 if a page takes over three times as long, or if any step's time or memory grows faster than the class.
"""

import argparse
import ctypes
import gc
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import click
import httpx
from click.testing import CliRunner
from fastapi.routing import iter_route_contexts
from sqlalchemy import insert, select, update

from benchmarks import scale_steps
from benchmarks.scale_steps import ASSIGNMENT_NAME, Ask, Step
from benchmarks.seeded_class import COURSE, Material, enrol, graded_samples, play
from grader.cli import main as bellmark
from grader.course import assignments
from grader.course.access import ADMIN
from grader.course.broker import Broker
from grader.course.database import Database
from grader.course.schema import migrate
from grader.course.tables import Grading, Job
from grader.intake.zips import write_zip
from grader.runs.lab import Lab
from grader.spec.loading import load_spec
from grader.web.app import create_app
from grader.web.context import Service
from grader.web.limits import Limiter, Rates
from tests.pages.support import serving
from tests.service.support import Postgres, Redis, Served

SIZES, ATTEMPTS = (300, 3000), 10
MOST_FOR_A_PAGE = 3
NOISE = 1.5  # a time that grows in step with the class may measure up to this many times more
UNSEEN_MEGABYTES = 7  # fit in the gaps of Python's heap, as tracemalloc showed; it is too slow to use here
REPEATS, PATIENCE_SECONDS = 7, 1  # what is not a page is repeated only while patience lasts


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class Class:
    """A seeded class behind a server of its own."""

    def __init__(self, stack: ExitStack, url: str, broker: Broker, material: Material, size: int) -> None:
        self.database, self.material = stack.enter_context(closing(Database(url))), material
        self.settings = {"BELLMARK_DATABASE_URL": url, "BELLMARK_BROKER_URL": broker.url}
        migrate(self.database)
        self.tokens = enrol(self.database, size)
        play(self.database, material, ATTEMPTS, marked=0.5)
        self.app = create_app(Service(self.database, broker, Limiter(Rates(requests_per_minute=10**6))))
        self.url = stack.enter_context(serving(self.app))
        self.http = stack.enter_context(httpx.Client(base_url=self.url, timeout=600, trust_env=False))
        self.names = self._names(Path(stack.enter_context(tempfile.TemporaryDirectory())), size)

    def _names(self, folder: Path, size: int) -> dict[str, str]:
        """What the steps' braces stand for."""
        spec, (archive, _) = self.material.spec, self.material.right[0]
        people = [name for name in self.tokens if name.startswith("s")]
        roster = "id,email\n" + "".join(f"{name},{name}@example.edu\n" for name in people)
        files = {"work.zip": archive, "spec.zip": write_zip(spec.files.items()), "roster.csv": roster.encode()}
        for name, content in files.items():
            (folder / name).write_bytes(content)
        self.names = {"course": COURSE, "assignment": ASSIGNMENT_NAME, "where": f"{COURSE}/{ASSIGNMENT_NAME}"}
        self.http.post("/sign-in", data={"token": self.tokens["instructor"]})
        request = self.ask(Ask("GET", f"/api{scale_steps.ASSIGNMENT}/requests")).json()[0]
        page = self.http.get(f"/submissions/{request['submission_id']}").text
        pair = self.await_the_pairs()
        self.tokens["student"] = self.tokens[request["student"]]
        others = [name for name in people[size // 2 :] if name != request["student"]]
        return self.names | {
            "folder": str(folder),
            "url": self.url,
            "token": self.tokens["instructor"],
            "student": request["student"],
            "other": others[0],
            "mate": others[1],
            "submission_id": request["submission_id"],
            "request_id": str(request["id"]),
            "version_id": "1",
            "name": "pages.css",
            "number": "0",
            "left": pair[1],
            "right": pair[2],
            "seal": re.findall(r'name="seal" value="(\w+)"', page)[0],
            "picture": re.findall(r"/pictures/(\w+)", page)[0],
            "figure": re.findall(r"/reference/(\w+)", page)[0],
        }

    def ask(self, step: Ask) -> httpx.Response:
        def filled(values: dict[str, object] | None) -> dict[str, object] | None:
            return values and {str(fill(key)): fill(value) for key, value in values.items()}

        def fill(value: object) -> object:
            if isinstance(value, list):
                return list(map(fill, value))
            return value.format(**self.names) if isinstance(value, str) else value

        answer = self.http.request(
            step.method,
            str(fill(step.path.replace("{digest}", "{picture}" if "/pictures/" in step.path else "{figure}"))),
            headers={"Authorization": f"Bearer {self.tokens[step.who]}"},
            params=filled(step.query),
            json=filled(step.json),
            data=filled(step.form and step.form | {"seal": "{seal}"}),
            content=step.file and Path(self.names["folder"], step.file).read_bytes(),
        )
        if answer.is_error and answer.status_code != step.refused:
            sys.exit(f"{step.label} failed with {answer.status_code}: {answer.text[-600:]}")
        return answer

    def take(self, step: Step) -> None:
        if isinstance(step, Ask):
            self.ask(step)
            return
        if step == scale_steps.SERVE:
            with closing(Served(Path(self.names["folder"], "served"), workers=0, **self.settings)) as served:
                served.process.kill()
            return
        variables = {"BELLMARK_URL": self.url, "BELLMARK_TOKEN": self.tokens[step.who]}
        variables |= {} if "--data" in step.words else self.settings
        done = CliRunner(env=variables).invoke(
            bellmark, step.words.format(**self.names).split(), catch_exceptions=False
        )
        if done.exit_code != step.status:
            sys.exit(f"{step.label} failed: {done.output}")

    def await_the_pairs(self) -> re.Match[str]:
        page = Ask("GET", f"{scale_steps.ASSIGNMENT}/similar")
        while not (pair := re.search(r'left=(.+?)&amp;right=(.+?)"', self.ask(page).text)):
            time.sleep(0.5)
        return pair

    def correct_the_spec(self) -> None:
        archive = write_zip([*self.material.spec.files.items(), ("note.txt", b"Corrected.")])
        state = assignments.upload_spec(self.database, ADMIN, COURSE, archive, None)
        with self.database.write() as session:
            assignments.accept_version(session, session.scalars(select(Job).filter_by(version_id=state.id)).one(), ())

    def finish_the_regrade(self) -> None:
        """As workers would, if each result came out as before."""
        copied = [column for column in Grading.__table__.c if column.name not in ("id", "job_id", "version_id")]
        again = select(Job.id, Job.version_id, *copied).join(Grading, Grading.submission_id == Job.submission_id)
        with self.database.write() as session:
            names = ["job_id", "version_id", *(column.name for column in copied)]
            session.execute(insert(Grading).from_select(names, again.where(Job.kind == "regrade")))
            session.execute(update(Job).filter_by(kind="regrade").values(state="done"))


def resident_megabytes(figure: str) -> float:
    return int(re.findall(rf"{figure}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def cost_of(one: Class, step: Step, clock: Callable[[], float]) -> Cost:
    if step == scale_steps.SERVE:
        clock = time.perf_counter
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or a step would hide in what an earlier one has freed
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, started = resident_megabytes("VmRSS"), clock()
    one.take(step)
    cost = Cost(clock() - started, max(resident_megabytes("VmHWM") - before, 0))
    if step == scale_steps.COMPARE_AGAIN:
        one.await_the_pairs()  # or that would slow the next
    return cost


def costs(classes: list[Class], step: Step, clock: Callable[[], float]) -> list[Cost]:
    """The median in each class. They take turns, so that a busy moment slows both."""
    rounds: list[list[Cost]] = []
    started = time.monotonic()
    for _ in range(1 if step.once else REPEATS):
        rounds.append([cost_of(each, step, clock) for each in classes])
        if not step.is_page and time.monotonic() - started > PATIENCE_SECONDS:
            break
    gc.freeze()  # so that collecting before each step stays quick
    return [
        Cost(statistics.median(cost.seconds for cost in own), statistics.median(cost.megabytes for cost in own))
        for own in zip(*rounds, strict=True)
    ]


def grows_too_fast(step: Step, small: Cost, large: Cost, growth: float) -> bool:
    most = MOST_FOR_A_PAGE if step.is_page else NOISE * growth
    room = growth * (small.megabytes + UNSEEN_MEGABYTES)
    return large.seconds > most * small.seconds or large.megabytes > room


def commands(group: click.Group, prefix: str = "") -> Iterator[str]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from commands(command, f"{name} ") if isinstance(command, click.Group) else [prefix + name]


def not_timed(one: Class, steps: list[Step]) -> list[str]:
    routes = {f"{method} {route.path}" for route in iter_route_contexts(one.app.routes) for method in route.methods}
    routes -= {f"{step.method} {step.path}" for step in steps if isinstance(step, Ask)}
    typed = [f"{step.words} " for step in steps if not isinstance(step, Ask)]
    left = [name for name in commands(bellmark) if not any(words.startswith(f"{name} ") for words in typed)]
    return sorted(routes) + [name for name in left if name not in scale_steps.WITHOUT_A_CLASS]


def measure(material: Material, sizes: list[int], *, postgresql: bool, clock: Callable[[], float], only: str) -> int:
    with ExitStack() as stack:
        folder = os.environ["XDG_CONFIG_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())  # for `login`
        broker = stack.enter_context(closing(Broker(stack.enter_context(closing(Redis())).url)))
        cluster = stack.enter_context(closing(Postgres())) if postgresql else None
        urls = [cluster.new_database() if cluster else f"sqlite:///{folder}/{size}.db" for size in sizes]
        classes = [Class(stack, url, broker, material, size) for url, size in zip(urls, sizes, strict=True)]
        print(f"{'Medians':<68}{f'ms {sizes[0]}':>9}{sizes[1]:>8}{'ratio':>7}{f'MB {sizes[0]}':>9}{sizes[1]:>7}")
        slow, steps = [], []
        for step in scale_steps.STEPS:
            if isinstance(step, str):
                for each in classes if not only else ():
                    getattr(each, step)()
                continue
            steps.append(step)
            if re.search(only, step.label):
                small, large = costs(classes, step, clock)
                times = f"{1000 * small.seconds:>9.1f}{1000 * large.seconds:>8.1f}{large.seconds / small.seconds:>7.1f}"
                print(f"{step.label[:67]:<68}{times}{small.megabytes:>9.1f}{large.megabytes:>7.1f}", flush=True)
                slow += [step.label] * grows_too_fast(step, small, large, sizes[1] / sizes[0])
        missed = not_timed(classes[0], steps)
    print(f"Grew too fast: {', '.join(slow) or 'none'}. Not timed: {', '.join(missed) or 'none'}.")
    return int(bool(slow or missed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="in place of SQLite")
    parser.add_argument("--cpu", action="store_true", help="this process's CPU time, for SQLite on a busy machine")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the steps whose line has this")
    parser.add_argument("--sizes", type=int, nargs=2, default=SIZES, metavar="STUDENTS")
    options = parser.parse_args()
    with Lab() as lab:
        samples = graded_samples(load_spec(ASSIGNMENT_NAME), lab)
    chosen_clock = time.process_time if options.cpu else time.perf_counter
    sys.exit(measure(samples, options.sizes, postgresql=options.postgresql, clock=chosen_clock, only=options.only))
