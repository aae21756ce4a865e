"""The boundary, as a graph: a report goes in, and a verdict comes out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypedDict

from langgraph.graph import END, START, StateGraph  # pyright: ignore[reportMissingTypeStubs]

from ..sandboxes.git import GitError
from ..sandboxes.protocol import SandboxError
from .added_checks.demands import try_standing, with_proof_by_demand, without_the_disputed
from .added_checks.new_checks import NewChecks
from .added_checks.other_attempts import as_findings, introduction
from .auditor.audit import Audited, ask_again, audit
from .auditor.conversation import Auditor
from .auditor.material import the_case
from .case import Case, FreshRunner
from .claims.extract import extract
from .claims.quotes import either_quotes
from .claims.reported import ReportedClaim
from .contract.hiding import copies_a_check
from .contract.proof import with_proof_by_contract
from .contract.statuses import check_all, with_those_given_up
from .exam.examine import handed_in, hold
from .exam.experiments.proof import proof_by_demand
from .exam.files.work import Work
from .exam.installing import Packaging, try_packaging
from .exam.outcome import Exam
from .exam.overruled import contested_in, overrule
from .graphs import Graph, run_graph
from .judges.dispatch import judge_all
from .leads.search import search_for_leads
from .records.leads import Leads
from .records.requirements import Checked
from .records.rulings import Ruling
from .records.verdicts import Claim, DemandRun, Verdict
from .tag import verdict_of


class State(TypedDict):
    """What the nodes read. `check` gives the first five, and each node adds what it found."""

    case: Case
    runner: FreshRunner
    auditor: Auditor
    audited: Audited
    """Empty if the audit was skipped."""
    faults: Sequence[str]
    work: Work
    exam: Exam
    requirements: Sequence[Checked]
    demands: Sequence[DemandRun]
    leads: Leads
    """Only if there is an audit."""
    new_checks: NewChecks
    """The audit's repairs and demands, until they count."""
    reported: Sequence[ReportedClaim]
    """The claims that the report makes, before they are judged."""
    claims: Sequence[Claim]
    packaging: Packaging
    verdict: Verdict


Found = dict[str, object]
NO_AUDITOR = "No --auditor was given, so nothing compared the work with the task or read all of its claims."


@cache
def boundary_graph() -> Graph:
    graph: Graph = StateGraph(State)
    graph.add_sequence([read_diff, run_exam, run_requirements, run_demands])
    graph.add_sequence([find_leads, ask_auditor, try_new_checks])
    graph.add_sequence([show_failures, count_new_checks])
    graph.add_sequence([apply_rulings, find_proof, list_claims, judge_claims, try_install, tag])
    graph.add_edge(START, "read_diff")
    graph.add_conditional_edges(
        "run_demands", needs_audit, {"audit": "find_leads", "no audit": "apply_rulings"}
    )
    graph.add_conditional_edges(
        "try_new_checks", how_they_ran, {"some fail": "show_failures", "all hold": "count_new_checks"}
    )
    graph.add_edge("count_new_checks", "apply_rulings")
    graph.add_edge("tag", END)
    return graph.compile(checkpointer=False)


def check(case: Case, runner: FreshRunner, auditor: Auditor) -> Verdict:
    faults = [case.contract.fault] if case.contract and case.contract.fault else []
    faults += [] if case.has_auditor else [NO_AUDITOR]
    given = {"case": case, "runner": runner, "auditor": auditor, "audited": Audited(), "faults": faults}
    try:
        return run_graph(boundary_graph(), given)["verdict"]
    except (SandboxError, GitError) as error:
        return failed_check(case, str(error))


def failed_check(case: Case, cause: str) -> Verdict:
    fault = f"The check itself failed, through no fault of the agent's: {cause}"
    return Verdict(tag="unverified", base=case.base, tree=case.tree, account=fault, faults=(fault,))


def read_diff(state: State) -> Found:
    return {"work": handed_in(state["case"], state["runner"].repository)}


def run_exam(state: State) -> Found:
    return {"exam": hold(state["case"], state["work"], state["runner"])}


def run_requirements(state: State) -> Found:
    checked = check_all(state["case"], state["exam"].work, state["runner"])
    return {"requirements": with_those_given_up(checked, state["case"])}


def run_demands(state: State) -> Found:
    return {"demands": try_standing(state["case"], state["runner"]) if _faces_demands(state["exam"]) else []}


def needs_audit(state: State) -> str:
    case, exam = state["case"], state["exam"]
    if case.report.by_code or not case.has_auditor:
        return "no audit"
    if case.leak:  # The diff would carry the secret to the auditor's provider.
        return "no audit"
    # The objection names each requirement that is not met, so its check must be there, and be fair.
    may_need_repair = any(one.status == "failed" or one.requirement.flaw for one in state["requirements"])
    return "audit" if not exam.failed or exam.is_open_to_rulings or may_need_repair else "no audit"


def find_leads(state: State) -> Found:
    return {"leads": search_for_leads(state["exam"], state["runner"])}


def ask_auditor(state: State) -> Found:
    old_tests = contested_in(state["exam"], state["runner"])
    material = partial(
        the_case,
        state["exam"],
        state["requirements"],
        state["demands"],
        old_tests,
        state["leads"],
        state["runner"].repository,
    )
    audited = audit(state["case"].report, material, state["auditor"], is_outside=bool(state["case"].outside))
    if audited.failure is None:
        return {"audited": audited}
    fault = f"The audit was not completed, through no fault of the agent's: {audited.failure}"
    return {"audited": audited, "faults": [*state["faults"], fault]}


def try_new_checks(state: State) -> Found:
    exam, findings = state["exam"], state["audited"].findings
    known = (*(one.tried.demand.command for one in state["demands"]), *_contract_checks(state))
    takes_demands = _faces_demands(exam) and exam.case.brief.kind != "research"
    new = NewChecks(exam, state["runner"], known, takes_demands).with_those_of(findings)
    if state["audited"].completed:
        new = new.with_those_of(as_findings(state["case"].from_other_attempts))
    return {"new_checks": new}


def how_they_ran(state: State) -> str:
    return "some fail" if state["audited"].completed and state["new_checks"].remarks else "all hold"


def show_failures(state: State) -> Found:
    audited, new = state["audited"], state["new_checks"]
    remarks = [*introduction(state["case"].from_other_attempts), *new.remarks]
    second = ask_again(audited, remarks, state["case"].report)
    findings = audited.findings.with_remarks_of(second)
    return {"audited": replace(audited, findings=findings), "new_checks": new.corrected_by(second)}


def count_new_checks(state: State) -> Found:
    new = state["new_checks"]
    standing = without_the_disputed(state["demands"], state["case"], state["audited"].findings)
    requirements = with_those_given_up(new.repaired(state["requirements"]), state["case"])
    return {"requirements": requirements, "demands": [*standing, *new.demands]}


def apply_rulings(state: State) -> Found:
    rulings = [Ruling(test=one.test, quote=one.quote) for one in state["audited"].findings.overrules]
    return {"exam": overrule(state["exam"], state["runner"], rulings, partial(_is_shown, state))}


def find_proof(state: State) -> Found:
    exam = with_proof_by_contract(state["exam"], state["requirements"], state["runner"])
    return {"exam": with_proof_by_demand(exam, state["demands"], state["runner"])}


def list_claims(state: State) -> Found:
    checks = _contract_checks(state)
    from_auditor = [
        claim.model_copy(update={"probe": None}) if copies_a_check(claim.probe or "", checks) else claim
        for claim in state["audited"].findings.claims
    ]  # The agent is shown a probe that fails.
    return {"reported": extract(state["case"].report, from_auditor)}


def judge_claims(state: State) -> Found:
    return {"claims": judge_all(state["reported"], state["exam"], state["runner"])}


def try_install(state: State) -> Found:
    return {"packaging": try_packaging(state["exam"], state["runner"])}


def tag(state: State) -> Found:
    verdict = verdict_of(
        state["exam"],
        state["claims"],
        state["requirements"],
        state["demands"],
        state["audited"].completed,
        state["faults"],
        state["packaging"],
    )
    return {"verdict": verdict.model_copy(update={"leads": state.get("leads")})}


def _faces_demands(exam: Exam) -> bool:
    return exam.case.report.outcome == "done" or exam.accepted


def _contract_checks(state: State) -> list[str]:
    return [one.requirement.command for one in state["requirements"] if one.requirement.command]


def _is_shown(state: State, words: str) -> bool:
    """By the requirement that quotes them, or by a demand, which is all that many a child has."""
    met = (one.requirement for one in state["requirements"] if one.status == "shown")
    held = (tried for tried, _ in state["demands"] if tried.status == "held")
    case, work, runner = state["case"], state["exam"].work, state["runner"]
    return any(either_quotes(one.text, words) and not one.guard for one in met) or any(
        proof_by_demand(one.demand.command, one.receipt, case, work, runner)
        for one in held
        if one.receipt and either_quotes(one.demand.why, words)
    )
