"""An answer reaches a run once, whenever it comes."""

import json
import threading

import pytest

import countersign
from countersign.orchestrator.api import RunHooks
from countersign.orchestrator.ledger import events
from countersign.verifiers.contract.added import with_added
from countersign.verifiers.records.requirements import Contract, Requirement
from support import cli
from support.jobs import FIX, GIVE_UP, bash, child, delegate, report, staged
from support.waiting import eventually

DONE = report("Done.")
TASK = "Fix leap years. Add moons. Keep it neat."
FORTNIGHT = "A fortnight has 14 days."
WRITE_FORTNIGHT = bash("echo 'fortnight = 14' >> almanac/weeks.py")


def needs(text, expression):
    imports = "from almanac.years import *; from almanac.weeks import *"
    return {"text": text, "command": f"python3 -c '{imports}; assert {expression}'"}


LEAP = needs("Fix leap years.", "not is_leap(2100)")
FIRST = {"requirements": [LEAP, needs("Add moons.", '"moons" in dir()')]}


def recorded(job, kind):
    return [entry.event for entry in job.stored.read().entries if isinstance(entry.event, kind)]


def test_a_run_that_waits_on_a_child_is_steered_from_the_command_line(tmp_path):
    printed = []

    def refusal(*text, **more):
        with pytest.raises(countersign.Refusal) as refused:
            countersign.answer(*text, repo=job.repo, **more)
        return str(refused.value)

    def send(_):
        printed.extend((refusal(strike=["q9"]), refusal("Hurry.", changes={"max_cost": 9})))
        printed.append(cli.countersign("answer", "--repo", job.repo, "--strike", "q1", "q2").err)
        words = (job.stored.id[-4:], "--strike", "Q2", "--add", FORTNIGHT, "--json", "--repo", job.repo)
        sender = cli.spawn("answer", *words)
        printed.extend((*sender.communicate(), sender.returncode, refusal(strike=["q2"])))
        return bash(f"ls {job.stored.folder}")

    agents = {
        "root": [delegate(child("leaf", requirements=["q1", "q2"])), WRITE_FORTNIGHT, DONE],
        "leaf": [FIX, send, DONE],
    }
    second = {"requirements": [needs(FORTNIGHT, 'globals().get("fortnight") == 14')]}
    with staged(tmp_path, agents, contract=[FIRST, FIRST, second]) as job:
        job.run(TASK)
    unknown, capped, stray, out, err, status, again = printed
    assert "q1, q2" in unknown and "stop" in capped and "q1,q2" in stray and "struck it" in again
    assert status == 0 and "after it hears from a2" in err
    sent = json.loads(out)
    assert (sent["live"], sent["unread_answers"]) == (True, [f"strike q2; add “{FORTNIGHT}”"])
    assert "has struck q2" in job.cast.told("leaf") and job.agent("leaf").tag == "verified"
    assert "No such file" in job.cast.told("leaf") and FORTNIGHT not in job.cast.told("leaf")

    result = job.result
    assert (result.tag, result.unread_answers, len(result.turns)) == ("verified", (), 1)
    standing = [(item.id, item.status, item.author) for item in result.requirements]
    assert standing == [("q1", "shown", "auditor"), ("q3", "shown", "user")]
    assert job.cast.told("root").count("The user answers") == 1 and "- q2: Add moons." in job.cast.told(
        "root"
    )
    assert (
        "Struck      q2 “Add moons.”: the user struck it" in cli.countersign("show", "--repo", job.repo).out
    )


def test_an_answer_holds_back_a_report_and_one_in_the_last_audit_calls_the_root_back(tmp_path):
    def then(step, text):
        return lambda _: countersign.answer(text, repo=job.repo).live and step

    steps = [FIX, then(DONE, "Mind the centuries."), DONE]
    with staged(
        tmp_path, steps, [then({}, "No hurry."), {}], contract=[{"requirements": [LEAP]}] * 2 + [{}]
    ) as job:
        job.run()
    order = [event.type for event in recorded(job, events.Answered | events.Judged | events.RunEnded)]
    assert order == ["answered", "judged", "answered", "judged", "run_ended"]
    assert (job.result.tag, len(job.result.turns)) == ("verified", 1)
    assert all(words in job.cast.told("root") for words in ("Not carried out", "centuries", "No hurry."))


def test_an_answer_that_comes_as_the_run_ends_becomes_a_follow_up(tmp_path):
    said, results = [], []

    def send():
        results.append(countersign.answer(FORTNIGHT, repo=job.repo, hooks=RunHooks(say=said.append)))

    def watch(entry, _):
        if isinstance(entry.event, events.RunEnded):
            sender.start()
            assert eventually(lambda: any(job.stored.inbox.waiting()))

    sender = threading.Thread(target=send)
    with staged(tmp_path, [FIX, DONE, GIVE_UP]) as job:
        assert job.run(hooks=RunHooks(watch=watch)).result.tag == "verified"
        sender.join()
    assert [(turn.task, turn.tag) for turn in results[0].turns][1:] == [(FORTNIGHT, "unverified")]
    assert not results[0].live and "stopped before it took your answer" in said[-1]
    assert len(recorded(job, events.AnswerReceived)) == 1 and not any(job.stored.inbox.waiting())


@pytest.mark.parametrize("last", [events.AnswerReceived, events.Answered])
def test_a_crash_neither_loses_an_answer_nor_takes_it_twice(tmp_path, last):
    def post(_):
        job.stored.inbox.post(events.Answer(id="1", text="Mind the centuries."))
        eventually(lambda: recorded(job, events.AnswerReceived))
        return FIX

    def crash(entry, _):
        if isinstance(entry.event, last):
            raise KeyboardInterrupt

    with staged(tmp_path, [post, FIX, DONE]) as job:
        job.run(hooks=RunHooks(watch=crash))
        assert job.result.outcome == "paused"
        assert bool(job.result.unread_answers) == any(job.stored.inbox.waiting()) == (last != events.Answered)
        job.resume()
    assert job.result.tag == "verified" and job.cast.told("root").count("Mind the centuries.") == 1
    assert len(recorded(job, events.AnswerReceived)) == 1 and not any(job.stored.inbox.waiting())


def test_every_attempt_reads_an_answer_and_the_contract_gets_it_once(tmp_path):
    first = threading.Lock()

    def send(_):
        if first.acquire(blocking=False):
            countersign.answer(repo=job.repo, add=["Fix leap years."])
        return FIX

    with staged(tmp_path, [send, DONE], contract=[{}, {"requirements": [LEAP]}]) as job:
        job.run("Mend it.", attempts=2)
    assert [one.tag for one in job.result.attempts] == ["verified"] * 2 and len(job.result.requirements) == 1
    assert sorted(event.agent for event in recorded(job, events.Answered)) == ["a1", "a2"]


def test_a_strike_settles_a_stalled_run_and_an_addition_stands_though_the_auditor_ignores_it(tmp_path):
    with staged(tmp_path, [FIX, DONE, DONE, WRITE_FORTNIGHT, DONE], contract=[FIRST, FIRST, {}]) as job:
        assert job.run(TASK, corrections=0).result.outcome == "stalled"
        asked = len(job.cast.contracts)
        assert countersign.answer(repo=job.repo, strike=["q2"]).tag == "verified"
        assert len(job.cast.contracts) == asked
        result = countersign.answer(repo=job.repo, add=[FORTNIGHT])
    assert (result.tag, result.requirements[-1].text) == ("unverified", FORTNIGHT)
    assert [one.why for one in result.dropped_requirements if one.id] == ["struck"]


def test_a_strike_does_not_reach_a_later_contract_with_the_same_ids(tmp_path):
    later = {"requirements": [needs(FORTNIGHT, "fortnight == 14"), FIRST["requirements"][1]]}
    steps = [FIX, DONE, DONE, GIVE_UP, WRITE_FORTNIGHT, DONE]
    with staged(tmp_path, steps, contract=[FIRST, FIRST, later]) as job:
        job.run(TASK, corrections=0)
        countersign.answer(repo=job.repo, strike=["q2"])
        countersign.answer("Why 14?", repo=job.repo, changes={"kind": "research"})
        result = countersign.answer(f"{FORTNIGHT} Add moons.", repo=job.repo, changes={"kind": "change"})
    assert (result.tag, [item.id for item in result.requirements]) == ("unverified", ["q1", "q2"])


@pytest.mark.parametrize(
    ("written", "added"),
    [
        (["Add moons. Leave the sun alone."], ["q2"]),
        (["Add moons.", "Leave the sun alone."], ["q2", "q3"]),
        (["Hurry. Add moons. Leave the sun alone."], ["q2"]),
        (["Hurry.", "Add moons."], ["q3", "q4"]),
        ([], ["q2"]),
    ],
)
def test_all_of_an_added_text_is_in_some_requirement(written, added):
    entries = [Requirement(id=f"q{n}", text=text) for n, text in enumerate(["Add moons.", *written], 1)]
    contract = with_added(Contract(requirements=entries), {"Add moons. Leave the sun alone.": {"q1"}}, "")
    assert [one.id for one in contract.requirements if one.added] == added
