PYTHON ?= python3
PORT ?= 8000
SECONDS ?= 120
BIN := .venv/bin
PARALLEL := $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder \
	--ignore tests/faults --ignore tests/test_install.py
# Run again on PostgreSQL: what writes to the store, or asks it more than for its columns.
ON_BOTH := history findings facts/test_job.py judge/test_export.py judge/test_rescoring.py \
	live/test_runs.py live/test_results.py team/test_access.py team/test_backup.py \
	$(patsubst %,test_%.py,administration columns exporting following importing labelling labels \
		preferences prompts rescoring review_migration review_ownership reviews scoring_runs search \
		server spellings transcripts turns upload_removal)
# PostgreSQL frees no space while an older transaction is open, in any of its databases.
ALONE := tests/history/test_disk.py
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock

# Modules are compiled when first used. Without this, each of the tests' processes would do it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-install test-judge lint lock bench fuzz

run: .venv/runtime
	$(BIN)/handoff serve --demo --port $(PORT)

# The fault tests bring up both kinds of deployment themselves, and mostly wait. Time matters to their
# leases, so what runs beside them gives way.
test: .venv/development
	nice -n 19 $(MAKE) -j 2 lint test-install & $(BIN)/pytest tests/faults; \
		faults=$$?; wait $$! && exit $$faults
	$(PARALLEL)
ifdef HANDOFF_TEST_POSTGRES_URL
	HANDOFF_TEST_DATABASE=postgresql $(PARALLEL) $(addprefix tests/,$(ON_BOTH)) --ignore $(ALONE)
	HANDOFF_TEST_DATABASE=postgresql $(BIN)/pytest $(ALONE)
endif

test-install: .venv/development
	$(BIN)/pytest -q tests/test_install.py

# The judge against a real model server. `llama-server`, from llama.cpp, must be on the PATH.
test-judge: .venv/development
	$(INSTALL) gguf huggingface_hub safetensors
	$(BIN)/pytest tests/judge/llama_cpp.py

bench: .venv/development benchmarks/peers/inspect/.venv/installed benchmarks/peers/phoenix/.venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/development
	$(INSTALL) atheris
	for target in readers mapping number recompute; do \
		$(BIN)/python -m tests.fuzz $$target -max_total_time=$(SECONDS) || exit; done

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check --quiet templates
	$(BIN)/mypy

# Versions already in the lock stay, unless ARGS has --upgrade.
lock: .venv/development
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" -o requirements.lock $(ARGS) \
		requirements.txt requirements-dev.txt

.venv/runtime: requirements.txt requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --no-compile -r requirements.txt -e .
	touch $@

.venv/development: requirements-dev.txt .venv/runtime
	$(INSTALL) --no-compile -r requirements-dev.txt
	touch $@

.venv/models: .venv/development
	$(INSTALL) --no-compile -e '.[models]'
	touch $@

%/.venv/installed: %/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
