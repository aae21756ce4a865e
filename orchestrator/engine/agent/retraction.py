"""Hold claims that went up as supported against later evidence, and retract those that it contradicts."""

from collections.abc import Iterator, Sequence

from ....agents.quoting import one_line, some
from ....sandboxes.receipts import Receipt
from ....verifiers.claims.lineage import dependents
from ....verifiers.exam.checks.grading import WHOLE, did_not_load, red_tests, varying
from ....verifiers.exam.checks.running import RUNS_ON_THE_BASE
from ....verifiers.records.verdicts import Claim, Demand
from ...ledger.agent import Agent
from ...ledger.events import Handover, Retracted
from ...ledger.state import RunState
from ..evidence.fresh_runs import RecordingRunner
from ..run import Run

RUNS_TO_CONFIRM = 2


def refuted_by(claim: Claim, receipt: Receipt) -> frozenset[str]:
    """What the claim stands on, and the receipt shows failing."""
    if receipt.command in claim.probes and receipt.exit_code:
        return frozenset((WHOLE,))
    red = red_tests(receipt)
    return (
        frozenset(test for test in claim.tests if test in red or did_not_load(test, receipt)) if red else red
    )


def challenge(run: Run, receipt: Receipt) -> None:
    """An agent's own sandbox may be to blame for what it saw, so only a fresh run can retract a claim."""
    if receipt.passed or receipt.tree_before != receipt.tree_after:
        return
    runner = RecordingRunner(run, receipt.agent)
    for claim in _standing_on(run, receipt.tree_before):
        for command in _commands(claim, run.state) if refuted_by(claim, receipt) else ():
            runner.runs(claim.tree, command, "probe", at_least=1 + RUNS_TO_CONFIRM)
    reconsider(run, receipt.agent, receipt.tree_before)


def reconsider(run: Run, agent: str, tree: str) -> None:
    """Look through the fresh runs that have been made on this tree since its claims were judged."""
    runner = RecordingRunner(run, agent)
    for claim in _standing_on(run, tree):
        for command in _commands(claim, run.state):
            with run.journal.lock:
                made = list(run.state.fresh_runs.get(run.state.fresh_key(tree, command), {}).values())
            for receipt in made:
                _retract_if_refuted(claim, receipt, runner, merged=False)


def after_merge(run: Run, parent: Agent, handovers: Sequence[Handover]) -> None:
    """Each child was right alone. Run what its claims stand on again, on the tree that the merges made."""
    runner, tree = RecordingRunner(run, parent.id), handovers[-1].tree
    for handover in handovers:
        child = run.state.agents[handover.child]
        own_tree = child.attempts[-1].reported.tree
        for claim in _merged_claims(child, run.state) if handover.merged and own_tree != tree else ():
            for command in _commands(claim, run.state):
                receipt = runner.runs(tree, command, "exam")[0]
                if refuted_by(claim, receipt) and not refuted_by(
                    claim, runner.runs(own_tree, command, "exam")[0]
                ):
                    _retract_if_refuted(claim, receipt, runner, merged=True)


def owed_by(agent: Agent, state: RunState) -> Iterator[Demand]:
    """Whoever keeps work whose claim was retracted must make its check pass again, or dispute it."""
    for claim in _merged_claims(agent, state):
        retraction = state.retracted.get(claim.id)
        if retraction and retraction.claim == claim.id and claim.agent != agent.id:
            command = state.receipts[retraction.receipt].command
            once = (state.receipts[name] for name in claim.receipts)
            if any(receipt.command == command and receipt.passed for receipt in once):
                yield Demand(id=claim.id, why=retraction.reason, command=command, source="retraction")


def _retract_if_refuted(claim: Claim, receipt: Receipt, runner: RecordingRunner, merged: bool) -> None:
    run = runner.run
    failing = refuted_by(claim, receipt)
    if not failing or claim.id in run.state.retracted:
        return
    base = run.repository.tree_of(run.state.agents[claim.agent].base)
    failing -= varying(runner.runs(base, receipt.command, "exam", at_least=RUNS_ON_THE_BASE))
    if not failing:
        return
    what = f"`{one_line(receipt.command, 100)}`" if WHOLE in failing else some(sorted(failing))
    where = "since the merge" if merged else "on the same tree"
    reason = f'{claim.agent} said "{one_line(claim.text, 100)}", but {what} fails {where} ({receipt.id}).'
    with run.journal.lock:
        fallen = dependents(claim.id, run.state.claims.values())
        event = Retracted(
            claim=claim.id, receipt=receipt.id, reason=reason, after_merge=merged, dependents=fallen
        )
        run.journal.record(event)


def _standing_on(run: Run, tree: str) -> list[Claim]:
    with run.journal.lock:
        return [claim for claim in run.state.gone_up.get(tree, ()) if claim.id not in run.state.retracted]


def _merged_claims(agent: Agent, state: RunState) -> Iterator[Claim]:
    """The deepest first, so that a retraction starts where the claim did."""
    for handover in agent.handovers:
        if handover.merged:
            yield from _merged_claims(state.agents[handover.child], state)
    yield from (
        claim for claim in (agent.verdict.claims if agent.verdict else ()) if claim.status == "supported"
    )


def _commands(claim: Claim, state: RunState) -> list[str]:
    """The commands that test it afresh."""
    receipts = (state.receipts[name] for name in claim.receipts)
    fresh = (
        r
        for r in receipts
        if r.purpose in ("exam", "probe") and r.tests and r.tests.passed & set(claim.tests)
    )
    return list(dict.fromkeys((*claim.probes, *(receipt.command for receipt in fresh))))
