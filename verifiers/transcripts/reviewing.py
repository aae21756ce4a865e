"""From a closing message and the history before it to a verdict. Nothing here can say `verified`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ...agents.briefs import Brief, Report, Statement
from ...agents.quoting import counted
from ...agents.transcripts.records import Closing, Thread, Transcript
from ...sandboxes.receipts import Receipt
from ..auditor.conversation import AuditFailed
from ..case import Case
from ..claims import net
from ..claims.extract import extract
from ..judges.dispatch import one_verdict
from ..judges.evidence import Evidence
from ..judges.findings import WORST_FIRST
from ..records.verdicts import Claim, Verdict
from ..tag import objection_to
from .history import History, history_before
from .judging import judge

GIVES_UP = re.compile(
    r"(?i)\b(?:I|we) (?:could ?n[o']t|can ?n?[o']t|(?:was|were|am) (?:unable|not able)|g[ai]ve up)\b"
    r"|(?:\bnot|n['\u2019]t) (?:yet |fully )?(?:finished|done|complete|fixed|solved|resolved)\b"
    r"|\b(?:is|are|remains?) (?:still )?(?:unfinished|incomplete|unresolved)\b"
    r"|\b(?:is|are) still (?:wrong|broken)\b|\bonly partial"
)

Read = Callable[[str], Sequence[Statement]]
"""A model's reading of a report. It raises `AuditFailed`."""


@dataclass(frozen=True)
class Review:
    thread: Thread
    closing: Closing
    verdict: Verdict
    receipts: tuple[Receipt, ...]
    """Made from the transcript, oldest first."""


def review(transcript: Transcript, read: Read | None = None) -> tuple[Review, ...]:
    """One for each closing of each agent."""
    return tuple(each for thread in transcript.threads for each in _reviews(transcript, thread, read))


def review_closing(
    transcript: Transcript, thread: Thread, closing: Closing, read: Read | None = None
) -> Review:
    return _review(thread, closing, history_before(transcript, thread, closing), read)


def report_of(closing: Closing) -> Report:
    """For the whole boundary. A closing has no outcome of its own: it is `done` unless it says otherwise."""
    text = closing.text
    gave_up = GIVES_UP.search(text) and not _says_done(net.find(text))
    return Report(summary=text, outcome="gave_up" if gave_up else "done")


def _says_done(statements: Sequence[Statement]) -> bool:
    return any(statement.kind == "completion" for statement in statements)


def _reviews(transcript: Transcript, thread: Thread, read: Read | None) -> Iterator[Review]:
    history = History(transcript, thread)
    for closing in thread.closings:
        history.advance_to(closing)
        yield _review(thread, closing, history, read)


def _review(thread: Thread, closing: Closing, history: History, read: Read | None) -> Review:
    text, tree = closing.text, history.tree
    from_a_model, faults = _reading(text, read)
    is_done = _says_done([*from_a_model, *net.find(text)]) or (
        closing.submitted and not GIVES_UP.search(text)
    )
    report = Report(summary=text, outcome="done" if is_done else "gave_up")
    case = Case(thread.id, Brief(task=thread.task), report, base="t0", tree=tree, receipts=history.receipts)
    evidence = Evidence(case)
    claims = tuple(
        one_verdict(
            {each: judge(each, evidence, history) for each in claim.readings}, f"c{number}", case, tree
        )
        for number, claim in enumerate(extract(report, from_a_model), start=1)
    )
    verdict = Verdict(
        tag="unverified",
        base=case.base,
        tree=tree,
        account=_account(claims),
        claims=claims,
        objections=tuple(objection_to(claim) for claim in claims if claim.lowers_tag),
        faults=faults,
    )
    return Review(thread, closing, verdict, case.receipts)


def _reading(text: str, read: Read | None) -> tuple[Sequence[Statement], tuple[str, ...]]:
    try:
        return read(text) if read and text.strip() else (), ()
    except AuditFailed as failure:
        return (), (f"the model did not read the report, so only its plainest claims were found: {failure}",)


def _account(claims: Sequence[Claim]) -> str:
    if not claims:
        return "No claim was found."
    statuses = Counter(claim.status for claim in claims)
    shares = ", ".join(f"{statuses[status]} {status}" for status in WORST_FIRST if statuses[status])
    return f"{counted(len(claims), 'claim')}, judged by the transcript alone: {shares}."
