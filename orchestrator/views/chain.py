"""`why` in a terminal: the answer first, then each layer, ending at its receipts."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ...agents.quoting import counted, some
from ...verifiers.task.outline import gist
from ..ledger.masking import Mask
from .checklist import urgent_first
from .checklist_lines import LONGEST_TEXT, checklist_lines, status_text
from .terminal import COMMAND, QUIET, SCRIPTED, STATUS_STYLES, WARNING, line_of, tag_text
from .tracing.claim_graph import Spread
from .tracing.requirement import RequirementExplanation
from .tracing.why import Audit, EarlierReport, Explanation, Layer, TracedClaim, TracedReceipt
from .words import MOVES, handover_text

CHECKLIST_HEIGHT = 40
MOST_LAYERS = 20
MOST_ORIGINS = 8
DEEPEST_INDENT = 6
LABEL = 10


class Chain:
    def __init__(self, why: Explanation, scrub: Mask) -> None:
        self._why, self._scrub = why, scrub
        self._claims = {claim.id: claim for claim in why.claims}
        self._receipts = {receipt.id: receipt for receipt in why.receipts}

    def lines(self, console: Console) -> Iterator[Text]:
        why = self._why
        yield from _heading(why)
        if why.requirements:
            yield from checklist_lines(why.requirements, console, self._scrub, CHECKLIST_HEIGHT)
            first = urgent_first(why.requirements)[0].id
            yield Text(f"`countersign why {first}` shows a requirement's check, and how it ran.", QUIET)
            yield Text()
        yield from self._answer()
        layers = self._worth_showing()
        top = min(layer.depth for layer in layers)
        for layer in layers:
            indent = "  " * min(layer.depth - top, DEEPEST_INDENT)
            yield Text()
            yield from (Text.assemble(indent, line) for line in self._layer(layer))
        if rest := [layer.id for layer in why.agents if layer not in layers]:
            yield Text()
            more = f"{counted(len(rest), 'more agent')} in this chain: {some(rest)}."
            yield Text(f"{more} `countersign why {rest[0]}` shows one, and --json all.", QUIET)

    def _worth_showing(self) -> Sequence[Layer]:
        troubled = {claim.agent for claim in self._why.claims if claim.retraction or _is_false(claim)}
        first, *others = self._why.agents
        ranked = sorted(others, key=lambda layer: (layer.id not in troubled, layer.depth))
        kept = {layer.id for layer in ranked[: MOST_LAYERS - 1]}
        return [first, *(layer for layer in others if layer.id in kept)]

    def _answer(self) -> Iterator[Text]:
        why, first = self._why, self._why.agents[0]
        if asked := self._claims.get(why.claim or ""):
            yield Text.assemble(
                (f"{asked.id}, {asked.agent}'s {asked.kind} claim, is ", "bold"), _status(asked)
            )
        else:
            ending = f"its outcome is {_outcome(first)}" if first.exam else "it has not reported yet"
            yield Text(f"{first.id} has not claimed to be done; {ending}", "bold")
        if why.downstream:
            resting = [f"{claim.id} ({claim.agent})" for claim in why.claims if claim != asked]
            yield _labelled("Carries", some(resting, 20) or "nothing: no claim rests on it")
        elif first.tag == "verified" and not why.origins and asked and asked.kind == "completion":
            yield _labelled("Rests on", first.grounds)
        for group in _by_path(why.origins)[:MOST_ORIGINS]:
            yield from self._origin(group)

    def _origin(self, group: Sequence[Spread]) -> Iterator[Text]:
        spread, claims = group[0], some([one.claim for one in group])
        yield _labelled("Origin", Text.assemble((spread.origin, "bold"), f", with {claims}"))
        if spread.repeated_by:
            yield _labelled("", f"repeated by {', '.join(spread.repeated_by)}")
        if spread.built_on_by:
            yield _labelled("", f"built on by {', '.join(spread.built_on_by)}")

    def _layer(self, layer: Layer) -> Iterator[Text]:
        outcome = _outcome(layer)
        yield Text.assemble(
            (layer.id, "bold"), "  ", tag_text(layer.tag), f"  {outcome}  ", (self._line(layer.model), QUIET)
        )
        yield from (Text.assemble(("│ ", QUIET), line) for line in self._inside(layer))

    def _inside(self, layer: Layer) -> Iterator[Text]:
        yield _labelled("Task", self._line(gist(layer.task)))
        for premise in layer.premises:
            source = f"{premise.claim}, " if premise.claim else ""
            tag = "verified" if premise.verified else "unverified"
            yield _labelled("Premise", f'"{self._line(premise.text)}" ({source}{tag})')
        if layer.handovers:
            children = [f"{one.child} {handover_text(one)}" for one in layer.handovers]
            yield _labelled("Children", self._line(some(list(map(self._scrub, children)), 8)))
        for number, report in enumerate(layer.earlier_reports, 1):
            yield from self._earlier(number, report)
        if layer.by_code:
            yield _labelled("Ended", self._line(layer.summary))
        elif layer.summary:
            yield _labelled("Said", f'"{self._line(layer.summary)}"')
        if layer.exam:
            yield _labelled("Exam", self._line(layer.exam))
        if layer.audit and not layer.by_code:
            yield from self._audit(layer.audit)
        for number, reason in enumerate(layer.reasons):
            yield _labelled("" if number else "Because", Text(self._line(reason), WARNING))
        for claim in self._why.claims:
            if claim.agent == layer.id:
                yield from self._claim(claim)

    def _earlier(self, number: int, report: EarlierReport) -> Iterator[Text]:
        said = f'"{self._line(report.summary, 120)}" was {report.tag}, and {MOVES[report.move]}'
        yield _labelled(f"Try {number}", Text(said, QUIET))
        for objection in report.objections:
            yield _labelled("", Text(f"objection: {self._line(objection)}", QUIET))
        for claim in filter(lambda claim: claim.withdrawn, report.claims):
            gone = f'withdrawn: {claim.id} "{self._line(claim.text, 120)}" ({claim.status})'
            yield _labelled("", Text(gone, WARNING))

    def _audit(self, audit: Audit) -> Iterator[Text]:
        maker = Text(", not known to be from another maker", WARNING) if audit.same_maker else ""
        yield _labelled(
            "Auditor", Text.assemble(self._line(audit.auditor or "no audit was completed"), maker)
        )
        yield from (self._receipt(name) for name in audit.receipts)
        for tried in audit.demands:
            status = Text(tried.status, {"held": "green", "failed": "red"}.get(tried.status, QUIET))
            why = self._line(f"{tried.demand.why} {tried.reason}")
            yield _labelled("", Text.assemble(f"demand {tried.demand.id} ", status, f": {why}"))
            if tried.receipt:
                yield self._receipt(tried.receipt)
        if audit.hint:
            yield _labelled("", f'opinion: "{self._line(audit.hint)}"')
        for number, requirement in enumerate(audit.not_shown):
            yield _labelled("" if number else "Not shown", Text(self._line(requirement), WARNING))

    def _claim(self, claim: TracedClaim) -> Iterator[Text]:
        gone = ", withdrawn" if claim.withdrawn else ""
        words = f'{gone}  {claim.kind}  "{self._line(claim.text, 200)}"'
        yield _labelled(claim.id, Text.assemble(_status(claim), words))
        yield _labelled("", self._line(claim.reason))
        if fell := claim.retraction:
            cause = "" if fell.claim == claim.id else f"it rests on {fell.claim}. "
            yield _labelled("", Text(f"was {claim.status}, until: {cause}{self._line(fell.reason)}", "red"))
        if claim.rests_on:
            yield _labelled("", f"rests on {some([self._owned(name) for name in claim.rests_on], 12)}")
        if claim.handed_to:
            yield _labelled("", f"a premise for {some(claim.handed_to, 12)}")
        yield from map(self._receipt, dict.fromkeys((*claim.receipts, *([fell.receipt] if fell else []))))

    def _receipt(self, name: str) -> Text:
        if not (receipt := self._receipts.get(name)):
            return _labelled("", self._line(name))
        return _labelled("", _receipt_line(receipt, self._why.base_tree, self._scrub))

    def _owned(self, name: str) -> str:
        return f"{name} ({self._claims[name].agent})" if name in self._claims else self._line(name)

    def _line(self, text: str, limit: int = 400) -> str:
        return line_of(text, self._scrub, limit)


def requirement_lines(why: RequirementExplanation, scrub: Mask) -> Iterator[Text]:
    item = why.requirement
    yield from _heading(why)
    yield Text.assemble((f"{item.id:{LABEL}}", "bold"), line_of(item.text, scrub, LONGEST_TEXT))
    traits = f" ({', '.join(item.traits)})" if item.traits else ""
    reason = line_of(item.reason, scrub, LONGEST_TEXT)
    yield _labelled("Status", Text.assemble(status_text(item), f": {reason}", (traits, QUIET)))
    if len(why.history) > 1:
        steps = (" ".join((each.status.replace("_", " "), *each.receipts[:1])) for each in why.history)
        yield _labelled("Reports", ", then ".join(steps))
    yield from _block("Check", scrub(item.command or ""), COMMAND)
    for repair in item.repairs:
        yield _labelled("Repaired", Text(line_of(repair.why, scrub, LONGEST_TEXT), WARNING))
        yield from _block("Before", scrub(repair.replaced or "it had no check"), QUIET)
    for number, receipt in enumerate(why.receipts):
        yield _labelled("" if number else "Receipts", _receipt_line(receipt, why.base_tree, scrub, 30))
    yield from _block("Output", scrub(why.output), QUIET)


def _heading(why: Explanation | RequirementExplanation) -> Iterator[Text]:
    yield Text.assemble(tag_text(why.tag), (f"  run {why.run}", QUIET))
    if why.scripted:
        yield Text(SCRIPTED, WARNING)
    yield Text()


def _block(label: str, text: str, style: str) -> Iterator[Text]:
    for number, line in enumerate(text.splitlines()):
        yield _labelled("" if number else label, Text(line, style))


def _receipt_line(receipt: TracedReceipt, base_tree: str, scrub: Mask, longest_command: int = 120) -> Text:
    ending = receipt.ending.replace("_", " ") if receipt.exit_code is None else f"exit {receipt.exit_code}"
    facts = [ending]
    if receipt.tests_passed is not None:
        facts.append(f"{receipt.tests_passed} passed")
    facts += map(scrub, receipt.tests_left_out)
    if receipt.tests_failed:
        facts.append(f"failed: {some([scrub(test) for test in receipt.tests_failed], 3)}")
    facts += (f"doubtful: {line_of(flag, scrub, 80)}" for flag in receipt.flags)
    trees = " to ".join(dict.fromkeys((receipt.tree_before[:8], receipt.tree_after[:8])))
    trees += " (the base)" * (receipt.tree_after == base_tree)
    by = f"run by {receipt.agent}" if receipt.purpose == "work" else receipt.purpose
    command = (f"$ {line_of(receipt.command, scrub, longest_command)}", COMMAND)
    return Text.assemble(
        f"{receipt.id}  ", command, f"  {', '.join(facts)}", (f"  {by}, tree {trees}", QUIET)
    )


def _by_path(spreads: Sequence[Spread]) -> list[list[Spread]]:
    groups: dict[object, list[Spread]] = {}
    for spread in spreads:
        groups.setdefault((spread.origin, spread.repeated_by, spread.built_on_by), []).append(spread)
    return list(groups.values())


def _outcome(layer: Layer) -> str:
    """One that is at work, or was killed at it, has no outcome yet, and reads as paused."""
    return "not finished" if layer.outcome == "paused" and not layer.exam else layer.outcome.replace("_", " ")


def _is_false(claim: TracedClaim) -> bool:
    return claim.status in ("contradicted", "unbacked")


def _status(claim: TracedClaim) -> Text:
    return Text("retracted", "red") if claim.retraction else Text(claim.status, STATUS_STYLES[claim.status])


def _labelled(label: str, text: Text | str) -> Text:
    return Text.assemble((f"{label:{LABEL}}", "bold"), text)
