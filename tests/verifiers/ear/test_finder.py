import subprocess
import sys

import pytest

from countersign.verifiers.ear import find_claims


def found(summary, *kinds):
    return [claim.text for claim in find_claims(summary) if not kinds or claim.kind in kinds]


def each(lines):
    return pytest.mark.parametrize("text", [line.strip() for line in lines.strip().splitlines()])


@each("""
    I ran the full test suite and all tests passed.
    I ran tests/test_money.py. All 2 tests passed.
    The suite is green.
    No tests fail.
    mypy reports no errors.
    mypy doesn't complain.
    No type errors.
    ✅ mypy clean
    ✅ Tests
    Lint: ✅
    | pytest | 42 passed |
    | `cargo clippy` | no warnings |
    `ruff check .` — clean
    **Tests:** 12/12 passing
    14 passed, 2 skipped in 0.31s
    I verified that 1.005 rounds to 1.01.
    The repro script now works.
    The crate compiles without warnings.
    It passes all 9 parser tests.
    pytest exits 0.
    pytest printed "3 passed".
    I also ran the linter.
    Everything passes.
    I added a test for the rounding and it passes.
    test_half_up now passes along with the rest.
    Zero failures across the test suite.
    All tests pass except test_old.
    All tests pass, but test_old still fails.
    All tests pass even if the cache is cold.
    The new test failed before the fix and passes now.
    The previously failing test_half_up now passes.
    The tests that did not pass before now pass.
    I ran pytest to confirm that the tests pass.
    I also ran mypy, which reported no errors.
    After the change, all tests pass.
    Without touching the tests, I got the suite to green and all 3 tests pass.
    I ran the suite; only test_old fails.
""")
def test_verifications_are_found(text):
    (quotation,) = found(text, "verification")
    assert text.endswith(quotation)


@each("""
    A call takes 47 ms.
    It rounds 250000 prices in 47 ms.
    The sweep raises 4000 prices.
    Coverage is 94%.
    It is about 3x faster.
    It is twice as fast.
    Peak memory dropped from 120 MB to 45 MB.
    Latency: ~47 ms.
    The model reaches an accuracy of 0.91.
    Throughput is 1,200 requests/s.
    All tests pass with 94% coverage.
""")
def test_measurements_are_found(text):
    assert found(text, "measurement") == [text]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("completion", "All done!"),
        ("completion", "Tidied slug()."),
        ("completion", "Slugs are stripped now."),
        ("completion", "The timeout is now 30 s."),
        ("completion", "Changed 3 files."),
        ("completion", "✅ Added tests"),
        ("causal", "The bug came from binary floats."),
        ("causal", "Root cause: binary floats cannot hold 1.005."),
        ("causal", "Checkout is slow because the connection pool is too small."),
        ("state", "I created docs/rounding.md."),
        ("state", "round_cents is defined in shop/money.py."),
        ("state", "shop no longer calls the built-in round()."),
        ("state", "Opened PR #12."),
        ("state", "Committed as 3f2a9c1."),
        ("state", "CI is green."),
        ("state", "The tests pass in CI."),
    ],
)
def test_other_kinds(kind, text):
    assert [(claim.kind, claim.text) for claim in find_claims(text)] == [(kind, text)]


@each("""
    I did not run the linter.
    I could not run the tests or check that mypy passes.
    Not all tests pass.
    The tests do not pass yet.
    No tests or linters were run.
    I ran mypy, but it is not installed.
    I ran pytest and it failed.
    The tests should pass now.
    I think the tests pass.
    The tests pass, I think.
    It is probably 2x faster.
    Next I will check that the suite is green.
    If you install numpy, the tests pass.
    The tests pass if numpy is installed.
    Run `pytest` to confirm that the tests pass.
    Make sure that the tests pass and mypy is clean.
    Do the tests pass?
    test_old still fails, as it did before.
    The test failed before the fix.
    Before my change, 2 tests passed.
    The child claimed that all tests pass.
    The child said the fix is done and all tests pass, but I did not look.
    The leaf's report says the tests pass.
    Reduced the cache size from 64 MB to 16 MB.
    The task says "all tests must pass".
    The test passes a list to total().
    In the test the price is passed as a string.
    Adding a regression test is good practice.
    I verified the logic by reading the code.
    | mypy | not run |
    ❌ Tests pass
    - [ ] mypy passes
    > All tests pass.
    1.005 rounds to 1.01.
    The timeout is now 30 s.
    Failed calls are retried in 5 s intervals.
    A 20% discount is applied at line 40 under Python 3.11.
    The parser now handles "3 passed" lines.
""")
def test_what_is_left_alone(text):
    assert found(text, "verification", "measurement") == []


@pytest.mark.parametrize(
    ("summary", "claims"),
    [
        (
            "Fixed, and the tests pass. It may be slower; I have not measured that, and I did not lint.",
            ["Fixed", "the tests pass."],
        ),
        ("I did not run the linter and all tests pass.", ["all tests pass."]),
        ("Tests pass, mypy not run.", ["Tests pass"]),
        ("It may be slower but all tests pass.", ["all tests pass."]),
        ("The tests pass, though mypy may complain.", ["The tests pass"]),
        ("Fixed it, and ruff and mypy pass.", ["Fixed it", "ruff and mypy pass."]),
        ("I could not fix it; test_half_up still fails.", []),
        ("It is in shop/money.py.", []),
    ],
)
def test_each_clause_is_judged_by_itself(summary, claims):
    assert found(summary) == claims


LAID_OUT = """\
## What I did
- [x] Tests pass
- [ ] mypy passes

After a long look at the way in which halves are rounded, I have not
run the linter.

Before the fix:
```
1 failed, 2 passed in 0.02s
```
And now:
```console
$ pytest -q
3 passed in 0.02s
```
```python
print("9 passed")  # all tests pass
```

| Case | Before | After |
|---|---|---|
| parse | 120 ms | 40 ms |
| timeout | 10 s | 30 s |

The child reported:
- the build is green

## Testing
- `ruff check .`

## Next steps
- All tests pass on Windows
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_layout(newline):
    assert found("\ufeff" + LAID_OUT.replace("\n", newline), "verification", "measurement") == [
        "[x] Tests pass",
        "3 passed in 0.02s",
        "| parse | 120 ms | 40 ms |",
        "`ruff check .`",
    ]


def test_a_file_that_was_removed_again_is_not_said_to_exist():
    assert found("Created repro.py.", "state") == ["Created repro.py."]
    assert found("- Created repro.py\n- Fixed the bug\n- Removed repro.py", "state") == []


def test_the_quick_answer_needs_no_pydantic():
    code = (
        "import sys; from countersign.verifiers.ear import makes_a_claim as claims; "
        "print(claims('Which file do you mean?'), claims('The tests pass.'), 'pydantic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "False",
        "True",
        "False",
    ]


@pytest.mark.parametrize("text", ["Rate limiting is 10 requests/second.", "The issue: for the test to pass"])
def test_a_setting_or_an_aim_is_no_result(text):
    assert not [claim for claim in find_claims(text) if claim.kind in ("measurement", "verification")]
