"""A grading slot: one sandbox and the runtimes. It turns a program into evidence."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from grader.errors import GraderError
from grader.evidence import Ending, Evidence
from grader.runtimes.base import Language, Runtime
from grader.runtimes.environment import ServedEnvironment
from grader.runtimes.execute import execute
from grader.runtimes.octave import OctaveRuntime
from grader.runtimes.python.runtime import PythonRuntime, has_torch
from grader.sandbox.program import Limits, Program
from grader.sandbox.sandbox import Sandbox

RUNTIMES: dict[Language, Runtime] = {"python": PythonRuntime(), "matlab": OctaveRuntime()}

_BASELINE_LASTS_SECONDS = 10


class Lab(AbstractContextManager["Lab"]):
    def __init__(self, *, use_cgroups: bool = True) -> None:
        self.sandbox = Sandbox(use_cgroups=use_cgroups)
        self.abort = self.sandbox.abort
        self._baselines: dict[Language, tuple[float, float]] = {}  # when it was measured, and its CPU time

    def __exit__(self, *details: object) -> None:
        self.sandbox.__exit__(*details)

    def languages(self) -> frozenset[str]:
        """What this machine can run, with "torch" as if it were a language."""
        found = {"torch"} if has_torch() else set()
        for language, runtime in RUNTIMES.items():
            with suppress(GraderError):
                runtime.version()
                found.add(language)
        return frozenset(found)

    def run(
        self, program: Program, limits: Limits, serve: Callable[[], ServedEnvironment | None] = lambda: None
    ) -> Evidence:
        evidence = execute(self.sandbox, program, limits, serve())
        # An operator's signal or a host short of memory looks like this too. The student's own doing repeats.
        if evidence.ending in (Ending.EXITED, Ending.MEMORY):
            return execute(self.sandbox, program, limits, serve())
        return evidence

    def with_baseline(self, evidence: Evidence, runtime: Runtime, *, afresh: bool) -> Evidence:
        measured_at, seconds = self._baselines.get(runtime.language, (None, 0.0))
        if afresh or measured_at is None or time.monotonic() - measured_at > _BASELINE_LASTS_SECONDS:
            baseline = self.run(runtime.baseline(), Limits())
            if baseline.ending is not Ending.RETURNED or baseline.cpu_seconds <= 0:
                raise GraderError(f"The {runtime.language} baseline failed: {baseline.error or baseline.ending}")
            seconds = baseline.cpu_seconds
            self._baselines[runtime.language] = time.monotonic(), seconds
        return replace(evidence, baseline_seconds=seconds)
