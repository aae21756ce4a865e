"""The knock-outs for a change, from the most exact to the bluntest."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from ....sandboxes.syntax import CALLBACK, Outline, Splice, language_of, meaning, outline, spliced
from ...case import Edits
from ..files.snapshot import Snapshot
from .changes import Change, called_as, changed_elsewhere, changes, names_used_to_load
from .edits import has_a_block, in_front, in_place, old_literal
from .languages import DIALECTS, ON, Way, is_constructor

_PROSE = re.compile(
    r"(?is)(.*/)?(readme|change(s|log)|history|news|contributing)(\.(md|rst|txt))?|docs?/.*\.(md|rst)"
)


@dataclass(frozen=True)
class Knockout:
    edits: Edits
    """To the agent's tree."""
    strong: bool
    """A test cannot fail it merely by naming or calling new code."""
    must_load: bool
    """A test that cannot even be loaded has not failed."""
    control: Edits | None = None
    """The same code, switched off. A check that fails on it objects to our code, not to what it does."""
    needs_results: bool = False
    """An exit code alone would not tell a failed test from one that does not compile."""


@dataclass(frozen=True)
class _Target:
    path: str
    file: Outline
    change: Change
    loads: bool
    """It is used while files load, so a stand-in may break an import."""

    @property
    def is_plain_function(self) -> bool:
        return self.change.definition.is_function and not self.loads


def knockouts(now: Snapshot, reverted: Edits, only: Collection[str] = ()) -> tuple[Knockout, ...]:
    """To be tried in order. `reverted` is the edits that give the base's source with the agent's tests.
    If `only` names some definitions, the rest stay whole."""
    # A test that reads the README shows nothing about the code that changed beside it.
    reverted = {path: old for path, old in reverted.items() if not _PROSE.fullmatch(path)} or reverted
    files = {
        path: (outline(old or b"", language), outline(now.content(path) or b"", language))
        for path, old in reverted.items()
        if (language := language_of(path)) and language in DIALECTS
    }
    compiled = {
        path: reverted[path] for path, (_, new) in files.items() if DIALECTS[new.language].is_compiled
    }
    other = {path: old for path, old in reverted.items() if path not in files}
    targets = list(_targets(files))
    if only:
        return tuple(_stages([each for each in targets if each.change.definition.name in only]))
    found = [Knockout(compiled, strong=True, must_load=True, needs_results=True), *_stages(targets)]
    found.append(Knockout(other, strong=False, must_load=False))
    if _is_out_of_reach(files, targets) or not now.files.issuperset(files):
        found.append(Knockout(reverted, strong=False, must_load=True))
    return tuple(knockout for knockout in found if knockout.edits)


def old_definitions(now: Snapshot, reverted: Edits) -> Edits:
    """Edits that put back each function and value that changed, and leave those that are new."""
    edits: dict[str, bytes] = {}
    for path, old in reverted.items():
        if old and (new := now.content(path)) and (language := language_of(path)):
            found = changes(outline(old, language), outline(new, language))
            nodes = ((each.definition.node, each.before[0].node) for each in found if len(each.before) == 1)
            if splices := [(node.start_byte, node.end_byte, before.text or b"") for node, before in nodes]:
                edits[path] = spliced(new, splices)
    return edits


def _targets(files: Mapping[str, tuple[Outline, Outline]]) -> Iterator[_Target]:
    loading = names_used_to_load(new for _, new in files.values() if not DIALECTS[new.language].is_compiled)
    for path, (old, new) in files.items():
        for change in changes(old, new):
            loads = called_as(change.definition) in loading and not old_literal(change)
            yield _Target(path, new, change, loads)


def _is_out_of_reach(files: Mapping[str, tuple[Outline, Outline]], targets: list[_Target]) -> bool:
    """Whether a stand-in may leave some of the new behaviour in place."""
    names = {(*each.change.definition.scope, each.change.definition.name)[0] for each in targets}
    names |= {each.change.definition.name for each in targets}
    if not targets and any(meaning(old.root) != meaning(new.root) for old, new in files.values()):
        return True
    adds_a_name = any(not each.change.before for each in targets)
    return any(each.loads for each in targets) or any(
        not adds_a_name if DIALECTS[new.language].is_compiled else changed_elsewhere(old, new, names)
        for old, new in files.values()
    )


def _stages(targets: list[_Target]) -> Iterator[Knockout]:
    has_only_constructors = all(is_constructor(t.change.definition) for t in targets if t.is_plain_function)
    stages: list[tuple[Callable[[_Target], bool], Way]] = [
        (lambda target: target.is_plain_function and not target.change.before, "blank"),
        (lambda target: target.is_plain_function, "blank"),
        (lambda target: target.is_plain_function, "opposite"),
        (lambda target: not target.loads, "blank"),
        (lambda target: True, "blank"),
        (lambda target: target.is_plain_function, "forced"),
    ]
    tried: list[Edits] = [{}]
    for is_chosen, way in stages:
        chosen = list(filter(is_chosen, targets))
        splices = [(each, list(_splices(each, way, has_only_constructors))) for each in chosen]
        if (edits := _applied(splices, is_on=True)) not in tried:
            tried.append(edits)
            must_load = not all(
                t.is_plain_function and not DIALECTS[t.file.language].is_compiled for t in chosen
            )
            yield Knockout(edits, way != "forced", must_load, control=_applied(splices, is_on=False))


def _splices(target: _Target, way: Way, has_only_constructors: bool) -> Iterable[Splice]:
    file, change, dialect = target.file, target.change, DIALECTS[target.file.language]
    function = change.definition
    if not (function.code and has_a_block(change)):
        return in_place(file, change, way) if function.code or not function.is_function else ()
    if change.before and not (dialect.is_compiled or target.loads or function.name == CALLBACK):
        # The test fails on the old source, and this shows that it is not for a missing name alone.
        statement = dialect.fail
    elif is_constructor(function):
        statement = dialect.fail if way == "forced" and has_only_constructors else None
    else:
        statement = dialect.stand_in(function, way)
    return in_front(file, function.code, statement) if statement else ()


def _applied(splices: list[tuple[_Target, list[Splice]]], is_on: bool) -> Edits:
    by_path: dict[str, list[Splice]] = {}
    files = {target.path: target.file for target, _ in splices}
    for target, own in splices:
        condition = DIALECTS[target.file.language].conditions[not is_on].encode()
        if own and (is_on or any(ON.encode() in text for _, _, text in own)):
            switched = ((start, end, text.replace(ON.encode(), condition)) for start, end, text in own)
            by_path.setdefault(target.path, []).extend(switched)
    return {path: spliced(files[path].source, each) for path, each in by_path.items()}
