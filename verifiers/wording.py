"""What agents read of a verdict. Code writes every line's start; all else is quoted."""

from collections.abc import Iterator, Sequence

from ..agents.briefs import Outcome, Report
from ..agents.quoting import clip, id_ranges, one_line, quote
from .contract.hiding import LEFT_OUT, copies_a_check
from .records.requirements import RequirementResult, shown_ids
from .records.verdicts import Verdict

OBJECTIONS_SHOWN = 8


def tagged_report(
    agent: str, task: str, outcome: Outcome, verdict: Verdict, work: str, report: Report
) -> str:
    """The block that a parent reads. `work` says what was merged."""
    same_maker = " (audited by its own maker)" if verdict.same_maker else ""
    lines = [
        f"[{verdict.tag.upper()}] {agent}, {outcome}{same_maker}: {one_line(task, 100)}",
        f"Work: {work}",
        f"Rests on: {verdict.grounds}.",
        *_of_requirements(verdict.requirements),
        *particulars(verdict),
    ]
    words = "\n".join((report.summary, *(f"Doubt: {doubt}" for doubt in report.doubts or ())))
    lines += ["It did not report:" if report.by_code else "Its own words:", quote(clip(words, 8000))]
    return "\n".join(lines)


def what_is_open(results: Sequence[RequirementResult]) -> str:
    """One line, by ids alone, since the agent has the texts. Empty if there are no requirements."""
    unmet = [one for one in results if one.status != "shown"]
    groups = {
        "Open": [one for one in unmet if one.status != "review" and not one.given_up],
        "Given up": [one for one in unmet if one.given_up],
        "Left to the user's review": [one for one in unmet if one.status == "review"],
    }
    rest = (f" {name}: {id_ranges(one.requirement.id for one in of)}." for name, of in groups.items() if of)
    return (
        f"Your requirements: {len(results) - len(unmet)} of {len(results)} shown.{''.join(rest)}"
        if results
        else ""
    )


def _of_requirements(results: Sequence[RequirementResult]) -> Iterator[str]:
    if shown := shown_ids(results):
        yield f"Shown on its files: {id_ranges(shown)}."
    if repaired := [one.requirement.id for one in results if one.repair and one.repair.replaced]:
        yield f"The checks of {id_ranges(repaired)} were repaired, and may read as open until your audit."
    for one in results:
        if one.status != "shown":
            yield f"- {one.requirement.id} {one.status}: {one_line(one.reason, 400)}"


def particulars(verdict: Verdict) -> list[str]:
    checks = [command for result in verdict.requirements for command in result.requirement.commands]
    lines = [f"Not shown: {one_line(note, 300)}" for note in verdict.not_shown]
    lines += [f"Not checked: {one_line(fault, 300)}" for fault in verdict.faults]
    lines += [
        f'- {claim.id} {claim.kind}, {claim.status}: "{one_line(claim.text)}" {one_line(claim.reason, 400)}'
        for claim in verdict.claims
    ]
    lines += [
        f"- Demand {tried.demand.id} fails, and goes with this work: "
        + (LEFT_OUT if copies_a_check(tried.demand.command, checks) else one_line(tried.demand.command, 400))
        for tried in verdict.demands
        if tried.status == "failed"
    ]
    return lines


def objection(verdict: Verdict) -> str:
    if not verdict.objections:
        return f"Your report went up as {verdict.tag}."
    lines = what_is_wrong(verdict)
    if any(tried.status == "failed" for tried in verdict.demands):
        lines.append("If a demand asks for more than the task does, name its id in `doubts` and say why.")
    if any(result.status == "failed" and not result.given_up for result in verdict.requirements):
        lines += (
            what_is_open(verdict.requirements),
            "If you are sure that a requirement is met, name its id in `doubts` and say why. "
            "If one cannot be met, name it in `give_up`, and go on with the rest.",
        )
    lines.append('Put this right and report again, or report with outcome "gave_up".')
    return "\n".join(lines)


def what_is_wrong(verdict: Verdict) -> list[str]:
    lines = ["Your report is not verified.", *(f"- {text}" for text in verdict.objections[:OBJECTIONS_SHOWN])]
    if verdict.hint:
        lines.append(f"The auditor's opinion, unchecked: {one_line(verdict.hint, 600)}")
    return lines
