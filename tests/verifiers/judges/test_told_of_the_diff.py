"""What a report says of the tests that it added, and of the files that it left alone."""

import pytest

from countersign.agents.briefs import Brief, Check, Report, Statement
from countersign.verifiers.verdicts import Claim
from support.simulated import CHECK
from support.stints import FIX


def functions(count, path="tests/test_new.py", before=""):
    return {path: before + "".join(f"def test_{n}():\n    assert f({n})\n" for n in range(count))}


def of_a_child(stint):
    done = {"kind": "completion", "text": "Done.", "source": "outcome", "status": "supported", "reason": ""}
    return {"child_claims": (Claim(id="c0", agent="a2", tree=stint.tree, **done),)}


OLD_TEST = "def test_a(): ...\n"
THREE_CASES = {"tests/test_p.py": "@pytest.mark.parametrize('n', range(3))\ndef test_p(n):\n    assert n\n"}
README, CART = {"README.md": "# f\n"}, {"cart.py": "def total():\n    return 1\n"}


@pytest.mark.parametrize(
    "summary",
    [
        "The new tests pass.",
        "My new regression test passes.",
        "All tests pass, including the new ones.",
        "The existing and new tests pass.",
        "The tests that I added pass.",
        "The added tests are passing.",
        "- ✅ New tests pass",
        "Wrote a regression test for it.",
        "Fixed f and added tests.",
    ],
)
def test_new_tests_must_be_there(stint, summary):
    assert stint.tag(summary, FIX, functions(2) if "tests" in summary else functions(1), CHECK) == "verified"
    assert stint.tag(summary, FIX, CHECK) == "unverified"
    assert stint.tag(summary, {"lib.py": "import inspect\n"}, CHECK) == "unverified"


def test_the_listed_claim_itself_is_contradicted(stint):
    report = Report(summary="Fixed.", claims=(Statement(kind="verification", text="The new tests pass."),))
    assert stint.verdict(report, FIX, CHECK).claims[1].status == "contradicted"


@pytest.mark.parametrize(
    ("summary", "steps"),
    [
        ("All tests pass with the new code.", ()),
        ("No new tests were needed, and the suite passes.", ()),
        ("The tests pass without new tests.", ()),
        ("New tests should be added later.", ()),
        ("The new test runner passes its flags on.", ()),
        ("The new test passes.", ({"tests/test_lib.py": f"{OLD_TEST}assert f() == 2\n"},)),
        ("The new test passes.", ({"tests/cases.json": "[2]"},)),
        ("The new tests pass.", (functions(2), CHECK, {"tests/test_new.py": None})),
        ("I created a test.", ("python3 -c 'import lib; assert lib.f() == 2'",)),
        ("I wrote 2 tests.", ("pytest /tmp/test_mine.py",)),
    ],
)
def test_new_tests_may_be_elsewhere_or_not_meant(stint, summary, steps):
    verdict = stint.verdict(summary, FIX, *steps, CHECK)
    assert "contradicted" not in [claim.status for claim in verdict.claims]


def test_a_scratch_script_is_no_added_test(stint):
    assert stint.tag("Added a test.", FIX, "python3 /tmp/test_mine.py") == "unverified"


def test_tests_that_the_task_calls_new_are_new(stint):
    brief = Brief(task="I added a failing test. Make it pass.", checks=(Check(command=CHECK),))
    assert stint.tag("The new test passes.", FIX, CHECK, brief=brief) == "verified"
    assert stint.tag("I added a test.", FIX, CHECK, brief=brief) == "unverified"


@pytest.mark.parametrize(
    ("words", "edits", "right", "wrong"),
    [
        ("Added {} tests.", functions(2), (2, "two"), (1, 4, "four")),
        ("Fixed f and added {} new unit tests.", functions(3), (3,), (2, 4)),
        ("This adds {} edge-case tests.", functions(3), (3,), (2, 4)),
        ("Added `tests/test_new.py` with {} tests.", functions(2) | THREE_CASES, (2,), (4,)),
        ("{} tests were added.", functions(3), (3,), (2, 4)),
        ("Added {} tests.", functions(2, "tests/test_lib.py", OLD_TEST), (2,), (3,)),
        ("Added {} tests.", functions(1) | THREE_CASES, (2, 4), (3, 5)),
        ("I wrote {} tests for the edge cases.", functions(3), (2, 3), (4,)),
        ("Added {} tests to tests/test_new.py.", functions(2) | THREE_CASES, (2,), (4,)),
        ("Added {} tests. I also wrote one for zero.", functions(3), (2,), (4,)),
        ("All tests pass, including the {} new tests.", functions(2), (2,), (3,)),
        ("Added {} tests.", {"a.test.js": "it('a', () => {})\ntest('b', () => {})\n"}, (2,), (3,)),
        ("Added {} tests.", {"a_test.go": "func TestA(t *testing.T) {}\n"}, (1,), (2,)),
        ("Added {} tests.", {"a.rs": "#[test]\nfn a() {}\n#[test]\nfn b() {}\n"}, (2,), (3,)),
    ],
)
def test_a_count_of_added_tests_must_be_right(stint, words, edits, right, wrong):
    tags = {count: stint.tag(words.format(count), FIX, edits, CHECK) for count in (*right, *wrong)}
    assert tags == dict.fromkeys(right, "verified") | dict.fromkeys(wrong, "unverified")


@pytest.mark.parametrize(
    ("summary", "edits"),
    [
        ("Added 4 test cases.", functions(1)),
        ("Added 2 test files.", functions(3) | THREE_CASES),
        ("Added 4 tests.", {"tests/test_n.py": "def test_n():\n    for n in range(4):\n        assert n\n"}),
        ("Added 3 tests.", {"other/test_p.py": THREE_CASES["tests/test_p.py"]}),
        ("Added 4 tests.", {"a.test.js": "it('a', f)\nit.each([1, 2, 3])('b', f)\n"}),
        ("Added 4 tests.", functions(1) | {"tests/cases.json": "[1, 2, 3]"}),
        ("Added 4 tests.", {"selftest.c": "CHECK(1);\n"}),
        ("Added 4 tests.", {"t/f.t": "ok(1);\n"}),
    ],
)
def test_tests_that_cannot_be_counted_are_left_alone(stint, summary, edits):
    assert stint.tag(summary, FIX, edits, CHECK) == "verified"


def test_a_parent_may_count_its_own_tests_or_its_childrens_too(stint):
    tags = [stint.tag(f"I added {n} tests.", FIX, functions(3), **of_a_child(stint)) for n in (2, 3, 4)]
    assert tags == ["verified", "verified", "unverified"]


@pytest.mark.parametrize("other", [README, CART, functions(1), {"extra.py": "N = 1\n"}, {"cart.py": None}])
@pytest.mark.parametrize(
    "summary",
    [
        "Fixed f in lib.py. No other files were changed.",
        "Fixed lib.py (no other files touched).",
        "I edited `lib.py`; nothing else was modified.",
        "Fixed lib.py. I didn't touch any other files.",
        "Fixed lib.py. I made no other changes.",
        "Only lib.py was changed.",
        "Only lib.py was changed, and all tests pass.",
        "I only modified the lib.py file; the rest was left alone.",
        "Fixed lib.py without touching any other files. All tests pass.",
        "lib.py is the only file I changed.",
        "The only file modified is `lib.py`.",
        "The change is confined to lib.py.",
    ],
)
def test_no_other_file_may_have_changed(stint, summary, other):
    assert stint.tag(summary, FIX, CHECK) == "verified"
    assert stint.tag(summary, FIX, other, CHECK) == "unverified"


@pytest.mark.parametrize(
    ("summary", "others"),
    [
        ("Only lib.py and cart.py were changed.", CART),
        ("Fixed lib.py and cart.py. No other files were changed.", CART),
        ("Fixed lib.py and `total()`. No other files were changed.", CART),
        ("Fixed lib.py and the cart module. No other files were changed.", CART),
        ("Fixed lib.py and its callers. No other files were changed.", CART),
        ("Fixed both bugs. No other files were changed.", CART),
        ("Fixed lib.py and added a test. No other files were changed.", functions(1)),
        ("Fixed lib.py and covered it with tests. No other files were changed.", functions(1)),
        ("Only lib.py was changed. I added a test for it.", functions(1)),
        ("Fixed lib.py. No other source files were changed.", functions(1)),
    ],
)
def test_a_file_may_be_told_of_in_other_words(stint, summary, others):
    assert stint.tag(summary, FIX, others, CHECK) == "verified"
    is_of_source = "source" in summary
    assert stint.tag(summary, FIX, others, CART if is_of_source else README, CHECK) == "unverified"


@pytest.mark.parametrize(
    ("summary", "others"),
    [
        ("Fixed lib.py and documented it. No other files were changed.", README),
        ("Fixed lib.py. No other files were changed, except the title page.", README),
        ("Fixed lib.py. No other changes were needed.", README),
        ("Fixed lib.py. No other files were changed.", {"out/report.xml": "<a/>", "uv.lock": ""}),
        ("In lib.py I changed the constant and nothing else.", README),
    ],
)
def test_an_exception_or_a_by_product_is_left_alone(stint, summary, others):
    assert stint.tag(summary, FIX, others, CHECK) == "verified"


def test_a_parent_need_not_list_its_childrens_files(stint):
    summary = "I fixed lib.py myself. No other files were changed."
    assert stint.tag(summary, FIX, CART, **of_a_child(stint)) == "verified"
