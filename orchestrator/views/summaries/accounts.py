"""What was asked, said and found in each turn of an agent's job. Each answer of the user's begins a turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ....agents.briefs import Outcome
from ....verifiers.records.verdicts import Tag, Verdict
from ...ledger.agent import Agent, Attempt, Request
from ...ledger.events import Judged
from .sentences import without_claims

ABOUT_ONE_TREE = ("verification", "measurement")


@dataclass(frozen=True)
class Account:
    number: int
    request: Request
    attempts: Sequence[Attempt]
    """From the report that describes the work to the last of the turn. Empty until there is one."""

    @property
    def judged(self) -> Judged | None:
        return self.attempts[-1].judged if self.attempts else None

    @property
    def verdict(self) -> Verdict | None:
        return self.judged.verdict if self.judged else None

    @property
    def tag(self) -> Tag:
        return self.verdict.tag if self.verdict else "unverified"

    @property
    def outcome(self) -> Outcome:
        return self.judged.outcome if self.judged else "paused"

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it is unverified."""
        if not self.verdict or self.tag == "verified":
            return ()
        return self.verdict.reasons or (self.attempts[-1].reported.report.summary,)

    @property
    def summary(self) -> str:
        """In Markdown. The last report is whole, since the verdict says which of its claims stand."""
        if not self.attempts:
            return ""
        last = self.attempts[-1].reported
        told = [standing_words(one, last.tree) for one in self.attempts[:-1] if one.says_done]
        told += [] if last.report.by_code else [last.report.summary]
        return "\n\n".join(dict.fromkeys(filter(None, told)))

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(doubt for one in self.attempts for doubt in one.reported.report.doubts or ())
        )


def accounts_of(agent: Agent) -> list[Account]:
    ends = (*(request.attempts_before for request in agent.requests[1:]), len(agent.attempts))
    accounts: list[Account] = []
    for number, (request, end) in enumerate(zip(agent.requests, ends, strict=True), 1):
        judged = agent.attempts[end - 1].judged if end else None
        first = end - 1 if not judged or judged.described_in is None else judged.described_in
        accounts.append(Account(number, request, agent.attempts[max(first, request.attempts_before) : end]))
    return accounts


def unverified_on_the_branch(accounts: Sequence[Account]) -> list[Account]:
    """Earlier turns whose work a follow-up took as its base, so that no later verdict is about it."""
    return [
        account
        for account, following in pairwise(accounts)
        if following.request.is_follow_up and account.verdict and account.verdict.accepted
        if account.tag == "unverified"
    ]


def standing_words(attempt: Attempt, tree: str) -> str:
    """Its summary, less the claims that were not supported and the results of any tree but this."""
    claims = attempt.judged.verdict.claims if attempt.judged else ()
    fallen = [
        words
        for claim in claims
        if claim.kind != "completion"
        if claim.lowers_tag or (claim.kind in ABOUT_ONE_TREE and claim.tree != tree)
        for words in (claim.text, *claim.restated_as)
    ]
    return without_claims(attempt.reported.report.summary, fallen)
