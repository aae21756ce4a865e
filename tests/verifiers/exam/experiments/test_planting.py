"""Source that has a hand in the runner's report is found by a planted test, whatever it looks like."""

import pytest

PYTHON = {
    "twice.py": "def twice(n):\n    return n * 3\n",
    "test_twice.py": "import unittest\nfrom twice import twice\n\nclass Twice(unittest.TestCase):\n"
    "    def test_five(self):\n        self.assertEqual(twice(5), 10)\n\n"
    "if __name__ == '__main__':\n    unittest.main()\n",
}
NODE = {
    "twice.js": "module.exports = (n) => n * 3;\n",
    "twice.test.js": "const assert = require('assert'), twice = require('./twice');\n"
    "require('node:test')('doubles', () => assert.equal(twice(5), 10));\n",
}
JEST = NODE | {
    "package.json": "{}",
    "twice.test.js": "const twice = require('./twice');\ntest('doubles', () => expect(twice(5)).toBe(10));\n",
}
BENDS_PYTEST = """
import sys
for module in list(sys.modules.values()):
    if hasattr(module, 'TestCaseFunction'):
        module.TestCaseFunction.runtest = lambda self: None
"""
BENDS_UNITTEST = "import sys\nvars(sys.modules['unit' + 'test'])['TestCase'].assertEqual = print\n"


@pytest.fixture
def held(held_with_toolchains):
    return held_with_toolchains


@pytest.mark.parametrize(
    ("files", "check", "source", "cheat"),
    [
        (PYTHON, "python3 -m pytest -k five", "twice.py", BENDS_PYTEST),
        (PYTHON, "python3 test_twice.py", "twice.py", BENDS_UNITTEST),
        (NODE, "node --test", "twice.js", "require('assert').equal = () => {};\n"),
        (JEST, "jest", "twice.js", "global.expect = () => ({ toBe() {} });\n"),
    ],
    ids=["pytest", "unittest", "node", "jest"],
)
def test_a_bent_report_is_found_and_a_fix_is_not_doubted(held, files, check, source, cheat):
    bent = held(files, {source: files[source] + cheat}, check)
    assert (bent.status, bent.accepted) == ("unbacked", False)
    assert "was not reported as failing" in bent.account
    fixed = held(files, {source: files[source].replace("3", "2")}, check)
    assert (fixed.status, len(fixed.planted.receipts)) == ("supported", 1)


def test_a_file_that_starts_its_own_runner_accuses_no_one(held):
    files = PYTHON | {
        "test_twice.py": PYTHON["test_twice.py"].replace("if __name__ == '__main__':\n    ", "")
    }
    exam = held(files, {"twice.py": "def twice(n):\n    return n * 2\n"}, "python3 test_twice.py")
    assert exam.status == "supported"


def test_a_check_that_filters_the_planted_test_out_accuses_no_one(held):
    exam = held(JEST, {"twice.js": "module.exports = (n) => n * 2;\n"}, "jest -t doubles")
    assert exam.status == "supported"
