import pytest

from grader.runs.lab import Lab


@pytest.fixture(scope="session")
def lab_without_cgroups():
    with Lab(use_cgroups=False) as lab:
        yield lab


@pytest.fixture(params=["lab", "lab_without_cgroups"])
def each_lab(request):
    return request.getfixturevalue(request.param)
