"""What agents doubt and auditors think. None of it is checked, and none of it has a part in a tag."""

from collections.abc import Iterator
from typing import NamedTuple

from ..ledger.agent import Agent
from ..ledger.state import RunState
from .summaries.accounts import Account, accounts_of


class Remarks(NamedTuple):
    agent: Agent
    turn: int | None
    """None for the agent's last."""
    doubts: tuple[str, ...]
    opinions: tuple[str, ...]

    @property
    def source(self) -> str:
        """Empty for the root's last turn."""
        parts = (self.agent.id if self.agent.parent else "", f"turn {self.turn}" if self.turn else "")
        return ", ".join(filter(None, parts))


def remarks_of(state: RunState) -> Iterator[Remarks]:
    """The root's come first, and the latest turn of each agent."""
    for agent in state.kept:
        accounts = accounts_of(agent)
        for account in reversed(accounts):
            turn = None if account is accounts[-1] else account.number
            yield Remarks(agent, turn, account.doubts, _opinions(account, agent))


def _opinions(account: Account, agent: Agent) -> tuple[str, ...]:
    """What was not shown of the root's work has a place of its own."""
    if not (verdict := account.verdict):
        return ()
    hint = (f"Hint: {verdict.hint}",) if verdict.hint else ()
    not_shown = (f"Not shown: {text}" for text in verdict.auditor_not_shown if agent.parent)
    return (*verdict.concerns, *hint, *not_shown)
