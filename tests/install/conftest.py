import io
import zipfile
from importlib.metadata import PathDistribution

import pytest

from grader.client_wheel import client_wheel


@pytest.fixture(scope="session")
def unpacked_client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked-client")
    zipfile.ZipFile(io.BytesIO(client_wheel())).extractall(folder)
    return PathDistribution(next(folder.glob("*.dist-info")))
