"""The agent's graph. Every agent runs this one, and its only way out is through the boundary.

The graph keeps no state and no checkpoints. Each node records what it did in the ledger, and each edge is
chosen from the state that is folded from it. A resume therefore enters where the agent stopped.
"""

from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from typing import TypedDict

from langgraph.graph import END, START, StateGraph  # pyright: ignore[reportMissingTypeStubs]

from ....agents.models.records import ModelFailure, OutOfBudget
from ....agents.tools import BadCall
from ....sandboxes.protocol import SandboxError
from ....verifiers.graphs import Graph, run_graph
from ...ledger.events import Told
from ..run import ENDS_THE_RUN, Run
from .act import act
from .context import AgentContext
from .contracting import settle_contract
from .judging import judge_report
from .think import think


class State(TypedDict):
    context: AgentContext


@cache
def agent_graph() -> Graph:
    graph: Graph = StateGraph(State)
    graph.add_node("contract", _contract)
    graph.add_node("think", partial(_guarded, think))
    graph.add_node("act", partial(_guarded, partial(act, run_agent=run_agent)))
    graph.add_node("boundary", _boundary)
    where_it_was = {"brief": "think", "at a call": "act", "at a report": "boundary"}
    graph.add_conditional_edges(START, enter_at, {"task or follow-up": "contract", **where_it_was})
    graph.add_conditional_edges("contract", go_on_at, where_it_was)
    graph.add_conditional_edges(
        "think", after_thinking, {"reply": "act", "answer from the user": "contract", "cut short": "boundary"}
    )
    graph.add_conditional_edges(
        "act",
        after_acting,
        {
            "receipt or tagged reports": "think",
            "next call": "act",
            "report": "boundary",
            "done, with no contract yet": "contract",
        },
    )
    graph.add_conditional_edges("boundary", after_verdict, {"objection": "think", "tagged report": END})
    return graph.compile(checkpointer=False)


def run_agent(run: Run, name: str) -> None:
    with run.slots, closing(AgentContext(run, run.state.agents[name])) as context:
        run.backend.expect()
        run_graph(agent_graph(), {"context": context})


def enter_at(state: State) -> str:
    return "task or follow-up" if state["context"].agent.awaits_contract else go_on_at(state)


def go_on_at(state: State) -> str:
    agent = state["context"].agent
    if agent.unjudged:
        return "at a report"
    return "at a call" if agent.reply else "brief"


def after_thinking(state: State) -> str:
    agent = state["context"].agent
    return "cut short" if agent.unjudged else "reply" if agent.reply else "answer from the user"


def after_acting(state: State) -> str:
    agent = state["context"].agent
    if agent.unjudged:
        is_done = agent.unjudged.report.outcome == "done"
        return "done, with no contract yet" if is_done and agent.awaits_contract else "report"
    return "next call" if agent.reply else "receipt or tagged reports"


def after_verdict(state: State) -> str:
    return "tagged report" if state["context"].agent.ending else "objection"


def _contract(state: State) -> None:
    """All attempts have one contract. It is written once, in the name of the first."""
    run = state["context"].run
    with run.contracting:
        if state["context"].agent.awaits_contract and run.settings.auditors:  # A check may have none.
            settle_contract(run, run.state.contenders[0])


def _boundary(state: State) -> None:
    judge_report(state["context"])


def _guarded(node: Callable[[AgentContext], None], state: State) -> None:
    """Whatever keeps an agent from going on becomes a report, so that it too meets the boundary."""
    context = state["context"]
    try:
        node(context)
    except BadCall as mistake:
        context.run.journal.record(Told(agent=context.agent.id, text=str(mistake), why="bad_call"))
    except ModelFailure as failure:
        context.cut_short("failed", str(failure))
    except OutOfBudget as cap:
        context.cut_short(*context.run.wind_down("out_of_budget", str(cap)))
    except SandboxError as error:
        context.cut_short(*context.run.wind_down("paused", f"The sandboxes are out of reach: {error}"))
    except ENDS_THE_RUN:
        raise
    except Exception as bug:
        context.cut_short("failed", f"Countersign failed, through no fault of the agent's: {bug!r}")
