import pytest


@pytest.fixture(scope="module")
def kind():
    return "dask"
