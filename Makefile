PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/squeal demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup $(PYTEST_FLAGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed

# Script-built sites for the system tests.
.venv/installed-sites: tests/system/package.json | $(BIN)/python
	cp $< .venv/package.json
	npm install --prefix .venv --ignore-scripts --no-audit --no-fund --no-package-lock --silent
	touch $@

.venv/installed-spark: .venv/installed-dev
	$(INSTALL) '.[spark]'
	touch $@
