PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run test lint format reference bench kills slurm bytecode

run: .venv/run.stamp bytecode
	$(BIN)/snakemake --cores $(CORES)

test: .venv/test.stamp bytecode
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: .venv/test.stamp
	$(BIN)/ruff check --fix --quiet .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow

# The config's reference page and JSON Schema, from the settings' docstrings.
reference: .venv/run.stamp
	$(BIN)/python -m pipeline_lib.settings.reference config

bench: .venv/test.stamp bytecode
	$(BIN)/python bench/run.py $(ARGS)

kills: .venv/test.stamp bytecode
	$(BIN)/python tests/kills.py $(ARGS)

slurm: .venv-slurm/stamp bytecode
	.venv-slurm/bin/python tests/on_slurm.py $(ARGS)

# The Slurm plugin slows every start of Snakemake, so it gets an environment of its own.
.venv-slurm/stamp: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-slurm
	.venv-slurm/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[slurm]'
	touch $@

# Without bytecode, importing the library takes about three times as long.
bytecode:
	@$(PYTHON) -m compileall -q src

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/test.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@ .venv/run.stamp
