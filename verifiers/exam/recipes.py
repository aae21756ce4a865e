"""The targets of a Makefile or a justfile, read without running anything."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .shell import UNKNOWN

_INCLUDE = re.compile(r"(-?include|sinclude|import\??)\s+([^=:]+)")
_ASSIGNMENT = re.compile(r"(?:(?:export|override)\s+)?([\w.-]+)\s*([:?+!]*)=\s*(.*)")
_RULE = re.compile(r"@?([^\s:#][^:#]*?)\s*::?([^;#]*)(?:;(.*))?.*")
_REFERENCE = re.compile(r"\$\$|\$[({]([\w.-]+)[)}]|\{\{\s*(\w+)\s*\}\}")


@dataclass
class Recipes:
    includes: dict[str, bool] = field(
        default_factory=dict[str, bool]
    )  # each file, and whether it is optional
    variables: dict[str, str] = field(default_factory=lambda: {"MAKE": "make"})
    needs: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    lines: dict[str, list[str]] = field(default_factory=dict[str, list[str]])

    def load(self, text: str, read: Callable[[str], str]) -> "Recipes":
        targets: list[str] = []
        for line in text.replace("\\\n", " ").split("\n"):
            bare = line.strip()
            assignment = _ASSIGNMENT.fullmatch(bare)
            if targets and (line.startswith("\t") or (line.startswith(" ") and not assignment)):
                for target in targets:
                    self.lines[target].append(bare.lstrip("@-+"))
            elif assignment:
                self._assign(*assignment.groups())
                targets = []
            elif include := _INCLUDE.fullmatch(bare):
                self._include(include[2], include[1] not in ("include", "import"), read)
            elif rule := _RULE.fullmatch(bare):
                targets = self.expand(rule[1]).split()
                for target in targets:
                    self.needs.setdefault(target, []).extend(self.expand(rule[2]).split())
                    self.lines.setdefault(target, []).extend([rule[3]] if rule[3] else [])
        return self

    def _assign(self, name: str, how: str, value: str) -> None:
        if how == "+":
            value = f"{self.variables.get(name, '')} {value}"
        if how != "?" or name not in self.variables:
            self.variables[name] = value.partition(" #")[0].strip()

    def _include(self, names: str, optional: bool, read: Callable[[str], str]) -> None:
        for name in (name.strip("'\"") for name in self.expand(names).split()):
            if name not in self.includes:
                self.includes[name] = optional
                self.load(read(name), read)

    def expand(self, text: str, depth: int = 4) -> str:
        def value(reference: re.Match[str]) -> str:
            if reference[0] == "$$":
                return "$"
            known = self.variables.get(reference[1] or reference[2])
            return self.expand(known, depth - 1)[:10_000] if known is not None and depth else UNKNOWN

        return _REFERENCE.sub(value, text)

    def reached(self, goals: Iterable[str]) -> list[str]:
        first = [target for target in self.needs if not target.startswith(".") and "%" not in target][:1]
        reached = list(goals) or self.variables.get(".DEFAULT_GOAL", "").split() or first
        for target in reached:
            reached.extend(need for need in dict.fromkeys(self.needs.get(target, ())) if need not in reached)
        return reached

    def script(self, targets: Iterable[str]) -> list[str]:
        return [self.expand(line) for target in targets for line in self.lines.get(target, ())]
