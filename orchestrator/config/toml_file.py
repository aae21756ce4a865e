"""countersign.toml, and how flags are laid over it."""

import logging
from collections.abc import Mapping
from pathlib import Path
from posixpath import normpath
from typing import Any

from ...agents.models.records import Model
from ...sandboxes.git import Repository
from ...sandboxes.git.objects import LINK
from ...sandboxes.refusal import Refusal
from .models import DETAILS, ROLES, check_details, details_from_flags, from_file, models_in
from .settings import Settings
from .text_files import parse_toml, read_text, text_of
from .trust import risks_of_caps, risks_of_model, risks_of_settings
from .values import VERSION, Fields, Naming, check_version, checked, known_keys

FILE = "countersign.toml"
NOT_OURS = f"{FILE} belongs to countersign-cli, another program of the same name"
ITS_TABLES = {"scan", "claims", "receipts", "run"}
OF_A_BRANCH = ("by", "trust_branch")
"""They are about one branch, so no file may set them for all."""


def read_settings_file(root: Path) -> Fields:
    path = root / FILE
    if path.is_symlink() and not path.resolve().is_relative_to(root.resolve()):
        raise Refusal(f"{FILE} is a link that leads out of the repository; put the file itself there")
    return _fields_in(read_text(path), root) if path.exists() else {}


def settings_file_at(repository: Repository, commit: str) -> Fields:
    """As a commit has it. The checkout may be at a stranger's branch."""
    content = repository.read(commit, FILE)
    if content and repository.files(commit)[FILE].mode == LINK:
        content = repository.read(commit, normpath(content.decode(errors="replace")))
        if content is None:
            raise Refusal(f"{FILE} is a link to no file of the base; put the file itself there")
    return _fields_in(text_of(content, Path(FILE)), repository.root) if content else {}


def _fields_in(text: str, root: Path) -> Fields:
    document = parse_toml(text, FILE)
    if is_not_ours(document):
        logging.getLogger(__name__).warning("%s, so only the flags count.", NOT_OURS)
        return {}
    fields = known_keys(
        document, ["version", *(field for field in Settings.model_fields if field not in OF_A_BRANCH)], FILE
    )
    check_version(fields.pop("version", VERSION), FILE)
    if fields.get("hidden_checks"):
        raise Refusal(
            f"{FILE} has hidden checks, but agents can read that file; give them with --hidden-check"
        )
    fields |= {role: from_file(fields[role], FILE) for role in ROLES if role in fields}
    fields = checked(fields, lambda field: f"`{field}` in {FILE}")
    check_details(models_in(fields))
    if folder := fields.get("hidden_files"):
        fields["hidden_files"] = str(root / Path(folder).expanduser())
    return fields


def is_not_ours(document: Mapping[str, Any]) -> bool:
    """A `[run]` table alone is likelier a slip in a file of ours."""
    return document.keys() <= ITS_TABLES and bool(document.keys() - {"run"})


def changes_from(flags: Mapping[str, Any], before: Mapping[str, Any], name: Naming) -> Fields:
    """The settings that flags change. A model that `before` knows keeps its endpoint, key and so on."""
    changes = checked({field: value for field, value in flags.items() if field not in DETAILS}, name)
    if folder := changes.get("hidden_files"):
        changes["hidden_files"] = str(Path(folder).expanduser().absolute())
    details = _details(flags, {**before, **changes}, name)
    known = {model.name: model for model in models_in(before)}
    for role in ROLES:
        models: list[Model] = list(before.get(role, ()))
        if role in changes:
            described = known | {model.name: model for model in models}
            named: tuple[Model, ...] = changes[role]
            models = [described.get(model.name, model) for model in named]
        if role in changes or any(details[model.name] for model in models):
            changes[role] = tuple(model.model_copy(update=details[model.name]) for model in models)
    check_details(models_in(changes))
    return changes


def chosen_settings(root: Path, flags: Mapping[str, Any], name: Naming, *, trusted: bool) -> Fields:
    """The file's settings with the flags on top. Models may still be missing."""
    return laid_over(read_settings_file(root), flags, name, trusted=trusted)


def laid_over(
    in_file: Fields, flags: Mapping[str, Any], name: Naming, *, trusted: bool, below: Fields | None = None
) -> Fields:
    """What lies `below` the file, the user has chosen before."""
    before = (below or {}) | in_file
    changes = changes_from(flags, before, name)
    if changes.get("sandbox", "dask") != "dask":
        before.pop("cluster", None)  # It goes with the sandbox that the flag replaces.
        in_file.pop("cluster", None)
    chosen = before | changes
    if not trusted:
        _refuse_risks(in_file, flags, chosen, name)
    return chosen


def complete(fields: Mapping[str, Any]) -> Settings:
    for role, flag in (("models", "--model"), ("auditors", "--auditor")):
        if not fields.get(role):
            raise Refusal(
                f"no {flag[2:]} is named; pass {flag} NAME, or have `countersign init` write {FILE}"
            )
    return Settings.model_validate(fields)


def _details(flags: Mapping[str, Any], fields: Mapping[str, Any], name: Naming) -> dict[str, Fields]:
    return details_from_flags(flags, [model.name for model in models_in(fields)], name)


def _refuse_risks(in_file: Fields, flags: Mapping[str, Any], chosen: Fields, name: Naming) -> None:
    standing = {field: value for field, value in in_file.items() if field not in flags}
    is_capped_by_flag = "max_cost" in flags or "max_tokens" in flags
    of_fields = (*risks_of_settings(standing), *(() if is_capped_by_flag else risks_of_caps(in_file)))
    risks = [(f"`{field}`", risk, name(field)) for field, risk in of_fields]
    details = _details(flags, chosen, name)
    named = {model for role in ROLES for model in flags.get(role, ())}
    for role in ROLES:
        for model in in_file.get(role, ()):
            if model.name in details:
                risks += [
                    (f"`{role}` to {model.name}", risk, name(role))
                    if field == "name"
                    else (f"the `{field}` of {model.name}", risk, name(field))
                    for field, risk in risks_of_model(model, model.name in named, details[model.name])
                ]
    if risks:
        (what, risk, flag), *others = risks
        also = f" (and {', '.join(dict.fromkeys(other[0] for other in others))})" if others else ""
        raise Refusal(
            f"{FILE} sets {what}, which {risk}{also}; "
            f"pass {flag} yourself, or --trust-settings if you have read the file"
        )
