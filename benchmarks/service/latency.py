"""One student and an idle service."""

import time
from contextlib import closing
from statistics import median

import click

from benchmarks.service.rig import course, timed
from benchmarks.service.students import COURSE, value_iteration_zip
from benchmarks.value_iteration_class import SPEC, write_class

REST_SECONDS = 0.3


@click.command()
@click.option("--repeats", default=21, show_default=True)
def latency(repeats: int) -> None:
    """`bellmark submit` to the printed report on an idle service, whole process."""
    median_latency(repeats)


def median_latency(repeats: int) -> float:
    """It also prints where that time goes."""
    runs, waits = [], []
    with course([SPEC], 1, slots=2) as (service, (token,)), closing(service.client(token)) as client:
        for number, path in enumerate(write_class(service.data.with_name("class"), repeats), start=repeats):
            time.sleep(REST_SECONDS)
            runs.append(timed("submit", f"{COURSE}/{SPEC.name}", path, BELLMARK_URL=service.url, BELLMARK_TOKEN=token))
            time.sleep(REST_SECONDS)
            archive, began = value_iteration_zip(number), time.perf_counter()
            state = client.await_report(client.submit(COURSE, SPEC.name, "work.zip", archive), lambda progress: None)
            waits.append(time.perf_counter() - began)
            assert state.report.status == "graded"
    walls, cpus, outputs = zip(*runs, strict=True)
    assert all(" of 100" in output for output in outputs)
    print(f"submit to report: median {median(walls):.3f} s, worst {max(walls):.3f} s, of {repeats}")
    print(f"the client's own CPU time: median {median(cpus):.3f} s")
    print(f"the server's share, from the upload to the report: median {median(waits):.3f} s")
    return median(walls)
