# Each target sets up what it needs in .venv. Only Python 3.11+ and make are assumed.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check bench accuracy clean

demo: .venv/has-core
	$(BIN)/photolore demo

test: .venv/has-dev
	$(BIN)/pytest $(ARGS)

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks.speed $(ARGS)

accuracy: .venv/has-bench
	$(BIN)/python -m benchmarks.accuracy $(ARGS)

clean:
	rm -rf .venv

EXTRAS_dev := [dev,vision]
EXTRAS_bench := [bench,vision]

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(EXTRAS_$*)"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
