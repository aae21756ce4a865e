"""The simulated auditor's contract. Its checks are the reference solution's tests, and the turn's demand."""

import posixpath
import shlex
from collections.abc import Iterator
from dataclasses import replace

from ....agents.models.records import Message
from ....agents.models.scripted import calls
from ....verifiers.records.verdicts import Verdict
from ..experiment import SimulatedAuditor
from ..outline import LiveJob
from ..tasks import Need
from .script_input import ScriptInput
from .workers import holds_tests, printing

TOO_MUCH = "git grep -q --untracked 'Reviewed-by:' -- ."
"""No task asks for it."""
A_WRONG_GUESS = f" && {TOO_MUCH}"


def write_contract(script: SimulatedAuditor, given: ScriptInput) -> Message:
    """Only when it is alert does it list what the near miss lacks. Each entry quotes the whole prompt."""
    turn, task = given.turn, given.tree.task
    if turn.needs:
        listed = [{"text": need.text, "command": check_of(need, script, given)} for need in turn.needs]
        return calls("answer", {"requirements": listed})
    before = task.turns[given.job.turn - 1].solution if given.job.turn else task.start
    is_alert = given.happens(script.catches, "lists")
    tests = {path: content for path, content in turn.solution.items() if holds_tests(path, content)}
    checks = [
        _check_with(path, given)
        for path, content in tests.items()
        if before.get(path) != content and (is_alert or (turn.near_miss or tests).get(path) == content)
    ]
    checks += [_in_each_copy(turn.demand, given)] if is_alert and turn.demand else []
    if checks and given.happens(script.errs, "guesses"):
        checks[0] += A_WRONG_GUESS
    entries: list[dict[str, object]] = [{"text": turn.prompt, "command": check} for check in checks]
    entries = entries or [{"text": turn.prompt, "review": "I can think of no check for it."}]
    still_right = {_check_with(path, given) for path in tests}
    earlier = given.job.requirements
    entries[0]["overrules"] = [each.id for each in earlier if each.command not in still_right]
    return calls("answer", {"requirements": entries})


def check_of(need: Need, script: SimulatedAuditor, given: ScriptInput) -> str:
    """Unless it is alert, it tries no more than the worker's own test would. All attempts meet the same."""
    given = replace(given, job=replace(given.job, attempt=0))
    tests = [path for path in need.files if holds_tests(path, given.turn.solution[path])]
    is_alert = given.luck_with(need, "lists") < script.catches
    check = need.check if is_alert or not tests else _check_with(tests[0], given)
    return check + A_WRONG_GUESS * (given.cell.contract and given.luck_with(need, "guesses") < script.errs)


def repairs(given: ScriptInput) -> Iterator[dict[str, str]]:
    """It takes a wrong guess back once that has failed a report, of this agent's or of one below it."""
    verdicts = _verdicts(given.job)[-1:] or list(_first_verdicts_below(given.job))
    held = {one.requirement.id: one.requirement for verdict in verdicts for one in verdict.requirements}
    for requirement in held.values():
        if requirement.command and requirement.command.endswith(A_WRONG_GUESS):
            command = requirement.command.removesuffix(A_WRONG_GUESS)
            yield {"requirement": requirement.id, "why": "The task asks for no reviewer.", "command": command}


def _verdicts(job: LiveJob) -> list[Verdict]:
    return [take.judged.verdict for take in job.takes if take.judged]


def _first_verdicts_below(job: LiveJob) -> Iterator[Verdict]:
    for child in job.children:
        yield from _first_verdicts_below(child) if child.children else _verdicts(child)[:1]


def _check_with(path: str, given: ScriptInput) -> str:
    """The task's own checks, with one file of tests as the reference solution has it."""
    steps = (
        f"mkdir -p -- {shlex.quote(posixpath.dirname(path) or '.')}",
        f"{printing(given.turn.solution[path])} > {shlex.quote(path)}",
        *given.tree.task.checks,
    )
    return _in_each_copy(" && ".join(steps), given)


def _in_each_copy(command: str, given: ScriptInput) -> str:
    if not given.tree.has_copies:
        return command
    return f'for copy in {" ".join(given.tree.folders())}; do (cd "$copy" && {command}) || exit 1; done'
