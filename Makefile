PYTHON ?= python3
BIN := .venv/bin
# Extra arguments: make serve ARGS="--nodes 5", make test ARGS="-k watch", make bench ARGS="--pods 100".
ARGS ?=
# Without cached bytecode, each of the hundreds of processes that the tests start would compile fakeapi anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve test interop lint bench catalog coverage tools

serve: .venv/.runtime
	@exec $(BIN)/fakeapi serve $(ARGS)

# loadgroup keeps the conformance tests on one worker, so a run starts one real control plane.
test: lint tools
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup $(ARGS)

# What needs the real node, a browser or another language. Each test installs what it needs, some of it as root.
interop: tools .venv/.interop
	$(BIN)/pytest tests/interop $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: tools
	$(BIN)/python -m conformance.bench $(ARGS)

catalog: tools
	$(BIN)/python -m conformance.catalog
	$(BIN)/python -m conformance.catalog.roles

coverage: .venv/.dev
	$(BIN)/python -m conformance.coverage

tools: .venv/.dev
	$(BIN)/python -m conformance.tools

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e . >&2
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@ .venv/.runtime

.venv/.interop: .venv/.dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[interop]'
	@touch $@
