"""Reads shell text without running it. Text that bash would refuse is split as far as it goes."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

MAX_DEPTH = 40

_BLANKS = re.compile(r"(?:[ \t\r]|\\\n)*(?:#[^\n]*)?")
_BLANK_STARTS = (" ", "\t", "\r", "\\\n", "#")
_OPERATOR = re.compile(r"&&|\|\||\|&|;;&?|;&|[;&|\n)]")
_REDIRECTION = re.compile(r"(?:\d{1,4}|\{\w{1,64}\})?(<<<|<<-?|&>>?|>>|[<>]&|<>|>\||[<>](?!\())")
_LITERAL = re.compile(r"\$'(?:\\.|[^'\\])*+'?|'[^']*'?|\\.?|[^\s;&|<>()'\"\\`$]+", re.DOTALL)
_QUOTED = re.compile(r'\\.?|[^"\\`$]+', re.DOTALL)
_BACKTICKS = re.compile(r"`((?:\\.|[^`\\])*+)`?", re.DOTALL)
_KEYWORD = re.compile(r"(?:[a-z]+|[{}!]|\[\[)(?=[\s;&|()<>]|\Z)")
_PREFIX = re.compile(r"(?:!|time(?: +-p)?)[ \t]+")
_FUNCTION = re.compile(r"function +[^\s(){}]+(?: *\( *\))?|[\w./:-]+ *\( *\)")
_TEST_END = re.compile(r"\s\]\]|\Z")
_PATTERN = re.compile(r"[^)]*\)?")
_QUOTING = re.compile(r"""\$?'([^']*)'|"((?:\\.|[^"\\])*+)"|\\\n|\\(.)""", re.DOTALL)
_NOTHING_TO_PARSE = re.compile(
    r"(?!(?:time|if|then|elif|else|fi|for|while|until|do|done|select|case|esac|function)\b)"
    r"[\w./][\w./=:,+*@% -]*"
)
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")


@dataclass(eq=False)
class Pipeline:
    parent: "Command | None"
    """The compound command around it, or the simple one whose `$(...)` it is in."""
    is_condition: bool
    """It follows `if`, `while`, `until` or `!`."""
    previous: "Pipeline | None"
    commands: list["Command"] = field(default_factory=list["Command"])
    operator: str = ""
    next: "Pipeline | None" = None
    text: str = ""


@dataclass(eq=False)
class Command:
    """A compound command has no words."""

    pipeline: Pipeline
    position: int
    words: list[str] = field(default_factory=list[str])
    """As typed, without redirections."""
    text: str = ""
    """As typed, without the bodies of heredocs."""
    targets: list[str] = field(default_factory=list[str])
    """The files to which its standard output is redirected."""
    appends: bool = False
    heredoc: str = ""

    @property
    def writes_to_file(self) -> bool:
        return bool(self.targets)


def parse(script: str) -> list[Command]:
    """Every simple command, in the order in which they start in the text."""
    reader = _Reader(script, [], 0)
    reader.read_all(None)
    return [command for command in reader.found if command.words]


@lru_cache(maxsize=1024)
def first_command(script: str) -> Command | None:
    if _NOTHING_TO_PARSE.fullmatch(script):
        return Command(Pipeline(None, False, None), 0, script.split(), script)
    return next(iter(parse(script)), None)


def simple_commands(script: str) -> tuple[str, ...]:
    return tuple(command.text for command in parse(script))


def unquoted(word: str) -> str:
    if not ("'" in word or '"' in word or "\\" in word):
        return word
    return _QUOTING.sub(lambda m: m[1] or m[3] or re.sub(r'\\(["\\$`])', r"\1", m[2] or ""), word)


class _Reader:
    def __init__(self, text: str, found: list[Command], depth: int) -> None:
        self.text, self.found, self.depth = text, found, depth
        self.at = 0
        self.heredocs: list[tuple[str, Command]] = []

    def read_all(self, parent: Command | None) -> None:
        while self.at < len(self.text):
            self.read_list(parent)
            _ = self.take(_KEYWORD) or self.take(_OPERATOR)

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def peek(self, pattern: re.Pattern[str]) -> str:
        if self.text.startswith(_BLANK_STARTS, self.at):
            self.take(_BLANKS)
        match = pattern.match(self.text, self.at)
        return match[0] if match else ""

    def sees(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.at)

    def skip_lines(self) -> None:
        while self.peek(_OPERATOR) == "\n":
            self.at += 1
            for delimiter, command in self.heredocs:
                closer = re.compile(rf"\n\t*{re.escape(delimiter)}\r?$", re.M)
                found = closer.search(self.text, self.at - (self.text[self.at - 1] == "\n"))
                start, end = found.span() if found else (len(self.text),) * 2
                command.heredoc, self.at = self.text[self.at : start + 1].lstrip("\n"), max(end, self.at)
            self.heredocs.clear()

    def read_list(self, parent: Command | None, is_condition: bool = False) -> None:
        """Reads up to whatever closes the list, and leaves that unread."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.at = len(self.text)
        previous = None
        while True:
            self.skip_lines()
            if self.at >= len(self.text) or self.sees(")", ";;", ";&") or self.peek(_KEYWORD) in _CLOSERS:
                break
            pipeline = Pipeline(parent, is_condition, previous)
            self.read_pipeline(pipeline)
            if self.peek(_OPERATOR) in ("&&", "||", ";", "&"):
                pipeline.operator = self.take(_OPERATOR)
            if previous:
                previous.next = pipeline
            previous = pipeline
        self.depth -= 1

    def read_pipeline(self, pipeline: Pipeline) -> None:
        start = self.at
        while prefix := self.take(_PREFIX):
            pipeline.is_condition |= prefix.startswith("!")
        while True:
            command = Command(pipeline, len(pipeline.commands))
            pipeline.commands.append(command)
            if self.take(_FUNCTION):
                self.skip_lines()
            self.read_words(command, is_simple=not self.read_compound(command))
            if self.peek(_OPERATOR) not in ("|", "|&"):
                break
            self.take(_OPERATOR)
            self.skip_lines()
        pipeline.text = self.text[start : self.at]

    def read_compound(self, command: Command) -> bool:
        keyword = self.peek(_KEYWORD)
        if self.sees("(("):
            self.skip_brackets("(", ")")
        elif self.sees("("):
            self.read_parentheses(command)
        elif keyword == "case":
            self.read_case(command)
        elif keyword in ("{", "if", "while", "until", "for", "select"):
            while keyword not in ("}", "fi", "done", ""):
                self.take(_KEYWORD)
                if keyword in ("for", "select"):
                    self.read_words(command, is_simple=False)
                self.read_list(command, keyword in ("if", "elif", "while", "until"))
                keyword = self.peek(_KEYWORD)
            self.take(_KEYWORD)
        else:
            return False
        return True

    def read_parentheses(self, parent: Command) -> None:
        self.at = self.text.index("(", self.at) + 1
        self.read_list(parent)
        self.at += self.sees(")")

    def read_case(self, command: Command) -> None:
        while self.at < len(self.text) and self.peek(_KEYWORD) != "esac":
            self.take(_PATTERN)
            self.read_list(command)
            self.take(_OPERATOR)
            self.skip_lines()
        self.take(_KEYWORD)

    def read_words(self, command: Command, is_simple: bool) -> None:
        start = end = self.at
        words = command.words if is_simple else []
        self.found.append(command)
        if self.peek(_KEYWORD) == "[[" and (closer := _TEST_END.search(self.text, self.at)):
            self.at = end = closer.end()
            words += self.text[start:end].split()
        while True:
            if redirection := self.peek(_REDIRECTION):
                self.read_redirection(command, redirection)
            elif self.at_end_of_words(is_simple):
                break
            else:
                words.append(self.read_word(command))
            end = self.at
        command.text = self.text[start:end].strip()

    def at_end_of_words(self, is_simple: bool) -> bool:
        is_closed = not is_simple and self.peek(_KEYWORD) in _CLOSERS
        return is_closed or self.at >= len(self.text) or bool(self.peek(_OPERATOR))

    def read_redirection(self, command: Command, redirection: str) -> None:
        self.at += len(redirection)
        target = "" if self.peek(_OPERATOR) else self.read_word(command)
        if redirection.lstrip("0123456789") in ("<<", "<<-"):
            self.heredocs.append((unquoted(target), command))
        if redirection.lstrip("1&") in (">", ">>", ">|"):
            command.targets.append(unquoted(target))
            command.appends = redirection.endswith(">>")

    def read_word(self, command: Command) -> str:
        start = self.at
        while self.at < len(self.text):
            if self.take(_LITERAL) or self.read_expansion(command):
                continue
            if self.sees('"'):
                self.at += 1
                while self.take(_QUOTED) or self.read_expansion(command):
                    pass
                self.at += self.sees('"')
            elif self.sees("<(", ">("):
                self.read_parentheses(command)
            elif self.sees("("):
                self.skip_brackets("(", ")")
            else:
                self.at += self.at == start
                break
        return self.text[start : self.at]

    def read_expansion(self, command: Command) -> bool:
        if self.sees("$(("):
            self.skip_brackets("(", ")")
        elif self.sees("${"):
            self.skip_brackets("{", "}")
        elif self.sees("$("):
            self.read_parentheses(command)
        elif self.sees("`"):
            _Reader(self.take(_BACKTICKS).strip("`"), self.found, self.depth).read_all(command)
        elif self.sees("$"):
            self.at += 1
        else:
            return False
        return True

    def skip_brackets(self, opener: str, closer: str) -> None:
        depth = 0
        for bracket in re.compile(rf"[{opener}{closer}]|\Z").finditer(self.text, self.at):
            depth += 1 if bracket[0] == opener else -1
            self.at = bracket.end()
            if depth <= 0:
                break
