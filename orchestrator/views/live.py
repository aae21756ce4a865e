"""A run as it goes: a checklist and a tree that are redrawn in a terminal, and plain lines elsewhere."""

import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.text import Text

from ...agents.models.records import Usage
from ...agents.quoting import counted, one_line, some
from ..config.settings import Settings
from ..ledger import events
from ..ledger.masking import Mask, scrubber
from ..ledger.state import RunState
from .answers import struck_of, unread_of
from .checklist import ChecklistItem, checklist_of, tally
from .checklist_lines import checklist_lines
from .news import detail, headline
from .terminal import LABEL, QUIET, cost_text, time_text, tokens_text
from .tree import Row, row_of, tree_lines

LEAVE_THE_CHECKLIST = (events.Asked, events.Replied, events.Told, events.CommandStarted, events.Ran)
"""Most of a run's events, after which it is not worked out again."""
KEPT_FOR_NEWS = 3
LINES_IN_A_LOG = 24


@dataclass(frozen=True)
class Frame:
    """All that one drawing needs. It is replaced whole, so the thread that draws needs no lock."""

    title: str = ""
    rows: dict[str, Row] = field(default_factory=dict[str, Row])
    checklist: tuple[ChecklistItem, ...] = ()
    struck: tuple[str, ...] = ()
    unread: int = 0
    usage: Usage = field(default_factory=Usage)
    caps: Settings | None = None
    began: float = 0.0
    scrub: Mask = str

    @property
    def figures(self) -> str:
        """What has been spent, each beside its cap if the user set one."""
        caps, seconds = self.caps, time.monotonic() - self.began
        tokens, cost, elapsed = tokens_text(self.usage.tokens), cost_text(self.usage.cost), time_text(seconds)
        tokens += f" of {tokens_text(caps.max_tokens)}" if caps and caps.max_tokens else ""
        cost += f" of {cost_text(caps.max_cost)}" if caps and caps.max_cost else ""
        elapsed += f" of {time_text(caps.max_time)}" if caps and caps.max_time else ""
        return f"{tokens} tokens · {cost} · {elapsed}"

    def lines(self, console: Console, height: int) -> list[Text]:
        """The checklist and the tree get half of the height each, and what the other leaves."""
        yours = [f"struck {some(self.struck)}"] * bool(self.struck)
        yours += [f"{counted(self.unread, 'answer')} not read yet"] * bool(self.unread)
        below = [Text(f"{'By you':{LABEL}}{'; '.join(yours)}", QUIET)] * bool(yours)
        room = height - 2 - len(below) - min(len(self.rows), height // 2)
        listed = checklist_lines(self.checklist, console, self.scrub, min(room, len(self.checklist) + 1))
        listed += below
        tree = tree_lines(list(self.rows.values()), console.width, max(2, height - 2 - len(listed)))
        footer = Text(f"{self.figures} · {counted(len(self.rows), 'agent')} · {self.title}", QUIET)
        return [Text(), *listed, *tree, footer]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not self.title:
            return
        for line in self.lines(console, console.height - KEPT_FOR_NEWS):
            line.truncate(options.max_width, overflow="ellipsis")
            yield line


class Progress:
    """Its `say` and `watch` are a run's hooks."""

    def __init__(self, console: Console, scrub: Mask = str) -> None:
        self.state: RunState | None = None
        self._console = console
        self._scrub = scrub
        self._frame = Frame()
        self._held: list[Text] = []
        self._live: Live | None = None

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            # A new one each time: one that is started again erases as many lines as it last drew.
            self._live = Live(console=self._console, get_renderable=lambda: self._frame, transient=True)
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    @contextmanager
    def paused(self) -> Generator[None]:
        """Leave the terminal to a question."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def scrub(self, text: str) -> str:
        return self._scrub(text)

    def say(self, text: str) -> None:
        self._print(Text(one_line(self._scrub(text), 400), QUIET))

    def watch(self, entry: events.Entry, state: RunState) -> None:
        event = entry.event
        if state is not self.state or isinstance(event, events.RunResumed):
            self.catch_up(state)
        line = headline(event, state, self._scrub)
        if self._live:
            agent = event.receipt.agent if isinstance(event, events.Ran) else getattr(event, "agent", None)
            is_routine = isinstance(event, LEAVE_THE_CHECKLIST)
            self._redraw(state, agent, getattr(event, "parent", None), is_routine=is_routine)
        elif line := line or detail(event, self._scrub):
            if isinstance(event, events.Judged) and (so_far := self._so_far(state)):
                line.append(f"\n   {so_far}", QUIET)
            line = Text(f"{entry.at.astimezone():%H:%M:%S} ") + Text(f"\n{'':9}").join(line.split())
        if line:
            self._held.append(line)
        while state.root and self._held:  # Until there is an agent, the run may yet be refused in one line.
            self._print(self._held.pop(0))

    def mention(self, text: str) -> None:
        """Say this if the run gets under way."""
        self._held.append(Text(one_line(self._scrub(text), 400)))

    def catch_up(self, state: RunState) -> None:
        """Start from a state whose events were not watched."""
        self.state, self._scrub = state, scrubber(state)
        self._redraw(state, *state.agents)

    def show_how_it_stands(self) -> None:
        """For a log that begins in the middle of a run. A terminal has this all the time."""
        if not self._console.is_interactive:
            for line in self._frame.lines(self._console, LINES_IN_A_LOG):
                self._print(line)

    def _so_far(self, state: RunState) -> str:
        self._redraw(state)
        shown = tally(self._frame.checklist)
        return shown and f"So far: {shown} · {self._frame.figures}"

    def _redraw(self, state: RunState, *changed: str | None, is_routine: bool = False) -> None:
        agents = (state.agents[name] for name in changed if name in state.agents)
        since = 0 if state.ended else max(0, (datetime.now(UTC) - state.last_at).total_seconds())
        self._frame = Frame(
            title=state.started.run + (" (scripted models)" if state.started.scripted else ""),
            rows=self._frame.rows | {agent.id: row_of(agent, self._scrub, live=True) for agent in agents},
            checklist=self._frame.checklist if is_routine else checklist_of(state),
            struck=tuple(each.id or "" for each in struck_of(state)),
            unread=len(unread_of(state)),
            usage=state.usage,
            caps=state.settings,
            began=time.monotonic() - state.seconds - since,
            scrub=self._scrub,
        )

    def _print(self, line: Text) -> None:
        if not self._live:
            self._console.print(line, soft_wrap=True)
            return
        for part in line.split():
            indent = len(part) - len(part.plain.lstrip())
            first, *rest = part[indent:].wrap(self._console, self._console.width - indent - 2)
            pieces = (Text(" " * indent) + first, *(Text(" " * (indent + 2)) + piece for piece in rest))
            self._console.print(Text("\n").join(pieces))
