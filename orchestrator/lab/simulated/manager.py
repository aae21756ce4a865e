"""Every agent above the leaves. It hands the work out, believes what it reads, and writes no code."""

from ....agents.models.records import Message, Model
from ....agents.models.scripted import calls
from ....verifiers.claims.quotes import quotes
from ..edges import is_green
from ..experiment import SIMULATED
from .script_input import ScriptInput

MANAGER = Model(name=f"{SIMULATED}manager", makers=("simulated manager",))


def manage(given: ScriptInput) -> Message:
    job, tree = given.job, given.tree
    if waiting := tree.children(job.seat)[len(job.children) :]:
        seat = waiting[0]
        order = {"task": tree.assignment(seat, job.turn), "checks": tree.checks(seat)}
        texts = [need.text for need in tree.needs(seat)]
        if ids := [one.id for one in given.contract.requirements if any(quotes(t, one.text) for t in texts)]:
            order["requirements"] = tuple(ids)
        return calls(
            "delegate", {"tasks": [order if tree.is_leaf(seat) else order | {"model": MANAGER.name}]}
        )
    policy = given.cell.policy
    behind = [child.agent for child in job.children if not (child.ending and is_green(child.ending, policy))]
    if behind or len(job.takes) > 1:
        cause = f"I cannot vouch for {', '.join(behind)}." if behind else "I cannot meet the objection."
        return calls("report", {"summary": cause, "outcome": "gave_up"})
    return calls("report", {"summary": f"The task is done{' in each copy' * tree.has_copies}."})
