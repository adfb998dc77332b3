PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
export PYTHON

.PHONY: demo test lint bench install programs test-programs

demo: install
	$(BIN)/python scripts/demo.py

test: lint test-programs
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev .venv-peers/installed
	$(BIN)/python -m benchmarks.peers

install: .venv/installed

programs:
	@scripts/install-system-packages python3-venv bubblewrap libseccomp2 redis-server octave

test-programs: programs
	@scripts/install-system-packages postgresql chromium git

.venv/installed: pyproject.toml constraints.txt | programs
	@echo "Installing Bellmark and its Python packages, PyTorch among them, in .venv"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --editable '.[torch]'
	$(BIN)/python -m compileall -q grader reference worker
	@touch $@

.venv/dev: .venv/installed
	$(PIP) --editable '.[dev]'
	@touch $@

.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
