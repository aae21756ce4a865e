import pytest

from support.stints import Stint


@pytest.fixture(scope="session")
def stint(tmp_path_factory):
    return Stint(tmp_path_factory.mktemp("stint"))
