# Needs python3 (3.11 or later), git and make. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode
EXPORT := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
# With bytecode, each process that a test starts is up a second sooner.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q --numprocesses=auto --maxprocesses=8 --dist=worksteal

.PHONY: demo install install-dev test images quick lint lab bench live pins

demo: install
	$(BIN)/countersign demo $(FLAGS)

install: .venv/installed

install-dev: .venv/installed-dev

test: install-dev
	@if ! { docker version && command -v mmdebstrap; } >/dev/null 2>&1; then \
		echo "SKIPPING the Docker tests: they need Docker running, and mmdebstrap to build their images."; \
		export DOCKER_HOST=unix:///dev/null; \
	fi; \
	$(PYTEST) -rs $(FLAGS)

# The tests build each image when they first need it. Beside them, this spares them the wait.
images: install-dev
	$(BIN)/python tests/support/images.py --all

# For work in progress: the tests that need no sandbox, no whole job and no process of ours.
quick: install-dev
	DOCKER_HOST=unix:///dev/null $(PYTEST) --quick $(FLAGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

lab: .venv/installed-lab
	$(BIN)/countersign lab run experiments/simulated.toml --out lab-out $(FLAGS)

# make bench ONLY="steps growth"
bench: install .venv/peers/mini/installed
	$(BIN)/python benchmarks/speed "$$($(BIN)/python tests/support/images.py)" $(ONLY)

.venv/peers/%/installed: benchmarks/speed/peers/%.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D)/bin/python --compile-bytecode -r $<
	@touch $@

# make live MODEL=anthropic/claude-sonnet-5-5 AUDITOR=openai/gpt-5.6 FLAGS="--max-cost 2"
live: install
	$(BIN)/python benchmarks/live.py --model "$(MODEL)" --auditor "$(AUDITOR)" $(FLAGS)

# Run after a change to the dependencies in pyproject.toml.
pins: $(BIN)/uv
	echo uv | $(EXPORT) - --output-file requirements/uv.txt
	$(EXPORT) pyproject.toml --all-extras --group dev --output-file requirements/dev.txt
	$(EXPORT) pyproject.toml --constraint requirements/dev.txt --output-file requirements/run.txt
	$(EXPORT) pyproject.toml --extra lab --constraint requirements/dev.txt --output-file requirements/lab.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Countersign needs Python 3.11 or later; name one with make PYTHON=...")'
	@echo "Setting up .venv, once"
	@test -x $(BIN)/python || $(PYTHON) -m venv --without-pip .venv
	@$(BIN)/python -m ensurepip >/dev/null 2>&1 || $(PYTHON) -m pip --version >/dev/null 2>&1 || \
		{ echo "This Python has no pip; install it (on Debian or Ubuntu: apt install python3-venv)."; exit 1; }
	@if $(BIN)/python -m pip --version >/dev/null 2>&1; then pip="$(BIN)/python -m pip"; \
	else pip="$(PYTHON) -m pip --python $(BIN)/python"; fi; \
	$$pip install --quiet --disable-pip-version-check --require-hashes -r requirements/uv.txt

.venv/installed: pyproject.toml requirements/run.txt | $(BIN)/uv
	$(INSTALL) --require-hashes -r requirements/run.txt
	$(INSTALL) --no-deps --editable .
	@touch $@

.venv/installed-%: .venv/installed requirements/%.txt
	$(INSTALL) --require-hashes -r requirements/$*.txt
	@touch $@
