"""A claim that tests pass, where a runner gave its results test by test."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...agents.counts import left_out
from ...agents.quoting import counted, some
from ..claims.reported import ReportedClaim
from ..exam.checks.grading import is_named, results
from ..records.verdicts import Finding
from .evidence import Evidence
from .findings import contradicted, shown, supported, unbacked, unchecked
from .matching import is_a_part
from .runs import Run, first_of_each

Tests = frozenset[str]
CURE = "Fix them, or name them in `failing`."


@dataclass(frozen=True)
class Selection:
    """The tests that a claim is about, and the agent's runs that show them."""

    backing: Sequence[Run]
    passed: Tests
    missed: Tests
    """The claim needs them, and they passed in no run of the agent's."""
    about: Tests | None
    """A failure among these tells against the claim. None where any failure does."""


@dataclass(frozen=True)
class SuiteRuns:
    held: Sequence[Run]
    """The agent's runs that the claim may be about, the best first."""
    backing: Sequence[Run]
    is_current: bool
    """The backing runs were all on the reported tree."""
    fresh: Sequence[Run]
    """Fresh runs on the reported tree: of the checks, and of backing runs that went beyond those."""
    claimed: Tests
    missed: Tests
    unconfirmed: Tests
    """They passed only on other files."""
    red_afresh: Tests
    red_held: tuple[Run, Tests] | None
    """In a run of the agent's on the reported tree, and in no passing one."""
    counts: frozenset[int]
    """Each number of tests that an honest reader of the backing runs could have meant."""


def is_whole(claim: ReportedClaim) -> bool:
    return claim.tool == "tests" and claim.scope == "all" and not claim.paths


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding | None:
    """None if no runner told of the tests that it is about."""
    held = [run for run in evidence.cited_by(claim) if run.green or run.red]
    held = first_of_each(held, lambda run: (run.identity, run.receipt.tree_after, len(run.green), run.red))
    if not all(map(evidence.named_tests, claim.paths)):
        return None
    if not held and not (is_whole(claim) and any(run.receipt.tests for run in evidence.whole_suite)):
        return None
    return decide(claim, gather(claim, held, evidence))


def gather(claim: ReportedClaim, held: Sequence[Run], evidence: Evidence) -> SuiteRuns:
    excused = _excused(claim, held, evidence)
    chosen = _select(claim, [run for run in held if run.receipt.ending == "exited"], excused, evidence)
    beyond_the_checks = (run for run in chosen.backing if not run.green & chosen.passed <= evidence.green_now)
    replays = (evidence.replayer and evidence.replayer.again(run) for run in beyond_the_checks)
    replayed = [replay.run for replay in replays if replay and replay.run]
    fresh = [*(evidence.whole_suite if chosen.about is None else evidence.checks), *replayed]
    current = [run for run in held if evidence.is_current(run)]
    confirmed = evidence.green_now | _green((*replayed, *current))
    red = ((run, _bearing_on(chosen.about, run.red - excused, confirmed)) for run in current if run.red)
    return SuiteRuns(
        held=held,
        backing=chosen.backing,
        is_current=all(map(evidence.is_current, chosen.backing)),
        fresh=fresh,
        claimed=chosen.passed & confirmed,
        missed=chosen.missed - excused,
        unconfirmed=chosen.passed - confirmed - excused,
        red_afresh=_bearing_on(chosen.about, _union(run.red for run in fresh) - excused, Tests()),
        red_held=next((each for each in red if each[1]), None),
        counts=_counts(claim, chosen.passed, chosen.backing, evidence) if claim.count else frozenset(),
    )


def decide(claim: ReportedClaim, found: SuiteRuns) -> Finding:
    if red := found.red_afresh:
        receipts = (run.receipt for run in found.fresh if run.red & red)
        return contradicted("failed", f"In a fresh run, these fail: {_listed(red)}. {CURE}", *receipts)
    if found.red_held:
        run, red = found.red_held
        # "All tests" are those that the checks reach, so a failure beyond them is only left untold.
        verdict = unbacked if is_whole(claim) and found.backing else contradicted
        return verdict("failed", f"In {run.receipt.id}, these failed: {_listed(red)}. {CURE}", run.receipt)
    if lacking := _without_a_pass(claim, found):
        return lacking
    receipts = [run.receipt for run in found.backing]
    passed, where = counted(len(found.claimed), "test"), some([receipt.id for receipt in receipts])
    if claim.count and claim.count not in found.counts:
        reason = f"It says {claim.count:,}, and {passed} passed in {where}."
        if claim.scope == "some" and claim.count < len(found.claimed):
            return unbacked("wrong_figure", f"{reason} Name those that you mean in `paths`.", *receipts)
        return contradicted("wrong_figure", reason, *receipts)
    agreeing = [run.receipt for run in found.fresh if not run.green.isdisjoint(found.claimed)]
    unshown = "".join(
        f" In {receipt.id}: {'; '.join(notes)}."
        for receipt in receipts
        if (notes := left_out(results(receipt)))
    )
    if found.is_current or not agreeing:
        reason = f"{passed} passed in {where}, {'and a fresh run agrees' if agreeing else 'on this tree'}."
        return supported(reason + unshown, *receipts, *agreeing, tests=found.claimed)
    reason = f"{passed} passed in a fresh run, {agreeing[0].id}, as on earlier files in {where}."
    return supported(reason + unshown, *agreeing, *receipts, tests=found.claimed)


def _without_a_pass(claim: ReportedClaim, found: SuiteRuns) -> Finding | None:
    best = [run.receipt for run in (found.backing or found.held)[:1]]
    check = next((shown(run.receipt.command) for run in found.fresh if run.green & found.missed), "them")
    cure = f"Run {check}, or withdraw the claim."
    if not found.backing and claim.failing and not is_whole(claim) and best:
        return unchecked(f"It admits a failure in {best[0].id}, and no test passed there.", *best)
    if not found.backing:
        which = "No receipt that it names" if claim.receipts else "No receipt"
        return unbacked("not_run", f"{which} shows these tests passing. {cure}", *best)
    if found.missed:
        return unbacked("partial", f"No passing run reached {_listed(found.missed)}. {cure}", *best)
    if found.unconfirmed:
        reason = f"No run on the final files shows {_listed(found.unconfirmed)} passing. Run the tests again."
        return unbacked("stale", reason, *best)
    return None


def _select(claim: ReportedClaim, runs: Sequence[Run], excused: Tests, evidence: Evidence) -> Selection:
    if claim.paths:
        return _select_named(claim, runs, evidence)
    if is_whole(claim) and (everything := _green(evidence.whole_suite)):
        backing = _fewest(runs, everything)
        return Selection(backing, _green(backing) & everything, everything - _green(backing), about=None)
    backing = _best_runs(claim, runs, excused, evidence)
    passed = _green(backing)
    untold = _union(_untold(claim, run, excused, evidence) for run in backing or runs[:1])
    # "The tests pass", or a run on other files, says nothing of the work unless it met the work's tests.
    must_meet_the_work = (claim.scope, claim.count) == (None, None) or not all(
        map(evidence.is_current, backing)
    )
    has_missed = must_meet_the_work and evidence.turned_green.isdisjoint(passed)
    return Selection(backing, passed, evidence.turned_green if has_missed else Tests(), passed | untold)


def _select_named(claim: ReportedClaim, runs: Sequence[Run], evidence: Evidence) -> Selection:
    named = [evidence.named_tests(path) for path in claim.paths]
    about = _union(named)
    # Older runs may hold tests that have gone since, so the newest list of them decides.
    backing = _fewest(runs, _union(t & evidence.green_now or t & _green(runs[:1]) or t for t in named))
    passed = _green(backing) & about
    missed = _union(tests for tests in named if tests.isdisjoint(passed))
    if claim.scope == "all":
        missed |= (about & evidence.green_now) - passed
    return Selection(backing, passed, missed, about)


def _excused(claim: ReportedClaim, held: Sequence[Run], evidence: Evidence) -> Tests:
    red_afresh, red_held = _union(run.red for run in evidence.checks), _union(run.red for run in held[:1])
    known = {test for test in red_afresh | red_held if is_named(test, evidence.case.brief.known_failing)}
    if claim.scope == "all":  # Naming a test spares the work. "All tests pass" is still false while it fails.
        known -= red_afresh & red_held
    flaky = evidence.exam.flaky if evidence.exam else Tests()
    return _union(map(evidence.named_tests, claim.failing)) | known | flaky


def _untold(claim: ReportedClaim, run: Run, excused: Tests, evidence: Evidence) -> Tests:
    """The run's failures that a claim which names no tests would have had to mention."""
    if not run.red or (claim.count is not None and claim.scope != "all"):
        return Tests()
    return run.red - excused - (evidence.red_before if claim.scope == "some" else Tests())


def _best_runs(claim: ReportedClaim, runs: Sequence[Run], excused: Tests, evidence: Evidence) -> list[Run]:
    """For a claim that does not say which tests: all that it cites, or the one run that fits it best."""
    clean = [run for run in runs if run.green and not _untold(claim, run, excused, evidence)]
    clean = [run for run in clean if claim.scope != "all" or not is_a_part(run)]
    current = [run for run in clean if evidence.is_current(run)]
    together = _fewest(clean, _green(current or clean)) if claim.receipts or len(current) > 1 else []
    if claim.count is not None:
        for choice in (*([run] for run in clean if len(run.green) >= claim.count), together):
            if choice and claim.count in _counts(claim, _green(choice), choice, evidence):
                return choice
    if claim.receipts:
        return together
    return [run for run in clean if not run.green.isdisjoint(evidence.turned_green)][:1] or clean[:1]


def _fewest(runs: Sequence[Run], tests: Tests) -> list[Run]:
    """The best runs that between them passed these tests, without those that a later choice covers."""
    chosen: list[Run] = []
    wanted = tests
    for run in runs:
        if not wanted.isdisjoint(run.green):
            chosen = [*(other for other in chosen if not other.green & tests <= run.green), run]
            wanted -= run.green
    return chosen


def _bearing_on(about: Tests | None, red: Tests, settled: Tests) -> Tests:
    """A file that did not load is red by the prefix of its tests' ids. One outside the tree is scratch."""

    def among(tests: Tests, name: str) -> bool:
        return name in tests or (name.endswith("::") and any(test.startswith(name) for test in tests))

    red = Tests(name for name in red if not among(settled, name))
    return Tests(name for name in red if (not name.startswith("/") if about is None else among(about, name)))


def _counts(claim: ReportedClaim, claimed: Tests, runs: Sequence[Run], evidence: Evidence) -> frozenset[int]:
    totals = frozenset(len(run.green) for run in runs if run.green >= claimed)
    if is_whole(claim):
        return totals | _sizes(claimed)
    if claim.scope == "some" and claim.source == "found" and not claim.paths:
        return frozenset(range(len(claimed) + 1))  # Code cannot tell which "the 9 parser tests" are.
    in_each = (number for run in runs for number in results(run.receipt).passed_in_each)
    return totals.union(_sizes_of_parts(claimed, evidence.green_before, evidence.red_before), in_each)


@lru_cache(maxsize=1024)
def _sizes_of_parts(tests: Tests, green_before: Tests, red_before: Tests) -> frozenset[int]:
    """Of the old ones, the new ones and those that turned green, in all and in each file."""
    old = green_before | red_before
    parts = (tests, tests & old, tests - old, tests - green_before, tests & red_before)
    by_file = (Counter(test.partition("::")[0] for test in part) for part in parts)
    return frozenset[int]().union(*map(_sizes, parts), *(each.values() for each in by_file)) - {0}


def _sizes(tests: Tests) -> frozenset[int]:
    """A parametrised test may be counted by its cases, or once."""
    return frozenset((len(tests), len({test.partition("[")[0] for test in tests})))


def _green(runs: Sequence[Run]) -> Tests:
    return runs[0].green if len(runs) == 1 else _union(run.green for run in runs)


def _union(groups: Iterable[Tests]) -> Tests:
    return Tests().union(*groups)


def _listed(tests: Tests) -> str:
    return some(sorted(test.removesuffix("::") for test in tests))
