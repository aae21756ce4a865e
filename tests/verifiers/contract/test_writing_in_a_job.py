"""The contract is written blind, tried on the base, kept from the agents, and never costs the work."""

import json
import re
import shlex
from collections import Counter

import pytest

from countersign.agents.models.scripted import HttpFault, says
from countersign.orchestrator.api import RunHooks
from countersign.orchestrator.engine.agent.compaction import digest
from countersign.orchestrator.ledger.events import Ran
from countersign.sandboxes.protocol import BASE_REF
from countersign.verifiers.contract.instructions import ONE_PART
from support.jobs import DONE, FIX, HONEST, TEST, bash, play, report, staged, write
from support.waiting import eventually


def holds(text, condition, **more):
    program = f"from almanac import weeks, years; assert {condition}"
    return {"text": text, "command": f"python3 -c {shlex.quote(program)}", **more}


def listing(*requirements):
    return {"requirements": requirements}


LEAP = holds("Fix leap years.", "not years.is_leap(2300)")
KEEP = holds("Leave days as it is.", "weeks.days(31) == 217", guard=True)


def test_each_entry_is_tried_on_the_base_and_goes_back_once(tmp_path):
    new_option = "python3 -c 'import argparse; argparse.ArgumentParser().parse_args()' --julian"
    first = listing(
        LEAP,
        {"text": "Write a changelog.", "command": "false"},
        holds(KEEP["text"], "weeks.days(31) == 0", guard=True),
        {"text": "Add a --julian option.", "command": new_option},
        {"text": "Name the months.", "command": "true"},
        {"text": "Name the seasons.", "command": "python3 -c 'assert ('"},
        {"text": "Name the planets.", "command": "no-such-program"},
        {"text": "Name the stars.", "command": ["a", "list"]},
        {"text": "Speed it up."},
        {"text": "Keep it readable.", "review": "A matter of taste."},
    )
    asked = [one["text"] for one in first["requirements"] if "changelog" not in one["text"]]
    task = " ".join((*asked, "Our users are farmers."))
    job = play(tmp_path, [report("No.", outcome="gave_up")], contract=[first, listing(KEEP)], task=task)

    contract = job.state.root.contract
    assert [(one.id, one.text) for one in contract.requirements] == [
        (f"q{n}", t) for n, t in enumerate(asked, 1)
    ]
    flaws = [None, None, None, "passes_on_base", "broken", "broken", "malformed", "left_out", None]
    assert [one.flaw for one in contract.requirements] == flaws
    assert [one.command for one in contract.requirements if one.command] == [
        LEAP["command"],
        KEEP["command"],
        new_option,
    ]
    assert job.state.receipts[contract.requirements[0].base_receipt].exit_code == 1
    assert [(one.text, one.why) for one in contract.dropped] == [("Write a changelog.", "not_in_task")]
    assert contract.unquoted == ("Our users are farmers.",)
    _, second = job.cast.contracts
    for seen in ("AssertionError", "SyntaxError", "A guard must pass", "exact quotation", "farmers"):
        assert seen in second[-1]["content"]


def test_neither_side_sees_the_others_and_the_old_files_are_in_reach(tmp_path):
    changed = f"! git diff --quiet {BASE_REF} -- almanac && git show {BASE_REF}:README.md"
    contract = [bash("cat almanac/years.py"), listing(LEAP), {}]
    snoop = bash(f"git log --all -p; git for-each-ref; env; ls -R /tmp; {changed}")
    job = play(tmp_path, [FIX, snoop, TEST, DONE], contract=contract)
    assert job.result.tag == "verified" and job.state.root.receipts[1].exit_code == 0
    assert "q1: Fix leap years." in job.cast.seen["root"][1]["content"]
    assert "is_leap(2300)" not in json.dumps(job.cast.seen)
    assert "year % 4 == 0" in json.dumps(job.cast.contracts) and "% 400" not in json.dumps(job.cast.contracts)


def test_an_empty_answer_is_not_questioned(tmp_path):
    job = play(tmp_path, HONEST)
    assert job.result.tag == "verified" and len(job.cast.contracts) == 1
    assert not job.state.root.contract.unquoted and "requirements" not in job.cast.told("root")


@pytest.mark.parametrize("settings", [{"kind": "research"}, {"no_contract": True}])
def test_jobs_with_no_contract(tmp_path, settings):
    job = play(tmp_path, [report("No.", outcome="gave_up")], checks=(), **settings)
    assert job.state.root.contract is None and not job.cast.contracts


def test_a_contract_that_failed_is_written_blind_when_the_work_is_reported(tmp_path):
    contract = ["No.", "Still no.", bash("cat almanac/years.py"), listing(LEAP), {}]
    job = play(tmp_path, HONEST, contract=contract)
    assert job.result.tag == "verified" and job.state.root.contract.requirements[0].command == LEAP["command"]
    assert "% 400" not in json.dumps(job.cast.contracts)


def test_with_no_contract_the_work_is_kept_unverified_and_a_resume_puts_that_right(tmp_path):
    with staged(tmp_path, HONEST, contract=[listing(LEAP), HttpFault(400)]) as job:
        job.run()
        verdict = job.state.root.verdict
        assert verdict.tag == "unverified" and not verdict.objections and "contract" in verdict.faults[0]
        assert "400" in job.on_branch("almanac/years.py")
        job.cast.contract = [{}]
        job.resume()
    assert job.result.tag == "verified" and len(job.state.root.contract.requirements) == 1
    assert set(job.cast.asked.values()) == {1}


def test_a_budget_that_ends_first_pauses_the_run(tmp_path):
    with staged(tmp_path, HONEST, contract=[listing(LEAP), {}]) as job:
        assert job.run(max_tokens=500).result.outcome == "out_of_budget"
        job.resume(max_tokens=10**6)
    assert job.result.tag == "verified" and "q1: Fix leap years." in job.cast.told("root")


def test_a_stop_in_the_middle_repeats_nothing_that_was_paid_for(tmp_path):
    def stop_at_the_check(entry, state):
        if isinstance(entry.event, Ran) and entry.event.receipt.purpose == "requirement":
            raise KeyboardInterrupt

    with staged(tmp_path, HONEST, contract=[bash("ls"), listing(LEAP), {}]) as job:
        job.run(hooks=RunHooks(watch=stop_at_the_check))
        assert job.state.ended.stopped and job.state.root.awaits_contract
        job.resume()
    assert job.result.tag == "verified" and len(job.cast.contracts) == 3
    made = [r.command for r in job.state.receipts.values() if r.tree_before == job.state.root.started.tree]
    assert made.count("ls") == made.count(LEAP["command"]) == 1


def test_a_follow_up_adds_requirements_and_may_overrule_earlier_ones(tmp_path):
    shorter = holds("From now on a week has five days.", "weeks.days(3) == 15", overrules=["q2"])
    test = "from almanac.weeks import days\n\ndef test_five():\n    assert days(1) == 5\n"
    steps = [
        *HONEST,
        bash("sed -i s/7/5/ almanac/weeks.py"),
        write("tests/test_five.py", test),
        report("Done."),
    ]
    contract = [listing(LEAP, KEEP), {}, listing(shorter, LEAP), {}]
    with staged(tmp_path, steps, files={"tests/test_weeks.py": ""}, contract=contract) as job:
        job.run(f"{LEAP['text']} {KEEP['text']}").answer(shorter["text"])
    root = job.state.root
    assert [(one.id, one.earlier) for one in root.contract.requirements] == [("q1", True), ("q3", False)]
    assert [(one.id, one.why) for one in root.contract.dropped] == [
        ("q2", "overruled"),
        (None, "not_in_task"),
    ]
    assert "q3: From now on" in job.cast.told("root") and "q3: From now on" in digest(
        root, job.state, "", 4000
    )
    assert job.result.tag == "verified"


def parts_asked(job):
    return [
        messages[1]["content"].partition(ONE_PART)[2] for messages in job.cast.contracts if len(messages) == 2
    ]


def test_a_long_task_is_taken_in_parts_and_a_stop_among_them_loses_and_repeats_nothing(tmp_path):
    """The fourth area's checks do not fit one reply, and the auditor passes over the sixth."""
    areas = (
        f"## Area {a}\n\n" + "".join(f"- Know the year {a}{n:02}.\n" for n in range(40)) for a in range(10)
    )
    task = "Fix leap years.\n\n" + "\n".join(areas)

    def answer(request):
        part = request["messages"][1]["content"].partition(ONE_PART)[2]
        texts = re.findall(r"Know the year [^5]\d+\.", part)
        if len(request["messages"]) > 2 or not texts:
            return {}
        if "year 300" in part and "year 339" in part:
            return says('{"requirements": [') | {"finish_reason": "length"}
        if "year 700" in part and not job.result:
            job.stored.stop_request.touch()
            eventually(lambda: job.state.ended)
        entries = [{"text": text, "command": "grep -q 400 almanac/years.py"} for text in texts]
        elsewhere = {"text": "Fix leap years.", "review": "Every part gives this one.", "overrules": ["q1"]}
        return {"requirements": [*entries, elsewhere]}

    with staged(tmp_path, HONEST, contract=[answer]) as job:
        job.run(task)
        assert job.result.outcome == "paused" and 200 < len(job.state.root.contract.requirements) <= 241
        job.resume()
    contract, wanted = job.state.root.contract, re.findall(r"Know the year [^5]\d+\.", task)
    assert [one.text for one in contract.requirements if one.command] == wanted
    assert [one.id for one in contract.requirements] == [f"q{n}" for n in range(1, 362)]
    assert contract.unquoted == tuple(re.findall(r"Know the year 5\d+\.", task)) and not contract.dropped
    repeated = [part for part, times in Counter(parts_asked(job)).items() if times > 1]
    assert len(repeated) == 1 and "year 700" in repeated[0]
    assert all("year 939" in messages[1]["content"] for messages in job.cast.contracts)
    assert len([run for run in job.state.receipts.values() if run.purpose == "requirement"]) == 2
    assert job.result.tag == "verified" and "q361: Know the year 939." in job.cast.told("root")
