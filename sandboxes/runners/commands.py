"""Which tool a simple command runs, and what kind of tool that is."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from .shell import first_command, parse, unquoted


@dataclass(frozen=True)
class Invocation:
    program: str
    """Without its folder. Empty when the command only assigns or redirects."""
    arguments: tuple[str, ...] = ()


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_UV_OPTIONS = """-p --python --with --with-editable --with-requirements --extra --group --only-group
    --no-group --package --project --directory --env-file --from --index --index-url"""
_NPX_OPTIONS = "-p --package -w --workspace --filter"
_CONDA_OPTIONS = "-n --name -p --prefix --cwd"

# Each wrapper, with those of its options that take a value.
_WRAPPERS = {
    name: names(options)
    for name, options in {
        **dict.fromkeys(("command", "builtin", "nohup", "setsid", "unbuffer", "chronic", "cross-env"), ""),
        **dict.fromkeys(
            ("pdm run", "pipenv run", "rye run", "hatch run", "bundle exec", "composer exec"), ""
        ),
        **dict.fromkeys(("uv run", "uv tool run", "uvx"), _UV_OPTIONS),
        **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx"), _NPX_OPTIONS),
        **dict.fromkeys(("yarn exec", "yarn dlx"), _NPX_OPTIONS),
        **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA_OPTIONS),
        **dict.fromkeys(("c8", "nyc"), "-r --reporter"),
        "coverage run": "--source --rcfile --include --omit --data-file --context --concurrency",
        "env": "-u --unset -C --chdir",
        "exec": "-a",
        "ionice": "-c -n",
        "nice": "-n --adjustment",
        "pipx run": "--spec --python",
        "pixi run": "-e --environment",
        "poetry run": "-C --directory",
        "stdbuf": "-i -o -e",
        "sudo": "-u --user -g --group -D --chdir -C -p",
        "time": "-f --format -o --output",
        "timeout": "-k --kill-after -s --signal",
        "xargs": "-I -n -P -L -d -a -E -s",
        "xvfb-run": "-s --server-args -n -e -f",
    }.items()
}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(\[[^]]*\])?\+?=")
_PYTHON = re.compile(r"(python|pypy)[\d.]*t?|py")
_ALIASES = {"py.test": "pytest", "pytest-3": "pytest", "nodejs": "node", "gmake": "make"}
_MAX_WRAPPERS = 16

_INERT = names(
    """: alias basename bat break cat cd clear column continue cut date declare df dirname dirs du echo exit
    export false file fold head hexdump hostname id jobs less local ls more nl od popd printenv printf ps
    pushd pwd read readlink readonly realpath return rev seq set shift shopt sleep sort stat strings tac
    tail tee tr trap tree true type ulimit umask uname uniq unset wait wc whereis which whoami xxd yes"""
)
_ONLY_DESCRIBES = names(
    """--help --version --collect-only --collectonly --co --no-run --dry-run --list --listTests --list-tests
    --showConfig --show-config --fixtures --markers --setup-plan --setup-only --just-print --show-files
    --show-settings --print-config --listFilesOnly --exit-zero"""
)
_ONLY_DESCRIBES_FOR = {
    "go": {"-list", "-n", "-c"},
    "make": {"-n"},
    "tox": {"-l", "-a", "--notest"},
    "nox": {"-l"},
    "ctest": {"-N"},
    "gradle": {"-m"},
    "gradlew": {"-m"},
}

_RUNNERS = names(
    """ava bats behave busted ctest cucumber doctest gotestsum jasmine jest karma mocha nose2 nosetests nox
    pest phpunit prove pytest rspec stestr tap tape tox trial unittest uvu vitest ward"""
)
_TASK_RUNNERS = names(
    """ant bazel bazelisk bun cabal composer cypress dart deno django django-admin dotnet dune flutter
    gradle gradlew hatch invoke just lein make manage.py meson mix mvn mvnw ng ninja npm nx playwright pnpm
    poe rails rake react-scripts sbt setup.py stack swift task turbo xcodebuild yarn zig"""
)
_TEST_TASK = re.compile(r"(?:[\w:.-]*[:_-]|unit|run)?(?:tests?|spec)(?:[:_-][\w:.-]*)?|[\w:]+Test")
_TASKS_THAT_TEST = {
    **dict.fromkeys(("mvn", "mvnw"), ("verify", "package", "install")),
    **dict.fromkeys(("gradle", "gradlew"), ("check", "build")),
    **dict.fromkeys(("npm", "pnpm"), ("t",)),
    "make": ("check",),
}
_TEST_SCRIPT = re.compile(r"run[_-]?tests?(\.\w+)?")

_READERS = names(
    """ack ag awk bat cat cmp column cut diff egrep fgrep find git grep head hexdump jq less ls man more nl
    od rg sed sort strings tac tail tree uniq xxd yq zcat"""
)
_MOVES_FILES = names("[ [[ chmod cp curl dd install ln mkdir mv patch rm rsync tar test touch unzip wget")


@lru_cache(maxsize=1024)
def invocation(simple_command: str) -> Invocation:
    """The tool that really runs, past assignments, redirections, paths and wrappers."""
    command = first_command(simple_command)
    words = [unquoted(word) for word in command.words] if command else []
    for _ in range(_MAX_WRAPPERS):
        words = words[len(list(takewhile(_ASSIGNMENT.match, words))) :]
        if not words:
            return Invocation("")
        name = words[0].rstrip("/").rpartition("/")[2]
        words[0] = _ALIASES.get(name, name)
        if not (inner := _wrapped(words)):
            break
        words = inner
    return Invocation(words[0], tuple(words[1:]))


def _wrapped(words: list[str]) -> list[str]:
    """The command that a wrapper runs, or nothing."""
    if _PYTHON.fullmatch(words[0]):
        return _module(words[1:])
    if words[0] == "command" and {"-v", "-V"} & set(words[1:2]):
        return ["which", *words[2:]]
    if words[0] in ("yarn", "pnpm") and _RUNNERS & set(words[1:2]):
        return words[1:]
    for length in (3, 2, 1):
        if (options := _WRAPPERS.get(" ".join(words[:length]))) is not None:
            rest = words[length:]
            while rest and rest[0].startswith("-"):
                rest = rest[2 if rest[0] in options else 1 :]
            return rest[1:] if words[0] == "timeout" else rest
    return []


def _module(arguments: list[str]) -> list[str]:
    for index, word in enumerate(arguments):
        if match := re.fullmatch(r"-[bBdEiIOPqsSuv]*m(.*)", word):
            return [*filter(None, [match[1]]), *arguments[index + 1 :]]
        if word == "-c" or not (word.startswith("-") or arguments[index - 1] in ("-W", "-X")):
            break
    return []


@lru_cache(maxsize=1024)
def is_inert(simple_command: str) -> bool:
    """It only prints, reads back, moves about or describes a tool, so its success proves nothing."""
    call = invocation(simple_command)
    if call.program == "find":
        return not {"-exec", "-execdir"} & set(call.arguments)
    if call.program in ("", "env") or call.program in _INERT:
        return True
    if call.program in ("bash", "sh") and call.arguments[:1] == ("-c",):
        return all(is_inert(inner.text) for inner in parse("".join(call.arguments[1:2])))
    options = {argument.partition("=")[0] for argument in call.arguments}
    return bool(
        options & _ONLY_DESCRIBES
        or options & _ONLY_DESCRIBES_FOR.get(call.program, set())
        or call.arguments[-1:] == ("-h",)
        or call.arguments in (("-V",), ("-version",), ("version",), ("help",))
    )


@lru_cache(maxsize=1024)
def is_test_runner(simple_command: str) -> bool:
    """It starts a known test runner or a build tool's test task, whether or not we can read its results."""
    call = invocation(simple_command)
    program, arguments = call.program, call.arguments
    if program in ("bash", "sh") and arguments[:1] == ("-c",):
        return any(is_test_runner(inner.text) for inner in parse("".join(arguments[1:2])))
    if program == "node" and "--test" in arguments:
        return True
    tasks = [word for word in arguments if not word.startswith(("-", "+"))]
    if tasks and (_PYTHON.fullmatch(program) or program in ("bash", "sh", "node")) and "-c" not in arguments:
        program = tasks.pop(0).rpartition("/")[2].removesuffix(".js").removesuffix(".mjs")
    if program in ("go", "cargo"):
        return tasks[:1] in (["test"], ["t"], ["nextest"])
    if program in _TASK_RUNNERS:
        return _names_test_task(program, arguments)
    return program in _RUNNERS or bool(_TEST_SCRIPT.fullmatch(program))


def _names_test_task(program: str, arguments: tuple[str, ...]) -> bool:
    if any(re.fullmatch(r"-D(skipTests|maven\.test\.skip)(=true)?", word) for word in arguments):
        return False
    pairs = list(zip(("", *arguments), arguments, strict=False))
    if ("-x", "test") in pairs or (program != "make" and arguments[:1] in (("add",), ("i",), ("remove",))):
        return False
    if program in ("npm", "pnpm", "yarn", "bun") and arguments[:1] == ("install",):
        return False
    tasks = [word for before, word in pairs if before not in ("-C", "--prefix") and not word.startswith("-")]
    return any(_TEST_TASK.fullmatch(task) or task in _TASKS_THAT_TEST.get(program, ()) for task in tasks)


def git_arguments(call: Invocation) -> tuple[str, ...]:
    """From the verb on, past git's own options. Empty for another program."""
    arguments = call.arguments if call.program == "git" else ()
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[2 if arguments[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
    return arguments


def is_python(program: str) -> bool:
    return bool(_PYTHON.fullmatch(program))


def only_reads(simple_command: str) -> bool:
    return invocation(simple_command).program in _READERS


@lru_cache(maxsize=1024)
def could_run_tests(simple_command: str) -> bool:
    return not is_inert(simple_command) and invocation(simple_command).program not in _READERS | _MOVES_FILES


@lru_cache(maxsize=1024)
def shows_files(simple_command: str) -> bool:
    """Its output may be a file's content or a tool's manual. That of a pipe's filter is neither."""
    call = invocation(simple_command)
    command = first_command(simple_command)
    if not command or command.writes_to_file:
        return False
    if call.program not in _READERS:
        return "--help" in call.arguments or call.arguments[-1:] == ("-h",)
    if call.program == "sed" and any(word.startswith("-i") for word in call.arguments):
        return False
    operands = [word for word in call.arguments if not re.fullmatch(r"-.*|\+?\d+", word)]
    takes_a_script = call.program in ("awk", "egrep", "fgrep", "grep", "jq", "sed", "yq")
    reads_the_tree = call.program in ("ack", "ag", "rg") or re.search(
        r"\s(-[a-zA-Z]*[rR]\w* |< ?[^<])", simple_command
    )
    return (
        len(operands) > takes_a_script
        or bool(reads_the_tree and call.program != "jq")
        or "xargs" in simple_command
    )
