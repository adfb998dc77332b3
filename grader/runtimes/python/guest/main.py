"""Load the student's function, call it, and send back what came of it."""

import importlib
import os
import sys
from typing import Any

from . import figures, packages, wire
from .failures import describe_failure
from .loader import Loader
from .seeding import seed_everything


def main(request: dict[str, Any]) -> None:
    driver = importlib.import_module(f".drivers.{request['driver']}", __package__)
    arguments = request["arguments"]
    seed_everything(request["seed"])
    if request["spaces"]:
        from .environment import GraderEnv

        arguments = {"env": GraderEnv(*request["spaces"]), **arguments}
    drawn = figures.collect()
    # Output that is still in a buffer would be lost when the run is stopped at a limit.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    loader = Loader(os.getcwd(), request["graded_functions"], request["cells"])  # noqa: PTH109
    if request["packages"] is not None:
        packages.restrict(loader.root, request["packages"])
    own_pid = os.getpid()
    wire.send("started")
    try:
        also = request["options"].get("also_load", ())
        function = loader.load(request["entry"], request["function"], also)
        outcome = driver.call(function, request["function"], arguments, request["options"])
    except BaseException as error:
        outcome = loader.root_cause(error)
    if os.getpid() != own_pid:
        return  # a fork of the student's, which must not answer a second time
    if isinstance(outcome, BaseException):
        wire.send("finished", **describe_failure(outcome, loader.root))
    else:
        wire.send_result(outcome)
        if request["record_drawings"] and drawn:
            wire.send("drew", drawings=figures.render(drawn))
    os.close(wire.TO_HOST)  # so that the host need not wait for this process to be cleared away
