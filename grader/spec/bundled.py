"""Where the bundled specs are. Shell completion asks at each key press, so this imports nothing heavy."""

from pathlib import Path

SPEC_FILE = "spec.yaml"

_PACKAGE = Path(__file__).parents[1]
# A wheel has them inside the package, and a checkout beside it.
BUNDLED = _PACKAGE / "specs" if (_PACKAGE / "specs").is_dir() else _PACKAGE.parent / "specs"


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{SPEC_FILE}"))
