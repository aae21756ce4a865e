"""One line for each event that matters."""

from rich.text import Text

from ...agents.models import budget
from ...agents.prompts import result_in_brief
from ...agents.quoting import counted
from ...verifiers.exam.files.declared import exam_in_brief
from ...verifiers.records.requirements import Contract
from ...verifiers.task.outline import gist
from ..ledger import events
from ..ledger.masking import Mask
from ..ledger.runs import OF_A_PLAN
from ..ledger.state import RunState
from .answers import in_brief
from .terminal import QUIET, SCRIPTED, WARNING, line_of, tag_text

MOVES: dict[events.Move, str] = {
    "pass_up": "",
    "object": ", sent back",
    "escalate": ", handed to a stronger model",
    "ask_user": ", waits for your answer",
    "suspend": "",
}


def headline(event: events.Event, state: RunState, scrub: Mask) -> Text | None:  # noqa: C901
    """What the tree would not show for long, or at all."""
    match event:
        case events.RunStarted() | events.RunResumed():
            verb = "started" if isinstance(event, events.RunStarted) else "resumed"
            is_the_same = event.environment == state.started.environment
            where = state.started.sandbox if is_the_same else f"a changed sandbox ({event.settings.sandbox})"
            line = Text(line_of(f"Run {state.started.run} {verb} in {where}", scrub))
            if isinstance(event, events.RunStarted):
                line.append(f"\n{line_of(exam_in_brief(event.settings.exam), scrub, 300)}", QUIET)
            if state.started.scripted:
                return line.append(f"\n{SCRIPTED}", WARNING)
            return line.append(f"\n{_default_cap()}", QUIET) if event.settings.has_the_default_cap else line
        case events.Noted():
            return Text(f"{event.agent or 'Note:'} {line_of(event.text, scrub)}", WARNING)
        case events.Asked() if _begins_the_contract(state):
            return Text("The auditor is writing the contract: the task's requirements, each with a check")
        case events.ContractWritten() if event.contract.failure and state.started.run.startswith(OF_A_PLAN):
            return None  # `plan` ends here, and says why.
        case events.ContractWritten():
            return _contract_line(event.contract, scrub)
        case events.Judged():
            return _verdict_line(event, scrub, is_unknown=state.is_check and not state.settings.by)
        case events.Compared():
            return Text(f"{event.agent} is judged again, with the checks that the other attempts got")
        case events.Chosen():
            return Text(f"Of {len(event.standings)} attempts, {event.agent} is kept")
        case events.Retracted():
            fallen = ", ".join((event.claim, *event.dependents))
            return Text(f"{fallen} retracted: {line_of(event.reason, scrub)}", WARNING)
        case events.AnswerReceived():
            return Text(f"Your answer is on record: {line_of(in_brief(event.answer), scrub, 300)}")
        case events.Answered():
            return Text(f"{event.agent} reads your answer" + (", a follow-up" if event.follow_up else ""))
        case events.Told(why="circling"):
            return Text(f"{event.agent} is going in circles, and was warned", WARNING)
        case _:
            return None


def detail(event: events.Event, scrub: Mask) -> Text | None:
    """What a log needs besides, where there is no tree to look at."""
    match event:
        case events.AgentStarted():
            under = f" under {event.parent}" if event.parent else ""
            words = f"{event.agent} started{under}: {line_of(gist(event.brief.task), scrub, 160)}"
        case events.Ran(receipt=receipt) if receipt.purpose == "work":
            command = line_of(scrub(receipt.command).partition("\n")[0], scrub, 80)
            words = (
                f"{receipt.agent} ran {receipt.id} `{command}`: {line_of(result_in_brief(receipt), scrub)}"
            )
        case events.Ran(receipt=receipt) if event.for_contract or receipt.purpose == "requirement":
            what = "The auditor looked around" if event.for_contract else "A requirement's check ran"
            words = f"{what}, {receipt.id}: {line_of(result_in_brief(receipt), scrub)}"
        case events.Reported(report=report) if report.by_code:
            words = f"{event.agent} is cut short: {line_of(report.summary, scrub)}"
        case events.Reported():
            outcome = event.report.outcome.replace("_", " ")
            words = f"{event.agent} reports {outcome}: {line_of(event.report.summary, scrub, 160)}"
        case events.Gathered():
            words = f"{event.agent} gathered " + ", ".join(
                f"{one.child} ({'merged' if one.merged else 'conflict' if one.conflicts else 'not merged'})"
                for one in event.handovers
            )
        case _:
            return None
    return Text(words, QUIET)


def _default_cap() -> str:
    return (
        f"It pauses at the default cap of ${budget.DEFAULT_COST:g}, or {budget.DEFAULT_TOKENS:,} tokens "
        "where no price is known. --max-cost sets another."
    )


def _begins_the_contract(state: RunState) -> bool:
    return bool(state.root and state.root.contracting_now and not state.root.contracting.replies)


def _contract_line(contract: Contract, scrub: Mask) -> Text:
    if contract.pending and not contract.failure:
        return Text(f"The contract has {counted(len(contract.requirements), 'requirement')} so far", QUIET)
    if contract.fault:
        return Text(
            f"{line_of(contract.fault, scrub, 400)}\n   It is tried again before the verdict.", WARNING
        )
    requirements = contract.requirements
    counts = {
        "with a check": sum(bool(one.command) for one in requirements),
        "to get a check at the audit": sum(bool(one.flaw) for one in requirements),
        "for your review": sum(bool(one.review) for one in requirements),
    }
    parts = "".join(f", {count} {what}" for what, count in counts.items() if count)
    line = Text(f"The contract has {counted(len(requirements), 'requirement')}{parts}")
    if contract.unquoted:
        line.append(f"\n   None quotes {counted(len(contract.unquoted), 'part')} of the task", QUIET)
    return line


def _verdict_line(event: events.Judged, scrub: Mask, *, is_unknown: bool) -> Text:
    verdict = event.verdict
    line = Text.assemble((event.agent, "bold"), " ", tag_text(verdict.tag), MOVES[event.move])
    if event.move != "object" and event.outcome != "done":
        line.append(f" ({event.outcome.replace('_', ' ')})")
    if verdict.same_maker:
        line.append(" (maker unknown)" if is_unknown else " (same maker)", WARNING)
    if verdict.tag == "verified":
        return line.append(f": rests on {verdict.grounds}")
    reasons = (*verdict.objections, *verdict.faults)
    for reason in reasons[:2]:
        line.append("\n   " + line_of(scrub(reason).partition("\n")[0], scrub, 300))
    return line.append(f" (and {len(reasons) - 2} more)", QUIET) if len(reasons) > 2 else line
