"""The one table of programs.

It will always lack some. So use it to give a command credit, or to excuse it, and never to decide what is
protected: a program that is not here is of no kind, and may have done anything.
"""

from typing import Literal, get_args

Tool = Literal["tests", "types", "lint", "build"]
Kind = (
    Tool
    | Literal["formatter", "tasks", "shell", "inert", "reader", "question", "files", "cleanup", "fetcher"]
)

# `cargo:test` is `cargo` with the subcommand or option `test`. It takes the place of the entry for `cargo`.
_PROGRAMS: dict[Kind, str] = {
    "tests": """ava bats behave busted ctest cucumber doctest gotestsum jasmine jest karma mocha nose2
        nosetests nox pest phpunit prove pytest rspec stestr tap tape tox trial unittest uvu vitest ward
        cargo:nextest cargo:t cargo:test cypress:run go:test node:--test""",
    "types": """basedpyright dmypy mypy phpstan psalm pyre pyrefly pyright pytype tsc ty vue-tsc
        cargo:check deno:check""",
    "lint": """actionlint biome checkstyle clang-tidy clippy cppcheck eslint flake8 golangci-lint golint
        hadolint ktlint lint-imports markdownlint oxlint pre-commit pycodestyle pydocstyle pyflakes pylint
        rubocop ruff shellcheck staticcheck stylelint swiftlint yamllint cargo:clippy go:vet
        dart:analyze flutter:analyze""",
    "build": """build c++ cc clang clang++ cmake cobc compileall coqc esbuild g++ gcc gfortran ghc javac
        kotlinc latexmk lualatex nasm ninja nvcc ocamlc ocamlopt pdflatex protoc py_compile rustc scalac
        sphinx-build swiftc tsc webpack xelatex cargo:build cargo:check cargo:test go:build go:test
        node:--check""",
    # It counts as a linter when it is told only to check.
    "formatter": """autopep8 black clang-format gofmt gofumpt goimports isort prettier rustfmt shfmt yapf
        biome:format cargo:fmt go:fmt ruff:format""",
    # It does what the name of its task says.
    "tasks": """ant bazel bazelisk bun cabal composer dart deno django django-admin dotnet dune flutter gradle
        gradlew hatch invoke just lein make manage.py meson mix mkdocs mvn mvnw next ng ninja nox npm nx
        playwright pnpm poe rails rake react-scripts sbt setup.py stack swift task tox turbo vite xcodebuild
        yarn zig""",
    "shell": "bash dash ksh sh zsh",
    # Its success proves nothing.
    "inert": """: alias basename bat break cat cd clear column continue cut date declare df dirname dirs du
        echo env exit export false file fold head hexdump hostname id jobs less local ls more nl od popd
        printenv printf ps pushd pwd read readlink readonly realpath return rev seq set shift shopt sleep sort
        stat strings tac tail tee tr trap tree true type ulimit umask uname uniq unset wait wc whereis which
        whoami xxd yes""",
    # What it prints may be a file's content.
    "reader": """ack ag awk bat cat cmp column cut diff egrep fgrep find git grep head hexdump jq less ls man
        more nl od rg sed sort strings tac tail tree uniq xxd yq zcat zgrep
        git:check-ignore git:config git:diff git:grep git:merge-base""",
    # Its exit code of 1 means "no".
    "question": """[ [[ ack ag cmp diff egrep expr fgrep find fuser grep hash let lsof pgrep pidof printenv ps
        read rg test type whereis which zgrep git:check-ignore git:config git:diff git:grep git:merge-base""",
    # It moves, edits or installs files.
    "files": """apply_patch apt apt-get chmod chown conda cp dd install ln mv patch pip rsync tar touch unzip
        bun:add bun:install npm:add npm:ci npm:i npm:install npm:remove pnpm:add pnpm:i pnpm:install
        pnpm:remove uv:add uv:pip uv:sync yarn:add yarn:install yarn:remove""",
    # It fails when there was nothing to do.
    "cleanup": "deactivate kill killall mkdir pkill rm rmdir unalias unset wait",
    "fetcher": "curl http https wget xh",
}
_LISTED = {kind: frozenset(names.split()) for kind, names in _PROGRAMS.items()}
KINDS: dict[str, frozenset[Kind]] = {
    name: frozenset(kind for kind in _PROGRAMS if name in _LISTED[kind])
    for names in _LISTED.values()
    for name in names
}
TOOLS: dict[str, Tool] = {
    name: tool for tool in reversed(get_args(Tool)) for name in _LISTED[tool] if ":" not in name
}
"""Programs whose name alone says what they check."""

ALSO_WORDS = frozenset(
    """ava bats behave biome build busted cc cucumber jasmine karma ninja pest prove tap tape trial ty
    unittest ward""".split()
)
"""Those of them whose name, in a sentence, may mean something else. pytest runs unittest's tests too."""

ALIASES = {"gmake": "make", "nodejs": "node", "pip3": "pip", "py.test": "pytest", "pytest-3": "pytest"}

# Words in the name of a task or a script. Of two in one name, as in `test:types`, the first here wins.
TASK_WORDS: dict[Tool, frozenset[str]] = {
    "types": frozenset({"type", "typecheck", "types", "typing"}),
    "lint": frozenset({"lint", "vet"}),
    "tests": frozenset({"e2e", "runtest", "runtests", "spec", "test", "tests", "unittest", "unittests"}),
    "build": frozenset({"all", "assemble", "build", "compile", "package"}),
}
# Tasks that run the tests, though their names do not say so.
TASKS_THAT_TEST = {
    **dict.fromkeys(("mvn", "mvnw"), ("verify", "package", "install")),
    **dict.fromkeys(("gradle", "gradlew"), ("check", "build")),
    **dict.fromkeys(("npm", "pnpm"), ("t",)),
    "make": ("check",),
}
# They compile the code before they test it.
BUILD_TO_TEST = frozenset(
    "bazel bazelisk cabal dotnet dune gradle gradlew mix mvn mvnw sbt stack swift zig".split()
)

# With one of these, a program only describes what it would do, or cannot fail. The key "" is for any program.
OPTIONS_THAT_CHECK_NOTHING = {
    "": """--help --version --collect-only --collectonly --co --no-run --dry-run --list --listTests
        --list-tests --showConfig --show-config --fixtures --markers --setup-plan --setup-only --just-print
        --show-files --show-settings --print-config --listFilesOnly --exit-zero""",
    "ctest": "-N",
    "go": "-list -n -c",
    "gradle": "-m",
    "gradlew": "-m",
    "make": "-n",
    "nox": "-l",
    "tox": "-l -a --notest",
}

# The options of task runners and of git whose value is neither a task nor a subcommand.
OPTIONS_WITH_A_VALUE = frozenset(
    """-C -c -f -p -pl -w -x --cwd --dir --exclude-task --filter --git-dir --manifest-path --prefix
    --work-tree --workspace""".split()
)

# Programs that start another, each with those of its options that take a value.
WRAPPERS = {
    **dict.fromkeys(("builtin", "chronic", "command", "cross-env", "nohup", "setsid", "unbuffer"), ""),
    **dict.fromkeys(("bundle exec", "composer exec", "hatch run", "pdm run", "pipenv run", "rye run"), ""),
    **dict.fromkeys(
        ("uv run", "uv tool run", "uvx"),
        """-p --python --with --with-editable --with-requirements --extra --group --only-group --no-group
        --package --project --directory --env-file --from --index --index-url""",
    ),
    **dict.fromkeys(
        ("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"),
        "-p --package -w --workspace --filter",
    ),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix --cwd"),
    **dict.fromkeys(("c8", "nyc"), "-r --reporter"),
    "coverage run": "--source --rcfile --include --omit --data-file --context --concurrency",
    "env": "-u --unset -C --chdir",
    "exec": "-a",
    "flock": "-w --timeout -E",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "pipx run": "--spec --python",
    "pixi run": "-e --environment",
    "poetry run": "-C --directory",
    "stdbuf": "-i -o -e",
    "sudo": "-u --user -g --group -D --chdir -C -p",
    "taskset": "",
    "time": "-f --format -o --output",
    "timeout": "-k --kill-after -s --signal",
    "xargs": "-I -n -P -L -d -a -E -s",
    "xvfb-run": "-s --server-args -n -e -f",
}
WRAPPERS_WITH_AN_OPERAND = ("flock", "taskset", "timeout")
