PYTHON ?= python3
PORT ?= 8000
SECONDS ?= 120
BIN := .venv/bin
PARALLEL := $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder --ignore tests/faults

# The tests start hundreds of processes, and each would compile the product anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench fuzz

run: .venv/runtime
	$(BIN)/handoff serve --demo --port $(PORT)

# The fault tests bring up both kinds of deployment themselves, and time matters to their leases,
# so they run alone. The last pass leaves out the tests to which the database makes no difference.
test: lint
	$(PARALLEL)
	$(BIN)/pytest tests/faults
ifdef HANDOFF_TEST_POSTGRES_URL
	HANDOFF_TEST_DATABASE=postgresql $(PARALLEL) --ignore tests/scoring --ignore tests/readers \
		--ignore tests/test_install.py --ignore tests/test_docs.py --ignore tests/browser/test_markup.py
endif

bench: .venv/development benchmarks/peers/inspect/.venv/installed benchmarks/peers/phoenix/.venv/installed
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
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -r requirements-dev.txt
	touch $@

%/.venv/installed: %/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
