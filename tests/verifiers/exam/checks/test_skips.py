"""What was skipped is told wherever what passed is."""

from support.jobs import HONEST, PYTEST, play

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
