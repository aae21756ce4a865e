"""Commit messages. Only their last paragraph, the trailers, is ours to trust."""

import re
from collections.abc import Callable, Mapping, Sequence

from ....agents.quoting import counted, one_line
from ....sandboxes.git import Change
from ....verifiers.records.requirements import Requirement
from ....verifiers.task.outline import gist
from ...ledger.agent import Agent, Attempt
from ...ledger.masking import Mask, public_scrubber
from ...ledger.state import RunState
from .accounts import ABOUT_ONE_TREE, accounts_of, standing_words
from .issues import may_be_linked, unlinked
from .markdown import as_plain_text, blocks_of, inert
from .sentences import without, without_claims
from .subjects import LONGEST, as_subject, joined, restates, subject_from, subject_of

MOST_LISTED = 10
ORDERS = re.compile(
    r"\b(?:Countersign-\w+|\w[\w-]{0,40}(?:ed|off|written)-by|skip-checks)\W{0,4}:.*"
    r"|\[(?:(?:un)?verified|(?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\] ?",
    re.IGNORECASE,
)
"""What people and programs would take as a tag, a signature or an order to skip CI."""
READ_BY_GIT = re.compile(r"^(?=#|---|diff -|Index: )", re.MULTILINE)
"""Git takes such a line for a comment, or for the end of the message."""


def describing_report(agent: Agent, still_holds: Callable[[Attempt], bool]) -> int:
    """The place of the latest report that tells of all the work, and does not just answer an objection."""
    since = agent.job.attempts_before
    places = [at for at in range(since, len(agent.attempts)) if agent.attempts[at].says_done]
    chosen, *later = places or [len(agent.attempts) - 1]
    for place in later:
        attempt, summary = agent.attempts[chosen], agent.attempts[place].reported.report.summary
        said = standing_words(attempt, attempt.reported.tree)
        if restates(summary, said, agent.job.text) or not still_holds(attempt):
            chosen = place
    return chosen


def report_message(
    state: RunState, agent: Agent, attempts: Sequence[Attempt], changes: Sequence[Change]
) -> str:
    """`attempts` run from the report that describes the work to the last, which has its verdict."""
    clean = _cleaner(state)
    subject = _subject(attempts, agent.job.text, clean) or clean(subject_from(changes))
    return _of_a_report(state, agent, attempts, subject, [_told(subject, attempts, clean)])


def step_message(
    state: RunState,
    agent: Agent,
    attempts: Sequence[Attempt],
    changes: Sequence[Change],
    gained: Sequence[Requirement],
) -> str:
    """For one of several commits of a job. A summary covers the whole job, so only the last commit has it."""
    clean = _cleaner(state)
    subjects = [subject for one in gained if (subject := subject_of(clean(one.text), ""))]
    subject = (
        (joined(subjects, "more requirement") if subjects else None)
        or (None if _goes_on(attempts[-1]) else _subject(attempts, agent.job.text, clean))
        or clean(subject_from(changes))
    )
    body = [_listed("This shows:", [f"{one.id}: {one.text}" for one in gained], clean) if gained else ""]
    if not _goes_on(attempts[-1]):
        body.append(_told(subject, attempts, clean))
    return _of_a_report(state, agent, attempts, subject, body)


def _goes_on(attempt: Attempt) -> bool:
    return bool(attempt.judged and attempt.judged.move in ("object", "escalate"))


def _told(subject: str, attempts: Sequence[Attempt], clean: Mask) -> str:
    return as_plain_text(_beyond(subject, clean("\n\n".join(dict.fromkeys(_description(attempts))))), LONGEST)


def _of_a_report(
    state: RunState, agent: Agent, attempts: Sequence[Attempt], subject: str, body: list[str]
) -> str:
    """A report that was sent back has no tag yet."""
    clean, last = _cleaner(state), attempts[-1]
    assert last.judged
    verdict, report = last.judged.verdict, last.reported.report
    if _goes_on(last):
        return _message(state, agent, subject, body, {})
    if verdict.tag == "unverified":
        reasons = verdict.reasons if last.says_done else (report.summary,)
        body.append(_listed("Countersign did not verify this:", reasons, clean))
    return _message(state, agent, subject, body, {"Report": verdict.tag})


def groundwork_message(state: RunState, agent: Agent, changes: Sequence[Change], tasks: Sequence[str]) -> str:
    """For what a parent wrote before it delegated, when it has not reported yet."""
    clean = _cleaner(state)
    parts = [gist(task).strip().partition("\n")[0] for task in tasks]
    body = _listed("The commits that follow build on this:", parts, clean)
    return _message(state, agent, clean(subject_from(changes)), [body], {})


def merge_message(state: RunState, agent: Agent, subjects: Sequence[str]) -> str:
    subject = (
        joined(subjects, "other change", '"{}"', "Merge ") or f"Merge {counted(len(subjects), 'change')}"
    )
    return _message(state, agent, subject, ["\n".join(f"- {each}" for each in subjects)], {})


def title_of(state: RunState) -> str:
    """For the whole job."""
    assert state.root
    clean = _cleaner(state)
    jobs: list[str | None] = []
    for account in accounts_of(state.root):
        subject = _subject(account.attempts, account.request.text, clean)
        if account.request.is_follow_up or not jobs:
            jobs.append(subject)
        else:
            jobs[-1] = jobs[-1] or subject
    first = jobs[0] or one_line(clean(gist(state.started.task)).strip().partition("\n")[0], LONGEST)
    follow_ups = f", and {counted(len(jobs) - 1, 'follow-up')}" if jobs[1:] else ""
    together = "; ".join(filter(None, jobs))
    return _harmless(state, together if all(jobs) and len(together) <= LONGEST else first + follow_ups)


def _subject(attempts: Sequence[Attempt], task: str, clean: Mask) -> str | None:
    if not attempts or not (first := attempts[0]).says_done:
        return None
    claims = first.judged.verdict.claims if first.judged else ()
    results = [claim.text for claim in claims if claim.kind in ABOUT_ONE_TREE]
    return subject_of(clean(without_claims(standing_words(first, first.reported.tree), results)), clean(task))


def _description(attempts: Sequence[Attempt]) -> list[str]:
    """A later report belongs to it if it came with more work, or has more to say."""
    parts: list[str] = []
    tree = None
    for attempt in (attempt for attempt in attempts if attempt.says_done):
        words = standing_words(attempt, attempts[-1].reported.tree)
        if attempt.reported.tree != tree or len(words) > len(parts[0]):
            parts.append(words)
        tree = attempt.reported.tree
    return parts


def _beyond(subject: str, summary: str) -> str:
    """What the summary says besides its subject and its opening heading."""
    blocks = blocks_of(summary)
    if blocks and blocks[0].type == "heading" and blocks[0].map:
        summary = "\n".join(summary.split("\n")[blocks[0].map[1] :])
    return without(summary, lambda sentence: as_subject(as_plain_text(sentence)) == subject)


def _listed(heading: str, items: Sequence[str], clean: Mask) -> str:
    lines = [f"- {inert(one_line(clean(item), 300))}" for item in items[:MOST_LISTED]]
    more = [f"- and {len(items) - MOST_LISTED} more"] if items[MOST_LISTED:] else []
    return as_plain_text("\n".join((heading, "", *lines, *more)), LONGEST)


def _cleaner(state: RunState) -> Mask:
    scrub = public_scrubber(state)
    return lambda text: ORDERS.sub("", scrub(text))


def _harmless(state: RunState, text: str) -> str:
    """Markup may have hidden an order or a secret, and so may an order, so they are looked for again."""
    assert state.root
    clean = _cleaner(state)
    while (cleaned := clean(text)) != text:
        text = cleaned
    return unlinked(text, " ", may_be_linked(text, state.root.brief.task))


def _message(
    state: RunState, agent: Agent, subject: str, body: Sequence[str], more: Mapping[str, str]
) -> str:
    words = READ_BY_GIT.sub(" ", _harmless(state, "\n\n".join(filter(None, (subject, *body)))))
    trailers = {"Run": state.started.run, "Agent": agent.id, **more}
    return f"{words.rstrip()}\n\n" + "".join(
        f"Countersign-{key}: {value}\n" for key, value in trailers.items()
    )
