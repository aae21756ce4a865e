"""Goose's SQLite database of sessions. It is only ever read."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from ..draft import Draft, Unreadable
from ..values import Json, as_id, decoded
from .goose import Goose


def read_database(path: Path, draft: Draft, session: str | None) -> None:
    # With no log to replay, "immutable" keeps SQLite from making its own files beside the database.
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = partial(bytes.decode, errors="replace")
            _read(database, draft, session)
    except sqlite3.Error as error:
        raise Unreadable(f"it is a database, but not one of Goose's sessions ({error})") from None


def _read(database: sqlite3.Connection, draft: Draft, wanted: str | None) -> None:
    database.execute("SELECT session_id, role, content_json FROM messages LIMIT 0")
    sessions = {as_id(row["id"]): _header(row) for row in database.execute("SELECT * FROM sessions")}
    if wanted is not None:
        sessions = _family(sessions, wanted)
    readers = {name: Goose(draft) for name in sessions}
    draft.format = Goose.format
    for name, reader in readers.items():
        reader.describe(sessions[name])
        if parent := readers.get(sessions[name]["parent"]):
            reader.log.parent = parent.log
        for row in database.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY rowid", (name,)):
            message = _message(dict(row))
            draft.skipped += message["content"] is None or not reader.read(message)
        reader.log.close()


def _header(row: sqlite3.Row) -> Json:
    fields = dict(row)
    return {
        "id": fields["id"],
        "parent": as_id(fields.get("parent_session_id")),
        "working_dir": fields.get("working_dir"),
        "model_config": decoded(fields.get("model_config_json")),
    }


def _message(row: Json) -> Json:
    return {
        "id": row.get("message_id"),
        "role": row["role"],
        "content": decoded(row["content_json"]),
        "metadata": decoded(row.get("metadata_json")),
    }


def _family(sessions: dict[str, Json], wanted: str) -> dict[str, Json]:
    if wanted not in sessions:
        raise Unreadable(f"it holds no session {wanted!r}")
    family = {wanted: sessions[wanted]}
    while more := {
        name: one for name, one in sessions.items() if one["parent"] in family and name not in family
    }:
        family |= more
    return family
