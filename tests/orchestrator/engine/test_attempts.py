"""Several attempts at one contract: the choice, the shared budget, and whole jobs."""

from itertools import permutations

import pytest

from countersign import Refusal, Settings
from countersign.agents.models.budget import Left
from countersign.agents.models.records import Usage
from countersign.orchestrator.engine.lifecycle.preflight import check_makers
from countersign.orchestrator.engine.policies.choosing import best, must_wait
from countersign.orchestrator.ledger.agent import Share
from countersign.orchestrator.ledger.events import Standing
from countersign.sandboxes.git.sizes import Size
from countersign.verifiers.added_checks.other_attempts import changes_the_status
from support.jobs import DONE, FIX, MENDED, MISS, TEST, WORKER, bash, child, delegate, report, staged, write
from support.repos import git

OTHER = "openai/llama-scripted"


def standing(name, lines, shown=0, tag="unverified", accepted=True, failed_demands=0):
    size = Size(files=min(lines, 1), lines_added=lines, lines_removed=0, bytes_added=lines)
    return Standing(
        agent=name,
        tag=tag,
        outcome="done",
        accepted=accepted,
        shown=shown,
        requirements=40,
        failed_demands=failed_demands,
        size=size,
    )


def test_each_of_these_beats_all_that_follow_it_in_whatever_order_they_come():
    ranked = [
        standing("verified and small", 10, shown=30, tag="verified"),
        standing("verified", 900, shown=30, tag="verified"),
        standing("shows most", 500, shown=39),
        standing("smaller", 20, shown=20),
        standing("larger", 21, shown=20),
        standing("fails a demand", 1, shown=20, failed_demands=1),
        standing("refused", 5, shown=40, accepted=False),
        standing("refused, and broke a guard", 5, shown=1, accepted=False),
        standing("did nothing", 0, shown=2, accepted=False),
    ]
    for pair in permutations(ranked, 2):
        assert best(pair) == min(pair, key=ranked.index)
    assert best([standing("a1", 5), standing("a2", 5)]).agent == "a1"


def share(cost=0, tokens=0, steps=0):
    return Share(Usage(input_tokens=tokens), cost, steps)


@pytest.mark.parametrize(
    ("shares", "left", "waiting"),
    [
        ([share(4), share(0)], Left(cost=6), []),
        ([share(5), share(0)], Left(cost=5), [0]),
        ([share(5), share(5)], Left(cost=0), []),
        ([share(4), share(1), share(0)], Left(cost=7), [0]),
        ([share(steps=10), share(steps=2)], Left(cost=100, steps=8), [0]),
        ([share(9, tokens=1), share(0, tokens=900)], Left(cost=1, tokens=500), [0]),
        ([share(9), share(0)], Left(seconds=1), []),
    ],
)
def test_an_attempt_waits_when_what_is_left_is_owed_to_the_others(shares, left, waiting):
    at_work = dict(enumerate(shares))
    assert [name for name in at_work if must_wait(name, at_work, left)] == waiting


@pytest.mark.parametrize(
    ("own", "by_the_other", "counts"),
    [
        ("shown", "failed", True),
        ("not_shown", "shown", True),
        ("failed", "shown", False),
        ("shown", "not_shown", False),
    ],
)
def test_a_repair_from_another_attempt_can_fill_a_gap_and_cannot_excuse_a_failure(own, by_the_other, counts):
    assert changes_the_status(own, by_the_other) is counts


def test_one_auditor_must_differ_in_maker_from_every_attempt():
    models = ["anthropic/claude-sonnet-5-5", "openai/gpt-5.6"]
    check_makers(Settings(models=models, auditors=models))
    check_makers(Settings(models=models, auditors="gemini/gemini-3-pro", attempts=2))
    with pytest.raises(Refusal, match="share one contract"):
        check_makers(Settings(models=models, auditors=models, attempts=2))


def holds(expression):
    return f"python3 -c 'from almanac.years import is_leap; assert {expression}'"


CONTRACT = [{"requirements": [{"text": "Fix leap years.", "command": holds("not is_leap(2100)")}]}]
CHEAT = write("almanac/years.py", "def is_leap(year):\n    return year % 4 == 0 and year % 100 != 0\n")
LONG_FIX = write("almanac/years.py", f"# The Gregorian rule.\n{MENDED}")
DEMAND = {"demands": [{"why": "Every fourth century leaps.", "command": holds("is_leap(2000)")}]}


def by_model(first, second):
    """Both roots have the same task, so their steps are told apart by the model that is asked."""

    def step(index):
        def choose(request):
            steps = first if WORKER.endswith(request["model"]) else second
            return steps[min(index, len(steps) - 1)]

        return choose

    return [step(index) for index in range(max(len(first), len(second)))]


def run_two(job, **settings):
    return job.run(models=[job.model(WORKER), job.model(OTHER)], attempts=2, **settings)


def written(job):
    return sum(entry.event.type == "contract_written" for entry in job.stored.read().entries)


def demanding_of_the_long_fix(request):
    return DEMAND if "Gregorian" in str(request["messages"]) else {}


def test_a_demand_made_of_one_attempt_fells_the_smaller_one_and_a_follow_up_goes_to_the_other(tmp_path):
    more = [write("tests/test_more.py", "from almanac.more import X\n\ndef test_x():\n    assert X\n")]
    more += [write("almanac/more.py", "X = 1\n"), TEST, DONE]
    steps = by_model([CHEAT, TEST, DONE], [LONG_FIX, TEST, DONE, *more])
    with staged(tmp_path, steps, [demanding_of_the_long_fix], contract=[*CONTRACT, {}]) as job:
        result = run_two(job).result
        lost, kept = result.attempts
        assert (result.tag, result.agents[0].id, written(job)) == ("verified", "a2", 1)
        assert [(one.model, one.kept, one.tag, one.shown) for one in result.attempts] == [
            (WORKER, False, "unverified", 1),
            (OTHER, True, "verified", 1),
        ]
        assert lost.size.lines_added < kept.size.lines_added
        assert lost.tokens + kept.tokens + result.spending.contract.tokens == result.tokens
        assert "Gregorian" in job.on_branch("almanac/years.py")
        assert "% 400" not in git(job.repo, "show", f"{lost.ref}:almanac/years.py")
        assert "is_leap(2000)" in job.cast.second_looks[0][-1]["content"]
        assert "2000" not in str(list(job.state.agents["a1"].messages)[2:])

        turns = len(job.state.agents["a1"].messages)
        assert job.answer("Add X.").result.tag == "verified"
        assert job.on_branch("almanac/more.py") and len(job.state.agents["a1"].messages) == turns


def test_a_check_that_the_auditor_withdraws_for_other_work_costs_that_work_nothing(tmp_path):
    unfair = {"demands": [{"why": "It is explained.", "command": "grep -q Gregorian almanac/years.py"}]}
    audits = [lambda request: unfair if "Gregorian" in str(request["messages"]) else {}]
    with staged(tmp_path, by_model([FIX, TEST, DONE], [LONG_FIX, TEST, DONE]), audits) as job:
        job.cast.second_look = [{"withdraw": ["d2"]}]
        result = run_two(job).result
    assert [(one.kept, one.tag) for one in result.attempts] == [(True, "verified"), (False, "verified")]
    assert len(job.cast.second_looks) == 1


def test_a_busy_attempt_leaves_the_other_its_share_and_a_resume_chooses_again(tmp_path):
    busy = [*(bash(f"echo {number}") for number in range(8)), FIX, TEST, DONE]
    slow = [bash("sleep 2"), CHEAT, report("Only part of it.", outcome="gave_up")]
    with staged(tmp_path, by_model(busy, slow), contract=CONTRACT) as job:
        result = run_two(job, max_steps=8).result
        assert [(one.kept, one.outcome) for one in result.attempts] == [
            (False, "out_of_budget"),
            (True, "gave_up"),
        ]
        assert result.outcome == "out_of_budget" and "% 100" in job.on_branch("almanac/years.py")
        result = job.resume(max_steps=100).result
        assert (result.tag, result.agents[0].id) == ("verified", "a1")
        assert job.on_branch("almanac/years.py") == MENDED.strip()


def test_an_attempt_counts_at_its_best_state_and_its_children_are_on_its_model(tmp_path):
    contract = [
        {
            "requirements": [
                {"text": "Fix leap years.", "command": holds("not is_leap(2100)")},
                {"text": "Add notes.", "command": "test -f NOTES.md"},
                {"text": "Add a licence.", "command": "test -f LICENCE"},
            ]
        }
    ]
    stop = report("No more.", outcome="gave_up")
    spoils_it = [delegate(child("leaf", requirements=["q1", "q2"])), MISS, stop]
    agents = {
        "root": by_model([FIX, stop], spoils_it),
        "leaf": [FIX, write("NOTES.md", "Leap years.\n"), TEST, DONE],
    }
    with staged(tmp_path, agents, contract=contract) as job:
        result = run_two(job, task="Fix leap years. Add notes. Add a licence.").result
    assert [(one.kept, one.shown) for one in result.attempts] == [(False, 1), (True, 2)]
    assert job.agent("leaf").model == OTHER and "Add a licence" in job.cast.told("leaf")
    assert job.on_branch("NOTES.md") and job.on_branch("almanac/years.py") == MENDED.strip()
