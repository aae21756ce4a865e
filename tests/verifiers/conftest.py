import pytest

from support import images
from support.examining import examining


@pytest.fixture(scope="session")
def held_with_toolchains(tmp_path_factory):
    """One container for all, since a compiler's first start in each takes seconds."""
    with examining(tmp_path_factory.mktemp("exam"), images.runners_image) as held:
        yield held
