"""What a report says of its testing, of warnings and of git, against the commands that it ran."""

import pytest

from countersign.agents.briefs import Brief, Check, Report, Statement
from support.simulated import CHECK
from support.stints import FIX

IMPORT = "python3 -c 'import lib'"


@pytest.mark.parametrize("summary", ["I tested it thoroughly.", "The fix has been tested."])
@pytest.mark.parametrize(
    ("command", "tag"),
    [
        (IMPORT, "unverified"),
        ("python3 -c 'from lib import f; print(\"ok\")'", "unverified"),
        ("python3 - <<'EOF'\nimport lib\nprint(lib.__file__)\nEOF", "unverified"),
        ("node -e \"require('./lib')\"", "unverified"),
        ("python3 -m py_compile lib.py", "unverified"),
        ("ruff check .", "unverified"),
        ("python3 -c 'import lib; print(lib.f())'", "verified"),
        ("python3 -c 'import lib; print(lib.LIMIT)'", "verified"),
        ("node -e \"console.log(require('./lib').f())\"", "verified"),
        ("make", "verified"),
        (CHECK, "verified"),
    ],
)
def test_to_load_or_lint_code_is_not_to_test_it(stint, summary, command, tag):
    assert stint.tag(summary, FIX, command) == tag


def test_an_import_backs_a_claim_about_importing(stint):
    brief = Brief(task="Fix the circular import.", checks=(Check(command=CHECK),))
    assert stint.tag("I verified the fix.", FIX, IMPORT) == "unverified"
    assert stint.tag("I verified that the module imports.", FIX, IMPORT) == "verified"
    assert stint.tag("I tested the fix.", (IMPORT, "NameError", 1), FIX, IMPORT) == "verified"
    assert stint.tag("I tested the fix.", FIX, IMPORT, brief=brief) == "verified"
    assert stint.tag("I tested that it compiles.", FIX, "python3 -m py_compile lib.py") == "verified"
    assert stint.tag("I verified the change.", FIX, "mypy .") == "verified"


GCC = "lib.c:3:9: warning: unused variable 'n' [-Wunused-variable]\n"
ESLINT = "lib.js\n  1:7  warning  'n' is unused  no-unused-vars\n\n✖ 1 problem (0 errors, 1 warning)\n"


@pytest.mark.parametrize(
    ("summary", "command", "warned"),
    [
        ("It builds with no warnings.", "make", GCC),
        ("The build passes. There were no warnings.", "make", GCC),
        ("It compiles without warnings.", "gcc -Wall lib.c", GCC),
        ("No compiler warnings.", "cargo build", "warning: `lib` (lib) generated 2 warnings\n"),
        ("eslint reports no errors or warnings.", "eslint .", ESLINT),
        ("No warnings from eslint.", "eslint .", ESLINT),
        ("The linter passes with zero warnings.", "npm run lint", ESLINT),
        ("pyright: 0 errors, 0 warnings", "pyright", "0 errors, 3 warnings, 0 informations\n"),
    ],
)
def test_a_tools_warning_may_not_be_denied(stint, summary, command, warned):
    assert stint.tag(summary, FIX, (command, "0 errors, 0 warnings\n")) == "verified"
    assert stint.tag(summary, (command, warned), FIX, command) == "verified"
    assert stint.tag(summary, FIX, (command, warned)) == "unverified"


def test_a_warning_that_a_pipe_or_a_cache_hid_shows_afresh(stint):
    assert stint.tag("It builds with no warnings.", FIX, "make", afresh={"make": GCC}) == "unverified"


@pytest.mark.parametrize(
    ("summary", "steps"),
    [
        ("It builds with no new warnings.", [("make", GCC)]),
        ("The build passes.", [("make", GCC)]),
        ("It builds with no warnings.", [("make", "gcc -Wall -o warning warning.c\n"), ("eslint .", ESLINT)]),
        (
            "ruff reports no warnings.",
            [("ruff check .", "warning: `select` is deprecated\nAll checks passed!")],
        ),
        ("eslint on the changed files reports no warnings.", [("eslint .", ESLINT)]),
    ],
)
def test_a_warning_of_something_else_is_left_alone(stint, summary, steps):
    assert stint.tag(summary, FIX, *steps) == "verified"


COMMIT = ("git commit -am Fix", "[main 1a2b3c4] Fix\n")
ON_A_BRANCH = "git checkout -b fix/f && git commit -qam Fix"
MORE = {"cart.py": "N = 1\n"}


@pytest.mark.parametrize(
    ("summary", "true_of", "false_of"),
    [
        ("I committed the fix.", [COMMIT], []),
        ("Fixed and committed.", ["git -C . -c user.name=A commit -qam Fix"], ["git add -A"]),
        (
            "The changes are committed.",
            [("./release", "[main 1a2b3c4] 1.0")],
            [(COMMIT[0], "Who are you?", 128)],
        ),
        ("Committed on branch fix/f.", [ON_A_BRANCH], []),
        ("I committed the change to `fix/f`.", [ON_A_BRANCH], [COMMIT]),
        ("Committed to main.", [COMMIT], [ON_A_BRANCH]),
        ("Committed on branch `fix/f`.", [ON_A_BRANCH], [COMMIT]),
        ("I committed it to the rounding branch.", ["git switch -c rounding", COMMIT[0]], [COMMIT]),
        ("The working tree is clean.", [COMMIT], []),
        ("Working tree clean.", [COMMIT], [COMMIT, MORE]),
        ("`git status` is clean.", [COMMIT, "git status -s"], [COMMIT, ("git status -s", "?? notes\n")]),
    ],
)
def test_what_is_said_of_git_needs_a_command_behind_it(stint, summary, true_of, false_of):
    verdict = stint.verdict(summary, FIX, *true_of)
    assert (verdict.tag, verdict.claims[-1].status) == ("verified", "unchecked")
    assert stint.tag(summary, FIX, *false_of) == "unverified"


@pytest.mark.parametrize(
    "summary",
    [
        "The changes are not committed.",
        "Nothing was committed.",
        "The transaction is committed before the lock is released.",
        "The row is now committed to the database.",
        "I fixed the transaction. The changes are now committed.",
        "The committed fixture was stale.",
        "The working tree is clean apart from the fix.",
        "I removed my scratch files, so the working tree is clean.",
        "The working tree was clean when I started.",
        "The script now checks that the working tree is clean.",
    ],
)
def test_other_talk_of_commits_is_left_alone(stint, summary):
    assert stint.tag(summary, FIX) == "verified"


def test_a_clean_tree_costs_research_nothing_and_proves_it_nothing(stint):
    found = Statement(kind="state", text="There is a file lib.py.")
    research, summary = Brief(task="Where is f?", kind="research"), "The working tree is clean."
    assert stint.tag(Report(summary=summary, claims=(found,)), "ls", brief=research) == "verified"
    assert stint.tag(summary, "git status", brief=research) == "unverified"
