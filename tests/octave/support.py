"""Runs M-files that are written in a test, in the sandbox."""

import numpy as np

from grader.intake.submission import Submission
from grader.runtimes.base import Call, Script, Target
from grader.runtimes.octave import OctaveRuntime
from grader.sandbox.program import Limits

TASK2 = Target("solve", ("qevalreward",), Script("RL_main.m", "qevalstates", ("reward",), ("qeval.mat", "task1.mat")))
MATRIX = np.arange(400.0).reshape(100, 4)


def submission_of(files):
    files = {"RL_main.m": files} if isinstance(files, str | bytes) else files
    return Submission("code", {path: text.encode() if isinstance(text, str) else text for path, text in files.items()})


def run(lab, files, *, seed=1, lean=True, cpu_seconds=30):
    """`files` is the text of RL_main.m, or the content of each path."""
    runtime, submission = OctaveRuntime(lean=lean), submission_of(files)
    call = Call(TASK2, {"qevalreward": MATRIX}, seed, record_drawings=True)
    return lab.run(runtime.program(submission, runtime.locate(submission, TASK2), call), Limits(cpu_seconds))


def result_of(lab, files, **options):
    evidence = run(lab, files, **options)
    assert (evidence.ending, evidence.error) == ("returned", ""), evidence.traceback
    return evidence.arrays["result"].ravel().tolist()


def outcomes(lab, programs):
    """How each script ends. One Octave runs them all, each in a workspace of its own, since starting costs most."""
    files = {f"case{number}.m": program + "\n" for number, program in enumerate(programs)}
    files["RL_main.m"] = f"""
        for number = 0:{len(programs) - 1}
            fprintf('%s\\n', attempt(sprintf('case%d', number)));
        end
        function outcome = attempt(script)
            try
                evalc(script);
                outcome = 'returned';
            catch failure
                [ending, message] = bm_explain(failure);
                outcome = [ending ': ' strtok(message, char(10))];
            end
        end
    """
    return dict(zip(programs, run(lab, files).output.splitlines(), strict=True))
