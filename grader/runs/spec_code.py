"""The instructor's own Python. It is trusted with the grade and not with the server, so it runs in the sandbox."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from grader.errors import SpecCodeError
from grader.evidence import Ending, Evidence
from grader.intake.submission import Submission
from grader.runs.lab import Lab
from grader.runtimes.python.runtime import tool
from grader.sandbox.program import MEGABYTE, Limits

_LIMITS = Limits(cpu_seconds=30, wall_seconds=50, memory_bytes=1024 * MEGABYTE)
_WHY = {
    Ending.CPU: f"It used more than {_LIMITS.cpu_seconds:g} s of CPU time.",
    Ending.WALL: f"It was still waiting after {_LIMITS.wall_seconds:g} s.",
    Ending.MEMORY: f"It used more than {_LIMITS.memory_bytes // MEGABYTE} MB of memory.",
}


class SpecCode:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        # Without what changes more often than the code does, so that its stored results outlast an edit of points.
        self._files = {
            path: content
            for path, content in files.items()
            if path not in ("spec.yaml", "handout.md") and not path.startswith(("samples/", "starter/"))
        }
        self.digest = Submission("", self._files).digest

    def run(self, lab: Lab, module: str, request: Mapping[str, Any]) -> Evidence:
        evidence = lab.run(replace(tool(f"spec_code.{module}", request), files=self._files), _LIMITS)
        if evidence.ending is Ending.RETURNED:
            return evidence
        why = (
            _WHY.get(evidence.ending) or evidence.traceback or f"It was stopped ({evidence.error or evidence.ending})."
        )
        raise SpecCodeError(f"{request['function']}() of the spec's {request['file']} failed. {' '.join(why.split())}")
