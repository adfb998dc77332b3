"""How fast the service is. Each command starts a `bellmark serve` of its own, with no settings.

Run: python -m benchmarks.service latency | burst | memory | deadline
"""

import click

from benchmarks.service.burst import burst
from benchmarks.service.deadline import deadline
from benchmarks.service.latency import latency
from benchmarks.service.memory import memory
from grader.service.children import exit_on_signals
from grader.service.serve import allow_many_connections


@click.group(help=__doc__, commands=[latency, burst, memory, deadline])
def main() -> None:
    allow_many_connections()
    exit_on_signals()


if __name__ == "__main__":
    main()
