import subprocess
import sys

import countersign
from countersign.orchestrator import api


def test_the_package_gives_the_names_that_the_api_lists_and_no_others():
    given = {}
    exec("from countersign import *", given)
    assert given.keys() - {"__builtins__"} == set(api.__all__)
    assert countersign.run is api.run and not hasattr(countersign, "RunHooks")


def test_the_engine_is_not_imported_until_a_name_is_used():
    code = "import sys, countersign; hasattr(countersign, '__version__'); sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
