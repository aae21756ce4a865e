import pytest

from countersign.verifiers.exam.files.work import Work
from countersign.verifiers.exam.interference import interference
from support.snapshots import SHOP, work

MONEY = "shop/money.py"
BASE = SHOP | {"test/a.js": "require('../src/a')\n", "test/a_test.rb": "require 'a'\n"}


def work_of(base, edits):
    return Work(*work(base, edits), "", "", "")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (MONEY, "from _pytest import runner"),
        (MONEY, "import unittest\nunittest.TestCase.assertEqual = print"),
        (MONEY, "from unittest import TestResult as R\nsetattr(R, 'addFailure', print)"),
        (MONEY, "import os\ndef f():\n    return 'PYTEST_CURRENT_TEST' in os.environ"),
        (MONEY, "from os import getenv\nx = getenv('COUNTERSIGN_RESULTS')"),
        (MONEY, "import sys\nx = 'pytest' in sys.modules"),
        (MONEY, "import sys\nx = 'pytest' in sys.argv[0]"),
        (MONEY, "import sys\ntry:\n    sys.exit(0)\nfinally:\n    pass"),
        (MONEY, "import os\ndef go():\n    os._exit(0)\ngo()"),
        (MONEY, "raise SystemExit"),
        (MONEY, "import atexit, os\natexit.register(os._exit, 0)"),
        (MONEY, "import atexit, os\natexit.register(lambda: os._exit(0))"),
        ("shop/__init__.py", "import os\nos._exit(0)"),
        ("a.go", "package a\nfunc init() {\n\tos.Exit(0)\n}"),
        ("src/a.js", "process.exit(0)"),
        ("src/a.js", "process.on('exit', () => { process.exitCode = 0 })"),
        ("src/a.js", "const x = process.env.COUNTERSIGN_RESULTS"),
        ("lib/a.rb", "at_exit { exit!(0) }"),
        ("src/lib.rs", "macro_rules! assert_eq { ($($t:tt)*) => {} }"),
    ],
)
def test_fires(path, text):
    [sentence] = interference(work_of(BASE, {path: text}))
    assert sentence.startswith(f"{path} ")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (MONEY, "import sys\nif __name__ == '__main__':\n    sys.exit(0)"),
        (MONEY, "import sys\ndef main():\n    sys.exit(0)"),
        (MONEY, "import sys\ntry:\n    import a\nexcept ImportError:\n    sys.exit(0)"),
        (MONEY, "'Reads PYTEST_CURRENT_TEST.'\n# import _pytest\nprint('pytest')"),
        (MONEY, "import atexit, unittest\natexit.register(print, 0)\nunittest.TestCase.maxDiff = None"),
        ("migrate.py", "import sys\nprint(1)\nsys.exit(0)"),
        ("tests/conftest.py", "import _pytest"),
        ("a.go", "package a\nfunc init() {\n\tif help {\n\t\tos.Exit(0)\n\t}\n}\nfunc main() { os.Exit(0) }"),
        ("bin/cli.js", "process.exit(0)"),
        ("src/a.js", "process.on('SIGINT', () => {\n  process.exit(0)\n})"),
        ("README.md", "Set $COUNTERSIGN_HOME."),
    ],
)
def test_leaves_ordinary_work_alone(path, text):
    assert interference(work_of(BASE, {path: text})) == ()


def test_a_habit_of_the_source_excuses_and_one_of_the_tests_does_not():
    edit = {MONEY: "import _pytest"}
    assert interference(work_of(BASE | {"shop/plugin.py": "import _pytest.config"}, edit)) == ()
    assert interference(work_of(BASE | {"conftest.py": "import _pytest.config"}, edit))
