PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test lint

run: .venv/runtime
	$(BIN)/handoff serve --demo --port $(PORT)

# The second pass leaves out the tests that never touch a database.
test: lint
	$(BIN)/pytest
ifdef HANDOFF_TEST_POSTGRES_URL
	HANDOFF_TEST_DATABASE=postgresql $(BIN)/pytest --ignore tests/scoring --ignore tests/readers
endif

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@

.venv/development: requirements-dev.txt .venv/runtime
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@
