"""The commands in shell text, and how they are joined."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from tree_sitter import Node

from .bash import parse_bash
from .parsing import walk

MAX_DEPTH = 40

# The grammar binds `&&`, `|` and `>` otherwise than bash does, so these nodes are read token by token.
_SEQUENCES = frozenset(
    """ERROR case_item command command_name declaration_command do_group elif_clause else_clause file_redirect
    list negated_command pipeline redirected_statement unset_command variable_assignments""".split()
)
_COMPOUNDS = frozenset(
    """c_style_for_statement case_statement compound_statement for_statement function_definition if_statement
    subshell while_statement""".split()
)
_STATEMENTS = _COMPOUNDS | {"test_command", "variable_assignment"}
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_REDIRECTIONS = frozenset("file_descriptor < > >> &> &>> <& >& >| <&- >&-".split())
_OPENS_A_CONDITION = frozenset("if elif while until".split())
_OPENS_A_LIST = frozenset("then else do fi done esac ;; ;& ;;& { } ( ) $( <( >( `".split())
_QUOTING = re.compile(r"""\$?'([^']*)'|"((?>(?:\\.|[^"\\])*))"|\\\n|\\(.)""", re.DOTALL)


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

    @property
    def text(self) -> str:
        return " | ".join(command.text for command in self.commands)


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


@lru_cache(maxsize=1024)
def read_shell(script: str) -> tuple[Command, ...]:
    """Every simple command, in the order in which they start. Malformed text is read as far as it goes."""
    source = script.encode(errors="replace")
    root, heredocs = parse_bash(source)
    found: list[tuple[int, Command]] = []
    level: list[tuple[Node, Command | None]] = [(root, None)]
    for _ in range(MAX_DEPTH):
        readers = [_ListReader(source, heredocs, parent).read(node) for node, parent in level]
        found += [each for reader in readers for each in reader.found]
        level = [each for reader in readers for each in reader.nested]
    return tuple(command for _, command in sorted(found, key=lambda each: each[0]) if command.words)


def simple_commands(script: str) -> tuple[str, ...]:
    return tuple(command.text for command in read_shell(script))


def unquoted(word: str) -> str:
    return _QUOTING.sub(lambda m: m[1] or m[3] or re.sub(r'\\(["\\$`])', r"\1", m[2] or ""), word)


def _tokens(root: Node) -> Iterator[tuple[Node, bool]]:
    """Words, operators and compound commands, and whether each is in a header, such as `for x in a b`."""
    pending = [(child, root) for child in reversed(root.children)]
    while pending:
        node, holder = pending.pop()
        if node.type in _SEQUENCES and node.children:
            pending += ((child, node) for child in reversed(node.children))
        elif node.type != "comment" and node.end_byte > node.start_byte:
            has_a_header = holder.type in _COMPOUNDS or holder.type == "case_item"
            is_a_statement = node.type in _STATEMENTS and holder.type != "c_style_for_statement"
            yield node, has_a_header and not is_a_statement


class _ListReader:
    """Reads one level of a script, and sets aside what is nested in it."""

    def __init__(self, source: bytes, heredocs: Mapping[int, bytes], parent: Command | None) -> None:
        self.found: list[tuple[int, Command]] = []
        self.nested: list[tuple[Node, Command | None]] = []
        self._source, self._heredocs, self._parent = source, heredocs, parent
        self._is_condition = self._is_piped = False
        self._pipeline: Pipeline | None = None
        self._tokens: list[Node] = []
        """Of the command that is being read."""

    def read(self, root: Node) -> "_ListReader":
        for token, is_header in _tokens(root):
            if self._tokens and self._line_ends_before(token):
                self._end_command()
            kind = "" if token.is_named else self._text(token.start_byte, token.end_byte)
            if kind in ("|", "|&"):
                self._end_command(is_piped=bool(self._tokens))
            elif kind in ("&&", "||", ";", "&"):
                self._end_command()
                if self._pipeline:
                    self._pipeline.operator = kind
            elif kind in _OPENS_A_CONDITION or kind in _OPENS_A_LIST:
                self._end_command()
                self._pipeline, self._is_condition = None, kind in _OPENS_A_CONDITION
            elif is_header:
                self._set_aside(token, self._parent)
            else:
                self._tokens.append(token)
        self._end_command()
        return self

    def _line_ends_before(self, token: Node) -> bool:
        return b"\n" in self._source[self._tokens[-1].end_byte : token.start_byte].replace(b"\\\n", b"")

    def _end_command(self, is_piped: bool = False) -> None:
        tokens, self._tokens = self._tokens, []
        if tokens:
            pipeline = self._pipeline if self._pipeline and self._is_piped else self._new_pipeline(tokens[0])
            self._is_piped = is_piped
            self._add_command(pipeline, tokens[tokens[0].type == "!" :] or tokens)

    def _new_pipeline(self, first: Node) -> Pipeline:
        pipeline = Pipeline(self._parent, self._is_condition or first.type == "!", self._pipeline)
        if self._pipeline:
            self._pipeline.next = pipeline
        self._pipeline = pipeline
        return pipeline

    def _add_command(self, pipeline: Pipeline, tokens: list[Node]) -> None:
        start, end = tokens[0].start_byte, tokens[-1].end_byte
        command = Command(pipeline, len(pipeline.commands), text=self._text(start, end))
        pipeline.commands.append(command)
        self.found.append((start, command))
        for token in tokens:
            self._set_aside(token, command)
        redirection = ""
        for word_start, word_end, is_operator in _words(tokens):
            word = self._text(word_start, word_end)
            if is_operator:
                redirection = "" if word.endswith("&-") else word
                command.heredoc = self._heredocs.get(word_end - 1, b"").decode() or command.heredoc
            elif not redirection:
                command.words += word.split() if word.startswith("[[ ") else [word]
            else:
                if redirection.lstrip("1&") in (">", ">>", ">|"):
                    command.targets.append(unquoted(word))
                    command.appends = redirection.endswith(">>")
                redirection = ""

    def _set_aside(self, token: Node, parent: Command | None) -> None:
        if token.type in _COMPOUNDS or token.type in _SUBSTITUTIONS:
            self.nested.append((token, parent))
        else:
            inside = walk(token, lambda node: node.type not in _SUBSTITUTIONS)
            self.nested += ((node, parent) for node in inside if node.type in _SUBSTITUTIONS)

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")


def _words(tokens: list[Node]) -> list[tuple[int, int, bool]]:
    """Where each word or redirection's operator starts and ends. Tokens that touch are one word."""
    words: list[tuple[int, int, bool]] = []
    for token in (token for token in tokens if token.type not in _COMPOUNDS):
        start, is_operator = token.start_byte, token.type in _REDIRECTIONS
        if words and words[-1][1:] == (start, is_operator):
            start = words.pop()[0]
        words.append((start, token.end_byte, is_operator))
    return words
