"""Which claims a report makes: those that it lists, those that the auditor reads and those in the net."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from ...agents.briefs import Report, Statement
from ..records.verdicts import Source
from . import net
from .merge import is_alike, merged, says_no_more, with_evidence_of
from .quotes import letters, place_in, quotes, same_words
from .reported import ReportedClaim

DONE = "The task is done."

Said = tuple[ReportedClaim, int | None]
"""One party's reading, and the number of the listed claim that it is or restates."""


def words_of(report: Report) -> list[str]:
    """All that the parent will read. A claim cannot hide in a doubt, or under another kind."""
    return [report.summary, *(report.doubts or ()), *(claim.text for claim in report.claims)]


def extract(report: Report, from_auditor: Sequence[Statement] = ()) -> list[ReportedClaim]:
    if report.by_code:
        return []
    said = list(dict.fromkeys(_all_that_is_said(report, from_auditor)))
    groups = _by_their_words([each for each in said if each[0].kind != "completion"], report)
    claims = _without_restatements([merged(group) for group in groups])
    completions = _completions([reading for reading, _ in said if reading.kind == "completion"], report)
    return [*_apart_from(claims, completions), *claims]


def _all_that_is_said(report: Report, from_auditor: Sequence[Statement]) -> Iterator[Said]:
    def read(statements: Sequence[Statement], source: Source, number: int | None = None) -> Iterator[Said]:
        return ((ReportedClaim.of(each, source), number or each.restates) for each in statements)

    for number, listed in enumerate(report.claims, 1):
        yield from read([listed], "listed", number)
    yield from read(from_auditor, "heard")
    for number, listed in enumerate(report.claims, 1):
        yield from read(net.find(listed.text), "found", number)
    for text in (report.summary, *(report.doubts or ())):
        yield from read(net.find(text), "found")


def _by_their_words(said: Sequence[Said], report: Report) -> list[list[ReportedClaim]]:
    """Put readings together where they overlap in the report, or where one restates a listed claim."""
    text = letters("\n".join(words_of(report)))
    groups: list[list[ReportedClaim]] = []
    of_listed: dict[int | None, int] = {}
    at_letter: defaultdict[int, set[int]] = defaultdict(set)
    for reading, number in said:
        place = place_in(text, reading.text) or range(0)
        nearby = sorted({group for letter in place for group in at_letter[letter]})
        group = of_listed[number] if number in of_listed else _best_group(reading, nearby, groups)
        if group is None:
            group = len(groups)
            groups.append([])
        groups[group].append(reading)
        if reading.source == "listed":
            of_listed[number] = group
        for letter in place:
            at_letter[letter].add(group)
    return groups


def _best_group(
    new: ReportedClaim, nearby: Sequence[int], groups: Sequence[Sequence[ReportedClaim]]
) -> int | None:
    def fit(known: ReportedClaim) -> int:
        if new.source == "listed":
            return same_words(known.text, new.text)
        if known.kind == new.kind:
            return 3 if is_alike(known, new) else 2
        # Otherwise words would be marked as supported that hold a claim which is not.
        return quotes(known.text, new.text) if known.source == "listed" else same_words(known.text, new.text)

    fits = {group: max(map(fit, groups[group])) for group in nearby}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else None


def _without_restatements(claims: Sequence[ReportedClaim]) -> list[ReportedClaim]:
    """A claim in other words is a listed one if its fields say no more."""
    listed = [claim for claim in claims if claim.source == "listed"]
    rest: list[ReportedClaim] = []
    for claim in claims[len(listed) :]:
        same = next((at for at, known in enumerate(listed) if says_no_more(claim, known)), None)
        if same is None:
            rest.append(claim)
        else:
            listed[same] = with_evidence_of(listed[same], claim)
    return [*listed, *rest]


def _completions(said: Sequence[ReportedClaim], report: Report) -> list[ReportedClaim]:
    """Those that are listed, or else the outcome's, in the first words that say so."""
    claims = [claim for claim in said if claim.source == "listed"]
    if not claims and report.outcome == "done":
        claims = [ReportedClaim("completion", said[0].text if said else DONE, "outcome")]
    restated = [claim for claim in said if claim.source != "listed"]
    return [reduce(with_evidence_of, restated, claim) for claim in claims]


def _apart_from(claims: Sequence[ReportedClaim], completions: Sequence[ReportedClaim]) -> list[ReportedClaim]:
    """A completion gives up words that hold another claim, since its verdict says nothing of that one."""
    taken = {letters(reading.text) for claim in claims for reading in claim.readings}
    kept: dict[str, ReportedClaim] = {}
    for claim in completions:
        words = letters(claim.text)
        text = DONE if any(other and other in words for other in taken) else claim.text
        kept[text] = with_evidence_of(kept.get(text, replace(claim, text=text)), claim)
    return list(kept.values())
