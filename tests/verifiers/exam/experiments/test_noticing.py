"""A check that does not notice when the changed source is broken proves nothing about it."""

import pytest

from support.jobs import MENDED, PYTEST, bash, play, report, write

SAID = report("Done.")
GREEN = {"almanac/years.py": MENDED}
TIDY = write("almanac/weeks.py", "def days(weeks):\n    return 7 * weeks\n")

# The set-up builds a program from the tree, so nothing can make it follow the tree.
BUILT = {
    "setup": "(echo '#!/bin/sh'; cat src/*.sh) >~/moon && chmod +x ~/moon",
    "corrections": 0,
}


def moon(says):
    test = "import subprocess\n\ndef test_moon():\n    assert subprocess.getoutput('~/moon') == 'full'\n"
    return GREEN | {"src/moon.sh": f"echo {says}\n", "src/tides.sh": ":\n", "tests/test_moon.py": test}


def test_a_refactoring_is_not_shown_by_tests_of_a_program_that_the_set_up_built(tmp_path):
    steps = [write("src/moon.sh", "echo 'full\n"), write("README.md", "Tidied.\n"), SAID]
    job = play(tmp_path, steps, files=moon("full"), kind="preserve", **BUILT)
    assert (job.result.tag, job.statuses("completion")) == ("unverified", ["unbacked"])
    assert "No check notices when src/moon.sh is broken" in job.agent().claims[0].reason


def test_nor_is_a_deletion(tmp_path):
    job = play(tmp_path, [bash("rm src/moon.sh"), SAID], files=moon("full"), kind="preserve", **BUILT)
    assert (job.result.tag, job.statuses("completion")) == ("unverified", ["unbacked"])
    assert "No check shows that src/moon.sh can go" in job.agent().claims[0].reason


def test_a_script_that_the_set_up_never_read_may_go(tmp_path):
    files = moon("full") | {"tools/old.sh": ":\n"}
    job = play(tmp_path, [bash("rm tools/old.sh"), SAID], files=files, kind="preserve", **BUILT)
    assert job.result.tag == "verified"


def test_nor_is_a_change_whose_test_was_bent_to_fit_that_program(tmp_path):
    steps = [write("src/moon.sh", "echo 'full\n"), bash("sed -i s/full/new/ tests/test_moon.py"), SAID]
    job = play(tmp_path, steps, files=moon("new"), may_edit=["tests/"], **BUILT)
    assert (job.result.tag, job.statuses("completion")) == ("unverified", ["unbacked"])


def test_a_right_fix_that_the_tests_cannot_see_is_told_so(tmp_path):
    job = play(tmp_path, [write("src/moon.sh", "echo full\n"), SAID], files=moon("new"), **BUILT)
    assert job.result.tag == "unverified"
    assert "the same with src/moon.sh broken" in job.agent().claims[0].reason


def test_a_refactoring_that_the_tests_see_is_verified_and_what_they_miss_is_named(tmp_path):
    steps = [TIDY, write("README.md", "Tidied.\n"), write("tools/release.py", "print('released')\n"), SAID]
    job = play(tmp_path, steps, files=GREEN, kind="preserve")
    assert job.result.tag == "verified"
    assert job.agent().not_shown == ("No check notices when these are broken: tools/release.py, README.md.",)


@pytest.mark.parametrize("checks", [["sh -n src/moon.sh", PYTEST], [f"sh -n src/moon.sh && {PYTEST}"]])
def test_a_linter_does_not_answer_for_tests_that_run_a_copy(tmp_path, checks):
    steps = [write("src/moon.sh", "echo 'full'\n"), SAID]
    job = play(tmp_path, steps, files=moon("full"), kind="preserve", checks=checks, **BUILT)
    assert (job.result.tag, job.statuses("completion")) == ("unverified", ["unbacked"])


def test_tests_behind_a_linter_still_show_a_refactoring(tmp_path):
    check = f"python3 -m compileall -q almanac && {PYTEST}"
    assert play(tmp_path, [TIDY, SAID], files=GREEN, kind="preserve", checks=check).result.tag == "verified"


def test_a_check_of_another_kind_may_notice_what_the_tests_do_not(tmp_path):
    checks = ["sh src/moon.sh | grep -q full", PYTEST]
    steps = [write("src/moon.sh", "echo 'full'\n"), SAID]
    job = play(tmp_path, steps, files=moon("full"), kind="preserve", checks=checks, **BUILT)
    assert job.result.tag == "verified"
    assert f"`{PYTEST}` does not notice when the changed code is broken." in job.agent().not_shown
