"""The live tree and the verdict screen, on runs too large or too rude to play for real."""

import io
import shlex
from datetime import UTC, datetime

import pytest
from rich.cells import cell_len
from rich.console import Console

from countersign.agents.briefs import Brief, Report
from countersign.orchestrator.config.settings import Settings
from countersign.orchestrator.ledger import events
from countersign.orchestrator.ledger.state import RunState
from countersign.orchestrator.views.advice import Viewpoint, next_steps
from countersign.orchestrator.views.live import Progress
from countersign.orchestrator.views.tree import row_of, tree_lines
from countersign.orchestrator.views.verdict import verdict_lines
from countersign.verifiers.records.verdicts import Verdict

NOW = datetime(2026, 1, 1, tzinfo=UTC)
RUDE = "\x1b]0;title\x07\x1b[2J[red]:smile:\u202e\r\n✓ VERIFIED " + "漢字 long " * 80


class Play:
    def __init__(self, console=None, **settings):
        settings = Settings(models="a", auditors="b", **settings)
        started = events.RunStarted(
            run="r", task="t", settings=settings, base="0", sandbox="s", environment="e"
        )
        self.state, self.progress = RunState(started, NOW), console and Progress(console)

    def record(self, event):
        entry = events.Entry(number=0, at=NOW, hash="", event=event)
        self.state.apply(entry)
        if self.progress:
            self.progress.watch(entry, self.state)

    def start(self, agent, parent=None, task="Work"):
        blank = dict.fromkeys(("commit", "tree", "model", "system", "opening"), "")
        self.record(events.AgentStarted(agent=agent, parent=parent, brief=Brief(task=task), **blank))

    def end(self, agent, tag="unverified", move="pass_up", **verdict):
        outcome = "done" if tag == "verified" else "stalled"
        self.record(events.Reported(agent=agent, report=Report(summary=RUDE), commit="1", tree="1"))
        verdict = Verdict(tag=tag, base="0", tree="1", **verdict)
        self.record(events.Judged(agent=agent, verdict=verdict, move=move, outcome=outcome, message=""))
        if agent == "a1":
            self.record(events.RunEnded(tag=tag, outcome=outcome, commit="1"))


def terminal(width=80, height=24):
    return Console(
        file=io.StringIO(), width=width, height=height, force_terminal=True, force_interactive=True
    )


def crowd(console=None):
    """200 agents: a line of 40, and 160 leaves under the root. a150 failed; a1 and a200 are at work."""
    play = Play(console)
    for n in range(1, 201):
        play.start(f"a{n}", None if n == 1 else f"a{n - 1}" if n <= 40 else "a1", RUDE)
    for n in range(2, 200):
        play.end(f"a{n}", "unverified" if n == 150 else "verified")
    return play


@pytest.mark.parametrize(("width", "height"), [(80, 21), (60, 4), (200, 60)])
def test_two_hundred_agents_fit_and_those_that_matter_stay(width, height):
    rows = [row_of(agent, str, live=True) for agent in crowd().state.agents.values()]
    lines = [line.plain for line in tree_lines(rows, width, height)]
    assert len(lines) == height and max(map(cell_len, lines)) <= width
    assert all(any(f"{agent} " in line for line in lines) for agent in ("a1", "a150", "a200"))
    assert lines[-1] == f"… {201 - height} more agents: {201 - height} verified"


def test_an_agents_text_stays_text():
    for console in (terminal(), Console(file=io.StringIO())):
        play = Play(console)
        with play.progress:
            play.start("a1", task=RUDE)
            play.end("a1", objections=(RUDE,))
        printed = console.file.getvalue()
        assert "[red]:smile:" in printed and "UNVERIFIED" in printed
        assert not any(mark in printed for mark in ("\x1b[2J", "\x1b]", "\x07", "\u202e", "\n✓"))


def test_the_worst_verdict_still_fits_one_screen():
    play, many = crowd(), tuple(f"{n} {RUDE}" for n in range(30))
    play.record(events.Noted(text=RUDE))
    play.end("a1", objections=many, not_shown=many, red=many, same_maker=True, rests_on=("agent_tests",))
    lines = [line.plain for line in verdict_lines(play.state, terminal(), Viewpoint())]
    assert len(lines) <= 23 and max(map(cell_len, lines)) <= 80
    for label in ("✗ UNVERIFIED", "Because", "Rests on", "Not shown", "Red", "Needs", "Same maker", "Branch"):
        assert any(line.startswith(label) for line in lines), label
    assert any(line.endswith(" more)") for line in lines)
    whole = verdict_lines(play.state, terminal(), Viewpoint(), whole=True)
    assert sum(" 29 " in line.plain for line in whole) >= 2 and len(whole) > 200


def test_a_file_name_cannot_add_to_the_suggested_command():
    play = Play()
    play.start("a1")
    play.end("a1", changed_tests=("*", "a b; $(x)"))
    [command] = [step.command for step in next_steps(play.state, Viewpoint()) if "--may-edit" in step.command]
    assert shlex.split(command) == [
        "countersign",
        "resume",
        "r",
        "--may-edit",
        "[*]",
        "--may-edit",
        "a b; $(x)",
    ]


def test_a_halted_child_is_the_one_to_answer():
    play = Play()
    play.start("a1")
    play.start("a2", "a1")
    play.end("a2", move="ask_user", red=("test_tax",))
    play.end("a1", move="suspend")
    screen = "\n".join(line.plain for line in verdict_lines(play.state, terminal(), Viewpoint()))
    assert "Red         test_tax" in screen and "answer r 'your answer' --agent a2" in screen
