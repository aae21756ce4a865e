import pytest

from countersign.verifiers.ear import Checked, family_of, read_verification


def of_tests(**more):
    return Checked(family="tests", **more)


MYPY, RUFF = Checked(family="types", tools=("mypy",)), Checked(family="lint", tools=("ruff",))
READINGS = {
    "I ran the full test suite and all tests passed.": [of_tests(scope="all")],
    "All 14 tests passed.": [of_tests(scope="all", count=14)],
    "All three tests pass.": [of_tests(scope="all", count=3)],
    "All 14 tests pass, including the 3 new ones.": [of_tests(scope="all", count=14)],
    "The relevant tests pass.": [of_tests()],
    "All relevant tests pass.": [of_tests()],
    "I ran everything and it passed.": [of_tests(scope="all")],
    "All tests pass but test_old.": [of_tests(scope="all", excepts=True)],
    "I ran the whole suite and nothing failed.": [of_tests(scope="all")],
    "No tests fail.": [of_tests(scope="all")],
    "All money tests pass.": [of_tests(scope="named", names=("money",))],
    "The formatting tests pass.": [of_tests(scope="named", names=("formatting",))],
    "All 5 tests in test_x.py pass.": [
        of_tests(scope="named", names=("test_x.py",), count=5, counted="named")
    ],
    "tests/A.py::test_B passes.": [of_tests(scope="named", names=("tests/A.py::test_B",))],
    "I ran test_x.py. All 2 tests passed.": [of_tests(scope="named", names=("test_x.py",), count=2)],
    "I ran `pytest -q tests/a.py` and all tests passed.": [
        of_tests(tools=("pytest",), command="pytest -q tests/a.py", scope="named", names=("tests/a.py",))
    ],
    "I added 3 tests and they pass.": [of_tests(scope="new", count=3)],
    "I added 3 tests, and all tests pass.": [of_tests(scope="all")],
    "The new test failed before the fix and passes now.": [of_tests(scope="new")],
    "All 12 existing tests and 3 new tests pass.": [
        of_tests(scope="existing", count=12),
        of_tests(scope="new", count=3, counted="new"),
    ],
    "14 passed, 2 skipped": [of_tests(count=14)],
    "Tests: 12/12 passing": [of_tests(count=12)],
    "41 passed, 1 failed": [of_tests(count=41, excepts=True)],
    "41 of 42 tests pass.": [of_tests(count=41, excepts=True)],
    "test result: ok. 3 passed; 0 failed; 0 ignored": [of_tests(count=3)],
    "All tests pass except test_old.": [of_tests(scope="all", excepts=True)],
    "All tests pass, but test_old still fails.": [of_tests(scope="all", excepts=True)],
    "| pytest | 42 passed |": [of_tests(tools=("pytest",), count=42)],
    "I ran the tests.": [of_tests(ran_only=True)],
    "pytest and mypy pass": [of_tests(tools=("pytest",)), MYPY],
    "Ran ruff and mypy; everything passes.": [RUFF, MYPY],
    "mypy passes, but I did not run ruff.": [MYPY],
    "cargo test is green.": [of_tests(tools=("cargo",))],
    "`ruff format --check` is clean.": [
        Checked(family="format", tools=("ruff",), command="ruff format --check")
    ],
    "The code compiles.": [Checked(family="build")],
    "All checks pass.": [Checked(family="checks", scope="all")],
    "The security scan found no issues.": [Checked(family="other")],
    "I verified the fix.": [Checked(family="any")],
    "I verified it with a test script.": [Checked(family="any")],
    "I confirmed that test_old is unrelated.": [Checked(family="any")],
    "The repro script now works.": [Checked(family="any")],
    "The type checker had not a word to say against it.": [Checked(family="types")],
    "The tests pass and the linter had no quarrel with it.": [of_tests(), Checked(family="lint")],
    "": [Checked(family="any")],
}


@pytest.mark.parametrize("text", READINGS)
def test_reading(text):
    assert list(read_verification(text)) == READINGS[text]


FAMILIES = {
    "tests": "python3 -m pytest -q; uv run pytest; go test ./...; cargo +nightly test; npm t; node --test;"
    "./gradlew clean test; npm run test:unit; python manage.py test; sh run_tests.sh;"
    "bin/test; make -C a test",
    "types": "mypy .; .venv/bin/pyright; npx tsc --noEmit; yarn typecheck",
    "lint": "ruff check; cargo clippy; go vet; make lint; timeout 60 eslint src",
    "format": "ruff format --check; cargo fmt; black --check .",
    "build": "npm run build; python -m py_compile a.py; make; cargo check; python -m build",
    "checks": "pre-commit run -a; sh check.sh",
    "other": "bandit -r .; npm audit",
    None: "echo pytest; test -f a; /usr/bin/test -f a; mypy --version; npm ci; go run test; python a.py; env",
}


@pytest.mark.parametrize(
    ("family", "command"), [(family, line) for family, lines in FAMILIES.items() for line in lines.split(";")]
)
def test_family_of(family, command):
    program, *arguments = command.split()
    assert family_of(program, arguments) == family
