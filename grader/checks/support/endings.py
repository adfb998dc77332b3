"""The fixed wording for a run that gave no result."""

from dataclasses import replace

import numpy as np

from grader.checks.support.verdict import UnusableError, Verdict, failed
from grader.evidence import Ending, Evidence
from grader.runs.case import TIME_LIMITS, Case
from grader.sandbox.program import MEGABYTE
from reference.mdp import Floats

_WORDING = {
    Ending.RAISED: (
        "stopped with an error",
        "Read the traceback of the practice run, and fix the line that it names.",
    ),
    Ending.UNSUPPORTED: (
        "{lacks}",
        "You need change nothing, but you get a score sooner without it.",
    ),
    Ending.EXITED: (
        "ended its process without giving a result",
        "Do not call exit, and do not send signals.",
    ),
    Ending.GARBLED: ("wrote to the grader's own channel", "Use only the files that you open yourself."),
    Ending.CPU: (
        "did not finish within {limits.cpu_seconds:g} s of CPU time",
        "Look for a loop that never ends, such as following a policy that never reaches the goal.",
    ),
    Ending.WALL: (
        "was still waiting after {limits.wall_seconds:g} s",
        "Remove calls that sleep, or that wait for a key, a window or another process.",
    ),
    Ending.MEMORY: (
        "used more than {memory} MB of memory",
        "Look for a list that grows in a loop that never ends, or an array that is far too large.",
    ),
    Ending.OUTPUT: ("printed more than {output} MB", "Remove the printing from your inner loop."),
    Ending.DISK: ("wrote more than {disk} MB of files", "Do not save a file in every step or episode."),
    Ending.PROCESSES: (
        "started more than {limits.processes} processes and threads",
        "Do the work in one process: the grader gives no credit for more.",
    ),
    Ending.STEPS: (
        "took far more steps than its settings allow",
        "Train for exactly as long as the arguments say, and no longer.",
    ),
    Ending.BAD_ACTION: (
        "passed env.step() an action that does not exist",
        "Actions count from 0 in Python and from 1 in MATLAB. Take their number from `env`.",
    ),
    Ending.NO_RESET: (
        "called env.step() before env.reset()",
        "Call env.reset() at the start of every episode.",
    ),
}
_LACKS = {
    "matlab": "uses a feature of MATLAB that Octave, which grades it, does not have",
    "python": "needs a library that the grader does not have",
}
_AFTER_THE_END = {
    "terminated": ("steps-after-termination", "kept stepping after the episode had terminated"),
    "truncated": ("ignores-truncation", "kept stepping after the episode was truncated at the step cap"),
}


def name_of(case: Case, run_name: str) -> str:
    """What the student calls the code that was run."""
    target = case.truth.runs[run_name].target
    return "The script" if target.script and case.runtime.language == "matlab" else f"{target.function}()"


def ending_verdict(case: Case, run_name: str, evidence: Evidence) -> Verdict:
    ending, run = evidence.ending, case.truth.runs[run_name]
    limits = run.limits(case.runtime.language)
    what, hint = _WORDING[ending]
    bug = str(ending) if ending is not Ending.RAISED else "crash"
    if ending is Ending.NO_RESET and evidence.error in _AFTER_THE_END:
        bug, what = _AFTER_THE_END[evidence.error]
        hint = "End the episode when `terminated` or `truncated` is true, and call env.reset()."
    if case.packages is not None and evidence.notes.get("refused_import"):
        bug, what = "refused-import", "imports a package that this assignment does not allow"
        hint = f"Use only your own files, the standard library and these: {', '.join(case.packages)}."
    sizes = {name: getattr(limits, f"{name}_bytes") // MEGABYTE for name in ("memory", "output", "disk")}
    verdict = failed(
        f"{name_of(case, run_name)} {what.format(limits=limits, lacks=_LACKS[case.runtime.language], **sizes)}.",
        hint,
        bug,
        expected="a result",
        found="" if ending is Ending.NO_RESET else evidence.error or evidence.description,
        cause=f"{run.function}: {bug}",
    )
    if ending is Ending.UNSUPPORTED or (case.runtime.emulated and ending in TIME_LIMITS):
        slower = " Octave is much slower than MATLAB, so a TA will look at it."
        reason = " A TA will look at it." if ending is Ending.UNSUPPORTED else slower
        return replace(verdict, status="review", message=verdict.message + reason, bug=None)
    return verdict


def without_extras(evidence: Evidence, length: int | None = None) -> Evidence:
    """`return Q, visits` is the answer and then more, but arrives as one array because the two are of one shape.

    `length` is the answer's, where that is known.
    """
    result = evidence.arrays.get("result")
    if result is None or result.ndim < 2 or "tuple" not in evidence.description:
        return evidence
    is_stack = 0 < len(result) < result.shape[1] and length in (None, result.shape[1])
    return replace(evidence, arrays={"result": result[0]}) if is_stack else evidence


def returned_array(case: Case, run_name: str, evidence: Evidence, shape: tuple[int, ...], what: str) -> Floats:
    """The finite array of this shape that the call gave, or UnusableError. A row or a column is a vector."""
    if evidence.ending is not Ending.RETURNED:
        raise UnusableError(ending_verdict(case, run_name, evidence))
    name, function = name_of(case, run_name), case.truth.runs[run_name].function
    array = evidence.arrays.get("result")
    if array is not None and len(shape) == 1 and array.size == max(array.shape, default=0):
        array = array.ravel()
    if array is None or array.shape != shape:
        found = evidence.description if array is None else f"an array of shape {array.shape}"
        bug = "returns-nothing" if array is None and found in ("None", "nothing") else "wrong-shape"
        message = f"{name} returned nothing." if bug == "returns-nothing" else f"{name} did not return {what}."
        hint = f"Return {what}, with its size taken from the arguments: the grader also uses other worlds."
        expected = f"an array of shape {shape}"
        raise UnusableError(failed(message, hint, bug, expected=expected, found=found, cause=f"{function}: {bug}"))
    if not np.isfinite(array).all():
        raise UnusableError(
            failed(
                f"{name} returned values that are NaN or infinite.",
                "Look for an update that makes values grow without end, or for a division by zero.",
                expected="finite numbers",
                found=f"{np.count_nonzero(~np.isfinite(array))} of {array.size} are not",
                cause=f"{function}: not finite",
            )
        )
    return array
