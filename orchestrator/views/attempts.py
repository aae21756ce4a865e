"""How each of a run's attempts came out."""

from rich.text import Text

from ...agents.briefs import Outcome
from ...sandboxes.git.sizes import Size
from ...sandboxes.record import Record
from ...verifiers.records.requirements import shown_ids
from ...verifiers.records.verdicts import Tag
from ..ledger.agent import Agent
from ..ledger.masking import Mask
from ..ledger.state import RunState
from .terminal import LABEL, QUIET, columns, cost_text, line_of, tokens_text


class AttemptResult(Record):
    agent: str
    """The id of its root."""
    model: str
    kept: bool
    tag: Tag
    outcome: Outcome
    accepted: bool
    shown: int
    requirements: int
    size: Size | None
    """None until the attempts have been compared."""
    tokens: int
    cost: float | None
    """With its children and its audits, and without the contract, which all share."""
    ref: str

    @property
    def state_text(self) -> str:
        words = self.tag if self.outcome == "done" else self.outcome.replace("_", " ")
        is_refused = self.size and self.size.files and not self.accepted and self.tag != "verified"
        return f"{words}, work refused" if is_refused else words

    @property
    def figures(self) -> list[str]:
        count = f"{self.shown} of {self.requirements} shown" if self.requirements else ""
        size = f"+{self.size.lines_added:,} -{self.size.lines_removed:,}" if self.size else ""
        return [count, size, cost_text(self.cost) if self.cost else f"{tokens_text(self.tokens)} tokens"]


def attempts_of(state: RunState) -> tuple[AttemptResult, ...]:
    """As they stood at the choice, whatever the one that was kept has done since. Empty if there is one."""
    return tuple(_attempt(root, state) for root in state.roots) if len(state.roots) > 1 else ()


def attempt_lines(state: RunState, width: int, scrub: Mask) -> list[Text]:
    if not (attempts := attempts_of(state)):
        return []
    rows = [
        (
            Text(f"{'kept' if one.kept else '':4} {one.agent}", "bold"),
            line_of(one.model, scrub),
            one.state_text,
            *one.figures,
        )
        for one in attempts
    ]
    refs = f"{attempts[0].ref.rpartition('/')[0]}/{{{','.join(one.agent for one in attempts)}}}"
    head = Text.assemble((f"{'Attempts':{LABEL}}", "bold"), (refs, QUIET))
    return [head, *columns(rows, width, elastic=1, right=2), Text()]


def _attempt(root: Agent, state: RunState) -> AttemptResult:
    standings = state.chosen.standings if state.chosen and state.choice != "open" else ()
    then = next((one for one in standings if one.agent == root.id), None)
    verdict, usage = root.verdict, state.shares[root.id].usage
    return AttemptResult(
        agent=root.id,
        model=root.model,
        kept=bool(then and root is state.root),
        tag=then.tag if then else root.tag,
        outcome=then.outcome if then else root.outcome,
        accepted=then.accepted if then else bool(verdict and verdict.accepted),
        shown=then.shown if then else len(shown_ids(root.best)),
        requirements=then.requirements if then else len(root.requirements),
        size=then.size if then else None,
        tokens=usage.tokens,
        cost=usage.cost,
        ref=f"refs/countersign/{state.started.run}/{root.id}",
    )
