"""What a command really did, from the reports that it left."""

from collections.abc import Mapping

from ..receipts import Flag, Results, Step
from ..record import Record
from . import hooked, steps
from .runs import merge


class Observation(Record):
    tests: Results | None = None
    steps: tuple[Step, ...] = ()
    flags: tuple[Flag, ...] = ()


def observe(
    command: str, exit_code: int | None, output: str, reports: Mapping[str, bytes], root: str
) -> Observation:
    traced = steps.read(command, reports.get("steps", b"").decode(errors="replace"), exit_code, root)
    runs = [
        hooked.read(name.partition(".")[0], reports[name].decode(errors="replace"))
        for name in sorted(reports)
        if name.partition(".")[0] in hooked.RUNNERS
    ]
    return Observation(tests=merge(runs), steps=tuple(each.step for each in traced))
