"""Runs that start from a contract that is already written."""

from countersign.orchestrator.config.plans import Plan
from countersign.verifiers.requirements import Contract, Requirement
from support.jobs import HONEST, staged

CENTURY = "python3 -c 'from almanac.years import is_leap; assert not is_leap(2100)'"


def test_a_given_contract_is_tried_on_the_base_and_not_paid_for(tmp_path):
    given = Contract(requirements=(Requirement(id="q1", text="Fix leap years.", command=CENTURY),))
    with staged(tmp_path, HONEST) as job:
        job.run(Plan("(root) Fix leap years.", given))
    (requirement,) = job.state.root.contract.requirements
    assert job.result.tag == "verified" and not job.cast.contracts
    assert job.state.receipts[requirement.base_receipt].exit_code == 1
    assert [item.status for item in job.result.requirements] == ["shown"]
