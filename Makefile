PYTHON ?= python3
PORT ?= 8000
SECONDS ?= 120
BIN := .venv/bin

.PHONY: run test lint bench fuzz

run: .venv/runtime
	$(BIN)/handoff serve --demo --port $(PORT)

# The fault tests bring up both kinds of deployment themselves, and time matters to their leases,
# so they run alone. The last pass leaves out the tests that never touch a database.
test: lint
	$(BIN)/pytest -n 2 --dist loadfile --ignore tests/faults
	$(BIN)/pytest tests/faults
ifdef HANDOFF_TEST_POSTGRES_URL
	HANDOFF_TEST_DATABASE=postgresql $(BIN)/pytest -n 2 --dist loadfile --ignore tests/faults \
		--ignore tests/scoring --ignore tests/readers --ignore tests/test_install.py
endif

# Compiled first, as an installed package is, and as Inspect is.
bench: .venv/development benchmarks/peers/inspect/.venv/installed benchmarks/peers/phoenix/.venv/installed
	$(BIN)/python -m compileall -q handoff scoring
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/development
	$(BIN)/pip install --quiet --disable-pip-version-check atheris
	for target in readers mapping number recompute; do \
		$(BIN)/python -m tests.fuzz $$target -max_total_time=$(SECONDS) || exit; done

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

%/.venv/installed: %/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
