"""A task with a contract that is already written, and the file in which a person edits one."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

import tomli_w
from pydantic import ValidationError

from ...agents.quoting import one_line
from ...sandboxes.record import Record
from ...sandboxes.refusal import Refusal
from ...verifiers.contract.given import check_of
from ...verifiers.contract.unquoted import quotes_task, unquoted
from ...verifiers.records.requirements import FLAWS, Contract, Dropped, Requirement
from .settings import Text
from .text_files import parse_toml, read_text
from .values import Fields, known_keys, problem_in

FORMAT, VERSION = "countersign_plan", 1
MAX_BYTES = 10_000_000
MOST_REQUIREMENTS = 5000
HEADER = """\
# Edit this plan, then start the work with `countersign run --plan FILE`.
# Do not commit it: agents must not see the checks.
#
# Each [[requirements]] entry has a `text`, which agents are told, and may have:
#   command = '...'   a bash script that fails now, and exits 0 once this is done
#   guard = true      the command passes now, and must still
#   review = '...'    why no command can judge it
#   strike = true     it is not wanted, whatever the task says
# With neither `command` nor `review`, the auditor writes a check once it has seen the work.
# `mark` tells that an entry is as the auditor wrote it. One that you add or change is yours: it need not
# quote the task, and the auditor never repairs its check.
"""


@dataclass(frozen=True)
class Plan:
    """A run that starts from one tries its checks on the base again, and pays for no contract."""

    task: str
    contract: Contract
    id: str = ""
    """By which a copy of its file is known."""
    base: str = ""
    """The commit that it was written for."""
    path: Path | None = None

    @classmethod
    def read(cls, path: str | Path) -> "Plan":
        """Raises `Refusal`, which names the line or the entry."""
        path = Path(path)
        head, entries = _parse(read_text(path, MAX_BYTES), path.name)
        contract = Contract(auditor=head.auditor or None)
        for number, given in enumerate(entries, 1):
            contract = _with(contract, given, head.task, f"requirement {number} of {path.name}")
        texts = [one.text for one in (*contract.requirements, *contract.dropped)]
        contract = contract.model_copy(update={"unquoted": tuple(unquoted(head.task, texts))})
        return cls(head.task, contract, head.id, head.base, path.absolute())

    def as_text(self) -> str:
        head = {FORMAT: VERSION, "id": self.id, "base": self.base, "auditor": self.contract.auditor}
        entries = ("".join(_lines_of(one)) for one in self.contract.requirements)
        left_out = (f"# In no requirement: {one_line(part, 1000)}\n" for part in self.contract.unquoted)
        known = tomli_w.dumps({key: value for key, value in head.items() if value})
        return "\n".join(
            filter(None, (HEADER, known, _field("task", self.task), *entries, "".join(left_out)))
        )


class _Head(Record):
    task: Text
    id: str = ""
    base: str = ""
    auditor: str = ""


class _Entry(Record):
    text: Text
    command: str = ""
    guard: bool = False
    review: str = ""
    strike: bool = False
    mark: str = ""


def _parse(text: str, source: str) -> tuple[_Head, list[Any]]:
    if FORMAT not in text:
        raise Refusal(
            f"{source} is not a plan, since it lacks `{FORMAT} = {VERSION}`; "
            "have `countersign plan` write one, or give a task's file with --task-file"
        )
    document = parse_toml(text, source)
    if (version := document.pop(FORMAT, None)) not in (VERSION, str(VERSION)):
        raise Refusal(
            f"{source} has version {version!r}; start it with `{FORMAT} = {VERSION}`, or upgrade Countersign"
        )
    fields = known_keys(document, ["requirements", *_Head.model_fields], source)
    if not isinstance(entries := fields.pop("requirements", []), list):
        raise Refusal(f"the requirements of {source} are no list; put each under `[[requirements]]`")
    if len(entries := cast(list[Any], entries)) > MOST_REQUIREMENTS:
        raise Refusal(f"{source} has over {MOST_REQUIREMENTS:,} requirements; make it several jobs")
    try:
        return _Head.model_validate(fields), entries
    except ValidationError as error:
        raise Refusal(problem_in(error, lambda field: f"`{field}` in {source}")) from error


def _with(contract: Contract, given: Any, task: str, source: str) -> Contract:
    table = cast(Fields, given) if isinstance(given, dict) else {"text": given}
    source += f' ("{one_line(str(table["text"]), 60)}")' if table.get("text") else ""
    try:
        entry = _Entry.model_validate(known_keys(table, list(_Entry.model_fields), source))
    except ValidationError as error:
        raise Refusal(problem_in(error, lambda field: f"`{field}` in {source}")) from error
    if entry.strike:
        struck = Dropped(text=entry.text, why="struck")
        return contract.model_copy(update={"dropped": (*contract.dropped, struck)})
    command, review = entry.command.strip() or None, entry.review.strip() or None
    if command and review:
        raise Refusal(f"{source} has both `command` and `review`; keep one")
    one = Requirement(
        id=contract.next_id,
        text=entry.text,
        command=command,
        guard=entry.guard,
        review=review,
        flaw=None if command or review else "left_out",
    )
    if entry.mark != _mark_of(one):
        return contract.adding(one.model_copy(update={"author": "user"}))
    if not quotes_task(task, one.text):
        raise Refusal(f"{source} no longer quotes the task; correct it, delete it, or remove its `mark`")
    return contract.adding(one)


def _mark_of(requirement: Requirement) -> str:
    """An editor may change white space unasked."""
    words = f"{requirement.text} {check_of(requirement)} {requirement.guard}".split()
    return sha256(" ".join(words).encode(errors="replace")).hexdigest()[:8]


def _lines_of(requirement: Requirement) -> Iterator[str]:
    yield "[[requirements]]\n"
    yield _field("text", requirement.text)
    if requirement.flaw:
        yield f"# Gets its check at the audit, since {FLAWS[requirement.flaw]}.\n"
    if check := check_of(requirement):
        yield _field("command", check)
    elif requirement.review:
        yield _field("review", requirement.review)
    if requirement.guard:
        yield "guard = true\n"
    if requirement.author == "auditor":
        yield f'mark = "{_mark_of(requirement)}"\n'


def _field(key: str, value: str) -> str:
    """In the first form that can hold it. The first two need no escapes, so a script reads as it runs."""
    value = value.strip()
    escaped = tomli_w.dumps({key: f"{value}\n"}, multiline_strings=True)
    for form in (f"{key} = '{value}'\n", f"{key} = '''\n{value}\n'''\n", escaped):
        with suppress(ValueError):
            if tomllib.loads(form) in ({key: value}, {key: f"{value}\n"}):
                return form
    return tomli_w.dumps({key: value})
