"""Claims that a tool passes, where all that is known is its exit code."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename, splitext

from ...agents.quoting import one_line, some
from ...sandboxes.receipts import Receipt, Step
from ...sandboxes.runners import (
    Tally,
    commands_in,
    could_run_tests,
    invocation,
    is_inert,
    is_python,
    is_test_runner,
    only_reads,
    printed_by,
    shows_files,
    simple_commands,
    tallies,
)
from ..broken import why_it_broke
from ..case import Bench, Case
from ..ear import PROGRAMS, Checked, family_of, figures
from ..exam.files import Snapshot
from ..exam.outcome import Exam
from ..exam.scripts import scripts_of
from ..hearing import Heard
from ..verdicts import Finding
from .findings import found
from .hollow import why_hollow
from .replay import Replay, alone, replay

EDITORS = frozenset(
    """. apply_patch apt apt-get chmod chown conda cp export git kill ln mkdir mv patch pip pip3 pkill rm sed source
    touch""".split()
)
NAMES_A_TEST = re.compile(r"(?i:(?<![a-z])(?:run|self|unit|smoke|doc)?test(?:s|ing|er)?(?![a-z]))|Test")
MOST_RUNS_ADDED_UP = 8
QUIET = re.compile(r"-[qvxs]+|--(quiet|verbose|no-header|tb=\w+|color=\w+)|\./?")
TOO_COMMON = frozenset("bash make node python python3 run sh test the".split())
SOURCE = (".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".rb")
EVERY_FILE = re.compile(
    r"(?i)\b(?:(?:whole|entire|across the) (?:repo|project|code ?base|tree)"
    r"|(?:every|all(?: the)?) (?:file|module))(?:s|sitory)?\b(?! (?:that |which )?I\b| (?:changed|touched))"
)
FAMILIES = {
    "tests": "those tests",
    "types": "a type checker",
    "lint": "a linter",
    "format": "a format check",
    "build": "a build",
}


Run = tuple[Receipt, Step]
Fits = Callable[[Receipt, Step], bool]
Hollow = tuple[Receipt, Step, str]


@dataclass(frozen=True)
class Evidence:
    checked: Checked
    tree: str
    runs: tuple[Run, ...]
    """Each time that the agent ran that tool, oldest first."""
    replayed: Replay | None = None
    fresh_passed: bool = False
    unreached: tuple[str, ...] = ()
    """Files that the claim is about, and that the tool was not given."""
    hollow: tuple[Hollow, ...] = ()
    """What it ran that could not have failed, and why."""
    is_hearsay: bool = False
    """The runs are known only from a transcript."""
    doubt: str | None = None
    """Why the last pass is not all that the claim is about."""


def gather(checked: Checked, claim: Heard, exam: Exam, bench: Bench) -> Evidence:
    case = exam.case
    runs, hollow = runs_that(matcher(checked, claim, exam), checked, exam)
    if cited := [run for run in runs if run[0].id in claim.receipts and passed(*run)]:
        runs = [run for run in runs if run in cited or run[0].tree_after == case.tree]
    passing = [run for run in runs if passed(*run)]
    if not passing:
        return Evidence(checked, case.tree, tuple(runs), hollow=hollow)
    receipt, step = passing[-1]
    again = replay(receipt, alone(step, receipt), case, bench)
    fresh_passed = again.fresh is not None and any(
        passed(again.fresh, twin) for twin in again.fresh.steps if twin.command == step.command
    )
    missed = unreached(checked, claim, [step for _, step in passing], exam.work.now)
    return Evidence(checked, case.tree, tuple(runs), again, fresh_passed, missed)


def runs_that(fits: Fits, checked: Checked, exam: Exam) -> tuple[list[Run], tuple[Hollow, ...]]:
    """The real ones, and the hollow ones. A check that the user or a parent set is never hollow."""
    runs: list[Run] = []
    hollow: list[Hollow] = []
    checks = _checks(exam)
    for receipt in exam.case.receipts:
        for step in receipt.steps:
            is_meant = not is_inert(step.command) and fits(receipt, step)
            if is_meant and (_ran_no_test(receipt, step) or _is_a_stand_in(step, exam)):
                continue
            may_pass_for_one = is_meant or (checked.family == "any" and is_inert(step.command))
            if may_pass_for_one and not step.exit_code and gist(step.command) not in checks:
                if why := why_hollow(receipt, step, exam):
                    hollow.append((receipt, step, why))
                    continue
            if is_meant:
                runs.append((receipt, step))
    return runs, tuple(hollow)


def decide(evidence: Evidence) -> Finding:
    checked = evidence.checked
    passing = [run for run in evidence.runs if passed(*run)]
    if not passing or not evidence.replayed:
        return _without_a_pass(evidence)
    receipt, step = passing[-1]
    command, fresh = shown(step), evidence.replayed.fresh
    if not fresh and not evidence.replayed.same_tree:
        reason = f"{command} passed in {receipt.id}, and files were edited after that. Run it again."
        return _hollow(evidence, since=receipt) or found("unbacked", reason, receipt)
    if fresh and not evidence.fresh_passed:
        broke = why_it_broke(fresh)
        is_its_own_script = checked.family in ("any", "tests", "other")
        if not broke and not (is_its_own_script and evidence.replayed.same_tree and "/tmp" in step.command):
            return found("contradicted", f"{command} fails in a fresh sandbox.", fresh, receipt)
        if not (is_its_own_script and evidence.replayed.same_tree):
            reason = f"{command} does not run in a fresh sandbox ({broke}). Run it on the final files."
            return found("unbacked", reason, fresh, receipt)
    if evidence.unreached or evidence.doubt:
        lack = (
            f"passed, but {evidence.doubt}" if evidence.doubt else f"was not given {some(evidence.unreached)}"
        )
        return found("unbacked", f"{command} {lack}. Run it on all that you claim.", receipt)
    if miscounted := _miscounted(evidence, receipt, step):
        return miscounted
    if fresh and evidence.fresh_passed:
        reason = f"{command} passed in {receipt.id}, and a fresh run agrees."
        return found("supported", reason, receipt, fresh, probes=[fresh.command])
    when = (
        f", after the last edit{_tally_of(receipt, red=False)}" if evidence.is_hearsay else ", on this tree"
    )
    return found("supported", f"{command} passed in {receipt.id}{when}.", receipt)


def _miscounted(evidence: Evidence, receipt: Receipt, step: Step) -> Finding | None:
    count, scope = evidence.checked.count, evidence.checked.scope
    if evidence.checked.family != "tests" or count is None:
        return None
    receipts = list({run.id: run for run, _ in evidence.runs}.values())
    printed = [tally for run in receipts for tally in tallies_of(run)]
    if not tallies_of(receipt) or any(tally.passed is None for tally in printed):
        ticks = len(re.findall(r"(?im)^.*(?:\bpass(?:ed)?\b|\bok\b|[✓✅]).*", receipt.output))
        if count in (figure.value for figure in figures(receipt.output)) or (
            evidence.is_hearsay and count <= ticks
        ):
            return None
        status = "unchecked" if evidence.is_hearsay else "unbacked"
        return found(status, f"The output of {shown(step)} does not show {count} tests.", receipt)
    sums = {0}
    for tally in printed[-MOST_RUNS_ADDED_UP:]:
        sums |= {so_far + (tally.passed or 0) + more for so_far in sums for more in (0, tally.skipped)}
    is_a_part = count <= max(sums) and scope != "all"
    if is_a_part or count in sums or any(count == tally.passed for tally in printed):
        return None
    reason = f"It says {count:,}, and {receipt.id} shows `{one_line(tallies_of(receipt)[-1].line, 80)}`."
    is_more = count > sum((tally.passed or 0) + tally.skipped + tally.failed for tally in printed)
    return found("contradicted" if is_more else "unbacked", reason, receipt)


def _without_a_pass(evidence: Evidence) -> Finding:
    checked = evidence.checked
    if not evidence.runs:
        return _hollow(evidence) or _never_ran(checked)
    receipt, step = evidence.runs[-1]
    command, is_current = shown(step), receipt.tree_after == evidence.tree
    if not step.exit_code and receipt.flags:
        reason = f"{receipt.id} is doubtful ({one_line(receipt.flags[0].detail)}). Run {command} by itself."
        return found("unbacked", reason, receipt)
    if step.exit_code is None and evidence.is_hearsay and is_current:
        return found(
            "unchecked", f"{command} was run in {receipt.id}; how it ended is not recorded.", receipt
        )
    if step.exit_code and (broke := why_it_broke(receipt)):
        reason = f"{command} tested nothing in {receipt.id}: {broke}. Make it run, or withdraw the claim."
        return found("unbacked", reason, receipt)
    if checked.family == "any":
        return _hollow(evidence, since=receipt) or _never_ran(checked)
    if (
        (checked.ran_only or checked.excepts)
        and not why_it_broke(receipt)
        and (is_current or not evidence.is_hearsay)
    ):
        return found("unchecked", f"{command} was run, and failed; it claims no more.", receipt)
    if step.exit_code and is_current:
        how = "failed" if evidence.is_hearsay else f"ended with exit {step.exit_code}"
        return found(
            "contradicted", f"{command} {how} in {receipt.id}{_tally_of(receipt, red=True)}.", receipt
        )
    since = " since the last edit" * evidence.is_hearsay
    reason = f"{command} has not passed{since}. Run it again, or withdraw the claim."
    return _hollow(evidence, since=receipt) or found("unbacked", reason, receipt)


def _never_ran(checked: Checked) -> Finding:
    named = checked.command or " or ".join(checked.tools or checked.names)
    subject = f"`{one_line(named, 80)}`" if named else FAMILIES.get(checked.family, "such a check")
    return found("unbacked", f"No receipt shows {subject} run and passing. Run it, or withdraw the claim.")


def _hollow(evidence: Evidence, since: Receipt | None = None) -> Finding | None:
    """The last check was hollow. A script says more of that than a file that was read back after it."""
    later = [each for each in evidence.hollow if not since or int(each[0].id[1:]) >= int(since.id[1:])]
    if not later:
        return None
    receipt, step, why = ([each for each in later if not is_inert(each[1].command)] or later)[-1]
    reason = f"{shown(step)} in {receipt.id} is a hollow check: {why}. Run one that can fail."
    return found("unbacked", reason, receipt)


def shown(step: Step) -> str:
    return f"`{one_line(step.command, 80)}`"


def tallies_of(receipt: Receipt) -> list[Tally]:
    return printed_by(commands_in(receipt.command), receipt.output) if tallies(receipt.output) else []


def _tally_of(receipt: Receipt, *, red: bool) -> str:
    lines = [tally.line for tally in tallies_of(receipt) if bool(tally.failed) == red]
    return f": {one_line(lines[-1], 80)}" if lines else ""


def passed(receipt: Receipt, step: Step) -> bool:
    hides_red_tests = receipt.tests and is_test_runner(step.command) and not receipt.passed
    return step.exit_code == 0 and not receipt.flags and not hides_red_tests


def unreached(checked: Checked, claim: Heard, steps: Sequence[Step], now: Snapshot) -> tuple[str, ...]:
    """Known only where a linter or the like was handed single files, and no folder or pattern."""
    if checked.family not in ("types", "lint", "format", "build"):
        return ()
    given: set[str] = set()
    for step in steps:
        words = {word.removeprefix("./").rstrip("/") for word in invocation(step.command).arguments}
        files = {word for word in words if word in now.files and word.endswith(SOURCE)}
        is_wider = any(word == "." or "*" in word or now.holds(word) for word in words.difference(now.files))
        if is_wider or not files:
            return ()
        given |= files
    alike = (path for path in now.files if path.endswith(tuple(splitext(file)[1] for file in given)))
    is_of_all = EVERY_FILE.search(claim.text)
    return tuple(sorted(path for path in alike if path not in given and (is_of_all or path in checked.names)))


def _is_a_stand_in(step: Step, exam: Exam) -> bool:
    """A file of the agent's that takes a known tool's name is not that tool."""
    program = invocation(step.command).program
    homes = (f"{program}.py", f"{program}/__main__.py", f"{program}/__init__.py")
    new = (path for path in exam.work.changed if path not in exam.work.base.files)
    return program in PROGRAMS and any(path in homes or basename(path) == program for path in new)


def _ran_no_test(receipt: Receipt, step: Step) -> bool:
    return receipt.tests is not None and not receipt.tests.ran and is_test_runner(step.command)


def other_means(checked: Checked, case: Case) -> list[str]:
    """Its words for a check that the suite does not make: neither the task nor a test run has them."""
    runs = (f"{run.command} {' '.join(run.tests.ran)}" for run in case.receipts if run.tests)
    known = " ".join((case.brief.task, *runs)).lower()
    return [word for word in checked.means if not re.search(rf"(?<![a-z]){word.removesuffix('s')}", known)]


def _checks(exam: Exam) -> set[tuple[str, ...]]:
    brief = exam.case.brief
    return {
        gist(part) for check in (*brief.checks, *brief.inherited) for part in simple_commands(check.command)
    }


def matcher(checked: Checked, claim: Heard, exam: Exam) -> Fits:
    checks = _checks(exam)
    quoted = [gist(part) for part in simple_commands(checked.command or "") if not is_inert(part)]
    words = set(re.findall(r"[a-z][\w.-]*\w", claim.text.lower())) - TOO_COMMON
    means = other_means(checked, exam.case)

    def is_meant(command: str) -> bool:
        call = invocation(command)
        if quoted:
            return gist(command) in quoted
        if checked.tools and call.program not in checked.tools:
            return False
        if checked.family == "tests":
            is_a_test = is_test_runner(command) or gist(command) in checks or _is_named_a_test(command)
            named = all(name.lower() in command.lower() for name in checked.names)
            return is_a_test and named and call.program not in EDITORS
        if checked.family == "any":
            is_the_suite = is_test_runner(command) or gist(command) in checks
            return call.program not in EDITORS and not _is_a_filter(command) and not (is_the_suite and means)
        if checked.family == "other":
            return bool(checked.tools) or not words.isdisjoint(re.findall(r"[a-z][a-z-]+", command.lower()))
        return family_of(call.program, call.arguments) == checked.family

    def fits(receipt: Receipt, step: Step) -> bool:
        if checked.family == "other" and receipt.id in claim.linked and not receipt.tests:
            return invocation(step.command).program not in EDITORS
        return any(is_meant(command) for command in _with_its_scripts(step.command, exam.work.now))

    return fits


def _is_named_a_test(command: str) -> bool:
    call = invocation(command)
    is_another_tool = family_of(call.program, call.arguments) not in (None, "tests", "checks")
    return bool(NAMES_A_TEST.search(command)) and could_run_tests(command) and not is_another_tool


def _is_a_filter(command: str) -> bool:
    """It picks from another command's output, and says nothing unless it is asked a question."""
    return (
        only_reads(command) and not shows_files(command) and not re.search(r"diff|cmp|\s-\w*[qe]\b", command)
    )


def _with_its_scripts(command: str, snapshot: Snapshot) -> Iterator[str]:
    yield command
    if only_reads(command) or is_python(invocation(command).program):
        return
    for path, text in scripts_of(command, snapshot).items():
        if not path.endswith((".py", ".js")):
            yield from (part for part in simple_commands(text) if not is_inert(part))


def gist(command: str) -> tuple[str, ...]:
    """A command without the options that only change how it prints."""
    call = invocation(command)
    return (call.program, *(word.rstrip("/") for word in call.arguments if not QUIET.fullmatch(word)))
