"""A claim about why something went wrong. It takes an experiment."""

from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename

from ...agents.quoting import one_line, some
from ...sandboxes.receipts import Receipt
from ..case import FreshRunner, run_once
from ..claims.reported import Probe, ReportedClaim
from ..exam.files.snapshot import is_code
from ..exam.files.work import Work
from ..exam.outcome import Exam
from ..failures.broken import failed_outright
from ..records.verdicts import Finding
from .evidence import Evidence
from .findings import all_of, contradicted, shown, supported, unbacked
from .state import names, whose, why_it_tests_nothing


@dataclass(frozen=True)
class Experiment:
    probe: Probe
    before: Receipt
    now: Receipt
    reverted: Receipt


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding | None:
    """None if nobody has a way to check it."""
    exam, runner = evidence.exam, evidence.runner
    if not (exam and runner and claim.probes):
        return None
    if unclear := _why_unclear(claim.paths, exam.work):
        return None if all(probe.by_auditor for probe in claim.probes) else unbacked("missing", unclear)
    files = {file for path in claim.paths for file in _files_named(path, exam.work.changed)}
    findings = [decide(claim, gather(probe, files, exam, runner)) for probe in claim.probes]
    findings = [finding for finding in findings if finding]
    return all_of(findings) if findings else None


def gather(probe: Probe, files: Collection[str], exam: Exam, runner: FreshRunner) -> Experiment:
    """New tests and the probe's own script stay as they are, or taking them away would make it fail."""
    tree, work = exam.case.tree, exam.work
    undo = {
        path: old for path, old in work.old_source.items() if old is not None or not _is_run_by(probe, path)
    }
    # The cause may lie in a test or a fixture that the base already had.
    revert = {path: work.base.read(path) for path in files if path in work.base.files}
    revert |= {path: undo[path] for path in files if path in undo}
    trees = (runner.repository.edit(tree, undo | revert), tree, runner.repository.edit(tree, revert))
    return Experiment(probe, *(run_once(runner, each, probe.command) for each in trees))


def decide(claim: ReportedClaim, found: Experiment) -> Finding | None:
    """None for a probe of the auditor's that tests nothing, since that accuses no one."""
    probe, before, now, reverted = found.probe, found.before, found.now, found.reverted
    command, paths = shown(probe.command), some(claim.paths)
    if broke := why_it_tests_nothing(probe, now, claim):
        fault = unbacked("does_not_run", f"Its probe {command} does not run: {broke}.", now, before)
    elif not failed_outright(before):
        reason = f"Its probe {command} passes on the base, so it does not reproduce the fault."
        fault = unbacked("cannot_fail", reason, now, before)
    elif not now.passed:
        reason = f"{whose(probe)} probe {command} still fails, so nothing shows that the cause was removed."
        return unbacked("failed", reason, now, before)
    elif not failed_outright(reverted):
        reason = f"{command} still passes with {paths} reverted."
        return contradicted("cannot_fail", reason, reverted, now, before)
    else:
        reason = f"{command} fails on the base, passes now, and fails again with {paths} reverted."
        return supported(reason, now, before, reverted, probes=[probe.command])
    return None if probe.by_auditor else fault


def _why_unclear(paths: tuple[str, ...], work: Work) -> str | None:
    cure = "Name in `paths` the files whose change removed the cause."
    for path in paths:
        files = _files_named(path, work.changed)
        if not files and not _files_named(path, work.now.files):
            return f"There is no file {one_line(path)}. {cure}"
        if len(alike := [file for file in files if basename(file) == basename(path)]) > 1:
            return f"{one_line(path)} could be any of {some(alike)}. Give its whole path."
    return None if paths else cure


def _files_named(path: str, files: Collection[str]) -> list[str]:
    if (exact := path.partition(":")[0].removeprefix("./")) in files:
        return [exact]
    return sorted(file for file in files if names(path, file) or fnmatchcase(file, path))


def _is_run_by(probe: Probe, path: str) -> bool:
    return path in probe.command and is_code(path)
