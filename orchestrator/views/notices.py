"""Tell the user of a stall or the end, through apprise. A notice that fails never harms the run."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from ...agents.quoting import one_line, some
from ...sandboxes.background import in_background
from ...sandboxes.refusal import Refusal
from ...verifiers.task.outline import gist
from ..ledger.events import Entry, Judged, RunEnded
from ..ledger.masking import Mask, public_scrubber
from ..ledger.state import RunState
from .answers import struck_of
from .checklist import checklist_of, tally
from .result import stall_of

SECONDS_TO_DELIVER = 20
MOST_LINES, MOST_REVIEWS = 10, 3


class Notifier:
    def __init__(self, urls: Sequence[str], scrub: Mask) -> None:
        self._scrub = scrub
        self._sending: list[Future[bool]] = []
        self._service: Any = _service(urls) if urls else None

    def watch(self, entry: Entry, state: RunState) -> None:
        if self._service is not None and (notice := notice_of(entry, state)):
            self._send(*notice)

    def tell_of_a_crash(self, run: str, error: Exception) -> None:
        if self._service is not None and not isinstance(error, Refusal):
            cause = one_line(self._scrub(str(error)))
            self._send("Countersign: the run broke off", f"{cause}\ncountersign resume {run}")

    def _send(self, title: str, body: str) -> None:
        send = partial(self._service.notify, title=title, body=body, body_format="text")
        self._sending.append(in_background(lambda: bool(send())))

    def finish(self) -> bool:
        """Wait for the notices on their way, and say whether all arrived."""
        done, late = wait(self._sending, SECONDS_TO_DELIVER)
        return not late and all(not sent.exception() and sent.result() for sent in done)


def notice_of(entry: Entry, state: RunState) -> tuple[str, str] | None:
    """A title and a body. The root's stall is told with the end, which follows at once.

    So is any stall while there are several attempts, since another may well succeed.
    """
    event, run, root = entry.event, state.started.run, state.root
    if isinstance(event, Judged) and len(state.contenders) == 1 and root and event.agent != root.id:
        agent = state.agents[event.agent]
        if event.move == "ask_user" or (event.move, event.outcome) == ("pass_up", "stalled"):
            then = f'countersign answer {run} "..."' if event.move == "ask_user" else "The run goes on."
            return _title(f"{agent.id} has stalled", state), _body(agent.id, state, then)
    if isinstance(event, RunEnded) and not event.stopped and root:
        then = f"Branch: countersign/{run}\ncountersign show {run}"
        return _title(f"{event.tag}, {event.outcome.replace('_', ' ')}", state), _body(root.id, state, then)
    return None


def _title(news: str, state: RunState) -> str:
    """A phone may show no more than this."""
    how_far = tally(checklist_of(state)).partition(", ")[0]
    return ", ".join(filter(None, (f"Countersign: {news}", how_far)))


def _body(name: str, state: RunState, then: str) -> str:
    agent = state.agents[name]
    stall, verdict = stall_of(agent), agent.verdict
    checklist = () if agent.parent else checklist_of(state)
    lines = [gist(agent.brief.task), *([f"Requirements: {tally(checklist)}"] if checklist else ())]
    if checklist and (struck := [each.id or "" for each in struck_of(state)]):
        lines.append(f"Struck by you: {some(struck)}")
    lines += [f"Review {item.id}: {item.text}" for item in checklist if item.status == "review"][
        :MOST_REVIEWS
    ]
    lines += verdict.reasons or [verdict.account] if verdict else ()
    lines += [f"Needs: {need}" for need in stall.needs if need not in lines] if stall else []
    mask = public_scrubber(state)
    return "\n".join((*(one_line(mask(line), 300) for line in lines[:MOST_LINES]), then))


def _service(urls: Sequence[str]) -> Any:
    import apprise

    logging.getLogger("apprise").disabled = True  # Its warnings would print the address, which is a secret.
    service: Any = apprise.Apprise()
    for number, url in enumerate(urls, start=1):
        if not service.add(_as_apprise_url(url)):
            raise Refusal(
                f"--notify address {number} is not one that apprise knows; try ntfy://TOPIC or a webhook"
            )
    return service


def _as_apprise_url(url: str) -> str:
    """apprise knows the web addresses of some services. Any other is taken as a webhook for JSON."""
    import apprise

    known: Any = apprise.Apprise
    return url.replace("http", "json", 1) if url.startswith("http") and not known.instantiate(url) else url
