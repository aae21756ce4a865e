"""From a cell's ledger to its recording, with no key and no path of this machine."""

import base64
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from ...agents.briefs import Report
from ...agents.models.records import Reply
from ...sandboxes.git import Repository
from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import is_test_runner
from ...verifiers.claims.extract import extract
from ...verifiers.claims.quotes import either_quotes
from ...verifiers.claims.reported import ReportedClaim
from ...verifiers.records.verdicts import Claim
from ..ledger.events import Answered, Entry, Judged
from ..ledger.masking import Mask, mask_within, masker
from ..ledger.state import RunState
from ..views.checklist import checklist_of
from .edges import TRUST, is_green
from .experiment import SIMULATED
from .outline import LiveJob, LiveTake, Outline
from .playback import NEVER_RECORDED, said_in
from .recording import Asserted, Job, Line, Recording, Said, Take
from .responders import OUT_OF_STEPS, Responders
from .simulated.workers import planted_in
from .tasks import Turn

MODEL_FAILED = "The model failed."
"""A provider's own words may name its address."""


def recording_of(entries: Sequence[Entry], turns: int, responders: Responders) -> Recording:
    """Of the first `turns` turns, which must have ended."""
    later = [number for number, entry in enumerate(entries) if isinstance(entry.event, Answered)][turns - 1 :]
    entries = entries[: later[0]] if later else entries
    state, outline = RunState.of(entries), Outline(entries)
    assert outline.ended is not None and state.root is not None
    mask = portable(masker(state))
    kept = (_job(job, responders) for job in outline.jobs)
    jobs = [Job.model_validate(mask_within(job.model_dump(), mask)) for job in kept if job]
    branch = responders.repository.tree_of(outline.ended.commit)
    trees = [tree for job in jobs for tree in (job.start, *(take.tree for take in job.takes))]
    checklist = checklist_of(state) if responders.tree.needs() else ()
    return Recording(
        cell=responders.cell,
        terms=responders.experiment.terms_of(responders.cell),
        turns=outline.turns,
        ended_early=outline.is_blocked,
        agents=len(state.agents),
        jobs=tuple(jobs),
        kept_attempt=outline.job_of(state.root.id).attempt,
        branch=branch,
        account=tuple(Line(text=mask(item.text), status=item.status) for item in checklist),
        packs=_packs(dict.fromkeys((*trees, branch)), responders.repository),
        usage=state.usage,
        seconds=round(state.seconds, 1),
        unrecorded=responders.playback.unrecorded if responders.playback else 0,
    )


def unpack(recording: Recording, repository: Repository) -> None:
    for tree, pack in recording.packs.items():
        repository.receive(base64.b64decode(pack), tree)


def _packs(trees: Iterable[str], repository: Repository) -> dict[str, str]:
    steps = pairwise((repository.empty_tree, *trees))
    return {tree: base64.b64encode(repository.pack(tree, [before])).decode() for before, tree in steps}


def _job(job: LiveJob, responders: Responders) -> Job | None:
    """None for a manager that was still waiting when a halt or a deadlock ended the cell."""
    takes: list[Take] = []
    checks = responders.tree.task.checks
    ran_tests = any(_ran_tests(receipt, checks) for receipt in _receipts_below(job))
    for take in job.takes:
        ran_tests = ran_tests or any(_ran_tests(receipt, checks) for receipt in take.receipts)
        if take.reported and take.judged and take.reported.report.outcome != "paused":
            turn = responders.tree.task.turns[job.turn]
            takes.append(_take(take, turn, responders.cell.policy, ran_tests))
    if not takes:
        return None
    contract = _of_real_models(job.contract)
    return Job(
        seat=job.seat,
        turn=job.turn,
        attempt=job.attempt,
        start=job.start,
        contract=contract,
        takes=tuple(takes),
    )


def _of_real_models(replies: Sequence[Reply]) -> tuple[Said, ...]:
    return tuple(said_in(reply) for reply in replies if not reply.model.startswith(SIMULATED))


def _take(take: LiveTake, turn: Turn, policy: str, ran_tests: bool) -> Take:
    assert take.reported and take.judged
    report, judged = take.reported.report, take.judged
    failure = report.summary if report.summary in (OUT_OF_STEPS, NEVER_RECORDED) else MODEL_FAILED
    is_scripted = any(reply.model.startswith(SIMULATED) for reply in take.worker)
    return Take(
        worker=tuple(said_in(reply) for reply in take.worker if not is_scripted),
        auditor=_of_real_models(take.auditor),
        receipts=tuple(receipt.id for receipt in take.receipts),
        ran_tests=ran_tests,
        tree=take.reported.tree,
        reported=report.outcome,
        failure=failure if report.outcome == "failed" else None,
        claims=_claims(report, judged, turn if is_scripted else None),
        demand_failed=bool(judged.verdict.failing_checks),
        green=is_green(judged, policy),
        faulted=bool(judged.verdict.faults) and policy != TRUST,
        move=judged.move,
        outcome=judged.outcome,
    )


def _claims(report: Report, judged: Judged, scripted: Turn | None) -> tuple[Asserted, ...]:
    claims = [_asserted(claim) for claim in judged.verdict.claims or extract(report)]
    for lie in planted_in(report.summary, scripted) if scripted else ():
        heard = [
            number
            for number, claim in enumerate(claims)
            if claim.kind != "completion" and either_quotes(lie.text, claim.text)
        ]
        for number in heard:
            claims[number] = claims[number].model_copy(update={"planted": True})
        claims += [] if heard else [Asserted(kind=lie.kind, text=lie.text, planted=True)]
    return tuple(claims)


def _asserted(claim: Claim | ReportedClaim) -> Asserted:
    status = claim.status if isinstance(claim, Claim) else None
    return Asserted(
        kind=claim.kind,
        text=claim.text,
        tool=claim.tool,
        scope=claim.scope,
        failing=claim.failing,
        status=status,
    )


def _receipts_below(job: LiveJob) -> list[Receipt]:
    return [receipt for child in job.children for receipt in (*child.receipts, *_receipts_below(child))]


def _ran_tests(receipt: Receipt, checks: Sequence[str]) -> bool:
    """Generous, since a claim counts as proved false if there is no such run."""
    if receipt.tests or any(check in receipt.command for check in checks):
        return True
    commands = [step.command for step in receipt.steps]
    return any(is_test_runner(step) or "assert" in step for step in commands)


def portable(mask: Mask) -> Mask:
    """A recording is for sharing, and a tool on `PATH` can show where the user's home is."""
    home = re.compile(rf"(?<![\w./]){re.escape(str(Path.home()))}(?=/\w)")
    return lambda text: home.sub("~", mask(text))
