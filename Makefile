PYTHON ?= python3
DATA ?= ../shared/data
FOLDER ?= validation
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo lint test test-full bench bench-loss validate

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "annualbert needs Python 3.11 or newer: name one, as in `make PYTHON=python3.12`")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

# TARGETS, if given, makes only part of it.
demo: $(INSTALLED)
	@$(BIN)/python -m annualbert demo demo $(TARGETS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

# A file's tests share their trained projects, so each file stays on one worker.
# Tests start hundreds of processes, which should not each compile the package again.
# Three workers keep two cores busy while one waits for Slurm; more threads would only spin.
PYTEST := env -u PYTHONDONTWRITEBYTECODE OMP_NUM_THREADS=1 $(BIN)/pytest \
	--numprocesses 3 --dist loadfile --no-loadscope-reorder

test: lint
	$(PYTEST)

test-full: lint
	$(PYTEST) -m "full or not full"

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.training.throughput

bench-loss: $(INSTALLED)
	$(BIN)/python -m benchmarks.training.time_to_loss $(PROJECT)

# ONLY, if given, names some of the checks.
validate: $(INSTALLED)
	$(BIN)/python -m benchmarks.validation $(DATA) $(FOLDER) $(if $(ONLY),--only $(ONLY))
