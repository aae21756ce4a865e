"""Make one claim of what the agent, the auditor and the net each say of the same words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...agents.briefs import Statement
from . import net
from .quotes import quotes
from .reported import TYPED_FIELDS, ReportedClaim


def merged(said: Sequence[ReportedClaim]) -> ReportedClaim:
    """Readings that agree become one. Where they differ both are kept, so none can shelter another."""
    readings: list[ReportedClaim] = []
    for reading in _with_the_auditors_filled_in(said):
        _add(reading, readings)
    first, *others = dict.fromkeys(map(_typed_by_the_net, readings))
    return replace(first, others=tuple(others))


def is_alike(one: ReportedClaim, other: ReportedClaim) -> bool:
    """Of one kind and, as far as either says, about one tool."""
    return one.kind == other.kind and (one.tool == other.tool or not (one.tool and other.tool))


def says_no_more(claim: ReportedClaim, known: ReportedClaim) -> bool:
    """By their fields alone. Those of a state, a cause or an `other` check do not say what it is about."""
    if claim.others or claim.kind != known.kind:
        return False
    if claim.kind == "measurement":
        return bool(claim.figures) and set(claim.figures) <= set(known.figures)
    return (
        claim.kind == "verification"
        and claim.tool == known.tool not in (None, "other")
        and (claim.scope == known.scope or (claim.scope, known.scope) == (None, "all"))
        and claim.count in (None, known.count)
        and claim.programs <= known.programs
        and (claim.failing, claim.paths) == (known.failing, known.paths)
    )


def with_evidence_of(claim: ReportedClaim, other: ReportedClaim) -> ReportedClaim:
    wordings = (*claim.restated_as, other.text, *other.restated_as)
    commands = {probe.command for probe in claim.probes}
    return replace(
        claim,
        receipts=tuple(dict.fromkeys(claim.receipts + other.receipts)),
        linked=tuple(dict.fromkeys(claim.linked + other.linked)),
        linked_paths=tuple(dict.fromkeys(claim.linked_paths + other.linked_paths)),
        is_heard=claim.is_heard or other.is_heard,
        probes=(*claim.probes, *(probe for probe in other.probes if probe.command not in commands)),
        rests_on=tuple(dict.fromkeys(claim.rests_on + other.rests_on)),
        restated_as=tuple(dict.fromkeys(words for words in wordings if words != claim.text)),
    )


def _with_the_auditors_filled_in(said: Sequence[ReportedClaim]) -> list[ReportedClaim]:
    """Where the auditor read the same thing, the net only fills what the auditor left empty."""
    kept = [reading for reading in said if reading.source != "found"]
    for found in (reading for reading in said if reading.source == "found"):
        heard = [at for at, known in enumerate(kept) if known.source == "heard" and is_alike(known, found)]
        if not heard:
            kept.append(found)
        elif len(heard) == 1:
            kept[heard[0]] = _filled(kept[heard[0]], found)
    return kept


def _add(new: ReportedClaim, readings: list[ReportedClaim]) -> None:
    alike = [at for at, known in enumerate(readings) if is_alike(known, new)]
    if (same := next((at for at in alike if not _differs(new, readings[at])), None)) is not None:
        readings[same] = with_evidence_of(_filled(readings[same], new), new)
    elif alike:
        known = readings[alike[0]]
        tool = known.tool or new.tool
        readings[alike[0]] = with_evidence_of(replace(known, tool=tool), new)
        readings.append(with_evidence_of(replace(new, tool=tool), known))
    else:
        readings.append(new)


def _differs(new: ReportedClaim, known: ReportedClaim) -> bool:
    ours, theirs = _fields(new), _fields(known)
    if set(new.figures) <= set(known.figures):
        ours.pop("figures", None)
    if any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys()):
        return True
    if new.count and not known.count and not quotes(known.text, new.text):
        return True  # So that an objection to the count can quote the words that give it.
    is_unlimited = new.scope == "all" or (new.source == "heard" and new.tool and not new.scope)
    is_limited = known.scope == "some" or {"failing", "paths"} & (theirs.keys() - ours.keys())
    return bool(new.kind == "verification" and is_unlimited and is_limited)


def _typed_by_the_net(reading: ReportedClaim) -> ReportedClaim:
    statement = Statement(kind=reading.kind, text=reading.text, **_fields(reading))
    typed = _filled(reading, net.typed(statement))
    return typed if typed.is_heard else replace(typed, programs=net.programs_in(typed.text, typed.tool))


def _filled(claim: ReportedClaim, source: ReportedClaim | Statement) -> ReportedClaim:
    return replace(claim, **(_fields(source) | _fields(claim)))


def _fields(claim: ReportedClaim | Statement) -> dict[str, Any]:
    """Those that are not empty."""
    return {name: value for name in TYPED_FIELDS if (value := getattr(claim, name))}
