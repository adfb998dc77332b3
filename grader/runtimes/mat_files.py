"""The .mat files in which a course hands out its matrices."""

import io
from typing import Any

_HEADER_TEXT = 116


def mat_file(**variables: Any) -> bytes:
    from scipy.io import savemat  # slow to import, and rarely needed

    buffer = io.BytesIO()
    savemat(buffer, variables)
    # The header's text has the time in it, and the same matrices must give the same file.
    return b"MATLAB 5.0 MAT-file".ljust(_HEADER_TEXT) + buffer.getvalue()[_HEADER_TEXT:]
