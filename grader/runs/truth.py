"""What a whole class shares: one assignment's instances, seeds and reference results."""

import hashlib
import hmac
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

import reference
from grader.declaration import within
from grader.evidence import Ending, Evidence, Store
from grader.fingerprint import fingerprint
from grader.runs.base import RunDeclaration
from grader.runs.lab import RUNTIMES, Lab
from grader.runs.memo import Memo
from grader.runs.spec_code import SpecCode
from grader.runtimes.python.runtime import tool
from grader.sandbox.program import MEGABYTE, Limits
from grader.worlds.base import Instance, WorldDeclaration
from reference.mdp import Floats

T = TypeVar("T")
R = TypeVar("R", bound=RunDeclaration)

_PUBLIC_SECRET = b"public"
_READER_LIMITS = Limits(cpu_seconds=20, wall_seconds=30, memory_bytes=512 * MEGABYTE)


class Truth(Memo):
    def __init__(
        self,
        worlds: Mapping[str, WorldDeclaration],
        runs: Mapping[str, RunDeclaration],
        files: Mapping[str, bytes],
        secret: bytes,
        lab: Lab,
        evidence_store: Store | None,
        reference_store: Store,
    ) -> None:
        super().__init__()
        self.worlds, self.runs, self.files, self.lab = worlds, runs, files, lab
        self._secret = secret
        self._evidence_store, self._reference_store = evidence_store, reference_store

    def run(self, name: str, kind: type[R]) -> R:
        """For a run whose kind was checked when the spec was loaded."""
        run = self.runs[name]
        assert isinstance(run, kind)
        return run

    def runs_of_kind(self, kind: type[R]) -> dict[str, R]:
        return {name: run for name, run in self.runs.items() if isinstance(run, kind)}

    def rng(self, hidden: bool, *labels: str | int) -> np.random.Generator:
        digest = hmac.digest(self._secret if hidden else _PUBLIC_SECRET, ascii(labels).encode(), "sha256")
        return np.random.default_rng(int.from_bytes(digest))

    def remember(self, kind: type[T], inputs: Any, compute: Callable[[], T]) -> T:
        """For what is too costly to work out again in each process."""
        key = fingerprint(_reference_version(), inputs)
        return self.once(key, lambda: _kept(self._reference_store, key, kind, compute))

    def derived(self, kind: type[T], inputs: Any, compute: Callable[[], T]) -> T:
        """For what is costly to work out from one submission's evidence. It is kept where that is."""
        if self._evidence_store is None:
            return compute()
        return _kept(self._evidence_store, fingerprint(_reference_version(), inputs), kind, compute)

    @property
    def keeps_evidence(self) -> bool:
        return self._evidence_store is not None

    def evidence(self, key: str, gather: Callable[[], Evidence]) -> Evidence:
        if self._evidence_store is None:
            return gather()
        if (data := self._evidence_store.get(key)) is not None:
            return Evidence.from_bytes(data)
        evidence = gather()
        self._evidence_store.put(key, evidence.to_bytes())
        return evidence

    def read(self, reader: str, content: bytes, **options: Any) -> Evidence:
        """Has a guest module parse an untrusted file, in the sandbox."""
        program = tool(reader, {"content": content, **options})
        key = fingerprint(RUNTIMES["python"].version(), reader, content, options)
        return self.evidence(key, lambda: self.lab.run(program, _READER_LIMITS))

    def run_spec_code(self, module: str, **request: Any) -> Evidence:
        """Raises SpecCodeError. A failure is never stored, since a busy machine can cause one."""
        code = self.once("spec code", lambda: SpecCode(self.files))
        key = fingerprint(RUNTIMES["python"].version(), code.digest, module, request)
        return self.evidence(key, lambda: code.run(self.lab, module, request))

    def read_mat(self, content: bytes) -> Mapping[str, Floats]:
        evidence = self.read("read_mat", content)
        if evidence.ending is not Ending.RETURNED:
            raise ValueError(
                f"It cannot be read as a MATLAB file ({evidence.error or evidence.ending}). Save it with -v7."
            )
        return evidence.arrays

    def instances(self, run_name: str, *, hidden: bool) -> list[Instance]:
        return self.once(("run", run_name, hidden), lambda: self._instances_of_run(run_name, hidden))

    def _instances_of_run(self, run_name: str, hidden: bool) -> list[Instance]:
        run = self.runs[run_name]
        instances = [instance for name in run.world for instance in self.instances_of_world(name, hidden=hidden)]
        with within("runs", run_name):
            for instance in instances:
                run.validate_instance(instance)
        return instances

    def instances_of_world(self, name: str, *, hidden: bool) -> list[Instance]:
        with within("worlds", name):
            return self.once(("world", name, hidden), lambda: self.worlds[name].instances(name, hidden, self))


def _kept(store: Store, key: str, kind: type[T], compute: Callable[[], T]) -> T:
    adapter = _adapter(kind)  # type: ignore[arg-type]
    data = store.get(key)
    if data is None:
        data = adapter.dump_json(compute())
        store.put(key, data)
    return adapter.validate_json(data)  # type: ignore[no-any-return]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@cache
def _reference_version() -> str:
    """Stored results lapse when the code that gave them changes."""
    folders = (Path(reference.__file__).parent, Path(__file__).parents[1] / "checks")
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
