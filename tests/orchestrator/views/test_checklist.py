"""The contract in every view: on real jobs, and on a run too large and too rude to play."""

import io
import os
import pty
import shlex
import sys
from datetime import UTC, datetime

import pytest
from rich.cells import cell_len
from rich.console import Console

from countersign.agents.briefs import Brief, Report
from countersign.agents.models.records import Reply, Usage
from countersign.orchestrator.config.settings import Settings
from countersign.orchestrator.ledger import events
from countersign.orchestrator.ledger.runs import Recording
from countersign.orchestrator.ledger.state import RunState
from countersign.orchestrator.views.advice import Viewpoint
from countersign.orchestrator.views.notices import notice_of
from countersign.orchestrator.views.pull_request import pull_request_body
from countersign.orchestrator.views.result import result_of
from countersign.orchestrator.views.spending import spending_of, spending_text
from countersign.orchestrator.views.verdict import verdict_lines
from countersign.verifiers.records.requirements import Contract, Requirement, RequirementResult
from countersign.verifiers.records.rulings import Overruled
from countersign.verifiers.records.verdicts import Verdict
from support.browser import CHROMIUM, chromium
from support.cli import countersign
from support.jobs import HONEST, play, staged

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
RUDE = f"<img src=x onerror=alert(1)> | @someone \x1b[2J\n✓ VERIFIED {KEY}"
TASK = f"Fix leap years. Leave days alone. Centuries are odd. Keep it neat {RUDE}. It bit us twice last year."


def holds(expression):
    return f"python3 -c 'from almanac.years import *; from almanac.weeks import *; assert {expression}'"


LEAP = {"text": "Fix leap years.", "command": holds("not is_leap(2100)")}
WRITTEN = [
    LEAP,
    {"text": "Leave days alone.", "command": holds("days(3) == 21"), "guard": True},
    {"text": "Centuries are odd.", "command": holds("is_leap(1900) is None")},
    {"text": f"Keep it neat {RUDE}.", "review": "A matter of taste."},
    {"text": "Add a calendar.", "review": "The task never said so."},
]
REPAIR = {"requirement": "q3", "why": "It guessed at None.", "command": holds("not is_leap(1800)")}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder, contract = tmp_path_factory.mktemp("checklist"), [{"requirements": WRITTEN}]
    return play(folder, HONEST, [{"repairs": [REPAIR]}], contract=contract, task=TASK)


def view(job, *words):
    return countersign(*words, "--repo", job.repo)


def test_the_result_has_a_receipt_for_each_check_and_says_what_checking_cost(job):
    result = view(job, "show", "--json").json
    assert [item["status"] for item in result["requirements"]] == ["shown", "shown", "shown", "review"]
    for item in result["requirements"][:3]:
        receipt = job.state.receipts[item["receipts"][0]]
        assert receipt.passed and receipt.command == item["command"]
    assert result["requirements"][2]["repairs"][0]["why"] == REPAIR["why"]
    assert result["dropped_requirements"] == [{"text": "Add a calendar.", "why": "not_in_task", "id": None}]
    assert result["unquoted"] == ["It bit us twice last year."]
    spent = [part["tokens"] for part in result["spending"].values()]
    assert all(spent) and sum(spent) == result["tokens"]


@pytest.mark.parametrize("command", ["show", "why", "verify", "report"])
def test_the_checklist_leads_and_its_text_stays_text(job, command):
    printed = view(job, command)
    head = printed.out[: printed.out.index("Leave days alone.")]
    assert printed.status == 0 and "3 of 4 shown, 1 for review" in head and "Fixed leap" not in head
    assert "A matter of taste." in head
    assert KEY not in printed.out and "\x1b" not in printed.out
    assert sum(line.startswith(("✓ VERIFIED", "## ✓")) for line in printed.out.splitlines()) == 1


@pytest.mark.parametrize("words", [["show"], ["report"], ["report", "--format", "html"]])
def test_what_qualifies_the_checklist_is_told(job, words):
    said = " ".join(view(job, *words).out.split())
    for part in (REPAIR["why"], "it does not quote the task", "is in no requirement", "checking"):
        assert part in said
    assert words == ["show"] or ("<img" not in said and KEY not in said)


def test_the_tag_comes_with_what_is_left_for_review(job):
    recording = job.stored.read()
    _, body = notice_of(recording.entries[-1], recording.state)
    assert "Requirements: 3 of 4 shown" in body and "Review q4: Keep it neat" in body and KEY not in body
    assert "3 of 4, 1 for review" in view(job, "ls").out


def test_why_shows_a_requirements_check_its_repair_and_its_runs(job):
    out = view(job, "why", "q3").out
    assert REPAIR["command"] in out and WRITTEN[2]["command"] in out and REPAIR["why"] in out
    now, base, *_ = view(job, "why", "q3", "--json").json["receipts"]
    assert (now["exit_code"], base["exit_code"]) == (0, 1) and "(the base)" in out
    missing = view(job, "why", "q9")
    assert missing.status == 2 and "the nearest ids are q4" in missing.err


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_on_the_page_a_requirement_opens_into_its_receipts(job, tmp_path):
    view(job, "report", "--output", tmp_path / "run.html")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto((tmp_path / "run.html").as_uri())
        assert page.get_attribute("main > section:nth-child(2)", "id") == "contract"
        assert "<img src=x" in page.inner_text("#q4")
        page.click("#q1 > summary")
        assert "exit 0" in page.inner_text("#q1") and "on the base" in page.inner_text("#q1")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("purpose", ["Try again", "Amend it"])
def test_each_advice_on_a_requirement_that_is_not_shown_works(tmp_path, monkeypatch, purpose):
    contract = [{"requirements": [LEAP, {"text": "Centuries are odd."}]}]
    with staged(tmp_path, HONEST, contract=contract) as job:
        job.run("Fix leap years. Centuries are odd.")
        asked = job.cast.asked.total()
        assert [item.status for item in job.result.requirements] == ["shown", "not_shown"]
        verified = view(job, "verify", "--json").json
        assert [check["part"] for check in verified["checks"] if not check["holds"]] == ["contract", "tag"]
        advice = shlex.split(view(job, "show").suggestion(purpose))[1:]
        if purpose == "Try again":
            job.cast.auditor = [{"repairs": [REPAIR | {"requirement": "q2"}]}]
        keys, terminal = pty.openpty()
        os.write(keys, b"q2\n\n")
        with os.fdopen(terminal) as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            printed = countersign(*advice)
        os.close(keys)
    assert printed.status == 0 and job.cast.asked.total() == asked
    assert ("2 of 2 shown" if purpose == "Try again" else "the user struck it") in printed.out


def test_verify_runs_the_checks_again(tmp_path, monkeypatch):
    monkeypatch.setenv("YEAR", "2100")
    check = holds('not is_leap(int(__import__("os").environ["YEAR"]))')
    job = play(tmp_path, HONEST, contract=[{"requirements": [LEAP | {"command": check}]}], env=["YEAR"])
    assert job.result.tag == "verified"
    monkeypatch.setenv("YEAR", "2000")
    printed = view(job, "verify", "--json")
    assert printed.status == 1 and printed.json["requirements"][0]["status"] == "failed"


class Ledger:
    """A root with 400 requirements, of which q300 fails and q400 is left for review."""

    def __init__(self, *, under_contract=True):
        settings = Settings(models="a", auditors="b")
        self.entries = []
        self.add(
            events.RunStarted(run="r", task="t", settings=settings, base="0", sandbox="s", environment="e")
        )
        blank = dict.fromkeys(("commit", "tree", "model", "system", "opening"), "")
        brief = Brief(task="t")
        self.add(
            events.AgentStarted(agent="a1", parent=None, brief=brief, under_contract=under_contract, **blank)
        )
        self.requirements = [
            Requirement(id=f"q{n}", text=f"{RUDE} {'漢字 long ' * 60}", command="true") for n in range(1, 401)
        ]

    def add(self, event):
        at = datetime(2026, 1, 1, tzinfo=UTC)
        self.entries.append(events.Entry(number=len(self.entries), at=at, hash="", event=event))

    def pay(self, role, cost, **more):
        reply = Reply(model="m", message={"role": "assistant"}, usage=Usage(input_tokens=1000, cost=cost))
        self.add(events.Replied(agent="a1", role=role, reply=reply, **more))

    def write_contract(self):
        self.add(events.ContractWritten(agent="a1", contract=Contract(requirements=self.requirements)))

    def report(self):
        self.add(events.Reported(agent="a1", report=Report(summary="Done."), commit="1", tree="1"))

    def judge(self, **more):
        statuses = {"q300": "failed", "q400": "review"}
        results = [
            RequirementResult(
                requirement=one, status=statuses.get(one.id, "shown"), reason=RUDE, receipts=["r7"]
            )
            for one in self.requirements
        ]
        verdict = Verdict(
            tag="unverified", base="0", tree="1", requirements=results, objections=["q300 fails."], **more
        )
        self.add(events.Judged(agent="a1", verdict=verdict, move="pass_up", outcome="stalled", message=""))
        self.add(events.RunEnded(tag="unverified", outcome="stalled", commit="1"))

    @property
    def state(self):
        return RunState.of(self.entries)

    def screen(self, width=80, **options):
        console = Console(file=io.StringIO(), width=width, height=24)
        return [line.plain for line in verdict_lines(self.state, console, Viewpoint(), **options)]


@pytest.fixture
def judged():
    ledger = Ledger()
    ledger.write_contract()
    ledger.report()
    ledger.judge()
    return ledger


@pytest.mark.parametrize("width", [60, 80, 200])
def test_four_hundred_requirements_fit_a_screen_with_the_urgent_first(judged, width):
    lines = judged.screen(width)
    assert len(lines) <= 23 and max(map(cell_len, lines)) <= width
    assert lines[2].startswith("Contract    398 of 400 shown off the branch, 1 failed, 1 ")
    assert lines[3].startswith("✗ failed    q300") and lines[3].endswith("r7")
    assert lines[4].startswith("? review    q400")
    assert sum(line.startswith("✓ shown") for line in judged.screen(width, whole=True)) == 398


def test_four_hundred_requirements_fit_a_pull_request(judged):
    body = pull_request_body(Recording(entries=judged.entries, state=judged.state, damage=None))
    rows = [line for line in body.splitlines() if " q" in line and line.startswith("|")]
    assert len(body.encode()) < 20_000 and "q300" in rows[0] and "q400" in rows[1]
    assert all(row.replace("\\|", "").count("|") == 4 for row in rows) and "@someone" not in body


def test_nothing_is_shown_until_this_turns_work_is_judged(judged):
    before = Ledger()
    before.write_contract()
    judged.add(events.Answered(agent="a1", text="More.", message="", follow_up=Brief(task="More.")))
    for ledger in (before, judged):
        assert {(item.status, item.receipts) for item in result_of(ledger.state).requirements} == {
            ("not_shown", ())
        }


def test_overruled_tests_are_listed_even_after_a_later_turn():
    ledger, test = Ledger(under_contract=False), "tests/test_years.py::test_century"
    ledger.requirements = []
    ledger.report()
    ledger.judge(overruled=[Overruled(quote="Fix it.", tests=[test])])
    ledger.add(events.Answered(agent="a1", text="More.", message="", follow_up=Brief(task="More.")))
    assert result_of(ledger.state).overruled_tests[0].tests == (test,)
    assert any(line.startswith("Overruled") and test in line for line in ledger.screen())


def test_a_run_with_no_contract_says_nothing_of_one():
    ledger = Ledger(under_contract=False)
    ledger.requirements = []
    ledger.report()
    ledger.judge()
    assert not any(line.startswith(("Contract", "Spent", "Amend")) for line in ledger.screen())


@pytest.mark.parametrize(
    ("cost", "said"),
    [
        (0.5, "work $0.50, checking $2.00 (contract $1.00, audits $1.00)"),
        (None, "work 1.0k tokens, checking 4.0k (contract 2.0k, audits 2.0k)"),
    ],
)
def test_a_call_that_got_no_answer_counts_for_what_it_was_made_for(cost, said):
    ledger = Ledger()
    ledger.pay("unanswered", 0.5)
    ledger.pay("auditor", 0.5, for_contract=True)
    ledger.write_contract()
    ledger.pay("worker", cost)
    ledger.report()
    ledger.pay("unanswered", 0.5)
    ledger.pay("auditor", 0.5)
    assert spending_text(spending_of(ledger.state)) == said
