"""Every model call goes through here: metered, retried, and handed to a fallback when it must be."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf

from ...sandboxes.refusal import Refusal
from . import catalog, history
from .budget import Budget, Hold, Left
from .call import SHORTEST_ANSWER, Request, send
from .faults import Fault, is_overflow
from .manner import Manner
from .records import (
    CallPurpose,
    ContextOverflow,
    Message,
    Model,
    ModelFailure,
    OutOfBudget,
    Reply,
    Stopped,
    Tool,
    Usage,
)
from .retries import Patience, Retries
from .subscriptions import Cli, cli_of
from .subscriptions.conversations import Conversations
from .tokens import estimate_tokens
from .truncation import Capacity, Count, trial_length, trial_prompt

__all__ = ["Gateway", "estimate_tokens"]

CLI_REPLY = 8_192
"""The tokens that are set aside for a CLI's reply, which cannot be limited."""
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Listener:
    """Hears what happens on the way to a reply."""

    sending: Callable[[Usage], None] = lambda _: None
    """What a request will have cost even if no one stays for its answer."""
    unanswered: Callable[[Model, Usage], None] = lambda _, __: None
    """What a request has cost that brought no reply to use."""
    adapted: Callable[[str], None] = lambda _: None
    """That a model is not used as the user would expect. The same words may come again."""
    agent: str = ""
    """For whom the question is asked."""


@dataclass(frozen=True)
class _Question:
    messages: Sequence[Message]
    tools: Sequence[Tool]
    audit: bool
    listener: Listener


class Gateway:
    """One for a whole run. Any thread may ask."""

    def __init__(self, budget: Budget, stop: threading.Event, patience: Patience | None = None) -> None:
        self.budget = budget
        self._stop = stop
        self._patience = patience or Patience()
        self._resting: dict[Model, float] = {}
        self._answered: set[str] = set()
        self._manners: dict[Model, Manner] = {}
        self._capacities: dict[str, Capacity] = {}
        self._counts: dict[int, Count] = {}
        """For each conversation, of its longest prompt whose count kept up."""
        self._conversations = Conversations()

    @property
    def left(self) -> Left:
        """What agents are told of the budget."""
        return self.budget.left

    def context_tokens(self, model: Model) -> int | None:
        return self._capacity(model).limit or model.context_tokens or catalog.profile(model).context_tokens

    def ask(
        self,
        models: Sequence[Model],
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        *,
        purpose: CallPurpose = "work",
        on_wait: Callable[[str], None] = lambda _: None,
        listener: Listener = Listener(),
    ) -> Reply:
        """Ask `models[0]`, or failing that the others.

        Raises only `ContextOverflow`, `OutOfBudget`, `ModelFailure` and `Stopped`.
        """
        audit, refusers = purpose != "work", history.refusers(messages)
        retries = Retries(
            sorted(models, key=lambda each: each.name in refusers), self._patience, self._resting
        )
        question = _Question(messages, tools, audit, listener)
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
            cli = cli_of(model)
            outcome = self._ask_cli(cli, model, question) if cli else self._ask_api(model, question)
            place = catalog.address(model) or catalog.profile(model).route
            if isinstance(outcome, Reply) or outcome.status:
                self._answered.add(place)
            if isinstance(outcome, Reply):
                self._resting.pop(model, None)
                return history.after_refusals(outcome, retries.refusers)
            if outcome.kind == "overflow":
                raise ContextOverflow(f"{model.name}: {outcome.text}")
            retries.failed(model, outcome, time.monotonic(), ever_answered=place in self._answered)
        cure = "; name another model with --fallback" if retries.refusers else ""
        raise ModelFailure(f"{retries.account}{cure}" or "No model was given.")

    def end(self, messages: Sequence[Message]) -> None:
        """Nothing will be added to this conversation, so a CLI that holds it can go."""
        self._conversations.end(messages)

    def close(self) -> None:
        self._conversations.close()

    def _ask_cli(self, cli: type[Cli], model: Model, question: _Question) -> Reply | Fault:
        def priced(usage: Usage) -> Usage:
            counts = usage.input_tokens, usage.output_tokens, usage.cached_tokens
            return usage.model_copy(update={"cost": known.price.of(*counts)}) if known.price else usage

        messages, tools, audit = question.messages, question.tools, question.audit
        known, size = catalog.profile(model), estimate_tokens(messages, tools)
        hold = self.budget.hold(size, CLI_REPLY, known.highest_price, audit=audit, stop=self._stop)
        used, answered = Usage(), False
        try:
            question.listener.sending(priced(Usage(input_tokens=size, cost=None)))
            with self._conversations.taking(cli, model, messages, tools) as conversation:
                outcome = conversation.ask(messages, tools, lambda: self._raise_if_late(audit))
                answered = isinstance(outcome, Reply)
                used = priced(outcome.usage if isinstance(outcome, Reply) else conversation.take_usage())
        except (OSError, Refusal) as error:
            outcome = Fault("garbled", f"it cannot be started: {error}")
        finally:
            self._settle(hold, model, question, used, answered)
        return outcome.model_copy(update={"usage": used}) if isinstance(outcome, Reply) else outcome

    def _ask_api(self, model: Model, question: _Question) -> Reply | Fault:
        """Ask again at once for as long as there is another way to. The way that works is kept."""
        known = catalog.profile(model)
        manner = first = self._manners.get(model) or Manner.usual(model, known)
        is_cramped = False
        while True:
            request = Request.of(model, manner, question.messages, question.tools)
            too_long = request.input_tokens > (known.context_tokens or inf)
            if too_long and known.route in catalog.OLLAMA_ROUTES:
                return Fault("overflow", "Ollama would drop the start of the history; raise --context")
            if overflow := self._past_the_limit(request):
                return overflow
            outcome = self._metered(request, question, request.longest_reply)
            if isinstance(outcome, Reply):
                if manner != first and not is_cramped:
                    self._manners[model] = manner
                if model.effort and manner.effort != model.effort:
                    question.listener.adapted(_effort_lowered(model, manner))
                return self._if_read_whole(outcome, request, question)
            if too_long and (outcome.kind, outcome.status) == ("fatal", 400):
                return replace(outcome, kind="overflow")
            # A limit that comes of this one history's length says nothing of the model.
            is_cramped = is_overflow(outcome.text)
            if another := manner.after(outcome, sent_reasoning=request.has_reasoning):
                manner = another
            elif outcome.kind in ("no_tools", "long_reply"):
                return replace(outcome, kind="overflow" if is_cramped else "fatal")
            else:
                return outcome

    def _capacity(self, model: Model) -> Capacity:
        return self._capacities.get(model.name, Capacity())

    def _past_the_limit(self, request: Request) -> Fault | None:
        limit = self._capacity(request.model).limit
        return Fault("overflow", _cuts_at(limit)) if limit and request.input_tokens > limit else None

    def _if_read_whole(self, reply: Reply, request: Request, question: _Question) -> Reply | Fault:
        """A hosted provider rejects what is too long. A server of the user's own may cut it instead."""
        model, count = request.model, Count(request.input_tokens, reply.usage.input_tokens)
        if not (catalog.address(model) or catalog.is_local(model)):
            return reply
        conversation = hash((model.name, *(str(message.get("content")) for message in question.messages[:2])))
        earlier, is_used = self._counts.get(conversation, Count()), False
        try:
            if self._capacity(model).doubts(count, earlier):
                self._measure(request, question)
            if count.keeps_up_with(earlier):
                self._counts[conversation] = count
            overflow = self._past_the_limit(request)
            is_used = overflow is None
            return overflow or reply
        finally:
            if not is_used:
                question.listener.unanswered(model, reply.usage)

    def _measure(self, doubted: Request, question: _Question) -> None:
        model = doubted.model
        words = trial_length(doubted.input_tokens, catalog.profile(model).context_tokens)
        request = Request.of(model, doubted.manner, trial_prompt(words), ())
        outcome = self._metered(request, question, SHORTEST_ANSWER, is_a_trial=True)
        capacity = self._capacity(model)
        if isinstance(outcome, Reply):
            capacity = capacity.after_a_trial(words, outcome.usage.input_tokens)
        elif outcome.kind == "overflow":
            capacity = replace(capacity, proven=inf)  # It says so when a prompt is too long.
        self._capacities[model.name] = replace(
            capacity, proven=max(capacity.proven, doubted.input_tokens * 1.25)
        )
        if capacity.limit:
            question.listener.adapted(f"{model.name}: {_cuts_at(capacity.limit)}.")

    def _metered(
        self, request: Request, question: _Question, reply_tokens: int, *, is_a_trial: bool = False
    ) -> Reply | Fault:
        price, audit = catalog.profile(request.model).highest_price, question.audit
        hold = self.budget.hold(request.input_tokens, reply_tokens, price, audit=audit, stop=self._stop)
        # A request cannot be interrupted, so it runs on a thread that can be left behind.
        done: queue.SimpleQueue[Reply | Fault] = queue.SimpleQueue()
        outcome: Reply | Fault | None = None
        try:
            question.listener.sending(request.unanswered())
            threading.Thread(
                target=lambda: done.put(send(request, hold.reply_tokens, question.messages)), daemon=True
            ).start()
            while outcome is None:
                with suppress(queue.Empty):
                    outcome = done.get(timeout=POLL_SECONDS)
                if outcome is None:
                    self._raise_if_late(audit)
            return outcome
        finally:
            used = request.unanswered() if outcome is None else outcome.usage or Usage()
            self._settle(hold, request.model, question, used, isinstance(outcome, Reply) and not is_a_trial)

    def _settle(self, hold: Hold, model: Model, question: _Question, used: Usage, answered: bool) -> None:
        self.budget.settle(hold, used, answered=answered)
        if used.tokens and not answered:
            question.listener.unanswered(model, used)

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

    def _raise_if_late(self, audit: bool) -> None:
        self._raise_if_over(out_of_time=not audit and self.budget.seconds_left == 0)

    def _raise_if_over(self, out_of_time: bool) -> None:
        if self._stop.is_set():
            raise Stopped
        if out_of_time:
            raise OutOfBudget(self.budget.exhausted)


def _cuts_at(limit: int) -> str:
    return (
        f"its server drops all but about {limit:,} tokens of a prompt, so it is sent no more; "
        "give the server a larger context, or name a model of Ollama's as ollama_chat/NAME"
    )


def _effort_lowered(model: Model, manner: Manner) -> str:
    instead = "its provider's default" if manner.effort == "default" else manner.effort
    return f"{model.name} does not take the effort {model.effort}, and worked at {instead}."
