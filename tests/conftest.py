import gc
import os
from pathlib import Path

import pytest

from support import quick, slim_python
from support.startup import sitecustomize


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=quick.__doc__)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One more than there are cores, since a test with a sandbox spends part of its time waiting."""
    return os.cpu_count() + (not config.getoption("--quick"))


def pytest_sessionfinish():
    """Or pytest would walk every object several times more as it ends."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def own_surroundings(tmp_path_factory, pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("PATH", str(slim_python.install(tmp_path_factory.mktemp("python"))), prepend=os.pathsep)
        patch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), prepend=os.pathsep)
        if pytestconfig.getoption("--quick"):
            quick.turn_on(patch)
        yield
