"""Add our entries to a host's hooks, and take them out."""

import json
import shlex
import sys
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any, cast

from ...sandboxes.refusal import Refusal
from . import originals
from .host import Answer, Host, Json
from .options import Options
from .settings_file import UNTOUCHED, SettingsFile, write_atomically

ENTRY = f"-m {__package__} "
"""In every command of ours, whichever Python runs it."""
GRACE = 30
"""Seconds that the host waits beyond our own deadline, so that we can tidy up and say what happened."""


def install(host: Host, file: SettingsFile, options: Options) -> bool:
    """Whether anything changed."""
    handler = {"type": "command", "command": command_for(host, options), "timeout": options.seconds + GRACE}
    wanted = {
        event: ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        for event, matcher in host.events.items()
    }
    for event in wanted:
        if not isinstance(file.hooks.get(event, []), list):
            raise Refusal(f"`hooks.{event}` in {file.path} is not a list; correct it. {UNTOUCHED}")
    missing = {path: text for path, text in host.companions(file.path).items() if not path.exists()}
    hooks = _with_ours(file.hooks, wanted)
    if changed := hooks != file.hooks or (file.has_bom and not host.reads_bom):
        before = originals.recall(file) if is_installed(file) else originals.as_it_stands(file)
        content = file.holding(hooks) if host.reads_bom else file.holding(hooks).removeprefix(BOM_UTF8)
        write_atomically(file.path, content)
        originals.remember(file.path, before, content)
    for path, text in missing.items():
        write_atomically(path, text.encode())
    return changed or bool(missing)


def uninstall(host: Host, file: SettingsFile) -> bool:
    """Whether anything changed."""
    if not is_installed(file):
        return False
    hooks = _with_ours(file.hooks, {})
    original = originals.recall(file) or originals.Original(file.holding(hooks))
    if original.content is None:
        file.path.unlink()
    else:
        write_atomically(file.path, original.content)
    for path, text in host.companions(file.path).items():
        if not hooks and path.is_file() and path.read_bytes() == text.encode():
            path.unlink()
    for folder in file.path.parents[: original.missing_folders]:
        with suppress(OSError):
            folder.rmdir()
    originals.remember(file.path, None, b"")
    return True


def is_installed(file: SettingsFile) -> bool:
    return _with_ours(file.hooks, {}) != file.hooks


def command_for(host: Host, options: Options) -> str:
    """-E and -P keep the project's modules from shadowing ours. The shell speaks if Python cannot."""
    words = [sys.executable, "-EP", *ENTRY.split(), host.name, *options.as_arguments()]
    # Claude Code shows the model this command with each objection, so it must hold no instruction.
    broken = "Countersign checked nothing: its process failed."
    if host.shows_messages:
        last_word = f"echo {shlex.quote(json.dumps(host.write('', Answer(to_user=broken))))}"
    else:
        last_word = f"echo {shlex.quote(broken)} >&2"
    return f"{shlex.join(words)} || {last_word}"


def _with_ours(before: Json, wanted: dict[str, Json]) -> Json:
    hooks = dict(before)
    for event in dict.fromkeys([*hooks, *wanted]):
        rules = hooks.get(event, [])
        if not isinstance(rules, list):
            continue
        if merged := _merged(cast(list[Any], rules), wanted.get(event)):
            hooks[event] = merged
        elif rules:
            del hooks[event]
    return hooks


def _merged(rules: list[Any], ours: Json | None) -> list[Any]:
    """Ours takes the place of the one before it, as Codex remembers by position which hooks it trusts."""
    merged: list[Any] = []
    for rule in rules:
        handlers = _handlers_of(rule)
        theirs = [handler for handler in handlers if not _is_ours(handler)]
        if theirs == handlers:
            merged.append(rule)
        elif theirs:
            merged.append(rule | {"hooks": theirs})
        elif ours:
            merged.append(ours)
            ours = None
    return [*merged, ours] if ours else merged


def _handlers_of(rule: Any) -> list[Any]:
    match rule:
        case {"hooks": [*handlers]}:
            return handlers
        case _:
            return []


def _is_ours(handler: Any) -> bool:
    match handler:
        case {"command": str(command)}:
            return ENTRY in command
        case _:
            return False
