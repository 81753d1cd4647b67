PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo lint test test-full

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "annualbert needs Python 3.11 or newer: name one, as in `make PYTHON=python3.12`")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

# TARGETS, if given, makes only part of it.
demo: $(INSTALLED)
	$(BIN)/python -m annualbert.demo demo
	$(BIN)/snakemake $(TARGETS) --directory demo --quiet all --configfile workflow/presets/demo.yaml
	@echo "The report, on generated data: $(CURDIR)/demo/results/report.html"

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# A file's tests share their trained projects, so each file stays on one worker.
# Tests start hundreds of processes, which should not each compile the package again.
PYTEST := env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --numprocesses 2 --dist loadfile

test: lint
	$(PYTEST)

test-full: lint
	$(PYTEST) -m "full or not full"
