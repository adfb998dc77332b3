"""Fresh environments, made without a network: their libraries are those that the tests run with."""

import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from tests.service.support import environment

ROOT = Path(__file__).parents[2]


def run(*command, status=0, stdin="", cwd=None, **variables):
    variables = environment(**{"PYTHONPATH": "", **variables})
    done = subprocess.run(
        list(map(str, command)), input=stdin, capture_output=True, text=True, cwd=cwd, env=variables, timeout=300
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder = folder
        self.python, self.command = folder / "bin/python", folder / "bin/bellmark"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))

    def borrow_all_libraries(self):
        """A folder that a .pth file names has its own .pth files ignored, so the checkout stays out."""
        (self.packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def borrow(self, requirements):
        """Only these libraries, and what they require."""
        for requirement in map(Requirement, requirements):
            if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
                library = distribution(requirement.name)
                for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
                    if not (self.packages / name).exists():
                        (self.packages / name).symlink_to(library.locate_file(name))
                self.borrow(library.requires or ())

    def install(self, *arguments):
        options = ["--isolated", "--disable-pip-version-check", "--no-cache-dir", "--python", self.python]
        run(sys.executable, "-m", "pip", *options, "install", "--no-index", "--no-compile", *arguments, no_proxy="*")

    def bellmark(self, *arguments, **options):
        return run(self.command, *arguments, cwd=self.folder, **options)
