"""How well-known programs read their arguments, as far as that says which files they use."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from . import syntax
from .layout import JAVASCRIPT
from .shell import UNKNOWN, Call, calls_in
from .snapshot import Snapshot

SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
INTERPRETERS = SHELLS | {"python", "node", "tsx", "ts-node", "ruby", "perl", "php", "lua", "Rscript"}
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
TEST_RUNNERS = {"pytest", "unittest", "doctest", "nose2", "node", "jest", "vitest", "mocha", "ava", "rspec"}

_ALIASES = {"py.test": "pytest", "gmake": "make", "nodejs": "node", "inv": "invoke", UNKNOWN: "sh"}
_WRAPPER = re.compile(
    r"(env|time|timeout|nice|nohup|exec|eval|command|sudo|stdbuf|xargs|xvfb-run|npx|bunx|uvx"
    r"|cross-env|c8|nyc) "
    r"|(uv|poetry|pipenv|pdm|hatch|pipx|pixi|rye|conda) run |(bundle|npm|pnpm|yarn) (exec|dlx) "
)
_WRAPPER_VALUES = {
    "-u",
    "-s",
    "-k",
    "-n",
    "-p",
    "-I",
    "--with",
    "--python",
    "--group",
    "--extra",
    "--package",
}
_HAS_SUBCOMMANDS = {"go", "cargo", "mvn", "mvnw", "gradle", "gradlew", "dotnet", "rake", "mix", "git", "ruff"}
_NO_PATH_FOLLOWS = {
    "-k",
    "-m",
    "-p",
    "-n",
    "-o",
    "-W",
    "-e",
    "-t",
    "-run",
    "--deselect",
    "--ignore",
    "--exclude",
}
_SETTINGS_FOLLOW = {"--config", "--config-file", "--rcfile", "--require", "--import", "--setupFiles"}
_PRELOADS = {"-r", "--require", "--import", "--loader"}
_VALUE_FOLLOWS = re.compile(r"[-+][a-z]*o|-[WXI]")
_OUTPUT = re.compile(r"(?is).*(actual|out|result|got).*")
_EXPECTED = re.compile(r"(?is).*(expect|golden|want|baseline|answer|correct|\bref|\.ok$).*")


@dataclass(frozen=True)
class Launch:
    """What an interpreter is told to run: a script, a module, or code on the command line."""

    script: str | None = None
    module: str | None = None
    code: str | None = None
    arguments: Sequence[str] = ()
    preloaded: Sequence[str] = ()


def name_of(word: str) -> str:
    name = posixpath.basename(word)
    return "python" if re.fullmatch(r"(python|pypy)[\d.]*", name) else _ALIASES.get(name, name)


def unwrapped(words: tuple[str, ...]) -> tuple[str, ...]:
    """The command that `timeout 60`, `uv run` and the like go on to start."""
    while wrapper := _WRAPPER.match(" ".join([name_of(words[0]), *words[1:2], ""])):
        rest = words[wrapper[0].count(" ") :]
        while rest and re.fullmatch(r"(?s)-.*|\w+=.*|[\d.]+[smh]?|\{\}", rest[0]):
            rest = rest[2 if rest[0] in _WRAPPER_VALUES else 1 :]
        if not rest:
            break
        words = ("python", *rest) if rest[0].endswith(".py") else rest
    if name_of(words[0]) == "coverage" and words[1:2] == ("run",):
        return ("python", *words[2:])
    return words


def launch(program: str, arguments: Sequence[str]) -> Launch:
    code_follows = (
        r"-[a-z]*c" if program in SHELLS else r"-[BIOSsu]*c" if program == "python" else r"-[ep]|--eval"
    )
    preloaded: list[str] = []
    words = iter(arguments)
    for word in words:
        if re.fullmatch(code_follows, word):
            return Launch(code=next(words, ""), arguments=tuple(words), preloaded=preloaded)
        if program == "python" and (module := re.fullmatch(r"-[BIOSsu]*m(.*)", word)):
            return Launch(module=module[1] or next(words, ""), arguments=tuple(words))
        if word in ("--check", "-c") or (word == "-n" and program in SHELLS):
            return Launch(code="", arguments=tuple(words))  # only the syntax is checked
        if word in _PRELOADS:
            preloaded.append(next(words, ""))
        elif _VALUE_FOLLOWS.fullmatch(word) and (word, program) != ("-I", "python"):
            next(words, "")
        elif not word.startswith("-"):
            return Launch(script=word, arguments=tuple(words), preloaded=preloaded)
    return Launch()


def operands(program: str, arguments: Sequence[str]) -> Iterator[str]:
    """The words that may be paths."""
    subcommand = program in _HAS_SUBCOMMANDS
    for before, word in pairwise(["", *arguments]):
        if word.startswith("-") or UNKNOWN in word[-1:] or (before in _NO_PATH_FOLLOWS and program != "test"):
            continue
        if subcommand:
            subcommand = False
        elif program == "cargo" and before == "--test":
            yield from (f"tests/{word}.rs", f"tests/{word}")
        elif program == "unittest" and re.fullmatch(r"[\w.]+", word) and not word.endswith(".py"):
            parts = word.split(".")
            yield from ("/".join(parts[:end]) + ".py" for end in range(1, len(parts) + 1))
            yield "/".join(parts)
        else:
            yield word.partition("::")[0].removesuffix("/...")
    yield from settings(program, arguments)


def settings(program: str, arguments: Sequence[str]) -> Iterator[str]:
    """The files that a tool is told to take its settings or its plugins from."""
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    is_tool = program in TEST_RUNNERS or program in ("ruff", "mypy", "flake8", "pylint", "eslint", "tox")
    for before, word in pairwise(words if is_tool else ()):
        if before in _SETTINGS_FOLLOW or before == "-c":
            yield word
        elif (program, before) == ("pytest", "-p"):
            yield word.replace(".", "/") + ".py"


def expected(arguments: Sequence[str], paths: Sequence[str], tree: Snapshot) -> list[str]:
    """The side of a `diff` that the other is held to."""
    if named := [path for path in paths if _EXPECTED.fullmatch(path)]:
        return named
    stored = [path for path in paths if tree.holds(path)]
    against_output = (
        UNKNOWN in arguments
        or "-" in arguments
        or any(_OUTPUT.fullmatch(path) or path.startswith("/") for path in paths if path not in stored)
    )
    # A page that is compared with what a program prints is what the job must bring up to date.
    return [path for path in stored if against_output and not path.endswith((".md", ".rst"))]


def make_arguments(arguments: Sequence[str]) -> tuple[str | None, str | None, list[str]]:
    """The folder, the file and the goals."""
    folder = file = None
    goals: list[str] = []
    words = iter(arguments)
    for word in words:
        if option := re.fullmatch(r"(?:-C|--directory=?)(.*)", word):
            folder = option[1] or next(words, "")
        elif option := re.fullmatch(r"(?:-f|--(?:make|just)?file=?)(.*)", word):
            file = option[1] or next(words, "")
        elif not re.fullmatch(rf"(?s)-.*|\d+|.*[={UNKNOWN}].*", word):
            goals.append(word)
    return folder, file, goals


def package_arguments(arguments: Sequence[str]) -> tuple[str | None, str, Sequence[str]]:
    """The folder, the script's name, and what is passed on to it."""
    folder = None
    words = iter(part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word]))
    for word in words:
        if word in ("--prefix", "--cwd", "--dir", "-C"):
            folder = next(words, "")
        elif word in ("--filter", "--workspace", "-w", "workspace"):
            next(words, "")
        elif not word.startswith("-") and word not in ("run", "run-script"):
            return folder, "test" if word == "t" else word, tuple(words)
    return folder, "", ()


def fanned_out(call: Call) -> list[Call]:
    """`run-s lint test` is one `npm run` for each."""
    if call.words[0] not in ("npm-run-all", "run-s", "run-p"):
        return [call]
    return [Call(("npm", "run", word)) for word in call.words[1:] if not word.startswith("-")]


def calls_of(path: str, text: str) -> list[Call]:
    """The commands in a script of any language, as far as they are written out."""
    first_line = text.partition("\n")[0]
    if path.endswith(".py") or re.match(r"#!.*python", first_line):
        return list(_python_calls(text))
    if re.fullmatch(rf"(?s).*(\.({JAVASCRIPT}|rb|pl|php)|akefile)", path) or re.match(
        r"#!.*(node|ruby)", first_line
    ):
        started = re.findall(r"""\b(?:execSync|exec|system|sh)[( ]\s*(["'`])(.+?)\1""", text)
        return [call for _, command in started for call in calls_in(command)]
    if path.endswith((".ini", ".yml", ".yaml")):
        text = re.sub(
            r"(?m)^\s*(commands\w*\s*=|- (cmd:)?|entry:)", "", re.sub(r"\{\w*python\}", "python", text)
        )
        text = re.sub(r"\{toxinidir\}", ".", text)
    return [] if "\0" in text else calls_in(text)


def _python_calls(text: str) -> Iterator[Call]:
    module = syntax.parse(text.encode())
    for node in ast.walk(module.tree) if module else ():
        name = syntax.last_name(node)
        if (
            isinstance(node, ast.Call)
            and node.args
            and re.fullmatch(r"run|(check_)?call|check_output|system|Popen", name)
        ):
            judged = name == "check_output" or any(
                word.arg in ("capture_output", "stdout") for word in node.keywords
            )
            parts = node.args[0].elts if isinstance(node.args[0], ast.List | ast.Tuple) else node.args
            words = tuple(
                syntax.string_of(part) or ("python" if syntax.last_name(part) == "executable" else UNKNOWN)
                for part in parts
            )
            calls = calls_in(words[0]) if len(words) == 1 else [Call(words)] if words else []
            yield from (replace(call, judged=call.judged or judged) for call in calls)


def siblings(path: str, text: str) -> Iterator[str]:
    """The files beside a script that it may import."""
    folder = posixpath.dirname(path)
    for module in re.findall(r"(?m)^\s*(?:from|import) (?:[\w.]*\.)?(\w+)", text):
        yield f"{folder}/{module}.py"
    for module in re.findall(r"""(?:require\(|from |import )['"]\./([^'"]+)""", text):
        yield from (f"{folder}/{module}{extension}" for extension in ("", ".js", ".ts"))
