"""Whether this machine can grade: the sandbox's guarantees, each runtime, and what the service needs."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, Self

from pydantic import BaseModel, computed_field

from grader.errors import GraderError
from grader.evidence import Ending
from grader.grading import require_packages, requirements
from grader.intake.submission import Submission
from grader.runs.lab import RUNTIMES, Lab
from grader.runtimes.base import Call, Language, Target
from grader.runtimes.python.runtime import has_torch
from grader.sandbox import audit
from grader.sandbox.program import Limits
from grader.spec.loading import Spec, load_spec

_CGROUP_REMEDY = """\
The limits hold without them, and are read about 20 times a second.
For the kernel to enforce them, start Bellmark from a systemd unit with Delegate=yes."""

# name: the language, and a file whose double(x) gives 2x
_EXAMPLES: dict[str, tuple[Language, str, str]] = {
    "python": ("python", "double.py", "import numpy as np\ndef double(x):\n    return np.add(x, x)\n"),
    "matlab": ("matlab", "twice.m", "function y = twice(x)\n  y = sum([x, x]);\nend\n"),
    "torch": ("python", "double.py", "import torch\ndef double(x):\n    return torch.tensor(x) * 2\n"),
}


class Finding(BaseModel, frozen=True):
    name: str
    status: Literal["ok", "absent", "fault"]  # absent: a part that only some courses need
    message: str
    remedy: str = ""


class Health(BaseModel, frozen=True):
    findings: tuple[Finding, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(finding.status != "fault" for finding in self.findings)

    @classmethod
    def of_this_machine(cls, spec_names: Sequence[str] = ()) -> Self:
        specs = [load_spec(name) for name in spec_names]
        findings: list[Finding] = []
        try:
            with Lab() as lab:
                for finding in chain(_sandbox(lab), (_runtime(lab, name) for name in _EXAMPLES)):
                    findings.append(finding)
        except GraderError as error:
            findings.append(_from_error("sandbox", "fault", error))
        unusable = {finding.name for finding in findings if finding.status != "ok"}
        return cls(findings=(*findings, _redis(), *(_spec(spec, unusable) for spec in specs)))


def _from_error(name: str, status: Literal["absent", "fault"], error: GraderError) -> Finding:
    message, _, remedy = str(error).partition("\n")
    return Finding(name=name, status=status, message=message, remedy=remedy)


def _sandbox(lab: Lab) -> Iterator[Finding]:
    for guarantee in chain(audit.isolation(lab.sandbox), audit.limits(lab.sandbox)):
        if guarantee.holds:
            yield Finding(name=guarantee.name, status="ok", message=guarantee.claim)
        else:
            message = f"This does not hold: {guarantee.claim}"
            yield Finding(name=guarantee.name, status="fault", message=message, remedy=guarantee.remedy)
    if cgroups := lab.sandbox.cgroups:
        yield Finding(name="cgroups", status="ok", message=f"Version {cgroups.version} counts memory and CPU time.")
    else:
        yield Finding(name="cgroups", status="absent", message="This user cannot make cgroups.", remedy=_CGROUP_REMEDY)


def _runtime(lab: Lab, name: str) -> Finding:
    language, file, source = _EXAMPLES[name]
    runtime = RUNTIMES[language]
    try:
        runtime.version()
        if name == "torch" and not has_torch():
            raise GraderError("Submissions that use PyTorch need it. In Bellmark's environment: pip install torch")
    except GraderError as error:
        return _from_error(name, "absent", error)
    call = Call(Target(file.partition(".")[0], ("x",)), {"x": 21.0}, seed=0)
    try:
        evidence = lab.run(runtime.program(Submission(name, {file: source.encode()}), file, call), Limits())
    except GraderError as error:
        return _from_error(name, "fault", error)
    if evidence.ending is Ending.RETURNED and [array.sum() for array in evidence.arrays.values()] == [42]:
        return Finding(name=name, status="ok", message="A test function ran in the sandbox and gave the right answer.")
    message = f"A test function failed in the sandbox: {evidence.error or evidence.ending}"
    return Finding(name=name, status="fault", message=message, remedy="Install this runtime again.")


def _redis() -> Finding:
    name, remedy = "redis-server", "Run `sudo apt-get install redis-server`, or set BELLMARK_BROKER_URL."
    if os.environ.get("BELLMARK_BROKER_URL"):
        return Finding(name=name, status="ok", message="Not needed here, as BELLMARK_BROKER_URL is set.")
    program = shutil.which(name)
    if program is None:
        return Finding(name=name, status="absent", message="`bellmark serve` needs it.", remedy=remedy)
    answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    if answer.returncode:
        return Finding(name=name, status="fault", message=f"It does not start: {answer.stderr.strip()}", remedy=remedy)
    return Finding(name=name, status="ok", message=answer.stdout.partition(" sha=")[0].strip() + " is installed.")


def _spec(spec: Spec, unusable: set[str]) -> Finding:
    try:
        require_packages(spec)
    except GraderError as error:
        return _from_error(spec.name, "fault", error)
    if lacking := sorted(unusable & {"sandbox", *spec.definition.languages, *requirements(spec, None)}):
        return Finding(name=spec.name, status="fault", message=f"It needs {' and '.join(lacking)}: see above.")
    return Finding(name=spec.name, status="ok", message="All that it needs is installed.")
