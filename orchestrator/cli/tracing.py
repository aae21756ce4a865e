"""The commands that answer "why should I believe this?"."""

import json
import os
import re
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...agents.quoting import counted, one_line
from ...sandboxes.refusal import Refusal
from .common import HERE, UNVERIFIED, Json, Repo, Run, complain, find_run, open_repository
from .questions import can_ask, confirm

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]
WhichRun = Annotated[str | None, typer.Option("--run", metavar="RUN", help="The latest if left out.")]


class ReportFormat(StrEnum):
    html = "html"
    md = "md"


class ExportFormat(StrEnum):
    atif = "atif"
    otlp = "otlp"
    in_toto = "in-toto"
    junit = "junit"


def register(app: typer.Typer) -> None:
    for command in (why, blame, report, verify, export, publish):
        app.command(rich_help_panel="Look into a run")(command)


def why(
    claim: Annotated[
        str | None,
        typer.Argument(metavar="CLAIM", help="A claim, a requirement, or an agent or run as a whole."),
    ] = None,
    downstream: Annotated[bool, typer.Option("--downstream", help="Show what rests on the claim.")] = False,
    run: WhichRun = None,
    repo: Repo = HERE,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Trace a claim or a requirement down to its receipts."""
    from ..ledger.masking import scrubber
    from ..ledger.runs import StoredRun
    from ..views.chain import Chain, requirement_lines
    from ..views.terminal import console_on
    from ..views.tracing.requirement import explain_requirement
    from ..views.tracing.why import explain
    from .printing import show_answer

    repository = open_repository(repo)
    if claim and not run and not re.fullmatch(r"[acq]\d{1,9}", claim):
        with suppress(Refusal):
            run, claim = StoredRun.find(repository, claim).id, None
    state = StoredRun.find(repository, run).read_intact().state
    scrub = scrubber(state)
    if claim and re.fullmatch(r"q\d{1,9}", claim):
        answer = explain_requirement(state, claim, scrub)
        lines = requirement_lines(answer, scrub)
    else:
        answer = explain(state, claim, downstream)
        lines = Chain(answer, scrub).lines(console_on(sys.stdout))
    show_answer(answer if as_json else lines, output, scrub)


def blame(
    file: Annotated[str, typer.Argument(metavar="FILE", help="From here, or from the repository's root.")],
    agent: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Look at this agent's work, merged or not.")
    ] = None,
    run: WhichRun = None,
    repo: Repo = HERE,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Show the agent, receipt and tag of each line that a run changed."""
    from ..ledger.masking import scrubber
    from ..views.authors import blame_lines
    from ..views.tracing.blame import blame
    from .printing import show_answer

    stored = find_run(repo, run)
    recording = stored.read_intact()
    scrub = scrubber(recording.state)
    found = blame(stored.repository, recording, _in_repository(file, stored.repository.root), scrub, agent)
    show_answer(found if as_json else blame_lines(found), output, scrub)


def report(
    run: Run = None,
    form: Annotated[
        ReportFormat | None,
        typer.Option("--format", metavar="html|md", help="By default md, or html for an .html output."),
    ] = None,
    hidden: Annotated[
        bool, typer.Option("--show-hidden", help="Put hidden checks and their output on the page.")
    ] = False,
    repo: Repo = HERE,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Write a run up, as one self-contained page or as a pull request's body."""
    from ..ledger.masking import scrubber
    from ..views.page import render_page
    from ..views.pull_request import pull_request_body
    from ..views.result import result_of
    from .printing import show_answer, write_answer

    page = form == "html" if form else bool(output and output.suffix.lower() in (".html", ".htm"))
    stored = find_run(repo, run)
    recording = stored.read()
    if as_json:
        show_answer(result_of(recording.state), output, scrubber(recording.state))
    elif page:
        write_answer(render_page(stored, recording, with_hidden=hidden), output)
    else:
        write_answer(pull_request_body(recording), output)
    if recording.damage:
        raise recording.damage


def verify(run: Run = None, repo: Repo = HERE, output: Output = None, as_json: Json = False) -> None:
    """Check a run's ledger and branch, and run its contract and exam again. It needs no model."""
    from rich.text import Text

    from ..engine.lifecycle.recheck import verify
    from ..ledger.masking import scrubber
    from ..views.checklist_lines import checklist_lines
    from ..views.terminal import QUIET, console_on, tag_text
    from ..views.tracing.record_checks import find_anchored
    from .printing import show_answer

    result, state = verify(find_anchored(open_repository(repo), run), complain)
    scrub = scrubber(state) if state else str
    lines = [Text.assemble(tag_text(result.tag), (f"  run {result.run}", QUIET))]
    lines += checklist_lines(result.requirements, console_on(sys.stdout), scrub)
    width = max(len(check.part) for check in result.checks) + 2
    for check in result.checks:
        mark = ("  ✓ holds  ", "green") if check.holds else ("  ✗ FAILS  ", "red")
        lines.append(
            Text.assemble(mark, (f"{check.part:{width}}", "bold"), one_line(scrub(check.detail), 1000))
        )
    show_answer(result if as_json else lines, output, scrub)
    if result.tag != "verified":
        raise typer.Exit(UNVERIFIED)


def export(
    form: Annotated[
        ExportFormat, typer.Option("--format", metavar="NAME", help="atif, otlp, in-toto or junit.")
    ],
    run: Run = None,
    content: Annotated[
        bool, typer.Option("--content", help="In atif and otlp, include prompts, commands and outputs.")
    ] = False,
    repo: Repo = HERE,
    output: Output = None,
) -> None:
    """Export a run as a trajectory, spans, an attestation or a test report."""
    from ..views.tracing.atif import atif_trajectory
    from ..views.tracing.in_toto import in_toto_statement
    from ..views.tracing.junit import junit_report
    from ..views.tracing.otlp import otlp_request
    from .printing import write_answer

    if content and form not in ("atif", "otlp"):
        raise Refusal(f"{form} has no place for prompts and outputs; leave out --content")
    stored = find_run(repo, run)
    recording = stored.read_intact()
    match form:
        case ExportFormat.atif:
            if not content:
                complain("prompts, commands and outputs are left out; --content includes them")
            text = json.dumps(atif_trajectory(recording, content), indent=1)
        case ExportFormat.otlp:
            text = json.dumps(otlp_request(recording, content), separators=(",", ":"))
        case ExportFormat.in_toto:
            text = json.dumps(in_toto_statement(stored), indent=1)
        case ExportFormat.junit:
            text = junit_report(recording.state)
    write_answer(text.rstrip("\n") + "\n", output)


def publish(
    run: Run = None,
    remote: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default origin, or the first on GitHub.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="To merge into. By default the remote's default.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    allow_secrets: Annotated[
        bool, typer.Option("--allow-secrets", help="Push even if a commit adds what looks like a key.")
    ] = False,
    repo: Repo = HERE,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Push a run's branch and open a pull request: a draft, if it is unverified."""
    from rich.text import Text

    from ...sandboxes.git import GitError
    from ..ledger.masking import scrubber
    from ..views import publishing
    from ..views.terminal import tag_text
    from .printing import show_answer

    stored = find_run(repo, run)
    plan = publishing.plan(stored, remote, base, allow_secrets=allow_secrets)
    scrub = scrubber(stored.read().state)
    kind = "a pull request" if plan.tag == "verified" else "a draft pull request, labelled unverified,"
    action = (
        f"push {stored.branch} to {plan.remote} and open {kind} into {plan.base} of {plan.github.repository}"
    )
    if plan.riders:
        complain(f"{counted(plan.riders, 'commit')} of yours that {plan.remote} may lack will be pushed too")
    if not yes and not can_ask():
        raise Refusal(f"there is no terminal to ask on; pass --yes to {action}")
    if not yes and not confirm(f"This will {one_line(action, 1000)}. Go on?", default=False):
        raise Refusal("nothing was published")
    try:
        done = publishing.publish(plan)
    except (publishing.Unconfirmed, GitError) as error:
        complain(f"{scrub(str(error))}; it is safe to publish again")
        raise typer.Exit(UNVERIFIED) from error
    said = f"  Done: {one_line(done.url)}{' (draft)' if done.draft else ''} is open, at {done.commit[:10]}."
    show_answer(done if as_json else [Text.assemble(tag_text(done.tag), said)], output, scrub)


def _in_repository(file: str, root: Path) -> str:
    """The file need not be in the checkout: the run may have made it."""
    root, here = root.resolve(), Path.cwd().resolve()
    start = here if here.is_relative_to(root) else root
    path = Path(os.path.normpath(start / file))
    if not path.parent.exists() and (root / file).parent.exists():
        path = Path(os.path.normpath(root / file))
    path = path if path.is_relative_to(root) else path.parent.resolve() / path.name
    if not path.is_relative_to(root):
        raise Refusal(f"{file} is outside {root}; name a file of that repository")
    return path.relative_to(root).as_posix()
