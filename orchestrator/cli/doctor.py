"""`countersign doctor`: try all that a run needs, and report each part even when another fails."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import typer
from docker.errors import DockerException
from rich.text import Text

from ...agents.models import catalog
from ...agents.models.budget import Budget, Limits
from ...agents.models.gateway import Gateway
from ...agents.models.records import ContextOverflow, Model, ModelFailure, OutOfBudget
from ...agents.models.subscriptions import cli_of
from ...agents.prompts import result_in_brief
from ...agents.quoting import some
from ...agents.tools import BASH
from ...sandboxes.backends import prepare
from ...sandboxes.backends.docker_api import connect
from ...sandboxes.git import Repository
from ...sandboxes.protocol import Backend
from ...sandboxes.receipts import Receipt
from ...sandboxes.refusal import Refusal
from ...verifiers.exam.checks.running import with_hidden_files
from ...verifiers.exam.files.declared import is_declared, with_defaults
from ..config.discovery import discover
from ..config.models import ROLES
from ..config.settings import Settings
from ..config.start_commit import start_of
from ..config.toml_file import chosen_settings, complete
from ..engine.lifecycle.preflight import check_makers, environment_of, refuse_if_unrunnable
from ..ledger.masking import Mask, scrubber_before_a_run
from ..ledger.runs import StoredRun
from ..views.terminal import console_on, line_of, print_lines
from .common import REFUSED, explain, open_repository, print_json
from .flags import flag_of

MARKS = {"ok": ("✓ ok", "green"), "failed": ("✗ FAILED", "bold red"), "skipped": ("· skipped", "dim")}
QUESTION = [{"role": "user", "content": "Call the bash tool once, with the command: echo ok"}]
SECONDS_FOR_A_MODEL = 120
NO_RUN = ""
"""Sweeps pass over a sandbox that names no run."""


class Findings:
    def __init__(self, *, as_json: bool) -> None:
        self.lines: list[dict[str, str]] = []
        self.scrub: Mask = str
        self._console = console_on(sys.stderr if as_json else sys.stdout)

    def note(self, name: str, status: str, detail: str) -> None:
        detail = line_of(detail, self.scrub, 600)
        self.lines.append({"name": name, "status": status, "detail": detail})
        mark, style = MARKS[status]
        print_lines(self._console, [Text.assemble((f"{mark:10}", style), (f"{name:12}", "bold"), detail)])

    def say(self, text: str) -> None:
        print_lines(self._console, [Text(f"{'':22}{line_of(text, self.scrub)}", "dim")])

    def test(self, name: str, attempt: Callable[[], str]) -> bool:
        try:
            self.note(name, "ok", attempt())
        except (ModelFailure, ContextOverflow) as failure:
            self.note(name, "failed", str(failure))
        except Exception as error:
            if not (explained := explain(error)):
                raise
            self.note(name, "failed", explained[0])
        return self.lines[-1]["status"] == "ok"


def doctor(repo: Path, flags: Mapping[str, Any], *, as_json: bool, trust: bool) -> None:
    findings = Findings(as_json=as_json)
    with redirect_stdout(sys.stderr):
        _examine(repo, flags, trust, findings)
    healthy = all(line["status"] != "failed" for line in findings.lines)
    if as_json:
        print_json({"ok": healthy, "checks": findings.lines})
    else:
        print("\nAll is ready for a run." if healthy else "\nPut right what failed before you start a run.")
    raise typer.Exit(0 if healthy else REFUSED)


def _examine(repo: Path, flags: Mapping[str, Any], trust: bool, findings: Findings) -> None:
    part = "repository"
    try:
        repository = open_repository(repo)
        StoredRun.new(repository).require_room_for_its_refs()
        left_out = ", which has uncommitted changes" if repository.has_uncommitted() else ""
        findings.note(part, "ok", f"{repository.root}{left_out}")
        part = "settings"
        fields = chosen_settings(repository.root, flags, flag_of, trusted=trust)
    except Refusal as refusal:
        findings.note(part, "failed", str(refusal))
        findings.test("docker", _docker)
        findings.note("the rest", "skipped", f"the sandbox, the checks and the models depend on the {part}")
        return
    # The sandbox and the checks can be tried before any model has been chosen.
    settings = Settings.model_construct(None, **{"models": (), "auditors": (), **fields})
    findings.scrub = scrubber_before_a_run(settings)
    findings.test("settings", lambda: _makers(complete(fields)))
    findings.test("exam", lambda: _exam(settings, repository))
    if settings.sandbox != "docker" or findings.test("docker", _docker):
        _sandbox_and_checks(discover(settings, repository, findings.say), repository, findings)
    else:
        findings.note("sandbox", "skipped", "the image and the checks need Docker")
    for role in ROLES:
        for model in getattr(settings, role):
            findings.test(role.removesuffix("s"), partial(_call, model, settings, works=role != "auditors"))


def _makers(settings: Settings) -> str:
    check_makers(settings)
    return "one maker may audit itself" if settings.allow_same_maker else "the auditor is from another maker"


def _exam(settings: Settings, repository: Repository) -> str:
    """The files that are declared, with each folder at the top as one."""
    files, patterns = repository.files(start_of(settings, repository).commit), with_defaults(settings.exam)
    places = Counter("".join(path.partition("/")[:2]) for path in files if is_declared(path, patterns))
    named = [f"{place} ({count})" if place.endswith("/") else place for place, count in places.most_common()]
    return f"{some(named, 12) or 'no file'}, and the scripts that the checks run"


def _docker() -> str:
    try:
        with connect(timeout=10) as api:
            return f"version {api.version()['Version']}"
    except (DockerException, OSError) as error:
        raise Refusal("Docker cannot be reached; start it, or pass --sandbox local") from error


def _sandbox_and_checks(settings: Settings, repository: Repository, findings: Findings) -> None:
    base = start_of(settings, repository).commit
    backends: list[Backend] = []

    def start() -> str:
        environment = environment_of(settings, repository, base)
        backends.append(
            stack.enter_context(closing(prepare(environment, repository, base, NO_RUN, findings.say)))
        )
        where = f" on {environment.cluster}" if environment.cluster else ""
        beside = " and ".join(service.image for service in environment.services)
        starts = f"{environment.image or 'local'} starts{where}" + f" with {beside}" * bool(beside)
        return starts + ", and is set up" * bool(environment.setup)

    def run(check: str, hidden: bool) -> str:
        folder = settings.hidden_files if hidden else None
        secret = repository.store_folder(Path(folder)) if folder else None
        tree = with_hidden_files(repository, repository.tree_of(base), secret)
        with closing(backends[0].open(tree)) as sandbox:
            execution = sandbox.run(check, settings.exam_timeout)
        refuse_if_unrunnable(execution, repository.files(base))
        if execution.ending == "timed_out":
            raise Refusal(f"`{check}` timed out; raise --exam-timeout")
        receipt = Receipt(**dict(execution), id="r0", agent="", purpose="exam")
        return f"`{check}` runs: {result_in_brief(receipt)}"

    with ExitStack() as stack:
        started = findings.test("sandbox", start)
        for check in (*settings.checks, *settings.final_checks, *settings.hidden_checks):
            if started:
                findings.test("check", partial(run, check, check in settings.hidden_checks))
            else:
                findings.note("check", "skipped", f"`{check}` needs the sandbox")


def _call(model: Model, settings: Settings, *, works: bool) -> str:
    gateway = Gateway(Budget(Limits(seconds=SECONDS_FOR_A_MODEL)), threading.Event())
    catalog.check(model, needs_price=settings.max_cost is not None)
    cli = cli_of(model)
    sign_in = f", signed in through {cli.sign_in(model)}" if cli else ""

    def wait_no_longer(fault: str) -> None:
        raise ModelFailure(fault.partition("; trying ")[0])

    try:
        with closing(gateway):
            reply = gateway.ask([model], QUESTION, [BASH], on_wait=wait_no_longer)
    except OutOfBudget as error:
        raise Refusal(f"{model.name} gave no answer in {SECONDS_FOR_A_MODEL} s; check its server") from error
    if works and not reply.calls:
        cure = "update it" if cli else f"try --no-native-tools {model.name}"
        raise Refusal(f"{model.name} answers, but called no tool; {cure}")
    return f"{model.name} {'called a tool' if reply.calls else 'answered'} in {reply.seconds:.1f} s{sign_in}"
