"""The figures in a claim or in a command's output, each in its base unit."""

import re
from typing import Literal, NamedTuple

from .patterns import Cue, either

Unit = Literal["seconds", "bytes", "percent", "times", "rate", "none"]


class Figure(NamedTuple):
    value: float
    """In seconds, bytes, percent or times; a rate is per second."""
    unit: Unit
    precision: float
    """Half of the last written digit, in the base unit; at least a tenth of the value after "about"."""
    written: float
    start: int
    end: int


def _scales(listed: dict[str, float]) -> dict[str, float]:
    return {name: scale for names, scale in listed.items() for name in names.split()}


_SECONDS = _scales({
    "ns nsec nanosecond nanoseconds": 1e-9,
    "us µs μs usec microsecond microseconds": 1e-6,
    "ms msec millisecond milliseconds": 1e-3,
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
})  # fmt: skip
_BYTES = _scales({
    "b byte bytes": 1,
    "kb kbytes kilobytes": 1e3, "mb megabytes": 1e6, "gb gigabytes": 1e9, "tb terabytes": 1e12,
    "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40,
})  # fmt: skip
_MULTIPLES = _scales({"k K thousand": 1e3, "M million": 1e6, "G billion": 1e9})
_UNITS: dict[str, tuple[Unit, float]] = {
    **{name: ("seconds", scale) for name, scale in _SECONDS.items()},
    **{name: ("bytes", scale) for name, scale in _BYTES.items()},
    **dict.fromkeys(("%", "percent"), ("percent", 1)),
    **dict.fromkeys(("x", "\N{MULTIPLICATION SIGN}", "times", "fold"), ("times", 1)),
    **dict.fromkeys(("rps", "qps", "tps", "fps"), ("rate", 1)),
}
_ROUGHLY = 0.1

_DIGITS = r"(?:\d{1,3}(?:[,_\u202f]\d{3}){1,6}(?!\d)|\d{1,24})(?:\.\d{1,24})?|\.\d{1,24}"
_UNIT = "(?i:" + "|".join(sorted(_UNITS, key=len, reverse=True)) + ")"
_WORD_ENDS = r"(?!\w|\.\w)"
_PERIOD = "(?:seconds?|sec|s|minute|min|hour|h)"
_NUMBER = (
    r"(?P<sign>(?<![\w%)-])[-\u2212])?"
    rf"(?P<digits>{_DIGITS})(?:[eE](?P<exponent>[-+]?\d{{1,2}}))?"
    r"(?P<multiple>[kKMG](?!\w)| (?:thousand|million|billion))?"
    rf"(?:[ \u00a0\u202f-]?(?P<unit>{_UNIT})(?!\w))?"
    rf"(?:(?: ?[A-Za-z]{{1,20}})??(?: ?/ ?| per | an? )(?P<period>{_PERIOD})(?!\w))?"
    rf"{_WORD_ENDS}(?!-[A-Za-z]|/[A-Za-z_]\w{{0,80}}[./]\w)"
)
_DURATION = (
    r"(?:(?P<hours>\d{1,4}) ?h ?)?(?P<minutes>\d{1,4}) ?m(?:in)? ?"
    r"(?P<seconds>\d{1,2}(?:\.\d{1,9})?) ?s(?:ec)?(?!\w)"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_LABEL = either(
    r"\d{4}-\d\d-\d\d(?:T[\d:.]{1,20}Z?)?|\d{1,4}/\d\d?/\d{2,4}(?![\d.])",
    rf"{_MONTH} \d\d?\b(?:,? \d{{4}}\b)?|\d\d? {_MONTH}\b(?: \d{{4}}\b)?",
    r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,9})?",
    r"(?i:version|python|node|java|pytest|django|release|issue|port) \d[\d.]{0,20}",
    r"(?i:(?<!\d )lines?) \d{1,9}(?:[-\u2013]\d{1,9})?(?![\d.]{0,9} ?%)",
)
_FILE_AND_LINE = r"[\w/-]{1,200}+\.[A-Za-z]{1,9}(?::\d{1,9})+"
_NAME = r"(?:[^\W\d]|[#@]|(?<![\w%])/|\.(?=[A-Za-z/]))[\w./\\@#-]*"
# Labels and names are matched too, and so used up: no figure can start inside one.
_SCAN = Cue(_LABEL, _FILE_AND_LINE, _DURATION, _NUMBER, _NAME, r"\d[\w.]*")
_ABOUT = Cue(r"(?i:~|≈|\b(?:about|around|roughly|approximately|approx\.?|nearly|almost|some))[ *]{0,3}$")
_RANGE = Cue(r" ?[-\u2013] ?| to ")


def figures(text: str) -> tuple[Figure, ...]:
    found: list[Figure] = []
    for match in _SCAN.pattern.finditer(text):
        if match["digits"] or match["seconds"]:
            figure = _number(match) if match["digits"] else _duration(match)
            if found and _RANGE.pattern.fullmatch(text, found[-1].end, figure.start):
                found[-1] = _in_unit_of(found[-1], figure)
            if _ABOUT.within(text[max(0, figure.start - 18) : figure.start]):
                wider = max(figure.precision, abs(figure.value) * _ROUGHLY)
                figure = figure._replace(precision=wider)
            found.append(figure)
    return tuple(found)


def _number(match: re.Match[str]) -> Figure:
    digits, exponent = re.sub(r"[^\d.]", "", match["digits"]), int(match["exponent"] or 0)
    written = float(f"{'-' if match['sign'] else ''}{digits}e{exponent}")
    unit, scale = _UNITS.get((match["unit"] or "").lower(), ("none", 1))
    scale *= _MULTIPLES.get((match["multiple"] or "").strip(), 1)
    if match["period"]:
        unit, scale = "rate", scale / _SECONDS[match["period"]]
    precision = _half_digit(digits) * 10.0**exponent * scale
    return Figure(
        value=written * scale, unit=unit, precision=precision, written=written,
        start=match.start(), end=match.end(),
    )  # fmt: skip


def _duration(match: re.Match[str]) -> Figure:
    total = int(match["hours"] or 0) * 3600 + int(match["minutes"]) * 60 + float(match["seconds"])
    return Figure(
        value=total, unit="seconds", precision=_half_digit(match["seconds"]), written=total,
        start=match.start(), end=match.end(),
    )  # fmt: skip


def _half_digit(digits: str) -> float:
    return 0.5 * 10.0 ** -len(digits.partition(".")[2])


def _in_unit_of(first: Figure, second: Figure) -> Figure:
    """In "40-50 ms" and "from 90 to 45 ms", the first number has the unit of the second."""
    if first.unit != "none" or first.value != first.written or not second.written:
        return first
    scale = second.value / second.written
    return first._replace(unit=second.unit, value=first.value * scale, precision=first.precision * scale)
