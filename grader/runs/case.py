"""One submission's evidence. A check asks for what it needs, and it is fetched or gathered then."""

from collections import Counter

from grader.errors import GraderError
from grader.evidence import Ending, Evidence
from grader.fingerprint import fingerprint
from grader.intake.submission import Submission
from grader.report.model import RunLog
from grader.runs.base import Request
from grader.runs.entries import Entries
from grader.runs.memo import Memo
from grader.runs.truth import Truth
from grader.runtimes.base import Call, EntryError
from grader.runtimes.environment import ServedEnvironment
from grader.runtimes.python.runtime import has_torch, uses_torch
from grader.worlds.base import Instance

TIME_LIMITS = (Ending.CPU, Ending.WALL)


class Case(Memo):
    def __init__(
        self,
        truth: Truth,
        submission: Submission,
        entries: Entries,
        practice: bool,
        error: float,
        packages: tuple[str, ...] | None,
    ) -> None:
        super().__init__()
        self.truth, self.submission, self.entries, self.practice = truth, submission, entries, practice
        self.runtime = entries.runtime
        self.error = error  # the chance of a false alarm that each statistical check may spend
        self.packages = packages
        self.logs: list[RunLog] = []
        self.reported: dict[str, str] = {}  # the check that reported each cause of failure
        self._timeouts: Counter[str] = Counter()  # in a row, by run
        self._last_timeout = Ending.CPU

    @property
    def first_index(self) -> int:
        """Of states and actions, in the student's language."""
        return 1 if self.runtime.language == "matlab" else 0

    def counted(self, run_name: str) -> list[Instance]:
        """The instances that give the score: the hidden ones, where there are any."""
        hidden = [] if self.practice else self.truth.instances(run_name, hidden=True)
        return hidden or self.truth.instances(run_name, hidden=False)

    def entry(self, run_name: str) -> str:
        entry = self.entries.by_run[run_name]
        if isinstance(entry, EntryError):
            raise entry
        return entry

    def evidence(self, run_name: str, request: Request) -> Evidence:
        """Raises EntryError if the submission does not have the run's function."""
        instance = request.instance
        key = ("evidence", run_name, instance.name, request.attempt, request.timing)
        return self.once(key, lambda: self._logged(run_name, request))

    def _logged(self, run_name: str, request: Request) -> Evidence:
        entry = self.entry(run_name)
        # An endless loop would otherwise hold a slot for the whole limit on every instance.
        if self._timeouts[run_name] >= (1 if self.runtime.emulated else 2):
            return Evidence(self._last_timeout, description="not run, after the runs before it ran out of time")
        evidence = self._gathered(run_name, entry, request)
        if evidence.ending in TIME_LIMITS:
            self._timeouts[run_name] += 1
            self._last_timeout = evidence.ending
        else:
            self._timeouts[run_name] = 0
        if not request.timing:
            self.logs.append(_log(run_name, request, evidence))
        return evidence

    def _gathered(self, run_name: str, entry: str, request: Request) -> Evidence:
        truth, instance, runtime = self.truth, request.instance, self.runtime
        run, mdp = truth.runs[run_name], instance.world.mdp
        if runtime.language == "python" and not has_torch() and uses_torch(self.submission):
            raise GraderError("The submission uses PyTorch, which is not installed here: pip install torch")
        # Two streams: the student's code can learn its own seed, and must learn nothing of the world's.
        guest_seed, world_seed = (
            int(truth.rng(instance.hidden, side, run.function, instance.name, request.attempt).integers(2**32))
            for side in ("guest", "world")
        )
        call = Call(
            run.target,
            request.arguments,
            guest_seed,
            spaces=(mdp.n_states, mdp.n_actions) if request.step_budget else None,
            record_drawings=request.record_drawings,
            driver=request.driver,
            driver_options=request.driver_options,
            graded_functions=tuple(other.function for other in truth.runs.values()),
            packages=self.packages,
        )
        limits = run.limits(runtime.language)

        def serve() -> ServedEnvironment | None:
            return ServedEnvironment(instance.world, world_seed, request.step_budget) if request.step_budget else None

        def gather() -> Evidence:
            evidence = truth.lab.run(runtime.program(self.submission, entry, call), limits, serve)
            if request.timing is None or "result" not in evidence.arrays:
                return evidence
            return truth.lab.with_baseline(evidence, runtime, afresh=request.timing > 0)

        if not truth.keeps_evidence:
            return gather()  # the key hashes every argument, which can cost more than the rest of a short run
        served = (instance.fingerprint, world_seed, request.step_budget)
        key = fingerprint(self.submission.digest, entry, runtime.version(), call, limits, served, request.timing)
        return truth.evidence(key, gather)


def _log(run_name: str, request: Request, evidence: Evidence) -> RunLog:
    return RunLog(
        run=run_name,
        instance=request.instance.name + (f", seed {request.attempt + 1}" if request.attempt else ""),
        hidden=request.instance.hidden,
        ending=evidence.ending,
        cpu_seconds=round(evidence.cpu_seconds, 3),
        output=evidence.output,
        traceback=evidence.traceback,
        drawings=evidence.drawings,
    )
