"""A claim about how things stand now: a probe that passes, files that exist, a commit that was made."""

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from ...agents.quoting import one_line, some
from ...sandboxes.receipts import Receipt
from ...sandboxes.syntax import invocation
from ..case import Case, FreshRunner, run_once
from ..claims.reported import Probe, ReportedClaim
from ..failures.broken import failed_outright, shows_a_red_test, why_it_broke, why_it_is_unfair
from ..records.verdicts import Finding
from .evidence import Evidence
from .findings import all_of, contradicted, shown, supported, unbacked


@dataclass(frozen=True)
class ProbeRuns:
    probe: Probe
    now: Receipt
    control: Receipt | None = None
    """A run on another tree in which the probe failed, which shows that it can."""


def judge(claim: ReportedClaim, evidence: Evidence) -> Finding | None:
    """None if nobody has a way to check it."""
    case, runner = evidence.case, evidence.runner
    if not runner:
        return None
    findings = [decide(claim, gather(probe, case, runner)) for probe in claim.probes]
    findings = [finding for finding in findings if finding]
    files = _look_for(claim.paths, case, runner)
    # The agent can give `paths` to a sentence that says anything of them.
    says_they_exist = claim.source != "listed" or set(claim.paths) <= set(claim.linked_paths)
    if files and (files.status != "supported" or (says_they_exist and not findings)):
        findings.append(files)
    return all_of(findings) if findings else None


def tree_meant(case: Case) -> str:
    """Nothing of a research job is kept, so what it finds must be true of the tree that it was given."""
    return case.base if case.brief.kind == "research" else case.tree


def gather(probe: Probe, case: Case, runner: FreshRunner) -> ProbeRuns:
    now = run_once(runner, tree_meant(case), probe.command)
    if not (now.passed or shows_a_red_test(now)):
        return ProbeRuns(probe, now)
    controls = (run_once(runner, tree, probe.command) for tree in _other_trees(probe, case, runner))
    return ProbeRuns(probe, now, next(filter(failed_outright, controls), None))


def decide(claim: ReportedClaim, found: ProbeRuns) -> Finding | None:
    """None for a probe of the auditor's that tests nothing, since that accuses no one."""
    probe, now, command = found.probe, found.now, shown(found.probe.command)
    if broke := why_it_tests_nothing(probe, now, claim):
        fault = unbacked("does_not_run", f"Its probe {command} does not run: {broke}.", now)
    elif now.exit_code == 0 and now.flags and not shows_a_red_test(now):
        fault = unbacked(
            "does_not_run", f"Its probe {command} is doubtful: {one_line(now.flags[0].detail)}", now
        )
    elif failed_outright(now):
        return contradicted("failed", f"{whose(probe)} probe {command} fails in a fresh sandbox.", now)
    elif found.control:
        return supported(
            f"{command} passes afresh, and can fail.", now, found.control, probes=[probe.command]
        )
    else:
        cure = "Give a probe that can fail, or a counterexample command that edits files so that it does."
        reason = f"Its probe {command} passes on the base and on an empty tree too. {cure}"
        fault = unbacked("cannot_fail", reason, now)
    return None if probe.by_auditor else fault


def why_it_tests_nothing(probe: Probe, run: Receipt, claim: ReportedClaim) -> str | None:
    """The auditor's probe may not lean on a module or a file that the claim does not name."""
    return why_it_is_unfair(run, claim.text) if probe.by_auditor else why_it_broke(run)


def whose(probe: Probe) -> str:
    return "The auditor's" if probe.by_auditor else "Its"


def names(written: str, path: str) -> bool:
    """A file is named by the end of its path, by a folder above it, or from the root of the sandbox."""
    name = f"/{written.partition(':')[0].removeprefix('./').strip('/')}/"
    return name in f"/{path}/" or (written.startswith("/") and name.endswith(f"/{path}/"))


def judge_commit(commit: str, evidence: Evidence) -> Finding | None:
    """None where there is no repository to look in."""
    case, runner = evidence.case, evidence.runner
    if receipt := _shown_by_git(commit[:7], case):
        return supported(f"Git showed {one_line(commit)} in the agent's sandbox.", receipt)
    if not runner:
        return None
    full = runner.repository.resolve(commit)
    receipt = runner.look_up(case.tree, f"git rev-parse {commit}", full or "no such commit", holds=bool(full))
    if full:
        return supported(f"The repository has the commit {one_line(commit)}.", receipt)
    return contradicted("missing", f"The repository has no commit {one_line(commit)}.", receipt)


def _shown_by_git(commit: str, case: Case) -> Receipt | None:
    """An agent's own commits stay in its sandbox, where the host never runs git."""
    for receipt in case.receipts:
        if commit in receipt.command:
            return None  # It was typed before git showed it, so git may only be showing that text.
        ran_git = (invocation(step.command).program == "git" and not step.exit_code for step in receipt.steps)
        if commit in receipt.output and any(ran_git):
            return receipt
    return None


def _other_trees(probe: Probe, case: Case, runner: FreshRunner) -> Iterator[str]:
    if case.base != tree_meant(case):
        yield case.base
    yield runner.repository.empty_tree
    if probe.counterexample:
        yield run_once(runner, tree_meant(case), probe.counterexample).tree_after


def _look_for(paths: tuple[str, ...], case: Case, runner: FreshRunner) -> Finding | None:
    """That a file is there shows something only if the work made it, and no child said more of it in vain."""

    def holds(tree: str, path: str) -> bool:
        files = runner.repository.files(tree)
        return path in files or any(names(path, there) for there in files)

    def was_scratch(path: str) -> bool:
        naming = (receipt for receipt in case.receipts if basename(path) in receipt.command)
        if path.startswith(("/", "~")):
            return any(naming)
        return not holds(case.base, path) and any(holds(receipt.tree_after, path) for receipt in naming)

    tree = tree_meant(case)
    paths = tuple(path for path in paths if holds(tree, path) or not was_scratch(path))
    missing = [path for path in paths if not holds(tree, path)]
    in_doubt = {path for claim in case.child_claims if claim.status == "unbacked" for path in claim.paths}
    if not missing and (all(holds(case.base, path) for path in paths) or in_doubt.intersection(paths)):
        return None
    answer = "\n".join(f"{'missing' if path in missing else 'present'}: {path}" for path in paths)
    receipt = runner.look_up(tree, f"git ls-tree {tree[:12]} {' '.join(paths)}", answer, holds=not missing)
    if missing:
        return contradicted("missing", f"The commit has no {some(missing)}.", receipt)
    return supported(f"The commit has {some(paths)}. What is in there was not checked.", receipt)
