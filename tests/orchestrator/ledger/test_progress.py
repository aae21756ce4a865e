"""Which state of a job is the best, and how an agent is told what is open."""

import pytest

from countersign.agents.briefs import Brief, GivenUp, Report
from countersign.agents.quoting import id_ranges
from countersign.orchestrator.ledger.progress import as_they_stand, is_a_milestone, is_no_worse
from countersign.verifiers.case import Case
from countersign.verifiers.contract.statuses import with_those_given_up
from countersign.verifiers.records.requirements import Checked, Contract, Requirement, RequirementResult
from countersign.verifiers.wording import what_is_open

CONTRACT = Contract(
    requirements=tuple(
        Requirement(id=f"q{n}", text=f"Do {n}.", command=f"check {n}", guard=n == 4) for n in range(1, 5)
    )
)
STATUSES = {"+": "shown", "-": "failed", "!": "not_shown"}


def results(marks):
    """A mark for each requirement, or a dot if it was not tried. The last is a guard."""
    tried = [
        RequirementResult(requirement=one, status=STATUSES[mark], receipts=("r1",))
        for one, mark in zip(CONTRACT.requirements, marks, strict=True)
        if mark != "."
    ]
    return as_they_stand(CONTRACT, tried)


@pytest.mark.parametrize(
    ("best", "now", "moves_at_once", "moves_at_the_end"),
    [
        ("....", "+--+", True, True),
        ("....", "---+", False, True),
        ("....", "++--", False, True),
        ("+--+", "++-+", True, True),
        ("+--+", "+--+", False, True),
        ("+--+", "-+-+", False, False),
        ("+--+", "!+-+", False, False),
        ("+--+", "++--", False, False),
        ("+--+", "-+++", False, True),
        ("++-+", "+--+", False, False),
        ("+---", "++--", True, True),
    ],
)
def test_the_branch_moves_for_a_gain_without_a_loss(best, now, moves_at_once, moves_at_the_end):
    assert is_a_milestone(results(now), results(best)) == moves_at_once
    assert is_no_worse(results(now), results(best)) == moves_at_the_end


def test_a_result_lapses_with_its_check_or_its_requirement():
    first, second, *rest = CONTRACT.without({"q3"}, "struck").requirements
    amended = Contract(requirements=(first, second.repaired("Too weak.", "a harder check", "r2"), *rest))
    standing = as_they_stand(amended, results("++++"))
    assert [(one.requirement.id, one.status) for one in standing] == [
        ("q1", "shown"),
        ("q2", "not_shown"),
        ("q4", "shown"),
    ]


@pytest.mark.parametrize(
    ("before", "is_named", "now", "status", "given_up"),
    [
        (None, True, "-", "failed", True),
        (None, True, "+", "not_shown", True),
        ("-", False, "-", "failed", True),
        ("-", False, "+", "shown", False),
        ("-", True, "+", "not_shown", True),
        ("+", False, "+", "not_shown", True),
    ],
)
def test_one_that_was_given_up_is_shown_only_if_its_check_turns_green_later(
    before, is_named, now, status, given_up
):
    named = (GivenUp(requirement="q1", reason="No\nnetwork."),) if is_named else ()
    earlier = (results(f"{before}...")[0].given_up_for("No network."),) if before else ()
    case = Case("a1", Brief(task=""), Report(summary="", given_up=named), "", "", given_up=earlier)
    first, second, *_ = with_those_given_up([Checked(one) for one in results(f"{now}+..")], case)
    assert (first.status, first.result.given_up) == (status, "No network." if given_up else None)
    assert (second.status, second.result.given_up) == ("shown", None)


def test_what_is_open_takes_few_words():
    standing = as_they_stand(CONTRACT, results("+--+"), [results(".-..")[1].given_up_for("No.")])
    assert what_is_open(standing) == "Your requirements: 2 of 4 shown. Open: q3. Given up: q2."
    assert id_ranges(f"q{n}" for n in (*range(400, 8, -1), 1, 3, 4)) == "q1, q3, q4, q9-q400"
