"""A model that reads the claims in other agents' reports. It gets only their text, masked."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...agents.briefs import Statement
from ...agents.models import catalog
from ...agents.models.budget import Budget, Limits
from ...agents.models.gateway import Gateway
from ...agents.models.records import CallPurpose, Message, Reply, Tool, Usage
from ...agents.models.retries import Patience
from ...agents.models.subscriptions import check_sign_ins
from ...sandboxes.receipts import Receipt
from ...verifiers.auditor.audit import read_claims
from ...verifiers.auditor.conversation import AuditFailed, CheckConditions
from ..config.models import DETAILS
from ..config.settings import Settings
from ..config.toml_file import changes_from
from ..engine import model_choice
from ..ledger.masking import scrubber_before_a_run

SHARED_FLAGS = frozenset({"max_cost", "max_tokens", "audit_effort", "env"})
"""They hold for the reader and for the whole boundary, for each by itself."""
SECONDS_OF_RETRIES = 30
MOST_FAILURES_IN_A_ROW = 3


def split_flags(
    name: str, flags: Mapping[str, Any], flag_of: Callable[[str], str]
) -> tuple[Settings, dict[str, Any]]:
    """The settings of the reader `name`, and the flags that are left for the whole boundary.

    Only flags describe a reader, so that no repository's file can choose where reports are sent.
    """
    own: dict[str, Any] = {field: flags[field] for field in SHARED_FLAGS & flags.keys()}
    rest = dict(flags)
    for field in flags.keys() & DETAILS:
        own[field] = [text for text in flags[field] if text.partition("=")[0].strip() == name]
        if name not in flags.get("auditors", ()):
            rest[field] = [text for text in flags[field] if text not in own[field]]
    rest = {field: value for field, value in rest.items() if value}
    if rest.keys() <= {*SHARED_FLAGS, *DETAILS}:
        own, rest = dict(flags), {}
    settings = Settings.model_validate(
        changes_from({**own, "models": [name], "auditors": [name]}, {}, flag_of)
    )
    catalog.check(settings.auditors[0], needs_price=settings.max_cost is not None)
    check_sign_ins(settings.auditors)
    return settings, rest


def budget_of(settings: Settings) -> Budget:
    limits = Limits(tokens=settings.max_tokens, cost=settings.max_cost)
    return Budget(limits.with_the_default_cap() if settings.has_the_default_cap else limits)


class Reader:
    """The auditors of `settings`, with no sandbox. A reading raises no tag, so any maker will do."""

    steps = 0
    conditions = CheckConditions(seconds=0)

    def __init__(self, settings: Settings) -> None:
        self._models = model_choice.auditors((), settings)
        self._scrub = scrubber_before_a_run(settings)
        patience = Patience(without_time_cap=SECONDS_OF_RETRIES)
        self._gateway = Gateway(budget_of(settings), threading.Event(), patience)
        self._failures = 0
        self.context_tokens = self._gateway.context_tokens(self._models[0])

    @property
    def spent(self) -> Usage:
        return self._gateway.budget.spent

    def read(self, text: str) -> Sequence[Statement]:
        """Raises `AuditFailed`."""
        if self._failures >= MOST_FAILURES_IN_A_ROW:
            raise AuditFailed(f"it failed {self._failures} times in a row, and is asked no more")
        try:
            claims = read_claims(self._scrub(text), self)
        except AuditFailed as failure:
            self._failures += 1
            raise AuditFailed(self._scrub(str(failure))) from failure
        self._failures = 0
        return claims

    def ask(self, messages: Sequence[Message], tools: Sequence[Tool], purpose: CallPurpose) -> Reply:
        return self._gateway.ask(self._models, messages, tools, purpose=purpose)

    def look(self, command: str, timeout: float) -> Receipt:
        raise AuditFailed("it asked to run a command")

    def close(self) -> None:
        self._gateway.close()
