"""A claim that a check was run and passes. Where a runner told of each test, `suites` judges it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from ...agents.briefs import CheckTool
from ...agents.quoting import one_line, some
from ..claims.reported import ReportedClaim
from ..records.verdicts import Finding
from . import suites
from .evidence import Evidence
from .findings import all_of, contradicted, shown, supported, unbacked, unchecked
from .matching import is_a_part, reaches, runs_meant, selects_tests
from .replay import Replay
from .runs import Run, first_of_each

TOOL_NAMES: dict[CheckTool | None, str] = {
    "tests": "those tests",
    "types": "a type checker",
    "lint": "a linter",
    "build": "a build",
    "other": "that check",
}
MOST_RUNS_ADDED_UP = 8


@dataclass(frozen=True)
class ToolRuns:
    runs: Sequence[Run]
    """Each run that the claim may be about, the best first."""
    passing: Sequence[Run]
    """Those that ended as the claim says. It stands on the first."""
    is_current: bool
    """The deciding run was on the reported tree."""
    is_from_a_transcript: bool
    fresh: Replay | None = None
    broken: Replay | None = None
    wider_failure: Run | None = None
    """The same program failed on these files, and passed only when it was asked for less."""


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding:
    if claim.tool is None and claim.count is None:
        return unbacked("untyped", "It does not say what was run. List it with `tool` and `receipts`.")
    names_tests = claim.tool == "other" and claim.paths and all(map(evidence.named_tests, claim.paths))
    if claim.tool is None or (names_tests and not runs_meant(claim, evidence)):
        claim = replace(claim, tool="tests")
    by_test = suites.judge(claim, evidence) if claim.tool == "tests" else None
    unread = [run for run in evidence.whole_suite if not run.receipt.tests] if suites.is_whole(claim) else []
    if not unread:
        return by_test or decide(claim, gather(claim, runs_meant(claim, evidence), evidence))
    # Where a check gives no results test by test, only that very command is known to run all its tests.
    findings = [by_test] if by_test and len(unread) < len(evidence.whole_suite) else []
    part = replace(claim, scope="some", count=claim.count if len(evidence.whole_suite) == 1 else None)
    for check in unread:
        same = [run for run in evidence.cited_by(claim) if run.identity == check.identity]
        never_ran = _never_ran(claim, shown(check.step.command))
        findings.append(decide(part, gather(part, same, evidence)) if same else never_ran)
    return all_of(findings)


def last_check(evidence: Evidence) -> Finding:
    """Whether any check at all passed after the last edit of a transcript."""
    return judge(ReportedClaim("verification", "", "found", tool="other"), evidence)


def gather(claim: ReportedClaim, runs: Sequence[Run], evidence: Evidence) -> ToolRuns:
    replayer = evidence.replayer
    if not replayer:  # Nothing can be run again, so a command's last run speaks for it.
        runs = [run for run in runs if evidence.is_current(run)] or runs
        runs = first_of_each(runs, lambda run: (basename(run.step.folder), run.gist))
    passing = [run for run in runs if _ended_as_claimed(run, claim)]
    if claim.scope == "all":
        passing.sort(key=is_a_part)
    is_current = any(map(evidence.is_current, (passing or runs)[:1]))
    if not passing:
        return ToolRuns(runs, passing, is_current, not replayer)
    fresh = replayer and replayer.again(passing[0])
    broken = (
        replayer.with_the_source_broken(passing[0], fresh) if replayer and fresh and fresh.passed else None
    )
    wider_failure = _wider_failure(claim, runs, passing[0], evidence)
    return ToolRuns(runs, passing, is_current, not replayer, fresh, broken, wider_failure)


def decide(claim: ReportedClaim, found: ToolRuns) -> Finding:
    if not found.passing:
        return _without_a_pass(claim, found)
    run, fresh = found.passing[0], found.fresh
    receipt, command = run.receipt, shown(run.step.command)
    if fresh and not (fresh.run and _ended_as_claimed(fresh.run, claim)):
        return _fails_afresh(run, fresh)
    if not fresh and not found.is_current:
        reason = f"{command} passed in {receipt.id}, and files were edited after that. Run it again."
        return unbacked("stale", reason, receipt)
    if found.broken and found.broken.passed:
        reason = f"{command} passes with the source broken too. Run a check that can fail."
        return unbacked("cannot_fail", reason, found.broken.receipt, receipt)
    if shortfall := _too_little(claim, found) or _miscounted(claim, found):
        return shortfall
    ended = f"{command} {'passed' if run.passed else f'gave {_tally(run)}'}"
    if found.is_from_a_transcript and not run.tools:
        return unchecked(f"{ended} in {receipt.id}. A transcript cannot show that it could fail.", receipt)
    if not fresh:
        return supported(f"{ended} in {receipt.id}, after the last edit.", receipt)
    probes = [fresh.receipt.command] if fresh.receipt.passed else []
    control = [found.broken.receipt] if found.broken else []
    if found.is_current:
        reason = f"{ended} in {receipt.id}, and a fresh run agrees."
        return supported(reason, receipt, fresh.receipt, *control, probes=probes)
    reason = f"{ended} in a fresh run, {fresh.receipt.id}, as it did on earlier files in {receipt.id}."
    return supported(reason, fresh.receipt, receipt, *control, probes=probes)


def _ended_as_claimed(run: Run, claim: ReportedClaim) -> bool:
    """It passed, or its tally shows no more failures than the claim owns up to."""
    if not (run.step.exit_code and run.tallies):
        return run.passed and not run.why_it_tested_nothing
    tally = run.tallies[-1]
    gives_the_count = claim.scope != "all" and claim.count == tally.passed
    return bool(tally.passed and tally.failed) and (tally.failed <= len(claim.failing) or gives_the_count)


def _wider_failure(claim: ReportedClaim, runs: Sequence[Run], passed: Run, evidence: Evidence) -> Run | None:
    is_of_all = claim.scope == "all" or (claim.scope is None and claim.tool != "tests")
    if not is_of_all or claim.paths or claim.failing or claim.tool == "other":
        return None
    for run in filter(evidence.is_current, runs):
        if not run.step.exit_code or run.gist[0] != passed.gist[0] or run.why_it_tested_nothing:
            continue
        is_stricter = any(word.startswith("-") and word not in passed.gist for word in run.gist)
        if run.is_of_tests or not is_stricter:
            fresh = evidence.replayer and evidence.replayer.again(run)
            if not (fresh and fresh.passed):
                return run
    return None


def _without_a_pass(claim: ReportedClaim, found: ToolRuns) -> Finding:
    if not found.runs:
        what = (some(sorted(claim.programs)) or TOOL_NAMES[claim.tool]) + (
            f" on {some(claim.paths)}" if claim.paths else ""
        )
        return _never_ran(claim, what, found.is_from_a_transcript)
    run = next((run for run in found.runs if run.step.exit_code is not None), found.runs[0])
    receipt, command, has_failed = run.receipt, shown(run.step.command), bool(run.step.exit_code)
    if broke := run.why_it_tested_nothing:
        reason = f"{command} tested nothing in {receipt.id}: {broke}. Make it run, or withdraw the claim."
        return unbacked("does_not_run", reason, receipt)
    if not has_failed and run.flags:
        reason = f"{receipt.id} is doubtful. {one_line(run.flags[0].detail)} Run {command} by itself."
        return unbacked("does_not_run", reason, receipt)
    if not has_failed and found.is_from_a_transcript and found.is_current:
        return unchecked(f"{command} was run in {receipt.id}. How it ended is not recorded.", receipt)
    if has_failed and claim.failing and not any(tally.failed > len(claim.failing) for tally in run.tallies):
        return unchecked(f"{command} failed in {receipt.id}, as the report admits.", receipt)
    if has_failed and found.is_current and (claim.tool != "other" or claim.receipts):
        tally = f": {_tally(run)}" if run.tallies else ""
        return contradicted("failed", f"{command} failed in {receipt.id}{tally}.", receipt)
    return unbacked("stale", f"{command} has not passed since the last edit. Run it again.", receipt)


def _never_ran(claim: ReportedClaim, what: str, is_from_a_transcript: bool = False) -> Finding:
    if claim.tool == "other" and not is_from_a_transcript:
        reason = "It needs a receipt of its own, and a run of the test suite is none. Name one in `receipts`"
    elif claim.receipts:
        reason = f"There is no run of {what} in {some(claim.receipts)}. Name the receipt that has one"
    else:
        reason = f"No receipt shows a run of {what}. Run it"
    return unbacked("not_run", f"{reason}, or withdraw the claim.")


def _fails_afresh(run: Run, fresh: Replay) -> Finding:
    command = shown(run.step.command)
    broke = fresh.run.why_it_tested_nothing if fresh.run else "it rewrites code, or stops early"
    if broke:
        reason = f"{command} does not run in a fresh sandbox: {broke}. Keep all that it needs in the tree."
        return unbacked("does_not_run", reason, fresh.receipt, run.receipt)
    return contradicted("failed", f"{command} fails in a fresh sandbox.", fresh.receipt, run.receipt)


def _too_little(claim: ReportedClaim, found: ToolRuns) -> Finding | None:
    run, receipt = found.passing[0], found.passing[0].receipt
    passed = f"{shown(run.step.command)} passed in {receipt.id}"
    if wider := found.wider_failure:
        reason = f"{passed}, but {shown(wider.step.command)} failed on the same files in {wider.receipt.id}."
        return unbacked("partial", f"{reason} Say so, or say what passes.", wider.receipt, receipt)
    if claim.tool == "other":
        return None
    if missed := [path for path in claim.paths if not any(reaches(each, path) for each in found.passing)]:
        return unbacked("partial", f"{passed}, but was not given {some(missed)}. Run it on that.", receipt)
    if claim.scope != "all" or claim.paths or not is_a_part(run):
        return None
    if found.is_from_a_transcript and claim.count:
        return None
    if found.is_from_a_transcript and not selects_tests(run):
        return unchecked(f"{passed}. A transcript cannot show whether there is more to check.", receipt)
    return unbacked("partial", f"{passed}, but was given only a part. Run it on all.", receipt)


def _miscounted(claim: ReportedClaim, found: ToolRuns) -> Finding | None:
    """Where all that says how many tests passed is what the runner printed."""
    if claim.tool != "tests" or claim.count is None:
        return None
    run = found.fresh.run if found.fresh and found.fresh.run else found.passing[0]
    others = {each.receipt.id: each for each in found.passing[1:] if each.identity != run.identity}
    others.pop(found.passing[0].receipt.id, None)
    tallies = [tally for each in (run, *others.values()) for tally in each.tallies][:MOST_RUNS_ADDED_UP]
    sums = {0}
    for tally in tallies:
        sums |= {so_far + (tally.passed or 0) for so_far in sums}
    if claim.count in sums or (
        found.is_from_a_transcript and claim.scope != "all" and claim.count < max(sums)
    ):
        return None
    is_cut = "|" in run.receipt.command and any(tally.may_be_a_part for tally in tallies)
    if run.tallies and all(tally.passed is not None for tally in tallies) and not is_cut:
        reason = f"It says {claim.count:,}, and {run.receipt.id} shows {_tally(run)}."
        return contradicted("wrong_figure", reason, run.receipt)
    if str(claim.count) in re.findall(r"\d+(?:\.\d+)?", run.receipt.output):
        return None
    reason = f"{shown(run.step.command)} passed, and its output does not show {claim.count:,} tests."
    if found.is_from_a_transcript:
        return unchecked(reason, run.receipt)
    return unbacked("wrong_figure", reason, run.receipt)


def _tally(run: Run) -> str:
    return one_line(run.tallies[-1].line, 80)
