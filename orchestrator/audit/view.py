"""An audit as people read it, and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from ...agents.quoting import counted
from ...verifiers.judges.findings import WORST_FIRST
from ...verifiers.records.verdicts import Claim, Status, Verdict
from ..ledger.masking import Mask, mask_within
from ..views.terminal import COMMAND, QUIET, STATUS_STYLES, WARNING, line_of, tag_text
from .files import Audited, Judged

FILES_IN_FULL = 10
"""Of more than these, only the claims that need a reader are shown."""
FILES_LISTED = 25
CLAIMS_SHOWN = 12
MARKS: dict[Status, str] = {"supported": "✓", "contradicted": "✗", "unbacked": "?", "unchecked": "·"}
MARGIN = " " * 17


def as_json(audited: Audited, mask: Mask) -> dict[str, Any]:
    def claims(reports: Sequence[Judged]) -> list[dict[str, Any]]:
        return [
            claim.model_dump(include={"kind", "text", "status", "reason"})
            | {"agent": each.agent, "report": each.number}
            for each in reports
            for claim in each.verdict.claims
        ]

    examined = audited.examined
    fields: dict[str, Any] = {
        "format": audited.format,
        "tag": audited.tag,
        "claims": claims([examined] if examined else audited.reports),
        "risk": round(audited.risk, 4),
        "skipped": audited.skipped,
        "faults": audited.faults,
    }
    if examined:
        verdict = examined.verdict
        fields |= verdict.model_dump(include={"rests_on", "not_shown", "auditor", "same_maker"})
        fields |= {"reasons": verdict.reasons, "other_claims": claims(audited.reports)}
    return {"path": audited.path, **mask_within(fields, mask)}


class AuditView:
    def __init__(self, console: Console, scrub: Mask, *, everything: bool) -> None:
        self._console, self._scrub, self._everything = console, scrub, everything

    def lines(self, files: Sequence[Audited], unread: int) -> Iterator[Text]:
        """Riskiest first. A file with a contradicted claim is never left out."""
        in_full = self._everything or len(files) <= FILES_IN_FULL
        ranked = enumerate(sorted(files, key=lambda audited: -audited.risk))
        shown = [
            each
            for at, each in ranked
            if self._everything or at < FILES_LISTED or _count([each])["contradicted"]
        ]
        for audited in shown:
            yield from self._file(audited, in_full)
            yield Text()
        yield _totals(files, unread)
        if not in_full:
            left_out = f", and {len(files) - len(shown):,} more files" * (len(shown) < len(files))
            yield Text.assemble(("--all", COMMAND), (f" shows the other claims{left_out}.", QUIET))
        yield Text("r1, r2… count an agent's tool calls, with those of its sub-agents.", QUIET)
        if not any(audited.examined for audited in files):
            note = "A transcript alone never earns verified. To run the checks again, add "
            yield Text.assemble((note, QUIET), ("--repo DIR --base COMMIT --auditor MODEL", COMMAND))

    def _file(self, audited: Audited, in_full: bool) -> Iterator[Text]:
        risk = (f"risk {audited.risk:.2f}", "bold red" if audited.risk >= 0.5 else "bold")
        yield Text.assemble(risk, "  ", (self._line(audited.path, 1000), "bold"))
        facts = [audited.format, counted(audited.actions, "tool call")]
        facts += [f"{counted(audited.skipped, 'record')} skipped"] * bool(audited.skipped)
        tag = tag_text(audited.tag) if audited.examined else Text("unverified", QUIET)
        yield Text.assemble("  ", tag, (f" · {' · '.join(facts)}", QUIET))
        yield from (Text(f"  Not checked: {self._line(fault)}", WARNING) for fault in audited.faults)
        reports = [each for each in (*audited.reports, audited.examined) if each and each.verdict.claims]
        if not (reports or audited.examined or audited.faults):
            yield Text("  No claim was found." if audited.reports else "  It ends without a report.", QUIET)
        chosen = self._chosen(reports, audited, in_full)
        for each in reports:
            claims = [claim for claim in each.verdict.claims if id(claim) in chosen]
            if claims and (len(reports) > 1 or each.is_of_a_sub_agent):
                yield Text(f"  {self._heading(each, audited)}", "italic")
            for claim in sorted(claims, key=lambda claim: WORST_FIRST.index(claim.status)):
                yield from self._claim(claim)
        rest = Counter[Status](
            c.status for each in reports for c in each.verdict.claims if id(c) not in chosen
        )
        if rest:
            yield Text(f"  {'and ' * bool(chosen)}{_shares(rest, QUIET)}", QUIET)
        if audited.examined:
            yield from self._grounds(audited.examined.verdict)

    def _chosen(self, reports: Sequence[Judged], audited: Audited, in_full: bool) -> set[int]:
        """The worst, and of those the latest."""
        claims = [
            claim for each in reports[::-1] for claim in each.verdict.claims if in_full or claim.lowers_tag
        ]
        claims.sort(key=lambda claim: WORST_FIRST.index(claim.status))
        examined = audited.examined.verdict.claims if audited.examined else ()
        return set(map(id, (*examined, *(claims if self._everything else claims[:CLAIMS_SHOWN]))))

    def _heading(self, report: Judged, audited: Audited) -> str:
        if report is audited.examined:
            return "The last report, through the whole boundary"
        roots = {each.agent for each in audited.reports if not each.is_of_a_sub_agent}
        if report.is_of_a_sub_agent or len(roots) > 1:
            who = "Sub-agent" if report.is_of_a_sub_agent else "Session"
            return f"{who} {self._line(report.agent, 40)}, report {report.number}"
        return f"Report {report.number}"

    def _claim(self, claim: Claim) -> Iterator[Text]:
        status = Text(
            f"  {MARKS[claim.status]} {claim.status}".ljust(len(MARGIN)), STATUS_STYLES[claim.status]
        )
        first, *others = self._wrapped(Text(f'"{self._line(claim.text, 200)}"'))
        yield Text.assemble(status, first)
        is_news = claim.status != "unchecked" or claim.receipts or claim.kind not in ("state", "causal")
        reason = self._wrapped(Text(self._line(claim.reason), QUIET)) if is_news else []
        yield from (Text.assemble(MARGIN, line) for line in (*others, *reason))

    def _grounds(self, verdict: Verdict) -> Iterator[Text]:
        notes = [(f"Not checked: {fault}", WARNING) for fault in verdict.faults]
        notes += [
            (f"The auditor's demand fails: {tried.demand.why} `{tried.demand.command}`", "red")
            for tried in verdict.demands
            if tried.status == "failed"
        ]
        notes += [(f"Rests on {verdict.grounds}.", "")] * bool(verdict.rests_on)
        own = ", its own maker's model" * verdict.same_maker
        notes += [(f"Audited by {verdict.auditor}{own}.", WARNING if own else QUIET)] * bool(verdict.auditor)
        notes += [(f"Not shown: {note}", QUIET) for note in verdict.not_shown]
        yield from (Text(f"  {self._line(note)}", style) for note, style in notes)

    def _wrapped(self, text: Text) -> list[Text]:
        lines = list(text.wrap(self._console, max(self._console.width - len(MARGIN), 20)))
        for line in lines:
            line.rstrip()
        return lines

    def _line(self, text: str, limit: int = 400) -> str:
        return line_of(text, self._scrub, limit)


def _count(files: Sequence[Audited]) -> Counter[Status]:
    reports = (each for audited in files for each in (*audited.reports, audited.examined) if each)
    return Counter(claim.status for each in reports for claim in each.verdict.claims)


def _shares(counts: Counter[Status], style: str = "") -> Text:
    shares = (Text(f"{counts[s]:,} {s}", style or STATUS_STYLES[s]) for s in WORST_FIRST if counts[s])
    return Text(", ").join(shares)


def _totals(files: Sequence[Audited], unread: int) -> Text:
    counts = _count(files)
    read = (f"{counted(len(files), 'transcript')}, {counted(counts.total(), 'claim')}", "bold")
    failed = (f" {counted(unread, 'path')} could not be audited." * bool(unread), WARNING)
    return Text.assemble(read, ": " * bool(counts), _shares(counts), ".", failed)
