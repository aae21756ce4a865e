"""On a follow-up the exam is still the user's, and the agent's earlier tests are still its own."""

from support.jobs import FIX, TEST, bash, report, staged, write

SAID = report("Done.")


def months(result):
    test = f"from almanac.weeks import month\n\ndef test_month():\n    assert month() == {result}\n"
    source = f"def days(weeks):\n    return weeks * 7\n\ndef month():\n    return {result}\n"
    return [write("almanac/weeks.py", source), write("tests/test_months.py", test), TEST, SAID]


def test_an_agent_may_change_its_own_earlier_test_but_not_undo_a_demand_that_stands(tmp_path):
    demand = {"command": "python3 -c 'from almanac.weeks import month; assert month() == 30'"}
    auditor = [{"demands": [demand]}, {}, {"withdraw": ["d1"]}]
    with staged(tmp_path, [FIX, *months(30), *months(31)], auditor) as job:
        assert job.run(corrections=1).result.tag == "verified"
        job.answer("A month has 31 days.")
    _, held_up, overruled = (attempt.judged.verdict for attempt in job.state.root.attempts)
    assert (held_up.tag, held_up.demands[0].status) == ("unverified", "failed")
    assert (overruled.tag, overruled.rests_on) == ("verified", ("agent_tests",))
    assert any("earlier turn" in note and "test_month" in note for note in overruled.not_shown)
    assert any("later words overrule it" in note for note in overruled.not_shown)


def test_a_test_that_was_weakened_in_one_turn_still_counts_in_the_next(tmp_path):
    weaken = write("tests/test_weeks.py", "def test_days():\n    pass\n")
    source, *rest = months(30)
    steps = [FIX, weaken, TEST, SAID, source, bash("sed -i s/7/8/ almanac/weeks.py"), *rest]
    with staged(tmp_path, steps) as job:
        assert job.run(corrections=0).result.tag == "verified"
        job.answer("Add month().")
    assert (job.result.tag, job.state.root.verdict.red) == ("unverified", ("tests/test_weeks.py::test_days",))


def test_an_answer_lets_the_auditor_withdraw_a_demand_that_held_the_job_up(tmp_path):
    auditor = [{"demands": [{"command": "grep -q century README.md"}]}, {"withdraw": ["d1"]}]
    with staged(tmp_path, [FIX, TEST, SAID], auditor) as job:
        assert job.run(corrections=0).result.outcome == "stalled"
        job.answer("Leave the README alone.")
    assert (job.result.tag, job.state.root.verdict.demands[0].status) == ("verified", "withdrawn")
