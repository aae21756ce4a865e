"""What the auditor is shown. Where not all of it fits, it gets what matters most and is told the rest."""

import re
from collections.abc import Sequence

from ...agents.briefs import Brief, Report
from ...agents.quoting import clip, one_line, quote, some
from ...sandboxes.dependencies.locks import is_lock
from ...sandboxes.git import Repository
from ...sandboxes.receipts import Receipt
from ..case import Case
from ..claims.lineage import premises
from ..exam.checks.contested import Contested
from ..exam.files.work import Work
from ..exam.outcome import Exam
from ..leads.wording import the_leads
from ..records.leads import Leads
from ..records.requirements import Checked
from ..records.verdicts import Claim, DemandRun
from ..task.parts import abridged
from .old_tests import the_old_tests
from .results import Outputs, how_it_ended, the_results

YOUR_TURN = "Do not solve the task, and write no prose. Call answer, or bash to look first."
"""It comes last, or a small model carries on from the report as if it were the agent."""
ONLY_A_PART = (
    "That is one part of the user's task, which follows as background. Others do the rest, so demand none of "
    "it. The requirements below quote it. A repair must test the whole of its requirement: leave a check "
    "that fails only for want of the others' work."
)
GIVEN_UP_BELOW = (
    "A child said that it could not meet these requirements, and no check of theirs now fails. Other work "
    "may have met them since. If the child's reason still holds, give a repair or a demand that shows it."
)

GENERATED = re.compile(r"\.snap$|(^|/)(vendor|dist|build)/")
NOT_FOR_READING = (".lock", ".min.js", ".min.css", ".svg", ".map")
MOST_OF_ONE_NOT_FOR_READING = 3000
FILES_DIFFED = 200
LEAST_OUTPUT_SHOWN = 600
MOST_OF_RECEIPTS = 24_000


def the_task(brief: Brief, limit: int, requirements: Sequence[Checked]) -> str:
    """Of one that is too long, it keeps what bears on the requirements that are open."""
    task = abridged(
        brief.task, limit, " ".join(one.requirement.text for one in requirements if one.status != "shown")
    )
    checks = [one_line(check.command, 300) for check in (*brief.checks, *brief.inherited)]
    return f"Task ({brief.kind}):\n{quote(task)}\n\nIts checks: {'; '.join(checks) or 'none'}"


def the_report(report: Report) -> str:
    """It is never cut: a claim that the auditor does not see is a claim that goes unchecked."""
    parts = [f"Report (outcome {report.outcome}):\n{quote(report.summary)}"]
    if report.doubts:
        parts.append("Its doubts:\n" + "\n".join(map(quote, report.doubts)))
    if report.claims:
        listed = (claim.model_dump_json(exclude_defaults=True) for claim in report.claims)
        numbered = (quote(f"{number}. {claim}") for number, claim in enumerate(listed, 1))
        parts.append("Its listed claims:\n" + "\n".join(numbered))
    return "\n\n".join(parts)


def the_case(
    exam: Exam,
    requirements: Sequence[Checked],
    demands: Sequence[DemandRun],
    old_tests: Sequence[Contested],
    leads: Leads,
    repository: Repository,
    room: int,
) -> str:
    """`room` is in characters."""
    case, work, outputs = exam.case, exam.work, Outputs()
    parts = [
        the_task(case.brief, room // 3, requirements),
        *_the_whole_task(case, requirements, room // 8),
        *the_results(exam, requirements, demands, outputs, room // 4),
    ]
    parts += (*the_old_tests(old_tests, case, room // 6), the_report(case.report))
    if earlier_claims := (*premises(case), *case.child_claims):
        parts.append("Its premises and its children's claims:\n" + _claims(earlier_claims, room // 6))
    parts += _given_up_below(case, requirements, room // 12)
    parts += the_leads(leads, room // 12)
    left = max(room - sum(map(len, parts)), 0)
    cited = {receipt for claim in case.report.claims for receipt in claim.receipts}
    parts.append(receipts := _receipts(case.receipts, cited, outputs, min(left * 2 // 5, MOST_OF_RECEIPTS)))
    parts.append(_diff(case, work, repository, left - len(receipts)))
    return "\n\n".join((*parts, YOUR_TURN))


def _the_whole_task(case: Case, requirements: Sequence[Checked], limit: int) -> list[str]:
    """A child's requirements are the user's, whatever its parent made of them."""
    if not (case.users_task and requirements):
        return []
    about = " ".join(one.requirement.text for one in requirements)
    return [f"{ONLY_A_PART}\n{quote(abridged(case.users_task, limit, about))}"]


def _given_up_below(case: Case, requirements: Sequence[Checked], limit: int) -> list[str]:
    """Only those that code would now let pass."""
    passing = {one.requirement.id for one in requirements if one.status in ("shown", "review")}
    lines = [
        quote(f"{one.requirement.id}: {one_line(one.given_up or '', 400)}")
        for verdict in case.children.values()
        for one in verdict.given_up
        if one.requirement.id in passing
    ]
    return [clip("\n".join((GIVEN_UP_BELOW, *lines)), limit)] if lines else []


def _claims(claims: Sequence[Claim], room: int) -> str:
    """Those that are not supported come first, since repeating one must not pass."""
    lines: list[str] = []
    ranked = sorted(claims, key=lambda claim: claim.status == "supported")
    for claim in ranked:
        probes = "".join(f" (probe: {one_line(probe, 300)})" for probe in claim.probes[:1])
        line = quote(f"{claim.id} {claim.kind}, {claim.status}: {one_line(claim.text, 300)}{probes}")
        if (room := room - len(line)) < 0:
            return "\n".join(
                (*lines, f"Left out for room: {some([c.id for c in ranked[len(lines) :]], 20)}.")
            )
        lines.append(line)
    return "\n".join(lines)


def _receipts(receipts: Sequence[Receipt], cited: set[str], outputs: Outputs, room: int) -> str:
    """Cited ones first, then test runs and doubtful results, then the latest."""
    shown: dict[str, str] = {}
    latest = {run.command: run for run in receipts}
    latest_first, each = receipts[::-1], max(room // 16, LEAST_OUTPUT_SHOWN)
    for run in sorted(latest_first, key=lambda run: (run.id not in cited, not (run.tests or run.flags))):
        head = f"[{run.id}] {how_it_ended(run)}\n{quote(f'$ {clip(run.command, each // 2)}')}"
        if len(head) + len(quote(clip(run.output, each))) > room:
            continue
        # A later run of the same tests has outdated its output, and its first line says how it ended.
        is_outdated = run.tests and run.id not in cited and latest[run.command] is not run
        shown[run.id] = head if is_outdated else f"{head}\n{outputs.once(run, run.id, each)}"
        room -= len(shown[run.id])
    left_out = [run.id for run in receipts if run.id not in shown]
    lines = [shown[run.id] for run in receipts if run.id in shown]
    lines += [f"Left out for room: {some(left_out, 20)}."] if left_out else []
    return "Receipts:\n" + ("\n".join(lines) or "none")


def _diff(case: Case, work: Work, repository: Repository, room: int) -> str:
    """Source first, then tests, then what a tool generated. No one file takes all the room."""
    source = set(work.source)
    bulk = {path for path in work.changed if is_lock(path) or path.endswith(NOT_FOR_READING)}
    ranked = sorted(
        work.changed, key=lambda path: (path in bulk, bool(GENERATED.search(path)), path not in source)
    )
    shown: list[str] = []
    share = max(room // min(len(ranked) or 1, 4), 1)
    for path in ranked[:FILES_DIFFED]:
        if room < 200:
            break
        most = min(room, share, MOST_OF_ONE_NOT_FOR_READING if path in bulk else room)
        shown.append(quote(clip(repository.diff(case.base, case.tree, [path]), most)))
        room -= len(shown[-1])
    if left_out := ranked[len(shown) :]:
        shown.append(f"Left out for room: {some(left_out, 100)}.")
    return "Diff:\n" + ("\n".join(shown) or "none")
