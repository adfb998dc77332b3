"""What students have at home: older names, and libraries that only show things, whose calls here do nothing."""

import argparse
import builtins
import importlib
import sys
import types
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from typing import Any, Self

import numpy as np

_ONLY_SHOW = {"IPython", "ipywidgets", "google", "seaborn", "plotly", "wandb", "livelossplot", "tensorboardX"}
_SERVED_BY = {"tqdm.notebook": "tqdm.std", "tqdm.autonotebook": "tqdm.std", "gym": "gymnasium"}
_OF_OLDER_NUMPY = {
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **{"NINF": -np.inf, "NaN": np.nan, "NAN": np.nan, "int": int, "float": float, "float_": np.float64},
    **{"product": np.prod, "cumproduct": np.cumprod, "round_": np.round, "alltrue": np.all, "sometrue": np.any},
}
NAMES = {*_ONLY_SHOW, *(name.partition(".")[0] for name in _SERVED_BY)}


class _Inert(types.ModuleType):
    __path__: list[str] = []

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> Self:
        return self

    __enter__ = __call__

    def __exit__(self, *details: object) -> None:
        """Errors of the student's pass through."""


class _StandIns:
    """An import hook. It comes last, so an installed library or a file of the student's wins."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.partition(".")[0] in _ONLY_SHOW else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return _Inert(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        """There is nothing to run."""


class _Aliases:
    """An import hook for a name under which another library serves as well."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _SERVED_BY else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The default module will do: it is replaced."""

    def exec_module(self, module: types.ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_SERVED_BY[module.__name__])


def _with_nothing_required(parse: Callable[..., Any]) -> Callable[..., Any]:
    """There is no command line, and the function may need only an option's default."""

    def parse_known_args(parser: Any, *arguments: Any, **options: Any) -> Any:
        for part in (*parser._actions, *parser._mutually_exclusive_groups):
            part.required = False
        return parse(parser, *arguments, **options)

    return parse_known_args


def install() -> None:
    parser: Any = argparse.ArgumentParser
    parser.parse_known_args = _with_nothing_required(parser.parse_known_args)
    vars(builtins)["input"] = lambda prompt="": ""  # nobody is there to press Enter
    vars(np).update(_OF_OLDER_NUMPY)
    sys.meta_path[:] = [_Aliases(), *sys.meta_path, _StandIns()]
