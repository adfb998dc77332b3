import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def bellmark():
    def run(*arguments, status=0, **options):
        command = [Path(sys.executable).with_name("bellmark"), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback (most recent call last)" not in done.stderr
        return done.stdout if status == 0 else done.stdout + done.stderr

    return run
