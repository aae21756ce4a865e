"""Leads reach the auditor and the ledger, and neither the agent nor the tag."""

from countersign.orchestrator.views.page.render import render_page
from support.jobs import DONE, MENDED, TEST, play, write

STEPS = [
    write("almanac/years.py", f"{MENDED}\ndef is_long(year):\n    return year > 53  # noqa\n"),
    TEST,
    DONE,
]


def test_leads_are_shown_to_the_auditor_and_lower_no_tag(tmp_path):
    job = play(tmp_path, STEPS, no_experiments=False)
    material = job.cast.audits[0][1]["content"]
    assert "> almanac/years.py:5: return year > 53" in material
    assert job.result.tag == "verified"
    assert {lead.kind for lead in job.state.agents["a1"].verdict.leads.found} == {"not_run", "suppression"}
    assert sum(run.purpose == "probe" for run in job.state.receipts.values()) == 2
    assert "not run, almanac/years.py:5: <code>return year &gt; 53" in render_page(
        job.stored, job.stored.read()
    )


def test_with_no_experiments_the_auditor_is_told_what_is_missing(tmp_path):
    job = play(tmp_path, STEPS, no_experiments=True)
    assert "experiments are turned off" in job.cast.audits[0][1]["content"]
    assert not any(run.purpose == "probe" for run in job.state.receipts.values())


def test_an_objection_holds_no_lead(tmp_path):
    demand = {"why": "Leap years are long.", "command": "grep -q 366 almanac/years.py"}
    job = play(tmp_path, STEPS, auditor=[{"demands": [demand]}], corrections=1)
    assert "New suppressions" in job.cast.audits[0][1]["content"]
    assert "Leap years are long." in job.cast.told("root")
    assert "years.py:5" not in job.cast.told("root")
