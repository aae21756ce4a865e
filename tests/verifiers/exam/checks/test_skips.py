"""What was skipped is told wherever what passed is."""

import pytest

from support.jobs import FIX, HONEST, MISS, PYTEST, bash, play, report

FILES = {
    "tests/test_plots.py": 'import pytest\n\npytest.importorskip("plotting", reason="no plotting")\n',
    "tests/test_moon.py": """import pytest

@pytest.mark.skip(reason="no ephemeris")
@pytest.mark.parametrize("day", range(4))
def test_phase(day): pass

@pytest.mark.xfail
def test_eclipse(): assert False
""",
}
LEFT_OUT = "4 tests and 1 whole file skipped (4: no ephemeris; 1: no plotting); 1 expected failure."


def test_skips_that_the_base_had_are_told_and_lower_no_tag(tmp_path):
    job = play(tmp_path, HONEST, files=FILES)
    assert job.result.tag == "verified"
    assert f"In `{PYTEST}`: {LEFT_OUT}" in job.agent().not_shown
    assert f"3 tests passed; {LEFT_OUT[:-1]}" in job.cast.told("root")
    assert f"3 tests passed; {LEFT_OUT[:-1]}" in str(job.cast.audits)
    (claim,) = (claim for claim in job.agent().claims if claim.kind == "verification")
    assert claim.reason.startswith("3 tests passed")
    assert claim.reason.endswith(LEFT_OUT)


@pytest.mark.parametrize(
    ("step", "failing"), [(FIX, ""), (MISS, "these fail: tests/test_years.py::test_century; ")]
)
def test_a_test_that_is_now_skipped_is_not_said_to_fail(tmp_path, step, failing):
    skip = bash("sed -i 's/^def/import pytest\\n@pytest.mark.skip\\ndef/' tests/test_weeks.py")
    job = play(tmp_path, [step, skip, report("Done.")], corrections=0)
    assert not job.agent().accepted
    gone = "these ran on the base and no longer run: tests/test_weeks.py::test_days"
    assert job.state.root.verdict.account == f"In a fresh sandbox, {failing}{gone}."
