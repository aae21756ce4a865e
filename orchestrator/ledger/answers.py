"""Who gets an answer of the user's, and what they are told. Nothing here does I/O."""

from collections.abc import Sequence

from ...agents.quoting import one_line, some
from ...sandboxes.refusal import Refusal
from ...verifiers.records.requirements import WHY_DROPPED
from .agent import Agent
from .events import Answer, Answered, AnswerReceived
from .resuming import waiting_for_the_user
from .state import RunState

MAX_ANSWER = 200_000


def checked(name: str, text: str, strike: Sequence[str], add: Sequence[str]) -> Answer:
    """Ids may come several to a string, as in "q3, q5"."""
    ids = " ".join([strike] if isinstance(strike, str) else strike).lower().replace(",", " ").split()
    added = [one.strip() for one in ([add] if isinstance(add, str) else add)]
    if not all(added):
        raise Refusal("a requirement to add is empty; say what must hold")
    answer = Answer(
        id=name, text=text.strip(), strike=tuple(dict.fromkeys(ids)), add=tuple(dict.fromkeys(added))
    )
    if answer.is_empty:
        raise Refusal("the answer is empty; say what the agent should know or do")
    if len(answer.words) > MAX_ANSWER:
        raise Refusal(f"the answer is over {MAX_ANSWER:,} characters; send it in parts")
    return answer


def addressees(state: RunState, name: str | None) -> list[Agent]:
    """Those who wait for an answer or, if none does, the root."""
    waiting, root = waiting_for_the_user(state), state.root
    if root is None:
        raise Refusal("this run has no agent yet; go on with `countersign resume`")
    listening = waiting or [root]
    if name and all(agent.id != name for agent in listening):
        raise Refusal(
            f"{name} is not waiting for an answer; it can go to {', '.join(a.id for a in listening)}"
        )
    return [agent for agent in listening if name in (None, agent.id)]


def check_against_the_contract(answer: Answer, state: RunState) -> None:
    contract = state.root.contract if state.root else None
    if state.root and not contract and (answer.strike or answer.add):
        raise Refusal("this run has no contract, so nothing can be struck or added; say it in words")
    standing = [requirement.id for requirement in contract.requirements] if contract else []
    gone = {dropped.id: WHY_DROPPED[dropped.why] for dropped in contract.dropped} if contract else {}
    for name in answer.strike:
        if name in gone:
            raise Refusal(f"{name} is no longer a requirement, since {gone[name]}")
        if name not in standing:
            known = f"its requirements are {some(standing, 12)}" if standing else "it has none so far"
            raise Refusal(f"this run has no requirement {name!r} to strike; {known}")


def on_a_stopped_run(
    answer: Answer, state: RunState, to: list[Agent], *, follows_up: bool
) -> list[AnswerReceived | Answered]:
    """The contract is the root's, so it hears what is struck and added, whoever gets the words.

    After a job that is verified, more to do is a new job, which the old one's proof must not pay for.
    """
    assert state.root is not None
    children = [agent for agent in to if agent.parent]
    words = answer.text or _in_words(answer, state.root)
    told = [Answered(agent=child.id, text=words, message=_told(words)) for child in children]
    if len(children) == len(to):
        rest = answer.model_copy(update={"text": ""})
        return [*told] if rest.is_empty else [AnswerReceived(answer=rest, starts="nothing"), *told]
    is_settled = state.root.tag == "verified" and not state.unread_by(state.root)
    is_new_job = follows_up or (is_settled and bool(answer.words))
    return [AnswerReceived(answer=answer, starts="follow_up" if is_new_job else "turn"), *told]


def as_read(received: AnswerReceived, root: Agent) -> Answered:
    answer, brief = received.answer, root.brief
    text = _in_words(answer, root)
    if received.starts != "follow_up":
        return Answered(agent=root.id, text=text, message=_told(text), answer=answer.id)
    brief = brief.model_copy(update={"task": f"{brief.task}\n\nThat is done. Now:\n{text}"})
    checks = "".join(f"\n- {check.command}" for check in brief.checks)
    message = f"The user has a follow-up task ({brief.kind}):\n{text}"
    message += f"\n\nChecks that must pass:{checks}" if checks else ""
    return Answered(agent=root.id, text=text, message=message, follow_up=brief, answer=answer.id)


def _in_words(answer: Answer, root: Agent) -> str:
    ever = (*root.contract.requirements, *root.contract.dropped) if root.contract else ()
    texts = {one.id: one.text for one in ever}
    struck = "".join(f"\n- {name}: {one_line(texts.get(name, ''), 1000)}" for name in answer.strike)
    struck = struck and f"These requirements are struck, and no longer part of the task:{struck}"
    return "\n\n".join(filter(None, (answer.words, struck)))


def _told(text: str) -> str:
    return f"The user answers:\n{text}"
