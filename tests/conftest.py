import os

import hypothesis
import pytest

from grader.runs.lab import Lab

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """Logins, secrets and cached results stay out of the developer's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            patch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp(kind.lower())))
        for name in [name for name in os.environ if name.startswith("BELLMARK_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def lab():
    with Lab() as lab:
        yield lab
