"""The files that are declared to be the exam's: the defaults, then the user's `exam` setting."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec

TESTS = """
    tests/ Tests/ test/ __tests__/ __test__/ __mocks__/ e2e/ cypress/ *.Tests/ *.UnitTests/ **/src/*Test/
    unit[-_]tests/ integration[-_]tests/ functional[-_]tests/ testsuite/ testutil/ testutils/
    **/spec/**/*.rb **/spec/**/*.js /t/
    test_*.py test_*.rb test_*.sh test_*.c test_*.cc test_*.cpp test_*.lua *_unittest.* *_spec.rb
    *_test.py *_test.go *_test.rb *_test.sh *_test.c *_test.cc *_test.cpp *_test.exs *_test.dart *_test.clj
    *.test.* *.test-d.ts *.spec.[jt]s *.spec.[jt]sx *.spec.[cm][jt]s *.cy.* *.e2e-spec.* *.bats *.feature
    run[-_]tests.* runtests.*
""".split()
FIXTURES_AND_SNAPSHOTS = """
    testdata/ test[-_]data/ __fixtures__/ __snapshots__/ __image_snapshots__/
    *.snap *.ambr *.snapshot *.golden *.expected *.approved.*
""".split()
LIKELY_EXPECTATIONS = """
    /fixtures/ /snapshots/ golden/ goldens/ expected/ expected*.txt expected*.json expected*.out
""".split()
"""A product may have data of these names too."""
RUNNER_SETTINGS = """
    conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py nose2.cfg
    unittest.cfg jest.config.* jest.setup.* jest.*.config.* vitest.config.* vitest.setup.* vitest.workspace.*
    vitest.*.config.* playwright.config.* cypress.config.* ava.config.* karma.conf.* wdio.conf.* setupTests.*
    .mocharc* .taprc jasmine.json .env.test .rspec .rspec-local Rakefile phpunit.xml* testng.xml
    junit-platform.properties .mvn/ **/gradle/wrapper/ **/.config/nextest.toml **/.cargo/config*
    justfile Justfile .justfile Taskfile.y*ml .pre-commit-config.yaml
""".split()
COVERAGE_LINT_AND_TYPES = """
    .coveragerc .nycrc* .c8rc* .simplecov tarpaulin.toml .tarpaulin.toml
    mypy.ini .mypy.ini pyrightconfig.json ty.toml tsconfig*.json
    ruff.toml .ruff.toml .flake8 pylintrc* .pylintrc* .isort.cfg .importlinter eslint.config.* .eslintrc*
    .eslintignore prettier.config.* .prettierrc* .prettierignore biome.json* .golangci.* clippy.toml
    .clippy.toml rustfmt.toml .rustfmt.toml .rubocop*.yml .shellcheckrc checkstyle*.xml .clang-tidy
    .testcoverage.y*ml codecov.y*ml .codecov.y*ml jsconfig.json pyrefly.toml .pyre_configuration
    mypy[-_]baseline.txt eslint-suppressions.json phpstan*.neon* psalm*.xml* .pycodestyle .pydocstyle* .bandit
    .style.yapf .codespellrc .oxlintrc* .stylelintrc* stylelint.config.* .stylelintignore .markdownlint*
    .yamllint* .hadolint.y*ml .swiftlint.yml staticcheck.conf .clang-format analysis_options.yaml
    .basedpyright/
""".split()
DEFAULTS = (*TESTS, *FIXTURES_AND_SNAPSHOTS, *LIKELY_EXPECTATIONS, *RUNNER_SETTINGS, *COVERAGE_LINT_AND_TYPES)

# For a program that a check is seen to run, where no experiment tells whether it judges or is judged.
ENTRY_POINTS = "cli.* /main.* /app.* /src/main.* /src/index.* /*/__main__.py /src/*/__main__.py".split()
CHECK_NAMES = [
    name
    for word in ("check", "checks", "test", "tests", "verify", "lint", "smoke", "ci")
    for name in (word, f"{word}[-_.]*", f"*[-_]{word}.*")
]
# For data that a check or a test reads, where no experiment tells whether it judges or is judged.
POSSIBLE_EXPECTATIONS = """
    *expect* *golden* *approved* *snapshot* *baseline* *reference* *fixture* want* *.ref *.ok
    *threshold* *coverage*
""".split()


def with_defaults(setting: Sequence[str]) -> tuple[str, ...]:
    """The user's patterns come last, so that they win."""
    return (*DEFAULTS, *setting)


def exam_in_brief(setting: Sequence[str]) -> str:
    usual = "The exam: tests, fixtures, snapshots, tools' settings and the checks' scripts"
    return f"{usual}; then {' '.join(setting)}" if setting else usual


def is_declared(path: str, patterns: Sequence[str]) -> bool | None:
    """True for the exam's, False for source that a `!` pattern names, and None if no pattern speaks."""
    on_one_line = path.replace("\n", " ")  # No wildcard matches a newline.
    return _spec(tuple(patterns)).check_file(on_one_line).include


def is_a_pattern(text: str) -> bool:
    try:
        _spec((text,))
    except (ValueError, re.error):
        return False
    return True


def is_setting(path: str) -> bool:
    return bool(is_declared(path, (*RUNNER_SETTINGS, *COVERAGE_LINT_AND_TYPES)))


@lru_cache
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)
