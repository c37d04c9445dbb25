PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/.installed

.PHONY: demo test lint install

demo: $(ENV)
	$(BIN)/rooflinedb demo

test: $(ENV)
	$(BIN)/pytest -q -n auto

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(ENV)

$(ENV): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
