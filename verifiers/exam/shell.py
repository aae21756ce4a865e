"""Find the simple commands in shell text. Nothing is run, and text that a shell would reject still reads."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

UNKNOWN = "\0"  # stands in a word for whatever only a running shell could know

_DEEPEST_NESTING = 30
_OPERATOR = re.compile(r"&&|\|\||\|&?|[;\n()&]")
_REDIRECT = re.compile(r"\d*(<<<|<<-?|&>>?|>>|[<>]&|>\||[<>])(?!\()")
_VARIABLE = re.compile(r"\$(?:(\w+|[@*#?$!])|\{(\w*)(?::?[-=]([^}]*)|[^}]*)\})")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.S)
_KEYWORDS = {"if", "then", "elif", "else", "do", "while", "until", "!", "{", "export", "local", "readonly"}
_JUDGES = {"grep", "egrep", "fgrep", "rg", "diff", "cmp", "jq", "wc", "sha256sum", "md5sum"}


@dataclass(frozen=True)
class Call:
    words: tuple[str, ...]
    input_file: str | None = None
    output_file: str | None = None
    judged: bool = False  # its output is captured or compared, so it is what is being examined


def calls_in(text: str, variables: Mapping[str, str] | None = None) -> list[Call]:
    reader = _Reader(text, dict(variables or {}))
    calls = reader.commands()
    compared = {word for call in calls if _judges(call) for word in (*call.words, call.input_file)}
    return [
        replace(call, judged=True) if call.output_file and call.output_file in compared else call
        for call in calls
    ]


def _judges(call: Call) -> bool:
    return posixpath.basename(call.words[0]) in _JUDGES


class _Reader:
    def __init__(self, text: str, variables: dict[str, str]) -> None:
        self.text, self.at, self.variables = text, 0, variables
        self.depth = 0
        self.substituted: list[Call] = []
        self.here_documents: list[str] = []

    def commands(self, closer: str | None = None) -> list[Call]:
        calls: list[Call] = []
        pipeline: list[Call] = []
        groups = 0
        while True:
            call, operator = self._command(closer)
            calls += self.substituted
            self.substituted = []
            if call:
                if _judges(call):
                    pipeline = [replace(earlier, judged=True) for earlier in pipeline]
                pipeline.append(call)
            if operator not in ("|", "|&"):
                calls += pipeline
                pipeline = []
            if operator is None or (operator == closer and not groups):
                return calls
            groups = max(0, groups + (operator == "(") - (operator == ")"))

    def _command(self, closer: str | None) -> tuple[Call | None, str | None]:
        words: list[str] = []
        files: dict[str, str] = {}
        while self._skip_blanks():
            if closer == "`" and self._take("`"):
                return self._call(words, files), "`"
            if redirect := self._take(_REDIRECT):
                self._skip_blanks()
                files[redirect[1]] = self._word(closer)
                if redirect[1] in ("<<", "<<-"):
                    self.here_documents.append(files[redirect[1]])
            elif operator := self._take(_OPERATOR):
                if operator[0] == "\n":
                    self._skip_here_documents()
                return self._call(words, files), operator[0]
            else:
                words.append(self._word(closer))
        return self._call(words, files), None

    def _call(self, words: list[str], files: dict[str, str]) -> Call | None:
        if words[:1] == ["for"] and len(words) > 3:
            self.variables[words[1]] = "{" + ",".join(words[3:]) + "}" if words[4:] else words[3]
            return None
        while words and (words[0] in _KEYWORDS or _ASSIGNMENT.match(words[0])):
            if assignment := _ASSIGNMENT.match(words.pop(0)):
                self.variables[assignment[1]] = assignment[2][:1000]
        if not words:
            return None
        # A variable may hold a program with its options.
        program = words[0].split() if re.match(r"[\w.-]+ ", words[0]) else words[:1]
        return Call((*program, *words[1:]), files.get("<"), files.get(">"))

    def _word(self, closer: str | None) -> str:
        parts: list[str] = []
        quoted = False
        while self.at < len(self.text):
            char = self.text[self.at]
            if not quoted and self._take(r"[<>]\("):
                parts.append(self._substitution(")"))
            elif (not quoted and char in " \t\r\n;&|()<>") or char == closer == "`":
                break
            elif self._take('"'):
                quoted = not quoted
            elif not quoted and (literal := self._take(r"'([^']*)'?")):
                parts.append(literal[1])
            else:
                parts.append(self._piece())
        return "".join(parts)

    def _piece(self) -> str:
        if opener := self._take(r"\$\(|`"):
            return self._substitution("`" if opener[0] == "`" else ")")
        if variable := self._take(_VARIABLE):
            return self.variables.get(variable[1] or variable[2]) or variable[3] or UNKNOWN
        piece = self._take(r"(?s)\\\n|\\(.)|([\w./=-]+|.)")
        return (piece[1] or piece[2] or "") if piece else ""

    def _substitution(self, closer: str) -> str:
        if self.depth < _DEEPEST_NESTING:
            earlier, self.substituted = self.substituted, []
            self.depth += 1
            inner = self.commands(closer)
            self.depth -= 1
            self.substituted = earlier + [replace(call, judged=True) for call in inner]
        return UNKNOWN

    def _skip_blanks(self) -> bool:
        self._take(r"(?:[ \t\r]|\\\n)*(?:#.*)?")
        return self.at < len(self.text)

    def _skip_here_documents(self) -> None:
        while self.here_documents:
            self._take(rf"(?ms).*?(?:^\t*{re.escape(self.here_documents.pop(0))}$|\Z)")

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found
