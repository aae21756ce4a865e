"""What a run gives back. These names and their JSON keys are public."""

from ...agents.briefs import ClaimKind, Outcome
from ...sandboxes.git.sizes import Size
from ...sandboxes.record import Record
from ...verifiers.records.requirements import Dropped
from ...verifiers.records.rulings import Overruled
from ...verifiers.records.verdicts import Claim, Ground, Status, Tag
from ..ledger.agent import Agent
from ..ledger.state import RunState
from .answers import unread_of
from .attempts import AttemptResult, attempts_of
from .checklist import ChecklistItem, checklist_of, overruled_tests_of
from .risk import risk_of_agent
from .spending import Spending, spending_of
from .summaries.accounts import Account, accounts_of


class ClaimResult(Record):
    id: str
    kind: ClaimKind
    text: str
    status: Status
    reason: str
    receipts: tuple[str, ...]
    rests_on: tuple[str, ...]
    retracted: str | None
    """Why it no longer stands, if later evidence told against it or what it rests on."""


class Stall(Record):
    tried: tuple[str, ...]
    """The agent's last commands, with their exit codes."""
    red: tuple[str, ...]
    needs: tuple[str, ...]


class AgentResult(Record):
    id: str
    parent: str | None
    task: str
    model: str
    tag: Tag
    outcome: Outcome
    accepted: bool
    summary: str
    claims: tuple[ClaimResult, ...]
    rests_on: tuple[Ground, ...]
    not_shown: tuple[str, ...]
    reasons: tuple[str, ...]
    """Why it is unverified."""
    auditor: str | None
    same_maker: bool
    stall: Stall | None
    ref: str
    tokens: int
    cost: float | None
    risk: float | None = None
    """From 0 to 1, for a report of `done`. It sorts what to read first, and has no part in the tag."""
    doubts: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    """The auditor's, as is the hint. They too have no part in the tag."""
    hint: str | None = None


class TurnResult(Record):
    """How the root ended on the task, or on one of your answers."""

    task: str
    tag: Tag
    outcome: Outcome
    summary: str
    rests_on: tuple[Ground, ...]
    not_shown: tuple[str, ...]
    reasons: tuple[str, ...]
    doubts: tuple[str, ...]
    concerns: tuple[str, ...]
    hint: str | None


class Result(Record):
    run: str
    tag: Tag
    outcome: Outcome
    branch: str
    commit: str
    base: str
    requirements: tuple[ChecklistItem, ...] = ()
    dropped_requirements: tuple[Dropped, ...] = ()
    unquoted: tuple[str, ...] = ()
    """The parts of the task that no requirement quotes."""
    overruled_tests: tuple[Overruled, ...] = ()
    agents: tuple[AgentResult, ...]
    """The root comes first. With several attempts, it is that of the one that was kept."""
    attempts: tuple[AttemptResult, ...] = ()
    """Empty unless there were several."""
    notes: tuple[str, ...]
    tokens: int
    cost: float | None
    """US dollars, or None if a model has no known price."""
    spending: Spending = Spending()
    seconds: float
    scripted: bool
    turns: tuple[TurnResult, ...] = ()
    size: Size | None = None
    """Of the change from `base` to `commit`, once the run has a verdict."""
    unread_answers: tuple[str, ...] = ()
    """Those that the run has taken and the root is still to read."""
    live: bool = False
    """The call did not drive the run: it handed an answer to the process that does."""


COMMANDS_IN_A_STALL = 8


def result_of(state: RunState) -> Result:
    """A run that is still going, or was killed, reads as unverified and paused."""
    started, ended = state.started, state.ended
    contract = state.root.contract if state.root else None
    return Result(
        run=started.run,
        tag=ended.tag if ended else "unverified",
        outcome=ended.outcome if ended else "paused",
        branch=f"countersign/{started.run}",
        commit=ended.commit if ended else state.tip,
        base=started.base,
        requirements=checklist_of(state),
        dropped_requirements=contract.dropped if contract else (),
        unquoted=contract.unquoted if contract else (),
        overruled_tests=overruled_tests_of(state),
        spending=spending_of(state),
        agents=tuple(
            _agent_result(agent, state)
            for agent in sorted(state.agents.values(), key=lambda one: state.root_of(one) is not state.root)
        ),
        attempts=attempts_of(state),
        notes=tuple(state.notes),
        tokens=state.usage.tokens,
        cost=state.usage.cost,
        seconds=round(state.seconds, 1),
        scripted=started.scripted,
        unread_answers=unread_of(state),
        size=ended.size if ended else None,
        turns=tuple(map(_turn_result, accounts_of(state.root))) if state.root else (),
    )


def stall_of(agent: Agent) -> Stall | None:
    ending = agent.ending
    if not ending or not (ending.outcome in ("stalled", "gave_up") or ending.move == "ask_user"):
        return None
    report = agent.attempts[-1].reported.report
    own_account = (report.summary,) if report.outcome != "done" else ()
    return Stall(
        tried=tuple(
            f"{receipt.id} ({receipt.exit_code if receipt.ending == 'exited' else receipt.ending}): "
            + receipt.command.partition("\n")[0]
            for receipt in agent.receipts[-COMMANDS_IN_A_STALL:]
        ),
        red=ending.verdict.red,
        needs=(*own_account, *(report.doubts or ())) or ending.verdict.reasons,
    )


def _agent_result(agent: Agent, state: RunState) -> AgentResult:
    verdict = agent.verdict
    return AgentResult(
        id=agent.id,
        parent=agent.parent,
        task=agent.started.brief.task,
        model=agent.model,
        tag=agent.tag,
        outcome=agent.outcome,
        accepted=bool(verdict and verdict.accepted),
        summary=agent.attempts[-1].reported.report.summary if agent.attempts else "",
        claims=tuple(_claim_result(claim, state) for claim in verdict.claims) if verdict else (),
        rests_on=verdict.rests_on if verdict else (),
        not_shown=verdict.not_shown if verdict else (),
        reasons=verdict.reasons if verdict else (),
        auditor=verdict.auditor if verdict else None,
        same_maker=bool(verdict and verdict.same_maker),
        stall=stall_of(agent),
        ref=f"refs/countersign/{state.started.run}/{agent.id}",
        tokens=agent.usage.tokens,
        cost=agent.usage.cost,
        risk=risk_of_agent(agent, state),
        doubts=accounts_of(agent)[-1].doubts,
        concerns=verdict.concerns if verdict else (),
        hint=verdict.hint if verdict else None,
    )


def _turn_result(account: Account) -> TurnResult:
    verdict = account.verdict
    return TurnResult(
        task=account.request.text,
        tag=account.tag,
        outcome=account.outcome,
        summary=account.summary,
        rests_on=verdict.rests_on if verdict else (),
        not_shown=verdict.not_shown if verdict else (),
        reasons=account.reasons,
        doubts=account.doubts,
        concerns=verdict.concerns if verdict else (),
        hint=verdict.hint if verdict else None,
    )


def _claim_result(claim: Claim, state: RunState) -> ClaimResult:
    retraction = state.retracted.get(claim.id)
    return ClaimResult(
        id=claim.id,
        kind=claim.kind,
        text=claim.text,
        status=state.standing(claim).status,
        reason=claim.reason,
        receipts=claim.receipts,
        rests_on=claim.rests_on,
        retracted=retraction.reason if retraction else None,
    )
