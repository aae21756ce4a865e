"""The fold from events to state. A live run, a resume and every view use this one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Literal, assert_never

from ...agents.briefs import Check
from ...agents.models.folding import History
from ...agents.models.records import Usage
from ...agents.prompts import show_receipt
from ...agents.quoting import id_ranges
from ...sandboxes.receipts import Receipt
from ...verifiers.records.requirements import Contract, shown_ids
from ...verifiers.records.verdicts import Claim
from ..config.settings import Settings
from . import events
from .agent import OPENING, Agent, Attempt, Consultation, Request, Share, SpentOn, Turn
from .progress import Milestone, Results

SLEEP = re.compile(r"\b(sleep|wait)\b")
DURATION = re.compile(r"\d+(\.\d+)? ?(ms|s|sec|seconds)\b")
NUMBERED = re.compile(r"\b[acr]\d+\b")

FreshKey = tuple[str, str, str, bool]
"""The environment, the tree, the command, and whether the run is hidden from models."""


class RunState:
    def __init__(self, started: events.RunStarted, at: datetime) -> None:
        self.started = started
        self.started_at = self.last_at = at
        self.settings: Settings = started.settings
        self.environment = started.environment
        self.secrets = started.secrets
        self.ended: events.RunEnded | None = None
        self.tips = [started.submitted.head if started.submitted and self.is_check else started.base]
        """The base, and each commit that the run's branch was put at since."""
        self.leader: Agent | None = None
        """The root whose work is on the branch. Until one attempt is kept, the one that shows most."""
        self.agents: dict[str, Agent] = {}
        self.roots: list[Agent] = []
        """One for each of the run's independent attempts."""
        self.shares: defaultdict[str, Share] = defaultdict(Share)
        """By root."""
        self.chosen: events.Chosen | None = None
        """The latest choice among them."""
        self.choice: Literal["open", "made", "final"] = "open"
        """A resume opens one that is not final."""
        self.receipts: dict[str, Receipt] = {}
        self.fresh_runs: dict[FreshKey, dict[int, Receipt]] = {}
        self.claims: dict[str, Claim] = {}
        """Of every report, the earlier attempts too."""
        self.gone_up: dict[str, list[Claim]] = {}
        """The supported claims of final reports, by their tree."""
        self.retracted: dict[str, events.Retracted] = {}
        """By the id of the contradicted claim, and of each that rests on it."""
        self.answers: dict[str, events.AnswerReceived] = {}
        """By id, oldest first."""
        self.struck: set[str] = set()
        """The ids that the user has struck from the present contract."""
        self.to_add: dict[str, frozenset[str]] = {}
        """The user's own requirements that the contract still lacks, each with the ids that it had then."""
        self.notes: list[str] = []
        self.priced, self.unpriced = Usage(), Usage()
        """What was used by models with a known price, and by the rest."""
        self.spent_on: defaultdict[SpentOn, Usage] = defaultdict(Usage)
        self.in_flight: dict[str, Usage] = {}
        """By agent."""
        self.steps = 0
        self.seconds = 0.0
        self.highest_id: Counter[str] = Counter()

    @classmethod
    def of(cls, entries: Iterable[events.Entry]) -> "RunState":
        first, *rest = entries
        assert isinstance(first.event, events.RunStarted)
        state = cls(first.event, first.at)
        for entry in rest:
            state.apply(entry)
        return state

    @property
    def root(self) -> Agent | None:
        """The one that speaks for the run: that of the attempt that was kept or, until then, that leads."""
        if self.leader and self.choice == "open":
            return self.leader
        return self.agents[self.chosen.agent] if self.chosen else next(iter(self.roots), None)

    @property
    def contenders(self) -> list[Agent]:
        """The roots whose work may yet be kept."""
        return [root for root in self.roots if self.choice != "final" or root is self.root]

    @property
    def kept(self) -> list[Agent]:
        """Every agent but those of the attempts that were set aside."""
        return [agent for agent in self.agents.values() if not self.is_set_aside(agent)]

    def is_set_aside(self, agent: Agent) -> bool:
        return self.choice != "open" and self.root_of(agent) is not self.root

    def root_of(self, agent: Agent) -> Agent:
        return self.agents[agent.root]

    def claims_beside(self, agent: Agent) -> dict[str, Claim]:
        """Those of its own attempt."""
        return {name: one for name, one in self.claims.items() if self.agents[one.agent].root == agent.root}

    @property
    def tip(self) -> str:
        """Where the run's branch belongs."""
        return self.tips[-1]

    @property
    def is_check(self) -> bool:
        """No agent works in it. Its root stands for the author of the commits that it judges."""
        return bool(self.started.submitted and not self.started.failed_check)

    @property
    def usage(self) -> Usage:
        return self.priced + self.unpriced

    def unread_by(self, agent: Agent | None) -> list[events.AnswerReceived]:
        """They are all for the root."""
        if not agent or agent.parent:
            return []
        return [received for name, received in self.answers.items() if name not in agent.answers_read]

    def ancestors(self, agent: Agent) -> Iterator[Agent]:
        while agent.parent:
            agent = self.agents[agent.parent]
            yield agent

    def descendants(self, agent: Agent) -> Iterator[Agent]:
        for child in agent.children:
            yield self.agents[child]
            yield from self.descendants(self.agents[child])

    def is_delivered(self, agent: Agent) -> bool:
        """Whether its parent has read its report, or no one ever will."""
        if self.choice == "final" and self.is_set_aside(agent):
            return True
        return agent.parent is not None and agent.id not in self.agents[agent.parent].awaited

    def standing(self, claim: Claim) -> Claim:
        """The claim with the status that it has now. A merge does not make it false of its own tree."""
        retraction = self.retracted.get(claim.id)
        if not retraction or retraction.after_merge or claim.lowers_tag:
            return claim
        return claim.model_copy(
            update={"status": "contradicted" if retraction.claim == claim.id else "unbacked"}
        )

    def fresh_key(self, tree: str, command: str, hidden: bool = False) -> FreshKey:
        return (self.environment, tree, command, hidden)

    def apply(self, entry: events.Entry) -> None:  # noqa: C901 - one flat case for each event
        event, at = entry.event, entry.at
        if not isinstance(event, events.RunResumed):
            self.seconds += max(0, (at - self.last_at).total_seconds())
        self.last_at = at
        if isinstance(event, events.Replied | events.Noted | events.Reported | events.Judged) and event.agent:
            self.in_flight.pop(event.agent, None)
        match event:
            case events.RunStarted():
                raise ValueError("a run starts once")
            case events.RunResumed():
                self._resume(event)
            case events.RunEnded():
                self._end(event)
            case events.Noted(agent=None):
                self.notes.append(event.text)
            case events.Noted():
                if agent := self.agents.get(event.agent or ""):
                    agent.news = event.text
            case events.AgentStarted():
                self._start(event, at)
            case events.ContractWritten():
                self._settle(event)
            case events.Asked():
                self.in_flight[event.agent] = event.usage
            case events.Replied():
                self._reply(event)
            case events.Told():
                _hear(self.agents[event.agent], event)
            case events.TermsChanged():
                agent = self.agents[event.agent]
                agent.notices.append(event.text)
                agent.new_terms = event.text
            case events.CommandStarted():
                agent = self.agents[event.agent]
                agent.running, agent.running_since = event, at
                self._count(event.receipt)
            case events.Ran():
                self._file(event)
            case events.Gathered():
                self._gather(self.agents[event.agent], event)
            case events.Compacted():
                _compact(self.agents[event.agent], event)
            case events.Reported():
                _await_verdict(self.agents[event.agent], event)
            case events.Judged():
                self._judge(event)
            case events.Retracted():
                self._retract(event)
            case events.AnswerReceived():
                self.answers[event.answer.id] = event
                self.struck.update(event.answer.strike)
                self._strike()
            case events.Answered():
                self._answer(event)
            case events.Compared():
                _compare(self.agents[event.agent], event)
            case events.Chosen():
                self.chosen = event
                self.choice = "final" if self.agents[event.agent].tag == "verified" else "made"
            case _:
                assert_never(event)

    def _count(self, name: str) -> None:
        self.highest_id[name[0]] = max(self.highest_id[name[0]], int(name[1:]))

    def _charge(self, name: str, usage: Usage, on: SpentOn | None = None) -> None:
        """A call that got no answer does not say what it was for, so that is told from the agent's state."""
        if usage.cost is None:
            self.unpriced += usage
        else:
            self.priced += usage
        if agent := self.agents.get(name):
            agent.usage += usage
        on = on or (agent.spends_on if agent else "audits")
        self.spent_on[on] += usage
        if agent and on != "contract":
            self.shares[agent.root].usage += usage
            self.shares[agent.root].cost += usage.cost or 0

    def _charge_calls_in_flight(self) -> None:
        while self.in_flight:
            self._charge(*self.in_flight.popitem())

    def _end(self, event: events.RunEnded) -> None:
        self.ended = event
        self.tips.append(event.commit)
        self.leader = self.leader if event.stopped else self.root
        if event.milestone and self.root:
            self.root.milestones.append(event.milestone)
        self._charge_calls_in_flight()

    def _resume(self, event: events.RunResumed) -> None:
        self._charge_calls_in_flight()
        freed = tuple(glob for glob in event.settings.may_edit if glob not in self.settings.may_edit)
        if event.settings.memory_mb != self.settings.memory_mb:
            self.fresh_runs.clear()  # A check that ran out of memory may have ended like any other.
        self.settings, self.environment, self.ended = event.settings, event.environment, None
        self.secrets = (*self.secrets, *event.secrets)
        if self.choice == "made":
            self.choice = "final" if event.for_an_answer else "open"
        for agent in self.agents.values():
            if self.is_delivered(agent):
                continue
            eased = {"may_edit": agent.brief.may_edit + freed, "known_failing": event.settings.known_failing}
            checks = tuple(Check(command=command) for command in event.settings.checks)
            job = {} if agent.parent else {"checks": checks, "kind": event.settings.kind}
            agent.brief = agent.brief.model_copy(update={**eased, **job})
            _put_under_contract(agent)
            if agent.id in event.rejudge:
                agent.ending = None
                _await_verdict(agent, agent.attempts[-1].reported)
            elif agent.id in event.reopen:
                _reopen(agent)
            elif agent.ending and agent.ending.move == "suspend":
                agent.ending = None
            elif agent.unjudged and agent.unjudged.report.outcome in ("paused", "out_of_budget"):
                agent.attempts.pop()  # It was killed while winding down, for a reason that may be gone.
        if event.settings.kind == "research":
            self.struck.clear()  # The contract goes, and the next gives its ids to other requirements.
        for runs in self.fresh_runs.values():
            for attempt in [attempt for attempt, run in runs.items() if run.ending != "exited"]:
                del runs[attempt]  # The time limit may have been raised.

    def _start(self, event: events.AgentStarted, at: datetime) -> None:
        parent = self.agents[event.parent] if event.parent else None
        if parent:
            parent.children.append(event.agent)
            parent.awaited.append(event.agent)
            parent.commit = event.commit
        self._count(event.agent)
        for demand in event.demands or ():
            self._count(demand.id)
        # A root that is given someone else's commits answers for them, so its base lies before them.
        given = None if parent else self.started.submitted
        self.agents[event.agent] = Agent(
            started=event,
            started_at=at,
            depth=parent.depth + 1 if parent else 0,
            root=parent.root if parent else event.agent,
            brief=event.brief,
            requests=[Request(event.brief.task)],
            model=event.model,
            base=event.commit,
            commit=given.head if given else event.commit,
            tree=given.tree if given else event.tree,
            messages=_opening(event),
            demands=event.demands or (),
            results_tree=event.tree,
        )
        if parent and parent.contract and event.brief.requirements:
            self.agents[event.agent].contract = parent.contract.part(event.brief.requirements)
        _put_under_contract(self.agents[event.agent])
        if not parent:
            self.roots.append(self.agents[event.agent])

    def _reply(self, event: events.Replied) -> None:
        self._charge(event.agent, event.reply.usage, _spent_on(event))
        if not (agent := self.agents.get(event.agent)):
            return  # An earlier release let the auditor write demands before there was a root.
        agent.news = None
        if event.role == "auditor":
            agent.consultation(event.for_contract).replies.append(event.reply)
        elif event.role == "summary":
            agent.notes = event.reply.text
        elif event.role == "discarded":
            self.steps += 1
        elif event.role == "worker":
            self.steps += 1
            self.shares[agent.root].steps += 1
            agent.models_used.add(event.reply.model)
            agent.messages.append(event.reply.message)
            agent.reply, agent.calls = event.reply, list(event.reply.calls)
            if agent.calls:
                agent.reminded_after = None

    def _file(self, event: events.Ran) -> None:
        receipt = event.receipt
        self.receipts[receipt.id] = receipt
        self._count(receipt.id)
        agent = self.agents.get(receipt.agent)
        if receipt.purpose == "work" and agent:
            agent.receipts.append(receipt)
            agent.tree, agent.running = receipt.tree_after, None
            result = (receipt.command, receipt.exit_code, DURATION.sub("", receipt.output), agent.tree)
            agent.turns.append(
                Turn(hash(result), bool(SLEEP.search(receipt.command)), receipt.background > 0)
            )
            agent.tell(show_receipt(receipt, agent.started.output_shown))
        elif receipt.purpose == "audit":
            if agent:
                agent.consultation(event.for_contract).receipts.append(receipt)
        elif receipt.purpose != "lookup" and receipt.ending != "sandbox_lost":
            key = self.fresh_key(receipt.tree_before, receipt.command, receipt.purpose == "hidden")
            self.fresh_runs.setdefault(key, {})[event.attempt] = receipt

    def _judge(self, event: events.Judged) -> None:
        agent, verdict = self.agents[event.agent], event.verdict
        is_free = agent.makes_progress(verdict)
        agent.attempts[-1].judged = event
        for claim in verdict.claims:
            self.claims[claim.id] = claim
            self._count(claim.id)
            if event.move == "pass_up" and claim.status == "supported":
                self.gone_up.setdefault(claim.tree, []).append(claim)
        for tried in verdict.demands:
            self._count(tried.demand.id)
        self._take_stock(agent, event)
        agent.withdrawn |= {tried.demand.id for tried in verdict.demands if tried.status == "withdrawn"}
        if verdict.demands and agent.attempts[-1].reported.report.outcome == "done":
            standing = (tried for tried in verdict.demands if tried.status in ("held", "failed"))
            agent.demands = tuple(tried.demand for tried in standing)
        if event.move == "object":
            agent.objections += not is_free
            agent.reminded_after = agent.reminded_on = None
            agent.answer_report(event.message)
        elif event.move == "escalate":
            agent.model = event.next_model or agent.model
            told = (agent.new_terms, *agent.answers, agent.contract_told, event.message)
            agent.messages = _opening(agent.started, *told)
            agent.reply, agent.calls = None, []
            agent.start_afresh()
        else:
            agent.ending = event

    def _take_stock(self, agent: Agent, event: events.Judged) -> None:
        verdict, tree = event.verdict, event.verdict.tree
        if verdict.requirements:
            _note_results(agent, verdict.requirements, tree)
            agent.given_up = verdict.given_up
        if event.milestone:
            self._reach(
                agent,
                Milestone(commit=event.milestone, tree=tree, results=verdict.requirements, reported=True),
            )
        elif verdict.red and not verdict.accepted:  # The user has added a check since, say.
            agent.milestones = [one for one in agent.milestones if not (one.reported and one.tree == tree)]

    def _gather(self, agent: Agent, event: events.Gathered) -> None:
        agent.handovers += event.handovers
        agent.commit, agent.tree, agent.awaited = event.commit, event.handovers[-1].tree, []
        if event.requirements:
            _note_results(agent, event.requirements, agent.tree)
        if event.is_a_milestone:
            self._reach(agent, Milestone(commit=event.commit, tree=agent.tree, results=event.requirements))
        agent.turns.append(Turn(hash((agent.calls[0].arguments, NUMBERED.sub("", event.text), agent.tree))))
        agent.tell(event.text)

    def _reach(self, root: Agent, milestone: Milestone) -> None:
        root.milestones.append(milestone)
        if root.tree == milestone.tree and not root.awaited:
            root.commit = milestone.commit  # Its next commit goes on top.
        if (
            not self.leader
            or self.leader is root
            or len(self.contenders) == 1
            or _shown_by(root) > _shown_by(self.leader)
        ):
            self.leader = root
            self.tips.append(milestone.commit)

    def _settle(self, event: events.ContractWritten) -> None:
        for root in self.contenders:
            _bind(root, event)
        self._strike()  # The user may have struck one while the auditor wrote.
        if not event.contract.pending:
            self.to_add = {}

    def _strike(self) -> None:
        for agent in self.agents.values() if self.struck else ():
            if agent.contract and (its := self.struck & agent.requirements.keys()):
                agent.contract = agent.contract.without(its, "struck")
                if agent.parent and not self.is_delivered(agent):
                    agent.notices.append(
                        f"The user has struck {id_ranges(its)}, which you need no longer meet."
                    )

    def _answer(self, event: events.Answered) -> None:
        agent, received = self.agents[event.agent], self.answers.get(event.answer or "")
        if not received:
            _extend_contract(agent, event.text, event)
        elif all(event.answer not in other.answers_read for other in self.roots):
            so_far = agent.contract.requirements if agent.contract else ()
            self.to_add |= dict.fromkeys(received.answer.add, frozenset(one.id for one in so_far))
            for root in self.contenders:
                _extend_contract(root, received.answer.words, event)
        agent.answers_read |= {received.answer.id} if received else set[str]()
        _answer(agent, event, starts_a_turn=not received or received.starts != "nothing")

    def _retract(self, event: events.Retracted) -> None:
        fallen = (event.claim, *event.dependents)
        for claim in fallen:
            self.retracted.setdefault(claim, event)
        owners = [self.agents[self.claims[claim].agent] for claim in fallen]
        readers = {agent.id for owner in owners for agent in (owner, *self.ancestors(owner))}
        for agent in self.agents.values():
            was_handed_it = any(premise.claim in fallen for premise in agent.brief.premises)
            if (agent.id in readers or was_handed_it) and not self.is_delivered(agent):
                agent.notices.append(f"[RETRACTED] {', '.join(fallen)}: {event.reason}")


def _spent_on(event: events.Replied) -> SpentOn | None:
    if event.role == "auditor":
        return "contract" if event.for_contract else "audits"
    return None if event.role == "unanswered" else "work"


def _opening(started: events.AgentStarted, *more: str) -> History:
    opening = "\n\n".join(filter(None, (started.opening, *more)))
    return History([{"role": "system", "content": started.system}, {"role": "user", "content": opening}])


def _put_under_contract(agent: Agent) -> None:
    """Research needs none, and a resume may change the kind of job."""
    if agent.started.under_contract and agent.brief.kind != "research":
        agent.contract = agent.contract or Contract(pending=(agent.brief.task,))
    elif not agent.parent:
        agent.contract = None


def _bind(agent: Agent, event: events.ContractWritten) -> None:
    is_its_own = event.agent == agent.id
    agent.contract = event.contract if is_its_own else _with_own_repairs(event.contract, agent.contract)
    agent.news = None
    if not event.interrupted:
        agent.contracting = Consultation()
    if not event.contract.pending:
        agent.auditing = Consultation()  # An audit that began without the contract is of no use.
    if len(agent.messages) == OPENING and not agent.attempts:
        agent.messages = _opening(agent.started, event.message)
    elif event.message and event.message != agent.contract_told:
        agent.notices.append(event.message)
    agent.contract_told = event.message


def _with_own_repairs(shared: Contract, own: Contract | None) -> Contract:
    """All attempts have one contract, but a repair was made for one piece of work."""
    mine = {one.id: one for one in own.requirements} if own else {}
    requirements = tuple(
        mine[one.id] if one.id in mine and (one.repairs or mine[one.id].repairs) else one
        for one in shared.requirements
    )
    return shared.model_copy(update={"requirements": requirements})


def _compare(root: Agent, event: events.Compared) -> None:
    root.ending = None
    _await_verdict(root, root.attempts[-1].reported)
    root.attempts[-1].compared = event


def _hear(agent: Agent, event: events.Told) -> None:
    if event.why == "reminder":
        agent.reminded_after = agent.reply.text if agent.reply else ""
        agent.reminded_on = agent.tree
    elif event.why == "circling":
        agent.warned_at = len(agent.turns)
    elif event.why == "notice":
        agent.notices.pop(0)
    elif event.why != "limits":
        agent.turns.append(Turn(hash(event.text)))
    agent.tell(event.text)


def _shown_by(root: Agent | None) -> int:
    return len(shown_ids(root.best)) if root else 0


def _note_results(agent: Agent, results: Results, tree: str) -> None:
    agent.contract = agent.contract and agent.contract.with_repairs(results)
    agent.results, agent.results_tree = results, tree


def _compact(agent: Agent, event: events.Compacted) -> None:
    agent.messages[OPENING : len(agent.messages) - event.kept] = [{"role": "user", "content": event.digest}]
    agent.notes = None


def _await_verdict(agent: Agent, reported: events.Reported) -> None:
    agent.attempts.append(Attempt(reported))
    agent.auditing = Consultation()


def _extend_contract(agent: Agent, words: str, event: events.Answered) -> None:
    if agent.contract and words:
        agent.contract = agent.contract.extended(words, is_follow_up=bool(event.follow_up))
        agent.contracting = Consultation()


def _answer(agent: Agent, event: events.Answered, *, starts_a_turn: bool) -> None:
    if event.follow_up:
        tried = agent.verdict.demands if agent.verdict else ()
        agent.brief = event.follow_up
        agent.demands = agent.earlier_demands = tuple(one.demand for one in tried if one.status == "held")
    else:
        task = f"{agent.brief.task}\n\nThe user then added:\n{event.text}"
        agent.brief = agent.brief.model_copy(update={"task": task})
        agent.earlier_demands = agent.demands
    if event.follow_up and agent.verdict and agent.verdict.accepted:
        agent.base = agent.commit = agent.attempts[-1].commit
        if agent.milestones:  # The new job is measured from its base, even if that was not the best.
            agent.milestones.append(
                Milestone(commit=agent.base, tree=agent.verdict.tree, results=agent.verdict.requirements)
            )
    if starts_a_turn:
        request = Request(event.text, bool(event.follow_up), len(agent.attempts), len(agent.children))
        agent.requests.append(request)
    else:
        agent.requests[-1] = replace(agent.requests[-1], text=f"{agent.requests[-1].text}\n\n{event.text}")
    agent.answers.append(event.message)
    agent.notices.append(event.message)
    _reopen(agent)


def _reopen(agent: Agent) -> None:
    if agent.ending:
        agent.answer_report(agent.ending.message)
    agent.ending = None
    agent.start_afresh()
