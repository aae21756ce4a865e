"""A host's settings. Only the value of `hooks` is written anew, and every other byte stays as it was."""

import codecs
import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...sandboxes.refusal import Refusal
from .host import Json

MAX_BYTES = 10_000_000
BOM = codecs.BOM_UTF8.decode()
PUNCTUATION = re.compile(r"[\s,:]*")
UNTOUCHED = "Nothing was changed"


class Member(NamedTuple):
    key: str
    after: int
    """The end of the member before it, or of the opening brace."""
    start: int
    value: int
    end: int


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = _read(path)
        self.content = text.encode() if path.exists() else None
        self.has_bom = text.startswith(BOM)
        self._text = text.removeprefix(BOM) if text.removeprefix(BOM).strip() else "{}\n"
        self.settings = _parse(self._text, path)
        self._members = list(_members(self._text))
        self._ours = next((member for member in self._members if member.key == "hooks"), None)

    @property
    def hooks(self) -> Json:
        hooks = self.settings.get("hooks")
        if not isinstance(hooks, dict | None):
            raise Refusal(f"`hooks` in {self.path} is not an object; correct it. {UNTOUCHED}")
        return cast(Json, hooks or {})

    def holding(self, hooks: Json) -> bytes:
        """The file's content with these hooks."""
        text = self._with(hooks) if hooks else self._without_hooks()
        # A lone surrogate came from a JSON escape, and goes back as one.
        return (BOM * self.has_bom + text).encode(errors="backslashreplace")

    def _with(self, hooks: Json) -> str:
        text, newline = self._text, "\r\n" if "\r\n" in self._text else "\n"
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", newline + indent)
        if self._ours:
            return text[: self._ours.value] + value + text[self._ours.end :]
        member = f'{newline}{indent}"hooks": {value}'
        if self._members:
            return f"{text[: self._members[-1].end]},{member}{text[self._members[-1].end :]}"
        return text[: text.index("{") + 1] + member + newline + text[text.rindex("}") :]

    def _without_hooks(self) -> str:
        text, ours = self._text, self._ours
        if not ours:
            return text
        if len(self._members) == 1:
            return text[: ours.after] + text[text.rindex("}") :]
        if ours == self._members[0]:
            return text[: ours.start] + text[self._members[1].start :]
        return text[: ours.after] + text[ours.end :]


def write_atomically(path: Path, content: bytes) -> None:
    """Through a symbolic link, and with the mode and the owner that the file had."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        before = target.stat() if target.exists() else None
        if before and not os.access(target, os.W_OK):
            raise Refusal(f"{path} is read-only; make it writable. {UNTOUCHED}")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".countersign-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if before:
                with suppress(PermissionError):
                    os.chown(draft, before.st_uid, before.st_gid)
                draft.chmod(before.st_mode)
            draft.replace(target)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {error.strerror}. {UNTOUCHED}") from error


def _read(path: Path) -> str:
    if not path.is_symlink() and not path.exists():
        return ""
    if not path.is_file():
        raise Refusal(f"{path} is not a file, or is a link to none; move it away. {UNTOUCHED}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"{path} is over {MAX_BYTES:,} bytes; make it smaller. {UNTOUCHED}")
        return path.read_bytes().decode()
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}. {UNTOUCHED}") from error
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8; save it as UTF-8. {UNTOUCHED}") from error


def _parse(text: str, path: Path) -> Json:
    def once_each(pairs: list[tuple[str, Any]]) -> Json:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise Refusal(f"{path} has the key {key!r} twice in one object; keep one. {UNTOUCHED}")
        return dict(pairs)

    try:
        settings = json.loads(text, object_pairs_hook=once_each)
    except RecursionError as error:
        raise Refusal(f"{path} is nested too deeply; flatten it. {UNTOUCHED}") from error
    except ValueError as error:
        raise Refusal(f"{path} is not valid JSON: {error}; correct it. {UNTOUCHED}") from error
    if not isinstance(settings, dict):
        raise Refusal(f"{path} does not hold a JSON object; correct it. {UNTOUCHED}")
    return cast(Json, settings)


def _members(text: str) -> Iterator[Member]:
    """Where each member of the outermost object lies. The text is valid JSON."""

    def skip(position: int) -> int:
        return cast(re.Match[str], PUNCTUATION.match(text, position)).end()

    decode = json.JSONDecoder().raw_decode
    after = text.index("{") + 1
    while text[start := skip(after)] != "}":
        key, colon = decode(text, start)
        _, end = decode(text, value := skip(colon))
        yield Member(key, after, start, value, end)
        after = end
