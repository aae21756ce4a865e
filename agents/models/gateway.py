"""Every model call goes through here: metered, retried, and handed to a fallback when it must be."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from ...sandboxes.refusal import Refusal
from . import catalog
from .budget import Budget
from .call import Request, send
from .faults import Fault, is_overflow
from .records import ContextOverflow, Message, Model, ModelFailure, OutOfBudget, Reply, Stopped, Tool, Usage
from .retries import Patience, Retries
from .subscriptions import Cli, cli_of
from .subscriptions.conversations import Conversations
from .tokens import estimate_tokens

__all__ = ["Gateway", "estimate_tokens"]

LONGEST_REPLY = 32_000
ASSUMED_REPLY = 8_192
"""For a model whose own limit is unknown. It is halved when the provider objects."""
SHORTEST_LIMIT = 512
POLL_SECONDS = 0.1


class Gateway:
    """One for a whole run. Any thread may ask."""

    def __init__(self, budget: Budget, stop: threading.Event, patience: Patience | None = None) -> None:
        self.budget = budget
        self._stop = stop
        self._patience = patience or Patience()
        self._resting: dict[Model, float] = {}
        self._answered: set[str] = set()
        self._without_tools: set[Model] = set()
        self._reply_limits: dict[Model, int] = {}
        self._conversations = Conversations()

    def context_tokens(self, model: Model) -> int | None:
        return model.context_tokens or catalog.profile(model).context_tokens

    def ask(
        self,
        models: Sequence[Model],
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        *,
        audit: bool = False,
        on_wait: Callable[[str], None] = lambda _: None,
    ) -> Reply:
        """Ask `models[0]`, or failing that the others.

        Raises only `ContextOverflow`, `OutOfBudget`, `ModelFailure` and `Stopped`.
        """
        retries = Retries(models, self._patience, self._resting)
        started = time.monotonic()
        deadline = started + self._seconds_to_wait(audit)
        while choice := retries.next(time.monotonic()):
            model, ready_at = choice
            if (wait := ready_at - time.monotonic()) > 0:
                if ready_at > deadline:
                    minutes = (ready_at - started) / 60
                    raise ModelFailure(f"{retries.account} (no answer within {minutes:.0f} minutes)")
                on_wait(f"{retries.account}; trying {model.name} in {wait:.0f} s")
                self._sleep_until(ready_at, audit)
            try:
                catalog.check(model, needs_price=False)
            except Refusal as refusal:
                retries.failed(model, Fault("fatal", str(refusal)), time.monotonic(), ever_answered=False)
                continue
            if cli := cli_of(model):
                outcome = self._ask_cli(cli, model, messages, tools, audit)
            else:
                outcome = self._ask_one(model, messages, tools, audit)
            place = catalog.address(model) or catalog.profile(model).route
            if isinstance(outcome, Reply) or outcome.status:
                self._answered.add(place)
            if isinstance(outcome, Reply):
                self._resting.pop(model, None)
                return outcome
            retries.failed(model, outcome, time.monotonic(), ever_answered=place in self._answered)
        raise ModelFailure(retries.account or "No model was given.")

    def end(self, messages: Sequence[Message]) -> None:
        """Nothing will be added to this conversation, so a CLI that holds it can go."""
        self._conversations.end(messages)

    def close(self) -> None:
        self._conversations.close()

    def _ask_cli(
        self, cli: type[Cli], model: Model, messages: Sequence[Message], tools: Sequence[Tool], audit: bool
    ) -> Reply | Fault:
        def priced(usage: Usage) -> Usage:
            cost = known.price.of(usage.input_tokens, usage.output_tokens) if known.price else usage.cost
            return usage.model_copy(update={"cost": cost})

        def raise_if_over() -> None:
            self._raise_if_over(out_of_time=not audit and self.budget.seconds_left == 0)

        known, size = catalog.profile(model), estimate_tokens(messages, tools)
        hold = self.budget.hold(size, ASSUMED_REPLY, known.highest_price, audit=audit, stop=self._stop)
        used, answered = Usage(), False
        try:
            with self._conversations.taking(cli, model, messages, tools) as conversation:
                outcome = conversation.ask(messages, tools, raise_if_over)
                answered = isinstance(outcome, Reply)
                used = priced(outcome.usage if isinstance(outcome, Reply) else conversation.take_usage())
        except (OSError, Refusal) as error:
            outcome = Fault("garbled", f"it cannot be started: {error}")
        finally:
            self.budget.settle(hold, used, answered=answered)
        if isinstance(outcome, Reply):
            return outcome.model_copy(update={"usage": used})
        if outcome.kind == "overflow":
            raise ContextOverflow(f"{model.name}: {outcome.text}")
        return outcome

    def _ask_one(
        self, model: Model, messages: Sequence[Message], tools: Sequence[Tool], audit: bool
    ) -> Reply | Fault:
        """Ask again at once for as long as the provider's objection says how to."""
        longest = self._reply_limits.get(model, LONGEST_REPLY)
        while True:
            native = model.native_tools and model not in self._without_tools
            request = Request.of(model, messages, tools, native)
            longest = min(longest, _longest_reply(request))
            outcome = self._metered(request, longest, messages, audit)
            if isinstance(outcome, Reply):
                return outcome
            if (outcome.kind, outcome.status) == ("fatal", 400) and request.input_tokens > (
                self.context_tokens(model) or inf
            ):
                outcome = replace(outcome, kind="overflow")
            if outcome.kind not in ("no_tools", "long_reply", "overflow"):
                return outcome
            if outcome.kind == "no_tools" and native and tools:
                self._without_tools.add(model)
            elif outcome.kind == "long_reply" and self.budget.caps_replies and longest > SHORTEST_LIMIT:
                longest //= 2
                if not is_overflow(outcome.text):
                    self._reply_limits[model] = longest
            elif outcome.kind == "overflow" or is_overflow(outcome.text):
                raise ContextOverflow(f"{model.name}: {outcome.text}")
            else:
                return replace(outcome, kind="fatal")

    def _metered(self, request: Request, longest: int, past: Sequence[Message], audit: bool) -> Reply | Fault:
        price = catalog.profile(request.model).highest_price
        hold = self.budget.hold(request.input_tokens, longest, price, audit=audit, stop=self._stop)
        max_tokens = hold.reply_tokens if self.budget.caps_replies else None
        # A request cannot be interrupted, so it runs on a thread that can be left behind.
        done: queue.SimpleQueue[Reply | Fault] = queue.SimpleQueue()
        outcome: Reply | Fault | None = None
        try:
            threading.Thread(target=lambda: done.put(send(request, max_tokens, past)), daemon=True).start()
            while outcome is None:
                with suppress(queue.Empty):
                    outcome = done.get(timeout=POLL_SECONDS)
                if outcome is None:
                    self._raise_if_over(out_of_time=not audit and self.budget.seconds_left == 0)
            return outcome
        finally:
            self.budget.settle(hold, _used(request, outcome), answered=isinstance(outcome, Reply))

    def _seconds_to_wait(self, audit: bool) -> float:
        left = self.budget.seconds_left
        if left is None:
            return self._patience.without_time_cap
        # A worker's wait is ended by the budget, with the right reason.
        return left + self._patience.audit_overtime if audit else inf

    def _sleep_until(self, moment: float, audit: bool) -> None:
        while (left := moment - time.monotonic()) > 0:
            self._stop.wait(min(left, POLL_SECONDS))
            self._raise_if_over(out_of_time=not audit and self.budget.exhausted is not None)

    def _raise_if_over(self, out_of_time: bool) -> None:
        if self._stop.is_set():
            raise Stopped
        if out_of_time:
            raise OutOfBudget(self.budget.exhausted)


def _longest_reply(request: Request) -> int:
    known = catalog.profile(request.model)
    longest = known.reply_tokens or ASSUMED_REPLY
    if known.context_tokens is None:
        return longest
    return min(longest, max(known.context_tokens - request.input_tokens, SHORTEST_LIMIT))


def _used(request: Request, outcome: Reply | Fault | None) -> Usage:
    if isinstance(outcome, Reply):
        return outcome.usage
    # A provider bills a request that it read, even if no one stayed for the answer.
    return request.usage(0) if outcome is None or outcome.kind == "timeout" else Usage()
