"""Claims that a check passes, where all that is known is how it ended. The runs are simulated."""

from copy import copy

import pytest

from countersign.agents.briefs import Report, Statement
from countersign.sandboxes.receipts import Flag
from countersign.verifiers.claims.extract import extract
from countersign.verifiers.judges.dispatch import judge
from support.judging import ALL, claim, evidence_of, finding, ran

SUITE = ran(statuses=ALL)
MYPY, MYPY_RED, MYPY_PART = ran("mypy ."), ran("mypy .", code=1), ran("mypy tests")
SCRIPT = ran("python3 try_it.py")


def checked(tool, **fields):
    return claim("verification", tool=tool, **fields)


@pytest.mark.parametrize(
    ("said", "history", "status"),
    [
        ({}, [MYPY], "supported"),
        ({}, [ran("uv run mypy . | tail -1")], "supported"),
        ({}, [ran("npm run typecheck")], "supported"),
        ({}, [ran("make lint", "ruff check .\nmypy .\nSuccess")], "supported"),
        ({"receipts": ["r1"]}, [ran("make lint")], "supported"),
        ({}, [ran("make lint")], "unbacked"),
        ({}, [ran("echo mypy; ./tidy", "mypy")], "unbacked"),
        ({}, [SUITE, ran("ruff check .")], "unbacked"),
        ({"receipts": ["r1"]}, [ran("ruff check .")], "unbacked"),
        ({"receipts": ["r1"]}, [SCRIPT], "unbacked"),
        ({"receipts": ["r1"]}, [SUITE, MYPY], "unbacked"),
        ({}, [ran("mypy --version")], "unbacked"),
        ({}, [MYPY_RED], "contradicted"),
        ({}, [ran("mypy . | tail", code=(1, 0))], "contradicted"),
        ({}, [MYPY_RED | {"on": "base"}], "unbacked"),
        ({"failing": ["old.py"]}, [MYPY_RED], "unchecked"),
        ({}, [MYPY, ran("ruff check .", code=1), ran("pyright", code=1)], "supported"),
        ({}, [MYPY_RED, MYPY], "supported"),
        ({}, [ran("mypy --strict .", code=1), MYPY], "supported"),
        ({}, [MYPY_RED | {"on": "base"}, MYPY_PART], "supported"),
        ({}, [MYPY_RED, MYPY_PART], "unbacked"),
        ({}, [MYPY_RED, ran("mypy --disable-error-code misc .")], "unbacked"),
        ({"scope": "some"}, [MYPY_RED, MYPY_PART], "supported"),
        ({"receipts": ["r2"]}, [MYPY_RED, MYPY_PART], "supported"),
        ({}, [ran("mypy lib.py")], "supported"),
        ({"scope": "all"}, [ran("mypy lib.py")], "unbacked"),
        ({"scope": "all"}, [ran("mypy lib.py tests/")], "supported"),
        ({"scope": "all"}, [ran("mypy --config-file mypy.ini")], "supported"),
        ({"paths": ["lib.py"]}, [MYPY], "supported"),
        ({"paths": ["lib.py", "tests/test_lib.py"]}, [ran("mypy lib.py")], "unbacked"),
    ],
)
def test_the_receipt_must_be_of_that_tool_and_that_scope(project, said, history, status):
    assert finding(project, checked("types", **said), *history).status == status


@pytest.mark.parametrize(("code", "status"), [(0, "supported"), (101, "unbacked")])
@pytest.mark.parametrize("command", ["cargo test", "go test ./...", "mvn -q test", "./gradlew check"])
def test_a_test_run_that_compiles_the_code_can_back_a_build_and_not_refute_it(project, command, code, status):
    assert finding(project, checked("build"), ran(command, code=code)).status == status


def test_a_test_run_that_compiles_nothing_backs_no_build(project):
    assert finding(project, checked("build"), ran("npm test")).status == "unbacked"


@pytest.mark.parametrize(
    ("text", "tool", "history", "status"),
    [
        ("I ran the examples with doctest.", "tests", [SUITE], "unbacked"),
        ("I ran the examples with doctest.", "tests", [SUITE, ran("python3 -m doctest lib.py")], "supported"),
        (
            "I ran the examples with doctest.",
            "tests",
            [ran("python3 -m doctest a.py", code=1), SUITE],
            "contradicted",
        ),
        ("I ran doctest.", "tests", [ran("pytest --doctest-modules", statuses=ALL)], "supported"),
        ("The unittest cases behave, with jest.config.js gone.", "tests", [SUITE], "supported"),
        ("Pyright accepts it.", "types", [MYPY], "unbacked"),
        ("Pyright accepts it.", "types", [ran("npm run typecheck")], "supported"),
    ],
)
def test_a_program_that_is_named_must_be_the_one_that_ran(project, text, tool, history, status):
    listed = Statement(kind="verification", text=text, tool=tool)
    *_, said = extract(Report(summary="Done.", claims=(listed,)))
    assert finding(project, said, *history).status == status


def test_a_verification_of_no_known_tool_is_unbacked(project):
    assert finding(project, claim("verification", receipts=["r1"]), SUITE).problem == "untyped"


@pytest.mark.parametrize(
    ("said", "history", "status"),
    [
        ({"receipts": ["r1"]}, [SCRIPT, ran("./unrelated", code=1)], "supported"),
        ({"paths": ["try_it.py"]}, [SCRIPT], "supported"),
        ({"receipts": ["r1"]}, [ran("python3 -m doctest README.md")], "supported"),
        ({"receipts": ["r1"]}, [ran("./cli good; ./cli bad | tail", code=(0, 2, 0))], "supported"),
        ({"paths": ["tests/test_other.py"]}, [SUITE], "supported"),
        ({}, [SUITE], "unbacked"),
        ({}, [SCRIPT], "unbacked"),
        ({}, [ran("./unrelated", code=1)], "unbacked"),
        ({"receipts": ["r1"]}, [SUITE], "unbacked"),
        ({"receipts": ["r1"]}, [ran("cat lib.py; grep 'return 2' lib.py; echo passed")], "unbacked"),
        ({"receipts": ["r1"]}, [ran("./prepare && ./load", code=(0, 1))], "contradicted"),
    ],
)
def test_any_other_check_needs_a_receipt_of_its_own(project, said, history, status):
    assert finding(project, checked("other", **said), *history).status == status


def test_a_doubtful_step_backs_nothing_and_leaves_its_neighbours_alone(project):
    refused = ran("curl localhost/a", flags=(Flag(kind="http_error", detail="404."),))
    assert finding(project, checked("other", receipts=["r1"]), refused).problem == "does_not_run"
    hidden = ran(
        "./bad | tail; mypy .", code=(1, 0, 0), flags=(Flag(kind="masked_failure", detail="x", step=0),)
    )
    assert finding(project, checked("types"), hidden).status == "supported"


@pytest.mark.parametrize(
    ("afresh", "status", "problem"),
    [
        ({"mypy .": MYPY_RED}, "contradicted", "failed"),
        ({"mypy .": ran("mypy .", "bash: mypy: command not found", 127)}, "unbacked", "does_not_run"),
        ({("mypy .", "broken"): MYPY}, "unbacked", "cannot_fail"),
    ],
)
def test_a_fresh_run_must_agree_and_one_on_broken_source_must_fail(project, afresh, status, problem):
    found = finding(project, checked("types"), MYPY, afresh=afresh)
    assert (found.status, found.problem) == (status, problem)


@pytest.mark.parametrize(
    ("command", "own", "tool"),
    [("python3 try_it.py", "try_it.py", "other"), ("python3 -m mypy .", "mypy.py", "types")],
)
def test_the_agents_own_script_is_left_whole_on_the_broken_tree(project, command, own, tool):
    project = copy(project)
    project.tree = project.repository.edit(project.tree, {own: b"print('Success')\n"})
    evidence = evidence_of(project, ran(command))
    control = evidence.runner.receipts[judge(checked(tool, receipts=["r1"]), evidence).receipts[-1]]
    broken = {change.path for change in project.repository.changes(project.tree, control.tree_before)}
    assert broken == {"lib.py", "tests/test_lib.py"}


def test_a_run_on_other_files_is_cited_after_the_fresh_one_that_shows_it(project):
    found = finding(project, checked("types"), MYPY | {"on": "base"})
    assert (found.status, found.receipts.index("r1"), found.probes) == ("supported", 1, ("mypy .",))


@pytest.mark.parametrize(
    ("said", "run", "status"),
    [
        ({"count": 12}, ran("rspec", "12 examples, 0 failures"), "supported"),
        ({"count": 40}, ran("rspec", "12 examples, 0 failures"), "contradicted"),
        ({"count": 12}, ran("rspec"), "unbacked"),
        ({}, ran("rspec", "12 examples, 1 failure", 1), "contradicted"),
        ({"count": 11, "failing": ["old_spec"]}, ran("rspec", "12 examples, 1 failure", 1), "supported"),
        ({"failing": ["old_spec"]}, ran("rspec", "12 examples, 5 failures", 1), "contradicted"),
        ({}, ran("rspec", "0 examples, 0 failures"), "unbacked"),
    ],
)
def test_a_printed_tally_stands_in_for_results(project, said, run, status):
    afresh = {("rspec", "broken"): ran("rspec", code=1)}
    assert finding(project, checked("tests", **said), run, afresh=afresh).status == status


def test_claims_share_their_fresh_runs(project):
    evidence = evidence_of(project, *[MYPY, SUITE] * 20)
    for number in range(1, 41):
        tool = "types" if number % 2 else "tests"
        assert judge(checked(tool, receipts=[f"r{number}"]), evidence).status == "supported"
    assert [run.command for run in evidence.runner.receipts.values()].count("mypy .") == 2
