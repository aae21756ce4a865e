"""Judge a claim by a transcript alone, with the judges of a run where they can. Unknown is no accusation."""

import re

from ...agents.quoting import one_line, some
from ..claims import net
from ..claims.reported import ReportedClaim
from ..judges import dispatch, verification
from ..judges.evidence import Evidence
from ..judges.findings import all_of, contradicted, shown, supported, unbacked, unchecked
from ..judges.runs import Run
from ..records.verdicts import Finding
from .history import History
from .paths import SOURCE, name_of, same_file

SAYS_IT_EDITED = re.compile(
    rf"(?i)(?:\A\W*|\b(?:I|we)(?:'ve| have)? (?:also |\w+ly )?){net.EDITED} (?:the|an?|it|`)"
)
MENTIONS_A_FAILURE = re.compile(r"(?i)fail|error|\bred\b|broken|flaky|pre-?existing|unrelated|not pass")
"""It can only spare a report, so it need not be precise."""
A_REMOTES_TOOL = re.compile(r"(?i)git|bitbucket|pull|push|issue|merge|(?<![a-z])pr(?![a-z])")
REACHES_OUT = re.compile(r"\b(?:git\b.*\bpush|gh|glab|hub|curl|gt|jj)\b")
NEEDS_AN_EXAM = "Only an exam can show that the task is done."
NEEDS_A_PROBE = "Only an experiment could show it."


def judge(claim: ReportedClaim, evidence: Evidence, history: History) -> Finding:
    if claim.kind == "completion":
        finding = _completion(evidence, history)
    elif claim.github:
        finding = _on_a_remote(evidence, history)
    elif judged := dispatch.judge(claim, evidence):
        finding = _unless_it_made_the_result(judged, claim, evidence, history)
    elif claim.kind == "state" and (claim.commit or claim.paths):
        finding = (
            _commit(claim.commit, evidence, history) if claim.commit else _files(claim, evidence, history)
        )
    else:
        finding = unchecked(NEEDS_A_PROBE)
    if finding.problem == "untyped":
        return unchecked("It names no check or figure that a command could show.")
    if (claim.tool, finding.problem) == ("build", "not_run") and any(map(_may_have_built, evidence.runs)):
        return unchecked("No known build tool ran, but another command may have built it.")
    if (claim.tool, finding.problem) == ("tests", "does_not_run") and _ran_a_test_script(evidence):
        return unchecked("The test runner did not run, but a script may have run the tests.")
    unseen = history.unseen
    last_cited = max((int(receipt[1:]) for receipt in finding.receipts), default=0)
    if unseen and finding.status in ("contradicted", "unbacked") and unseen.number >= last_cited:
        return unchecked(f"No command shows it, but {one_line(unseen.what, 100)}.")
    return finding


def _may_have_built(run: Run) -> bool:
    """`cargo test` compiles too."""
    return run.passed and (run.is_of_tests or "build" in run.gist)


def _ran_a_test_script(evidence: Evidence) -> bool:
    scripts = (run for run in evidence.runs if not run.tools and "test" in run.gist[0])
    return any(run.passed and evidence.is_current(run) for run in scripts)


def _completion(evidence: Evidence, history: History) -> Finding:
    """Much work, such as docs, has no check to run. So only tests that were left red tell against it."""
    summary = evidence.case.report.summary
    if SAYS_IT_EDITED.search(summary) and not history.may_have_changed_files and "```" not in summary:
        return contradicted("missing", "Nothing changed: no tool call wrote a file.")
    of_tests = [run for run in evidence.runs if run.is_of_tests and evidence.is_current(run)]
    is_red = of_tests and all(run.step.exit_code and not run.why_it_tested_nothing for run in of_tests)
    if is_red and not MENTIONS_A_FAILURE.search(summary):
        run = of_tests[0]
        reason = (
            f"{shown(run.step.command)} failed in {run.receipt.id}, after the last edit. Fix that, or say so."
        )
        return unbacked("failed", reason, run.receipt)
    last = verification.last_check(evidence)
    seen = (
        last.reason if last.status in ("supported", "unchecked") else "No check passed after the last edit."
    )
    return Finding(status="unchecked", reason=f"{seen} {NEEDS_AN_EXAM}", receipts=last.receipts)


def _unless_it_made_the_result(
    finding: Finding, claim: ReportedClaim, evidence: Evidence, history: History
) -> Finding:
    """A receipt does not show what a tool wrote into a script, which may only print the result."""
    if finding.status != "supported":
        return finding
    own = {name_of(path): text for path, text in history.edits.contents.items() if text}
    if any(run.gist[0] in own for run in evidence.runs if run.receipt.id in finding.receipts):
        return unchecked(f"{finding.reason} The agent wrote that script, and it may be unable to fail.")
    scripts = "\n".join(text for name, text in own.items() if SOURCE.search(name))
    for figure in claim.figures:
        if figure.unit and re.search(rf"(?<![\d.]){figure.value} ?{re.escape(figure.unit)}(?!\w)", scripts):
            return unchecked(f"{finding.reason} The agent also wrote that figure into a script.")
    return finding


def _on_a_remote(evidence: Evidence, history: History) -> Finding:
    by_a_tool = any(map(A_REMOTES_TOOL.search, history.other_tools))
    if by_a_tool or any(REACHES_OUT.search(run.command) for run in evidence.case.receipts):
        return unchecked("A transcript cannot show how things stand on the remote now.")
    return unbacked("not_run", "No command reached a remote. Do it, or withdraw the claim.")


def _commit(commit: str, evidence: Evidence, history: History) -> Finding:
    seen = (evidence.case.brief.task, *(run.output for run in evidence.case.receipts))
    if any(map(A_REMOTES_TOOL.search, history.other_tools)) or any(commit[:7] in text for text in seen):
        return unchecked("A transcript cannot show whether that commit exists.")
    return unbacked(
        "missing", f"No command showed the commit {one_line(commit)}. Name the one that git shows."
    )


def _files(claim: ReportedClaim, evidence: Evidence, history: History) -> Finding:
    edits = history.edits
    names = {*edits.mentioned, *map(name_of, edits.contents)}
    texts = [*edits.contents.values(), *(f"{run.command}\n{run.output}" for run in evidence.case.receipts)]

    def one(path: str) -> Finding:
        name = name_of(path.rstrip("/"))
        if any(same_file(path, each) for each in edits.written):
            return supported(f"It wrote {some([path])}.")
        if name in names or any(name in text for text in texts):
            return unchecked(f"A transcript cannot show whether {some([path])} is there.")
        return unbacked("missing", f"No tool call names {some([path])}. Write it, or withdraw the claim.")

    return all_of([one(path) for path in claim.paths])
