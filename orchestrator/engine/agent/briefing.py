"""Write an agent's brief, and start it."""

import re
from collections.abc import Iterator

from ....agents import prompts
from ....agents.briefs import Brief, Check, Premise
from ....agents.conditions import output_shown
from ....agents.tools import Assignment
from ....sandboxes.git import Repository
from ....sandboxes.git.objects import LINK
from ....sandboxes.text import decode_text
from ....verifiers.claims.quotes import same_words
from ....verifiers.exam.files.declared import with_defaults
from ....verifiers.exam.files.may_edit import may_free
from ....verifiers.records.verdicts import Claim
from ....verifiers.task.parts import abridged
from ...ledger.agent import Agent
from ...ledger.events import AgentStarted, TermsChanged
from ...ledger.state import RunState
from .. import model_choice
from ..run import Run

GUIDANCE_FILES = ("AGENTS.md", "CLAUDE.md")
CLAIM_ID = re.compile(r"\s*\[?(c\d+)\b")


def root_brief(state: RunState) -> Brief:
    settings = state.settings
    return Brief(
        task=state.started.task,
        kind=settings.kind,
        checks=tuple(Check(command=command) for command in settings.checks),
        exam=with_defaults(settings.exam),
        may_edit=settings.may_edit,
        known_failing=settings.known_failing,
    )


def child_brief(assignment: Assignment, parent: Agent, state: RunState) -> Brief:
    above = parent.brief
    inherited = {check.command: check for check in (*above.checks, *above.inherited)}
    asked = assignment.may_edit
    return Brief(
        task=assignment.task,
        kind=assignment.kind or above.kind,
        checks=tuple(
            inherited.get(text) or Check(command=text, author="parent") for text in assignment.checks
        ),
        inherited=tuple(check for text, check in inherited.items() if text not in assignment.checks),
        exam=above.exam,
        may_edit=above.may_edit if asked is None else may_free(asked, above.may_edit),
        known_failing=above.known_failing,
        premises=tuple(premise for text in assignment.premises for premise in _premises(text, parent, state)),
        requirements=tuple(dict.fromkeys(assignment.requirements)),
        model=assignment.model if assignment.model in model_choice.choices(state.settings) else None,
    )


def start_agent(run: Run, name: str, parent: str | None, brief: Brief, commit: str) -> None:
    guidance = _guidance(run.repository, run.state.started.base)
    root = run.state.root_of(run.state.agents[parent]) if parent else None
    model = brief.model or _first_model(run.state, root)
    shown = output_shown(run.gateway.context_tokens(model_choice.model_named(model, run.settings)))
    background = abridged(root.brief.task, shown, brief.task) if root else None
    lessons = run.lessons
    if root and len(run.state.contenders) > 1:  # Since a resume, another attempt's may have come to life.
        lessons = [lesson for lesson in lessons if lesson.id in root.started.lessons]
    held = run.state.agents[parent].requirements if parent else {}
    handed_down = {each: held[each].text for each in brief.requirements if each in held}
    opening = prompts.opening(
        brief, run.conditions(shown), background, guidance, [one.text for one in lessons], handed_down
    )
    failed = None if parent else run.state.started.failed_check
    started = AgentStarted(
        agent=name,
        parent=parent,
        brief=brief,
        commit=commit,
        tree=run.repository.tree_of(commit),
        model=model,
        system=prompts.SYSTEM,
        opening=f"{opening}\n\n{failed.told}" if failed else opening,
        demands=failed.demands if failed else None,
        output_shown=shown,
        lessons=tuple(lesson.id for lesson in lessons),
        under_contract=parent is None and not run.settings.no_contract,
    )
    run.journal.record(started)


def _first_model(state: RunState, root: Agent | None) -> str:
    """`root` is None for a new root. With no child models, all of an attempt starts on one model."""
    if root and state.settings.child_models:
        return state.settings.child_models[0].name
    return model_choice.of_the_attempts(state.settings)[state.roots.index(root) if root else len(state.roots)]


def tell_of_new_terms(run: Run) -> None:
    for agent in run.state.agents.values():
        if not run.state.is_delivered(agent):
            text = prompts.new_terms(agent.brief, run.conditions(agent.started.output_shown))
            run.journal.record(TermsChanged(agent=agent.id, text=text))


def _premises(text: str, parent: Agent, state: RunState) -> Iterator[Premise]:
    """A claim goes down in its own words and with its own tag. The parent's words are never verified."""
    named = CLAIM_ID.match(text)
    claim = state.claims_beside(parent).get(named[1]) if named else None
    claim = claim or next((known for known in _known_to(parent, state) if same_words(known.text, text)), None)
    if claim:
        stands = claim.status == "supported" and claim.id not in state.retracted
        yield Premise(text=claim.text, verified=stands, claim=claim.id)
    own_words = text[named.end() :].strip(" :]") if named and claim else text
    if own_words and not (claim and own_words.rstrip(".") in claim.text):
        yield Premise(text=own_words)


def _known_to(parent: Agent, state: RunState) -> Iterator[Claim]:
    for child in reversed(parent.children):
        verdict = state.agents[child].verdict
        yield from verdict.claims if verdict else ()
    yield from (state.claims[premise.claim] for premise in parent.brief.premises if premise.claim)


def _guidance(repository: Repository, base: str) -> str | None:
    """From the run's base, so that no agent can write instructions for another."""
    for name in GUIDANCE_FILES:
        content = repository.read(base, name)
        if content and repository.files(base)[name].mode == LINK:
            content = repository.read(base, content.decode(errors="replace").removeprefix("./"))
        if content and content.strip():
            return decode_text(content, "replace")
    return None
