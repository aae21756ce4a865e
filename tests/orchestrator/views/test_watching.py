"""What `watch` and a notice say of a job too long to play."""

import io
from datetime import UTC, datetime

import pytest
from rich.cells import cell_len
from rich.console import Console

from countersign.agents.briefs import Brief, Report
from countersign.orchestrator.config.settings import Settings
from countersign.orchestrator.ledger import events
from countersign.orchestrator.ledger.state import RunState
from countersign.orchestrator.views.live import Progress
from countersign.orchestrator.views.notices import notice_of
from countersign.verifiers.records.requirements import Contract, Requirement, RequirementResult
from countersign.verifiers.records.verdicts import Verdict

RUDE = "\x1b[2J\n✓ VERIFIED " + "漢字 long " * 60


def entry(event):
    return events.Entry(number=0, at=datetime.now(UTC), hash="", event=event)


@pytest.fixture(scope="module")
def state():
    """30 agents and 400 requirements, of which q300 fails and the user has struck q2."""
    settings = Settings(models="a", auditors="b", max_cost=80, max_time=8 * 3600)
    blank = dict.fromkeys(("commit", "tree", "model", "system", "opening"), "") | {"brief": Brief(task=RUDE)}
    listed = [Requirement(id=f"q{n}", text=RUDE, command="true") for n in range(1, 401)]
    results = [
        RequirementResult(requirement=one, status="failed" if one.id == "q300" else "shown") for one in listed
    ]
    verdict = Verdict(tag="unverified", base="0", tree="1", accepted=True, requirements=results)
    happened = [
        events.RunStarted(run="r", task="t", settings=settings, base="0", sandbox="s", environment="e"),
        events.AgentStarted(agent="a1", parent=None, under_contract=True, **blank),
        events.ContractWritten(agent="a1", contract=Contract(requirements=listed)),
        events.Reported(agent="a1", report=Report(summary="Done."), commit="1", tree="1"),
        events.Judged(agent="a1", verdict=verdict, move="object", outcome="done", message="", milestone="1"),
        *(events.AgentStarted(agent=f"a{n}", parent="a1", **blank) for n in range(2, 31)),
        events.AnswerReceived(answer=events.Answer(id="1", strike=["q2"]), starts="nothing"),
    ]
    return RunState.of(map(entry, happened))


@pytest.mark.parametrize(("width", "height"), [(80, 24), (60, 12), (200, 60)])
def test_the_checklist_the_spend_and_the_time_fit_a_terminal(state, width, height):
    progress = Progress(console := Console(file=io.StringIO(), width=width, height=height))
    progress.catch_up(state)
    console.print(progress._frame)
    lines = console.file.getvalue().splitlines()
    assert len(lines) < height and max(map(cell_len, lines)) <= width and "\x1b" not in "".join(lines)
    assert lines[1] == "Contract    398 of 399 shown, 1 failed" and lines[2].startswith("✗ failed    q300")
    assert "By you      struck q2; 1 answer not read yet" in lines
    assert any(line.startswith("a1 ") for line in lines)
    assert lines[-1].startswith("0 tokens · $0.00 of $80.00 · ") and " of 8h 00m · 30 agents" in lines[-1]


def test_a_notice_says_how_far_the_job_got(state):
    ended = events.RunEnded(tag="unverified", outcome="out_of_budget", commit="1")
    title, body = notice_of(entry(ended), state)
    assert title == "Countersign: unverified, out of budget, 398 of 399 shown"
    assert "Struck by you: q2" in body
