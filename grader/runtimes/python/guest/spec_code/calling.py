"""Loading the instructor's function, and sending back what comes of calling it."""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import wire
from ..failures import ContractError, describe_failure
from ..seeding import seed_everything


def serve(request: dict[str, Any], call: Callable[[Callable[..., Any]], wire.Result]) -> None:
    root = Path.cwd()
    seed_everything(request.get("seed", 0) % 2**32)
    wire.send("started")
    try:
        wire.send_result(call(_load(root / request["file"], request["function"])))
    except BaseException as error:
        wire.send("finished", **describe_failure(error, str(root)))


def _load(path: Path, name: str) -> Callable[..., Any]:
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location("_spec_code", path)
    if spec is None or spec.loader is None:
        raise ContractError(f"{path.name} is not a .py file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not callable(function := getattr(module, name, None)):
        raise ContractError(f"The file does not define {name}(). Add it, or set `function`.")
    return function  # type: ignore[no-any-return]
