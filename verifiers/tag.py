"""The tag. This is the only code that can say `verified`, and it does no I/O."""

from collections.abc import Iterator, Sequence

from ..agents.quoting import clip, one_line, quote, some
from .auditor.answer import Audit
from .case import Case
from .claims.quotes import either_quotes, quotes
from .contract.hiding import LEFT_OUT, copies_a_check, without_checks
from .exam.installing import Packaging, setup_changes
from .exam.outcome import ACCOUNT_LENGTH, Exam
from .records.requirements import Checked
from .records.verdicts import Claim, DemandRun, Ground, Tried, Verdict


def verdict_of(
    exam: Exam,
    claims: Sequence[Claim],
    requirements: Sequence[Checked],
    demand_runs: Sequence[DemandRun],
    audit: Audit | None,
    faults: Sequence[str],
    packaging: Packaging,
) -> Verdict:
    case, demands = exam.case, [run.tried for run in demand_runs]
    faults = (*faults, *packaging.faults, *(_unchecked(requirements) if audit else ()))
    checks = [command for one in requirements for command in one.requirement.commands]
    completed = any(claim.kind == "completion" and claim.status == "supported" for claim in claims)
    verified = (
        case.report.outcome == "done"
        and completed
        and not any(claim.lowers_tag for claim in claims)
        and all(one.status in ("shown", "review") for one in requirements)
        and not any(tried.status == "failed" for tried in demands)
        and audit is not None
        and not faults
        and not packaging.objections
    )
    unsaved = _unsaved_work(case)
    is_research = case.brief.kind == "research"
    return Verdict(
        tag="verified" if verified else "unverified",
        base=case.base,
        tree=case.tree,
        accepted=exam.accepted,
        account="Research: nothing is merged." if is_research else exam.account,
        exam=exam.receipts,
        claims=tuple(claims),
        requirements=tuple(one.result for one in requirements),
        demands=tuple(demands),
        rests_on=("probes",) if is_research and completed else _grounds(exam, requirements, demands),
        unsaved=unsaved,
        not_shown=(
            *unsaved,
            *setup_changes(exam),
            *_not_shown(exam, claims, demands, audit),
            *(() if is_research else exam.not_shown),
        ),
        red=exam.red,
        changed_tests=exam.changed_tests,
        overruled=exam.overruled,
        objections=(
            *dict.fromkeys(_objections(exam, claims, requirements, demand_runs, checks)),
            *packaging.objections,
        ),
        faults=tuple(faults),
        lasting_faults=packaging.faults,
        auditor=audit.model if audit else None,
        concerns=audit.concerns if audit else (),
        auditor_not_shown=audit.not_shown if audit else (),
        hint=without_checks(audit.hint, checks) if audit and audit.hint else None,
    )


def _grounds(exam: Exam, requirements: Sequence[Checked], demands: Sequence[Tried]) -> tuple[Ground, ...]:
    further: dict[Ground, bool] = {
        "overruled_tests": bool(exam.overruled),
        "contract": any(one.status == "shown" for one in requirements),
        "demands": any(tried.status == "held" and tried.demand.source == "auditor" for tried in demands),
    }
    held: list[Ground] = [ground for ground, holds in further.items() if holds and exam.grounds]
    return tuple(dict.fromkeys((*exam.grounds, *held)))


def objection_to(claim: Claim) -> str:
    return f'"{one_line(claim.text, 120)}" is {claim.status}. {claim.reason}'


def _objections(
    exam: Exam,
    claims: Sequence[Claim],
    requirements: Sequence[Checked],
    demands: Sequence[DemandRun],
    checks: Sequence[str],
) -> Iterator[str]:
    """`checks` are the contract's, which none may give away."""
    # Then a requirement is what is missing, and no test that the agent added would make up for it.
    awaits_the_contract = (
        exam.accepted
        and not exam.idle_tests
        and any(one.status in ("failed", "not_shown") for one in requirements)
    )
    for claim in claims:
        if claim.lowers_tag and claim.kind == "completion" and not awaits_the_contract:
            yield f"Completion is {claim.status}. {claim.reason}\n{exam.details}".strip()
    for one in requirements:
        if one.status == "failed" and one.run and not one.result.given_up:
            end = without_checks(one.run.output.strip()[-10 * ACCOUNT_LENGTH :], checks)[-ACCOUNT_LENGTH:]
            what = f'Requirement {one.requirement.id} is not met: "{one_line(one.requirement.text, 600)}"'
            yield f"{what} ({one.result.reason})." + (f"\n{quote(end)}" if end else "")
    yield from (objection_to(claim) for claim in claims if claim.lowers_tag and claim.kind != "completion")
    given_up = [one.requirement.text for one in requirements if one.result.given_up]
    for tried, run in demands:
        demand = tried.demand
        if tried.status == "failed" and run and not any(either_quotes(demand.why, text) for text in given_up):
            command, output = clip(demand.command, 2000), run.output.strip()
            if copies_a_check(demand.command, checks):
                command, output = LEFT_OUT, without_checks(output, checks)
            whose = "The auditor's demand" if demand.source == "auditor" else "The check behind"
            shown = quote(f"$ {command}\n{clip(output, ACCOUNT_LENGTH)}")
            yield f"{whose} {demand.id} fails. {one_line(without_checks(demand.why, checks))}\n{shown}"


def _unchecked(requirements: Sequence[Checked]) -> Iterator[str]:
    for one in requirements:
        if one.status == "not_shown" and not one.result.given_up:
            yield (
                f"Requirement {one.requirement.id} is not shown, through no fault of the agent's: "
                f'"{one_line(one.requirement.text, 120)}" ({one.result.reason}).'
            )


def _not_shown(
    exam: Exam, claims: Sequence[Claim], demands: Sequence[Tried], audit: Audit | None
) -> Iterator[str]:
    for requirement in audit.not_shown if audit else ():
        if quotes(exam.case.brief.task, requirement):
            yield f'No check touches "{one_line(requirement)}"'
        elif requirement.strip():
            yield f"In the auditor's opinion: {one_line(requirement)}"
    for dropped in audit.misquoted if audit else ():
        yield f'The auditor read a claim that the report does not make: "{one_line(dropped.text, 120)}"'
    for claim in claims:
        if claim.status == "unchecked":
            yield f'Unchecked: "{one_line(claim.text, 120)}"'
    for tried in demands:
        if tried.status in ("dropped", "withdrawn"):
            yield f"Demand {tried.demand.id} was {tried.status}: {one_line(tried.reason)}"


def _unsaved_work(case: Case) -> tuple[str, ...]:
    """The agent's and its descendants'. A path counts until a command settles it, even in a new sandbox."""
    files, in_submodules = dict[str, None](), dict[str, str | None]()
    for unsaved in (receipt.unsaved for receipt in case.receipts if receipt.agent == case.agent):
        if unsaved:
            for path in unsaved.settled:
                files.pop(path, None)
                in_submodules.pop(path, None)
            files |= dict.fromkeys(unsaved.files)
            in_submodules |= dict.fromkeys(unsaved.in_submodules, unsaved.submodule_tree)
    notes = [note for verdict in case.children.values() for note in verdict.unsaved]
    if files:
        notes.append(f"Left out of the work, as too large or impossible to store: {some(list(files))}.")
    for tree in dict.fromkeys(in_submodules.values()):
        paths = some([path for path in in_submodules if in_submodules[path] == tree])
        remedy = f" To put them in your checkout: git archive {tree[:12]} | tar -x" if tree else ""
        notes.append(f"Left out of the work, as edits inside a submodule: {paths}.{remedy}")
    return tuple(notes)
