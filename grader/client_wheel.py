"""The students' client as a wheel, made from the modules that are running, with no build tool or checkout."""

import base64
import hashlib
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from grader.intake.zips import write_zip

# All that students get. tests/install holds that these modules import only each other and these libraries.
MODULES = {
    ".": "__init__ errors",
    "cli": "__init__ availability files output progress",
    "cli/remote": "__init__ allowances assignment bulk common export mark people regrade scores status submit team",
    "client": "__init__ api connection logins messages review terms",
    "gradebook": "__init__ export worksheet",
    "intake": "__init__ archive bulk litter matrices numerals sheets submission tables text zips",
    "report": "__init__ model outline pictures terminal text text_grid",
}
LIBRARIES = ("certifi", "chardet", "click", "platformdirs", "pydantic", "rich", "tqdm")
OLDEST_PYTHON = "3.10"

_RELEASE = f"bellmark_client-{version('bellmark')}"
WHEEL_NAME = f"{_RELEASE}-py3-none-any.whl"

# Students install it among their other packages, where `grader` is too common a name.
_PACKAGE = "bellmark"
_OWN_IMPORT = re.compile(rb'(?<=from )grader\b|(?<=import_module\(")grader\b')


@cache
def client_wheel() -> bytes:
    about = f"{_RELEASE}.dist-info"
    files = {
        **_sources(),
        f"{_PACKAGE}/__main__.py": _lines(f"from {_PACKAGE}.cli import main", "", "main()"),
        f"{about}/METADATA": _metadata(),
        f"{about}/WHEEL": _lines(
            "Wheel-Version: 1.0", "Generator: bellmark", "Root-Is-Purelib: true", "Tag: py3-none-any"
        ),
        f"{about}/entry_points.txt": _lines("[console_scripts]", f"bellmark = {_PACKAGE}.cli:main"),
    }
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    return write_zip([*files.items(), (f"{about}/RECORD", _lines(*record, f"{about}/RECORD,,"))])


def _sources() -> dict[str, bytes]:
    paths = [Path(folder, f"{name}.py") for folder, names in MODULES.items() for name in names.split()]
    return {
        f"{_PACKAGE}/{path.as_posix()}": _OWN_IMPORT.sub(_PACKAGE.encode(), (Path(__file__).parent / path).read_bytes())
        for path in paths
    }


def _metadata() -> bytes:
    """Each library's oldest version and systems are those that the full package states."""
    stated = {re.split(r"[^\w-]", line)[0]: line for line in requires("bellmark") or () if "extra ==" not in line}
    return _lines(
        "Metadata-Version: 2.1",
        "Name: bellmark-client",
        f"Version: {version('bellmark')}",
        "Summary: Hands in coursework to a Bellmark server, and shows its report",
        f"Requires-Python: >={OLDEST_PYTHON}",
        *(f"Requires-Dist: {stated[library]}" for library in LIBRARIES),
    )


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
