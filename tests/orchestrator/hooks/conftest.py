import pytest

from support.hooked import Hooked


@pytest.fixture
def hooked(tmp_path):
    return Hooked(tmp_path)
