"""A repository's lessons: where their episodes are kept, and how a run adds to and draws on them."""

import fcntl
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Literal

from pydantic import ValidationError

from ....agents.briefs import Belief
from ....sandboxes.git import Repository
from ....sandboxes.protocol import SandboxError
from ....sandboxes.receipts import Receipt
from ....sandboxes.record import Record
from ....sandboxes.refusal import Refusal
from ....verifiers.case import FreshRunner, run_once
from ....verifiers.failures.broken import why_it_broke
from ....verifiers.lessons import Episode, Lesson, Ruling, same_lesson, weigh
from ...ledger.agent import Agent
from ...ledger.file import LedgerError
from ...ledger.state import RunState

LESSONS_IN_A_BRIEF = 20


class _Line(Record):
    format: Literal[1] = 1
    episode: Episode | None = None
    ruling: Ruling | None = None


class LessonBook:
    """Outlives the runs that wrote in it. Any number of them may add to it at once."""

    def __init__(self, repository: Repository) -> None:
        self.path = repository.store / "lessons.jsonl"

    def lessons(self) -> tuple[Lesson, ...]:
        lines = self._read()
        episodes = [line.episode for line in lines if line.episode]
        return weigh(episodes, [line.ruling for line in lines if line.ruling])

    def add(self, episode: Episode) -> None:
        self._append(_Line(episode=episode))

    def rule(self, lesson: str, decision: Literal["keep", "drop"]) -> None:
        known = [lesson.id for lesson in self.lessons()]
        if lesson not in known:
            nearest = ", ".join(get_close_matches(lesson, known, cutoff=0)) or "none"
            raise Refusal(f"there is no lesson {lesson!r}; the nearest ids are: {nearest}")
        self._append(_Line(ruling=Ruling(lesson=lesson, decision=decision, at=datetime.now(UTC))))

    def _read(self) -> list[_Line]:
        lines: list[_Line] = []
        for text in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                lines.append(_Line.model_validate_json(text))
            except ValidationError:
                continue  # A torn line costs one episode, and must not cost the run.
        return lines

    def _append(self, line: _Line) -> None:
        try:
            with self.path.open("a", encoding="utf-8") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.write(f"\n{line.model_dump_json()}")  # The break comes first, to end any torn line.
        except OSError as error:
            raise LedgerError(f"cannot write {self.path}: {error.strerror}") from error


def live_lessons(state: RunState, runner: FreshRunner) -> list[Lesson]:
    """Those for this run's briefs. Each one's probe is run on the base first, which may revoke it."""
    book, base = LessonBook(runner.repository), runner.repository.tree_of(state.started.base)
    live = sorted(
        (lesson for lesson in book.lessons() if lesson.state == "live"), key=lambda one: -one.density
    )
    holding: list[Lesson] = []
    for lesson in live[:LESSONS_IN_A_BRIEF]:
        receipt = run_once(runner, base, lesson.probe)
        if state.root is None:
            book.add(_seen(lesson.text, receipt, state).model_copy(update={"recheck": True}))
        holding += [lesson] if receipt.passed else []
    return holding


def learn(agent: Agent, state: RunState, runner: FreshRunner) -> None:
    """Try the beliefs in an agent's last report on the run's base, since its own work may never be merged."""
    for belief in agent.attempts[-1].reported.report.lessons:
        try:
            episode = _episode(belief, agent, state, runner)
        except SandboxError:
            return
        if episode:
            LessonBook(runner.repository).add(episode)


def _episode(belief: Belief, agent: Agent, state: RunState, runner: FreshRunner) -> Episode | None:
    if not belief.probe:
        return None
    receipt = run_once(runner, runner.repository.tree_of(state.started.base), belief.probe)
    if why_it_broke(receipt):
        return None
    told = [
        lesson for lesson in LessonBook(runner.repository).lessons() if lesson.id in agent.started.lessons
    ]
    handed = (agent.brief.task, *(premise.text for premise in agent.brief.premises))
    was_told = any(same_lesson(belief.text, belief.probe, lesson) for lesson in told)
    was_told = was_told or any(belief.text.rstrip(".").lower() in text.lower() for text in handed)
    ancestors = tuple(ancestor.id for ancestor in state.ancestors(agent))
    provenance = {
        "agent": agent.id,
        "ancestors": ancestors,
        "told": was_told,
        "confidence": belief.confidence,
    }
    return _seen(belief.text, receipt, state).model_copy(update=provenance)


def _seen(text: str, receipt: Receipt, state: RunState) -> Episode:
    return Episode(
        text=text,
        probe=receipt.command,
        run=state.started.run,
        agent=receipt.agent,
        at=datetime.now(UTC),
        held=receipt.passed,
        receipt=receipt.id,
    )
