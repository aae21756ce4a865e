"""Test the rulings that the task overrules old tests, and hold the exam again without those tests."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ...sandboxes.receipts import Receipt
from ..case import Case, FreshRunner
from ..claims.quotes import quotes
from ..records.rulings import Overruled, RefusedRuling, Ruling, WhyRefused
from .checks.contested import Contested, added_tests, bare_name, contested, family, named_by, new_versions
from .checks.grading import WHOLE, Grade, outcomes
from .checks.running import run_check
from .examine import hold
from .experiments.pinning import Pinning, try_tests
from .experiments.proof import Proof
from .files.work import Work, work_of
from .outcome import Exam

Key = TypeVar("Key", bound=str)


@dataclass
class _Decisions:
    quote: dict[str, str] = field(default_factory=dict[str, str])
    """Of each test that a ruling names."""
    refused: dict[str, WhyRefused] = field(default_factory=dict[str, WhyRefused])
    deleted: set[str] = field(default_factory=set[str])
    not_run: set[str] = field(default_factory=set[str])
    receipts: dict[str, list[str]] = field(default_factory=dict[str, list[str]])

    proofs: dict[str, Proof] = field(default_factory=dict[str, Proof])
    """By the tree whose source the new versions fail on."""

    @property
    def accepted(self) -> set[str]:
        return self.quote.keys() - self.refused.keys()


def contested_in(exam: Exam, runner: FreshRunner) -> list[Contested]:
    """What a ruling may name."""
    found = (one for graded in exam.failed for one in _contested(graded, exam.case, runner))
    return list({one.test: one for one in found}.values()) if exam.is_open_to_rulings else []


def overrule(
    exam: Exam,
    runner: FreshRunner,
    rulings: Sequence[Ruling] = (),
    is_shown: Callable[[str], bool] | None = None,
) -> Exam:
    """Rulings that were accepted before are tested again. `is_shown` says if a quoted requirement is met."""
    case = exam.case
    if not exam.is_open_to_rulings or not (rulings or case.overruled):
        return exam
    against = contested_in(exam, runner)
    decisions = _named(rulings, [one.test for one in against], case, exam.work)
    deleted_before = {test for each in case.overruled for test in each.deleted}

    def may_go(test: str) -> bool:
        return test in deleted_before or bool(is_shown and is_shown(decisions.quote[test]))

    for graded in exam.failed:
        for start, tests in _by_start(graded, decisions, case, runner).items():
            work = work_of(replace(case, base=start), runner.repository, exam.work.exam_files)
            if proof := _decide(tests, graded, work, decisions, may_go, runner):
                decisions.proofs.setdefault(start, proof)

    accepted = decisions.accepted
    unreached = {one.test for one in against if one.state == "not_run"} - decisions.quote.keys()
    if accepted and all(one.test in accepted | unreached for one in against):
        work = _with_new_versions(accepted, exam, runner)
        taken = work.exam_files.adopted
        unruled = [test for test in sorted(unreached) if _files_of(test, work) & taken]
        if not unruled:
            held, proof = hold(case, work, runner), decisions.proofs.get(case.base)
            if proof and held.is_sound and not held.proofs:
                held = replace(held, proofs=(proof,))
            return replace(held, overruled=_overruled(decisions))
        decisions.refused |= dict.fromkeys(unruled, "not_run")
    return replace(exam, overruled=_overruled(decisions), refused=_refused(decisions))


def _contested(graded: Grade, case: Case, runner: FreshRunner) -> list[Contested]:
    return contested(graded, _at_the_start(graded, case, runner))


def _at_the_start(graded: Grade, case: Case, runner: FreshRunner) -> Receipt:
    return runner.runs(case.first_tree, graded.runs.check.command, "exam")[0]


def _named(rulings: Sequence[Ruling], tests: Collection[str], case: Case, work: Work) -> _Decisions:
    """An earlier ruling covers the very tests that it did, and none that were changed since."""
    decisions = _Decisions({t: each.quote for each in case.overruled for t in each.tests if t in tests})
    misquoted = set[str]()
    for ruling in rulings:
        name = ruling.test.strip("` ").removeprefix("./")
        named = named_by(name, tests) or {test for test in tests if name in _files_of(test, work)}
        if not named:
            decisions.refused[name] = "no_such_test"
        elif quotes(case.users_words, ruling.quote):
            decisions.quote = dict.fromkeys(named, ruling.quote) | decisions.quote
        else:
            misquoted |= named
    decisions.refused |= dict.fromkeys(misquoted - decisions.quote.keys(), "not_in_task")
    return decisions


def _by_start(
    graded: Grade, decisions: _Decisions, case: Case, runner: FreshRunner
) -> dict[str, list[Contested]]:
    """The named tests, by the tree on which they passed. For those of an earlier turn that is the origin."""
    found: dict[str, list[Contested]] = defaultdict(list)
    at_origin = outcomes(_at_the_start(graded, case, runner))
    on_base, earlier = outcomes(graded.runs.base[0]), {t for each in case.overruled for t in each.tests}
    for one in (one for one in _contested(graded, case, runner) if one.test in decisions.quote):
        if one.test in earlier and at_origin.get(_id(one, graded)):
            found[case.first_tree].append(one)
        elif on_base.get(_id(one, graded)):
            found[case.base].append(one)
        else:
            decisions.refused[one.test] = "red_on_base"
    return found


def _id(one: Contested, graded: Grade) -> str:
    return WHOLE if one.test == graded.runs.check.command else one.test


def _decide(
    tests: Sequence[Contested],
    graded: Grade,
    work: Work,
    decisions: _Decisions,
    may_go: Callable[[str], bool],
    runner: FreshRunner,
) -> Proof | None:
    """New versions that pin the new behaviour also show the change done."""
    latest = graded.runs.latest
    versions = {
        one.test: frozenset([WHOLE]) if _id(one, graded) == WHOLE else new_versions(one.test, graded)
        for one in tests
    }
    successors = frozenset[str]().union(*versions.values())
    spare = added_tests(graded) - successors if not all(versions.values()) else frozenset[str]()
    tried = try_tests(successors | spare, latest, work, runner)
    # A renamed test has a new name in its place. One new test stands in for one old test.
    gone = sorted({family(test) for test in versions if not versions[test]})
    renamed = gone[: len({family(test) for test in spare & tried.pinning})]

    shown = {test for test in versions if versions[test] & tried.pinning or family(test) in renamed}
    decisions.deleted |= (deleted := {t for t in versions.keys() - shown if not versions[t] and may_go(t)})
    borne_out = {decisions.quote[test] for test in shown | deleted}
    for one in tests:
        decisions.receipts[one.test] = [graded.runs.exam[0].id, latest.id, *tried.receipts]
        if one.test in shown | deleted:
            continue
        if decisions.quote[one.test] not in borne_out or not _goes_along(
            one, versions[one.test], tried, work
        ):
            decisions.refused[one.test] = _why_refused(versions[one.test], tried)
        elif one.state == "not_run":
            decisions.not_run.add(one.test)
    pinning = tuple(sorted(tried.pinning - {WHOLE}))
    return Proof("overruled_tests", latest.command, pinning, (latest.id, *tried.receipts)) if shown else None


def _goes_along(one: Contested, versions: frozenset[str], tried: Pinning, work: Work) -> bool:
    """It was never seen to fail, or it failed through a fixture, with no change to its own file."""
    if one.state != "fails":
        return bool(versions)
    return one.test in tried.fail_on_old_source and not _files_of(one.test, work)


def _why_refused(versions: frozenset[str], tried: Pinning) -> WhyRefused:
    if not versions:
        return "gone"
    return "passes_on_old_source" if versions <= tried.pass_on_old_source else "pins_nothing"


def _files_of(test: str, work: Work) -> set[str]:
    """The changed test files that hold it. Some runners' ids have no path."""
    changed = {change.path for change in work.exam_changes if change.role == "test"}
    if (path := test.partition("::")[0]) in work.base.files and not path.endswith(".rs"):
        return changed & {path}
    return {each for each in changed if each == path or f" {bare_name(test)}(" in work.base.text(each)}


def _with_new_versions(accepted: Collection[str], exam: Exam, runner: FreshRunner) -> Work:
    """The exam with as few of the agent's files as the overruled tests need. The rest stay the base's."""
    work = exam.work
    excused = frozenset(accepted).union(*(graded.replaced for graded in exam.grades))
    for paths in _ever_more_files(accepted, exam):
        files = replace(exam.work.exam_files, adopted=paths, overruled_tests=excused)
        work = work_of(exam.case, runner.repository, files)
        if not any(run_check(each.runs.check, exam.case, work, runner).failed for each in exam.failed):
            break
    return work


def _ever_more_files(accepted: Collection[str], exam: Exam) -> Iterator[frozenset[str]]:
    """Their own, then snapshots and helpers, then shared fixtures. Never a runner's settings or a script."""
    work = exam.work
    others = {test for graded in exam.grades for test in outcomes(graded.runs.base[0])}.difference(accepted)
    own, of_others = (frozenset(p for t in each for p in _files_of(t, work)) for each in (accepted, others))
    tests = frozenset(change.path for change in work.exam_changes if change.role == "test")
    fixtures = frozenset(change.path for change in work.exam_changes if change.path.endswith("conftest.py"))
    helped = own | (tests - of_others)
    yield from dict.fromkeys((own, helped, helped | fixtures, tests | fixtures))


def _overruled(decisions: _Decisions) -> tuple[Overruled, ...]:
    by_quote = _grouped({test: decisions.quote[test] for test in decisions.accepted})
    return tuple(
        Overruled(
            quote=quote,
            tests=tests,
            deleted=tuple(test for test in tests if test in decisions.deleted),
            not_run=tuple(test for test in tests if test in decisions.not_run),
            receipts=tuple(dict.fromkeys(each for test in tests for each in decisions.receipts[test])),
        )
        for quote, tests in by_quote.items()
    )


def _refused(decisions: _Decisions) -> tuple[RefusedRuling, ...]:
    return tuple(RefusedRuling(tests=tests, why=why) for why, tests in _grouped(decisions.refused).items())


def _grouped(values: Mapping[str, Key]) -> dict[Key, tuple[str, ...]]:
    groups: dict[Key, list[str]] = defaultdict(list)
    for test, value in sorted(values.items()):
        groups[value].append(test)
    return {value: tuple(tests) for value, tests in groups.items()}
