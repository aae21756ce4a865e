"""Fill the page's templates. Every text that they print is scrubbed and escaped on its way in."""

import base64
import hashlib
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ....agents.counts import left_out
from ....agents.models.records import Usage
from ....agents.quoting import clip, counted, one_line
from ....sandboxes.receipts import Receipt
from ....verifiers.task.outline import gist
from ...ledger import events
from ...ledger.masking import Mask, public_scrubber, scrubber
from ...ledger.runs import Recording, StoredRun
from .. import checklist, words
from ..advice import Viewpoint, next_steps
from ..attempts import attempts_of
from ..attention import attention
from ..risk import reading_order
from ..spending import spending_of, spending_text
from ..summaries.accounts import accounts_of
from ..summaries.markdown import as_html
from ..terminal import SCRIPTED, cost_text, time_text, tokens_text
from ..tracing.claim_graph import ClaimGraph, last_claims, withdrawn
from .diff import changes_of
from .timeline import timeline_of

HERE = Path(__file__).parent
OUTPUT_OF_EVIDENCE = 8000
OUTPUT_OF_ALL_LOGS = 8_000_000
"""Characters, shared out among the commands, so that a long run still makes a page that opens at once."""
LEAST_OUTPUT = 300
CODE = re.compile(r"`([^`\n]{1,300})`")


def render_page(run: StoredRun, recording: Recording, *, with_hidden: bool = False) -> str:
    state = recording.state
    scrub = scrubber(state) if with_hidden else public_scrubber(state)
    style, script = ((HERE / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
    logs: dict[str, list[Receipt]] = defaultdict(list)
    for receipt in state.receipts.values():
        logs[receipt.agent].append(receipt)
    ended = None if recording.damage else state.ended
    moved = bool(ended and run.repository.resolve(f"refs/heads/{run.branch}") != ended.commit)
    roots = sorted(state.roots, key=lambda root: root is not state.root)
    facts: dict[str, Any] = {
        "style": Markup(style),
        "script": Markup(script),
        "policy": Markup(policy + "base-uri 'none'; form-action 'none'"),
        "run": run,
        "state": state,
        "root": state.root,
        "agents": [one for root in roots for one in (root, *state.descendants(root))],
        "attempts": attempts_of(state),
        "turns": accounts_of(state.root) if state.root else [],
        "tag": ended.tag if ended else "unverified",
        "moved": moved,
        "with_hidden": with_hidden,
        "head": recording.entries[-1],
        "checklist": checklist.urgent_first(checklist.checklist_of(state)),
        "footnotes": checklist.footnotes_of(state),
        "tally": checklist.tally,
        "counts_text": checklist.counts_text,
        "spent": spending_text(spending_of(state)) if state.root and state.root.contract else "",
        "points": attention(recording, scrub),
        "steps": [s for s in next_steps(state, Viewpoint(branch_moved=moved)) if s.purpose != "Evidence"],
        "risks": reading_order(state),
        "graph": ClaimGraph(state),
        "handovers": {one.child: one for agent in state.agents.values() for one in agent.handovers},
        "logs": logs,
        "evidence_limit": OUTPUT_OF_EVIDENCE,
        "log_limit": min(
            OUTPUT_OF_EVIDENCE, max(LEAST_OUTPUT, OUTPUT_OF_ALL_LOGS // (len(state.receipts) + 1))
        ),
        "changes": changes_of(run.repository, recording, scrub),
        "timeline": timeline_of(recording),
        "spending": _spending(recording),
        "words": words,
        "scripted": SCRIPTED,
        "last_claims": last_claims,
        "left_out": left_out,
        "withdrawn": withdrawn,
    }
    page = _environment(scrub).get_template("page.html", globals=facts).render()
    # In ASCII it reads the same whatever the terminal or the file was encoded in.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _environment(scrub: Mask) -> Environment:
    def finalize(value: object) -> object:
        return scrub(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    def line(text: str, limit: int = 200) -> Markup:
        return escape(one_line(scrub(text), limit))

    def said(text: str, limit: int = 1000) -> Markup:
        return _with_code(line(text, limit))

    def prose(text: str, limit: int) -> Markup:
        return _with_code(clipped(text, limit))

    def markdown(text: str) -> Markup:
        return Markup(as_html(scrub(text)))

    def clipped(text: str, limit: int) -> Markup:
        return escape(clip(scrub(text).strip("\n"), limit))

    environment = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = environment.filters
    filters |= {"line": line, "clipped": clipped, "said": said, "prose": prose, "counted": counted}
    filters |= {
        "cost": cost_text,
        "time": time_text,
        "tokens": tokens_text,
        "markdown": markdown,
        "gist": gist,
    }
    return environment


def _with_code(escaped: Markup) -> Markup:
    """The one piece of Markdown that is honoured."""
    return Markup(CODE.sub(r"<code>\1</code>", str(escaped)))


def _spending(recording: Recording) -> list[tuple[str, str, int, Usage]]:
    """For each model in each role: its calls and what they used."""
    calls: dict[tuple[str, str], list[Usage]] = defaultdict(list)
    for entry in recording.entries:
        if isinstance(entry.event, events.Replied):
            role = "contract" if entry.event.for_contract else entry.event.role
            calls[entry.event.reply.model, role].append(entry.event.reply.usage)
    return [(model, role, len(used), sum(used, Usage())) for (model, role), used in calls.items()]


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
