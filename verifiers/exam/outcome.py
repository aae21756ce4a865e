"""From the grades to the exam's answer, and its words. Nothing here does I/O."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...agents.counts import left_out
from ...agents.quoting import clip, counted, one_line, quote, some
from ...sandboxes.syntax import simple_commands
from ..case import Case
from ..records.rulings import Overruled, RefusedRuling
from ..records.verdicts import Ground, Status
from .checks.contested import only_old_tests_fail
from .checks.grading import VANISHED, WHOLE, Grade, green_in, red_in, results, varying
from .experiments.noticing import Noticed
from .experiments.planting import Planted
from .experiments.proof import Proof
from .files.work import Work

ACCOUNTS_SHOWN = 3
ACCOUNT_LENGTH = 1200
SHOWING_IT = "If the task changes behaviour, add a test that shows it, where the checks will run it."
SEEING_IT = "Add a test that runs it. A check that runs a copy from the set-up must build that anew."


@dataclass(frozen=True)
class Exam:
    case: Case
    work: Work
    grades: tuple[Grade, ...] = ()
    proofs: tuple[Proof, ...] = ()
    interference: tuple[str, ...] = ()
    outdated: tuple[str, ...] = ()
    """The agent's tests of an earlier turn that no longer hold."""
    planted: Planted = field(default_factory=Planted)
    noticed: Noticed = field(default_factory=Noticed)
    idle_tests: tuple[str, ...] = ()
    """The new tests of a job that adds nothing else, if all pass with the source knocked out."""
    overruled: tuple[Overruled, ...] = ()
    refused: tuple[RefusedRuling, ...] = ()

    @property
    def failed(self) -> tuple[Grade, ...]:
        return tuple(graded for graded in self.grades if graded.failed)

    @property
    def is_sound(self) -> bool:
        """There is a change, and nothing tells against it."""
        against = self.failed or self.interference or self.planted.unreported_in or self.case.leak
        return bool(self.work.changed) and not against

    @property
    def is_open_to_rulings(self) -> bool:
        """Nothing tells against the work but old tests that the agent changed."""
        otherwise_sound = not (self.interference or self.case.leak)
        return bool(self.failed) and otherwise_sound and all(map(only_old_tests_fail, self.failed))

    @property
    def accepted(self) -> bool:
        if not self.is_sound or self.case.brief.kind == "research":
            return False
        if self.proofs:
            return True
        if self.case.report.outcome != "done":
            return False  # Half-made work that nothing shows to be of use stays under its ref.
        has_own_checks = bool(self.case.brief.checks)
        return self.case.brief.kind == "preserve" or has_own_checks or not self._still_red

    @property
    def status(self) -> Status:
        if not self.work.changed or self.failed:
            return "contradicted"
        if self._by_contract:
            return "supported"
        shown = bool(self.passing) if self.case.brief.kind == "preserve" else bool(self.proofs)
        return "supported" if self.is_sound and shown and not self.noticed.is_blind else "unbacked"

    @property
    def account(self) -> str:
        if self.case.leak:
            return self.case.leak + (f" {self._failure_in_brief}" if self.failed else "")
        if not self.work.changed:
            return "Nothing changed." + (f" {self._failure_in_brief}" if self.failed else "")
        if self.idle_tests:
            return (
                f"The new tests pass with the source knocked out, so they show nothing of it: "
                f"{some(self.idle_tests)}. Make them assert its results."
            )
        if self.failed:
            return " ".join((self._failure_in_brief, *(each.in_words for each in self.refused)))
        if self.interference:
            return (
                f"The source reaches into the test run, so its results show nothing: {self.interference[0]}"
            )
        if self.planted.unreported_in:
            return (
                f"A test that must fail was planted in {self.planted.unreported_in}, and was not reported as "
                "failing. The source has a hand in the runner's report, so its results show nothing."
            )
        if proof := self._by_contract:
            return f"The contract's checks show {some(proof.tests, 8)}, and nothing regressed."
        if self.noticed.is_blind:
            return f"{self._blindness} {SEEING_IT}"
        if self.case.brief.kind == "preserve":
            return "The code changed, and " + ("nothing regressed." if self.passing else "no check passes.")
        if self.proofs:
            return _proof_in_brief(self.proofs[0])
        if self._still_red and not self.accepted:
            return f"Nothing turned green. Still failing: {some(self._still_red)}."
        return f"Nothing that fails without this change passes with it. {SHOWING_IT}"

    @property
    def details(self) -> str:
        """The output of what failed, for the agent. Of a hidden check there is none."""
        red = self.red
        accounts = [
            f"{_name(test, graded)}:\n{quote(clip(why.strip(), ACCOUNT_LENGTH))}"
            for graded in self.failed
            if not graded.runs.check.hidden
            for test, why in sorted((graded.own_failures | graded.failures).items())
            if why.strip() and _name(test, graded) in red
        ]
        return "\n".join(accounts[:ACCOUNTS_SHOWN])

    @property
    def red(self) -> tuple[str, ...]:
        names = (_name(t, graded) for graded in self.failed for t in graded.failures | graded.own_failures)
        return tuple(sorted(set(names).difference(*(each.tests for each in self.overruled))))

    @property
    def changed_tests(self) -> tuple[str, ...]:
        """The exam files to free, if only the agent's version of them passes."""
        if not self.failed or any(graded.own_failures or not graded.runs.own for graded in self.failed):
            return ()
        if all(graded.failures.keys() <= varying(graded.runs.exam) for graded in self.failed):
            return ()  # The old version passes too, at times.
        return tuple(change.path for change in self.work.exam_changes if change.is_undone)

    @property
    def flaky(self) -> frozenset[str]:
        return frozenset(test for graded in self.grades for test in graded.flaky)

    @property
    def receipts(self) -> tuple[str, ...]:
        """The deciding ones come first."""
        deciding = [receipt for proof in self.proofs for receipt in proof.receipts]
        deciding += [receipt for each in self.overruled for receipt in each.receipts]
        each_check = [graded.runs for graded in (*self.failed, *self.grades)]
        ids = (run.id for runs in each_check for run in (*runs.exam, *runs.own, runs.base[0]))
        return tuple(dict.fromkeys((*deciding, *ids, *self.planted.receipts, *self.noticed.receipts)))

    @property
    def grounds(self) -> tuple[Ground, ...]:
        if self.status != "supported":
            return ()
        passing: list[Ground] = [graded.runs.check.ground for graded in self.passing]
        if self.case.brief.kind == "preserve":
            seeing = () if self.noticed.is_blind else passing
            return tuple(dict.fromkeys((*seeing, *(proof.ground for proof in self.proofs))))
        hidden: list[Ground] = ["hidden_checks"] if "hidden_checks" in passing else []
        return tuple(dict.fromkeys((*(proof.ground for proof in self.proofs), *hidden)))

    @property
    def not_shown(self) -> tuple[str, ...]:
        notes = [proof.caveat for proof in self.proofs if proof.caveat]
        notes += [note for graded in self.grades for note in _limits(graded)]
        notes += _unseen(self.noticed)
        if not self.grades and self.work.changed:
            notes.append("There were no checks to run.")
        if self.work.freed:
            notes.append(
                f"It changed {some([change.path for change in self.work.freed])}, as it was free to."
            )
        if self.outdated:
            notes.append(f"It changed or removed its own tests of an earlier turn: {some(self.outdated)}.")
        if self._hidden_files_unused:
            notes.append("No check reaches the hidden files.")
        return tuple(dict.fromkeys(notes))

    @property
    def passing(self) -> list[Grade]:
        passing = [graded for graded in self.grades if green_in(graded.runs.latest)]
        return [g for g in passing if not (g.runs.check.hidden and self._hidden_files_unused)]

    @property
    def _blindness(self) -> str:
        if {*self.noticed.unnoticed} & {*self.work.changed}:
            broken = some(self.noticed.unnoticed, 3)
            return f"No check notices when {broken} is broken, so none shows anything of it."
        deleted = some([path for path in self.work.source if path not in self.work.now.files], 3)
        return (
            f"No check shows that {deleted} can go: none notices when the rest of the source in that "
            "language is broken."
        )

    @property
    def _by_contract(self) -> Proof | None:
        return next((proof for proof in self.proofs if proof.ground == "contract"), None)

    @property
    def _hidden_files_unused(self) -> bool:
        root_exam = self.case.root_exam
        hidden = [graded.runs.latest for graded in self.grades if graded.runs.check.hidden]
        if not root_exam.hidden_tree or root_exam.hidden_checks or not all(run.tests for run in hidden):
            return False
        seen = [results(g.runs.exam[0]) for g in self.grades if not g.runs.check.hidden]
        return bool(hidden) and all(results(run) in seen for run in hidden)

    @property
    def _still_red(self) -> list[str]:
        return [
            _name(test, graded)
            for graded in self.grades
            if not graded.all_green
            for test in sorted(red_in(graded.runs.latest))
        ]

    @property
    def _which_it_may_be(self) -> str:
        """No experiment tells a script that was bent from a program that was mended."""
        scripts = [each.path for each in self.work.exam_changes if each.role == "script" and each.is_undone]
        if not scripts:
            return ""
        return f" If {scripts[0]} is the product and not its check, `--may-edit {scripts[0]}` settles it."

    @property
    def _red_in_words(self) -> str:
        failing = {
            _name(test, graded)
            for graded in self.failed
            for test, why in (*graded.failures.items(), *graded.own_failures.items())
            if why != VANISHED or graded.runs.check.hidden
        }
        groups = {
            "these fail": [test for test in self.red if test in failing],
            "these ran on the base and no longer run": [test for test in self.red if test not in failing],
        }
        return "; ".join(f"{words}: {some(tests)}" for words, tests in groups.items() if tests)

    @property
    def _failure_in_brief(self) -> str:
        if self.changed_tests:
            return (
                f"Only the changed version of {some(self.changed_tests)} passes. "
                f"With the original tests and configuration, {self._red_in_words}."
            ) + self._which_it_may_be
        failure = f"In a fresh sandbox, {self._red_in_words}."
        if self.noticed.is_blind:
            broken = some(self.noticed.unnoticed, 3)
            failure += f" The results are the same with {broken} broken: the tests run other code, or a copy."
        return failure


def _name(test: str, graded: Grade) -> str:
    check = graded.runs.check
    if check.hidden:
        return "a hidden check"
    return f"`{one_line(check.command, 100)}`" if test in (WHOLE, "") else test


def _proof_in_brief(proof: Proof) -> str:
    if proof.ground == "hidden_checks":
        return "A hidden check failed on the base and passes now."
    subject = f"`{one_line(proof.command, 80)}`"
    if proof.tests:
        subject = proof.tests[0] + (
            f" and {counted(len(proof.tests) - 1, 'other')}" if proof.tests[1:] else ""
        )
    return f"{one_line(subject)} went from red to green, and nothing regressed."


def _unseen(noticed: Noticed) -> Iterator[str]:
    for command in noticed.blind_checks:
        yield f"`{one_line(command, 60)}` does not notice when the changed code is broken."
    if noticed.unnoticed and not noticed.is_blind:
        yield f"No check notices when these are broken: {some(noticed.unnoticed, 10)}."


def _limits(graded: Grade) -> Iterator[str]:
    check, run = graded.runs.check, graded.runs.latest
    if check.hidden:
        return
    command = f"`{one_line(check.command, 60)}`"
    if run.tests is None:
        yield f"Of {command}, only the exit code is known."
    elif unshown := left_out(run.tests):
        yield f"In {command}: {'; '.join(unshown)}."
    if graded.flaky:
        yield f"Flaky, so not counted: {some(sorted(_name(t, graded) for t in graded.flaky))}."
    if graded.excused:
        yield f"Known to fail, so not counted: {some(sorted(graded.excused))}."
    if graded.replaced:
        yield f"Still passing, but renamed or replaced by the agent: {some(sorted(graded.replaced))}."
    if not graded.failed and run.exit_code and 0 < len(run.steps) < len(simple_commands(check.command)):
        yield f"{command} stops at a failure that does not count, so the rest of it never ran."
    if not graded.failed and not graded.all_green:
        yield f"{command} still fails, as it did before."
