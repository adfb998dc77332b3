import pytest

from grader.grading import Grader
from grader.local import ReferenceCache, secret_for


@pytest.fixture(scope="session")
def grader_for(lab):
    return lambda spec, seed=0: Grader(spec, secret_for(seed), lab, ReferenceCache(), keep_evidence=False)
