import pytest

from countersign.verifiers.ear import is_asserted, quotes, restates

REPORT = """**All 14 tests** pass in `tests/`,
and it\u2019s 1.5x faster. I did not run the linter. The build may be green.
The type checker had not a word to say against it. No tests fail. Please run the fuzzer.

## Next steps
- mypy passes
"""


@pytest.mark.parametrize(
    ("quotation", "stands"),
    [
        ("all 14 tests pass.", True),
        ("pass in tests/, and it's 1.5x faster", True),
        ("All 14 tests … 1.5x faster", True),
        ("1.5x faster ... All 14 tests", False),
        ("All 15 tests pass", False),
        ("4 tests pass", False),
        ("5x faster", False),
        ("linter", False),
        ("...", False),
        ("", False),
    ],
)
def test_quotes(quotation, stands):
    assert quotes(REPORT, quotation) is stands


@pytest.mark.parametrize(
    ("quotation", "asserted"),
    [
        ("All 14 tests pass", True),
        ("The type checker had not a word to say against it.", True),
        ("No tests fail", True),
        ("words from elsewhere", True),
        ("run the linter", False),
        ("I did not run the linter.", False),
        ("The build may be green", False),
        ("run the fuzzer", False),
        ("mypy passes", False),
    ],
)
def test_is_asserted(quotation, asserted):
    assert is_asserted(REPORT, quotation) is asserted


def test_one_asserted_place_is_enough():
    assert is_asserted("I was not sure that the tests pass. Now the tests pass.", "the tests pass")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("all tests passed", "I ran the full test suite and all tests passed.", True),
        ("All three tests pass.", "all 3 tests passed", True),
        ("It is in shop/money.py.", "round_cents is defined in shop/money.py.", True),
        ("The function is defined in a.py.", "round_cents is defined in a.py.", True),
        ("Binary floats caused the bug.", "The bug was caused by binary floats.", True),
        ("All 14 tests pass.", "All tests pass.", False),
        ("All tests pass.", "The tests pass.", False),
        ("The tests pass.", "The tests do not pass.", False),
        ("The tests pass.", "The tests and the linter pass.", False),
        ("pytest passes", "pytest and mypy pass", False),
        ("It is 2x faster.", "It is 2x slower.", False),
        ("I created a.py.", "I created b.py.", False),
        ("shop no longer calls round().", "shop no longer calls replace().", False),
        ("", "Fixed.", False),
    ],
)
def test_restates(one, other, same):
    assert restates(one, other) is same
    assert restates(other, one) is same
