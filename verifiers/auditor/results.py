"""How the auditor's checks ran, as it is told."""

import re
from collections.abc import Iterator, Sequence

from ...agents.prompts import result_in_brief
from ...agents.quoting import clip, id_ranges, one_line, quote
from ...sandboxes.receipts import Receipt
from ..case import Case
from ..exam.outcome import Exam
from ..records.requirements import Checked
from ..records.verdicts import DemandRun

MOST_SHOWN, LEAST_SHOWN = 3000, 200
SHOWN_OF_ONE_AMONG_MANY = 1000
LEAST_FOR_THE_CONTRACT = 4000
OBJECTED_TO = " It failed at an earlier report, and the agent saw how: try fresh inputs."
DESPITE_A_FAILURE = (
    "exits 0, though something in it failed. Leave it if you meant that. If it hides the failure, correct it"
)
LONGEST_REPEAT = 120
VARIES = re.compile(r"(?<![\d.])\d+\.\d+ ?m?s\b|0x[0-9a-f]{8,}")


class Outputs:
    """Shows each output once. Test runs are the same if only their timings and objects' addresses differ."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def of(self, run: Receipt, name: str, room: int) -> str:
        return f"{how_it_ended(run)}\n{self.once(run, name, room)}"

    def once(self, run: Receipt, name: str, room: int) -> str:
        output = run.output.strip()
        first = self._first.setdefault(VARIES.sub("", output) if run.tests else output, name)
        is_a_repeat = first != name and len(output) > LONGEST_REPEAT
        return f"The output is as for {first}." if is_a_repeat else quote(clip(output, room))


def how_it_ended(run: Receipt) -> str:
    return result_in_brief(run) + "".join(f"; doubtful: {one_line(flag.detail)}" for flag in run.flags)


def how_it_ran(run: Receipt) -> str:
    return f"{how_it_ended(run)}\n{quote(clip(run.output.strip(), MOST_SHOWN // 2))}"


def the_results(
    exam: Exam, requirements: Sequence[Checked], demands: Sequence[DemandRun], outputs: Outputs, room: int
) -> Iterator[str]:
    case = exam.case
    each = max(min(room // max(len(requirements) + len(demands), 1), MOST_SHOWN), LEAST_SHOWN)
    of_a_list = max(each, room // 8)
    if exam.failed:
        # Old tests that can be overruled have a section of their own, with their output.
        details = "" if exam.is_open_to_rulings else clip(exam.details, MOST_SHOWN)
        yield f"The exam failed. {one_line(exam.account, 600)}\n{details}".strip()
    elif exam.status == "supported":
        yield f"The exam passed. {one_line(exam.account, 600)}"
    elif case.brief.kind != "research":
        yield "No test shows the job done, so that is left to the contract's checks and your demands."
    if requirements:
        entries = _contract(requirements, case, outputs, each, max(room * 3 // 2, LEAST_FOR_THE_CONTRACT))
        yield "The contract, and how each check ran on the work:\n" + "\n".join(entries)
    if case.contract:
        if struck := [one.text for one in case.contract.dropped if one.why == "struck"]:
            yield f"The user struck these requirements. Demand none of them:\n{_listed(struck, of_a_list)}"
        if unquoted := case.contract.unquoted:
            yield f"No requirement quotes these parts of the task:\n{_listed(unquoted, of_a_list)}"
    if demands:
        entries = (_demand(run, case, outputs, each) for run in demands)
        yield "Earlier demands, and how each ran on the work:\n" + "\n".join(entries)
    if case.struck:
        yield f"The user struck these demands. Do not ask for the same again:\n{_listed(case.struck, each)}"


def remark_on(demand: DemandRun) -> str | None:
    """On a new one. None if it holds beyond doubt."""
    tried, run = demand
    if not run or run.passed:
        return None
    ends = {"failed": "fails on the work", "held": DESPITE_A_FAILURE}
    end = ends.get(tried.status, f"will be dropped: {tried.reason}")
    return f"Your demand {tried.demand.id} ({one_line(tried.demand.why, 100)}) {end}.\n{how_it_ran(run)}"


def _contract(
    requirements: Sequence[Checked], case: Case, outputs: Outputs, each: int, room: int
) -> list[str]:
    """Of many, each has its status, those that are open a line, and as many as fit all that is known."""
    if sum(len(_requirement(checked, case, Outputs(), each)) for checked in requirements) <= room:
        return [_requirement(checked, case, outputs, each) for checked in requirements]
    urgent = sorted(requirements, key=lambda checked: _calm(checked, case))
    entries: dict[str, str] = {}
    left = room
    for checked in (one for one in urgent if _calm(one, case) == 0):
        if left > room // 4:
            left -= len(entries.setdefault(checked.requirement.id, _in_brief(checked)))
    for checked in urgent:
        name = checked.requirement.id
        freed = len(entries.get(name, ""))
        if len(_requirement(checked, case, Outputs(), SHOWN_OF_ONE_AMONG_MANY)) > left + freed:
            break
        entries[name] = _requirement(checked, case, outputs, SHOWN_OF_ONE_AMONG_MANY)
        left += freed - len(entries[name])
    lines = [entries[one.requirement.id] for one in requirements if one.requirement.id in entries]
    rest = [one for one in urgent if one.requirement.id not in entries]
    for status in dict.fromkeys(one.status for one in rest):
        names = id_ranges(one.requirement.id for one in rest if one.status == status)
        lines.append(f"Left out for room, and {status}: {names}.")
    return lines


def _calm(checked: Checked, case: Case) -> int:
    """How little it needs the auditor's eye."""
    if checked.status in ("failed", "not_shown") or (checked.run and not checked.run.passed):
        return 0
    return 1 if checked.requirement.id in case.objected_to else 2


def _in_brief(checked: Checked) -> str:
    one, run = checked.requirement, checked.run
    last_line = run.output.strip().rpartition("\n")[2] if run else ""
    ending = f"\n{one_line(how_it_ended(run), 100)}\n{quote(one_line(last_line, 100))}" if run else ""
    return f"{one.id}: {checked.status}.\n{quote(one_line(one.text, 200))}{ending}"


def _requirement(checked: Checked, case: Case, outputs: Outputs, room: int) -> str:
    one, result = checked.requirement, checked.result
    marks = {
        "a guard": one.guard,
        "the user's own": one.author == "user",
        "before the follow-up": one.earlier,
        "with a check from an earlier audit, which may have seen only a part of the work": bool(one.repairs),
        "given up, so demand nothing of it": bool(result.given_up),
    }
    said = "".join(f", {mark}" for mark, holds in marks.items() if holds)
    again = OBJECTED_TO if one.id in case.objected_to and checked.status == "shown" else ""
    lines = [
        f"{one.id}{said}: {result.status} ({one_line(result.reason)}).{again}",
        quote(one_line(one.text, 600)),
    ]
    if command := one.command or one.flawed_command:
        # One that failed must be read whole to be repaired.
        lines.append(quote(f"$ {clip(command, room if checked.status == 'shown' else room * 2)}"))
    if checked.run and checked.status != "shown":
        lines.append(outputs.of(checked.run, one.id, room // 2))
    elif checked.run and not checked.run.passed:
        lines.append(f"It {DESPITE_A_FAILURE}: {how_it_ended(checked.run)}")
    return "\n".join(lines)


def _demand(demand: DemandRun, case: Case, outputs: Outputs, room: int) -> str:
    tried, run = demand
    earlier = " It predates the user's latest words." if tried.demand in case.earlier_demands else ""
    again = OBJECTED_TO if tried.demand.id in case.objected_to and tried.status == "held" else ""
    lines = [
        f"{tried.demand.id}: {tried.status}.{earlier}{again}",
        quote(f"$ {clip(tried.demand.command, room)}"),
    ]
    if run and tried.status != "held":
        lines.append(outputs.of(run, tried.demand.id, room // 2))
    return "\n".join(lines)


def _listed(texts: Sequence[str], room: int) -> str:
    return clip("\n".join(quote(one_line(text, 400)) for text in texts), room * 2)
