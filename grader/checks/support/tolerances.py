"""Whether a tolerance can tell right values from wrong ones."""

from collections.abc import Sequence

import numpy as np

from grader.declaration import FieldError
from reference.mdp import Floats

_ROUNDING = 1e-10  # of the largest value: two exact solvers can differ by about this at a gamma near 1


def require_telling(tolerance: float, exact: Sequence[Floats]) -> None:
    largest = max(float(np.abs(table).max(where=np.isfinite(table), initial=0)) for table in exact)
    fix = f"The values reach {largest:.4g}, so try `tolerance: {largest / 1000:.1g}`."
    if tolerance < _ROUNDING * largest:
        raise FieldError(f"The reference cannot meet {tolerance:g}, which is below its rounding. {fix}", "tolerance")
    if 0 < largest <= tolerance:
        raise FieldError(f"Even a table of zeros is within {tolerance:g} of the answer. {fix}", "tolerance")
