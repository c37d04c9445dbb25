PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/.installed
export DENO_NO_UPDATE_CHECK := 1

.PHONY: demo test coverage lint docs install constraints

demo: $(ENV)
	$(BIN)/rooflinedb demo

test: $(ENV)
	$(BIN)/pytest -q -n auto

coverage: $(ENV)
	$(BIN)/pytest -q -n auto --cov

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deno lint
	$(BIN)/deno fmt --check

docs: $(ENV)
	$(BIN)/python docs/regenerate.py

install: $(ENV)

# Pins today's newest versions. Libraries are pinned for this Python alone, since a
# later one may have no wheels for them; the checkers are pinned for every Python.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	version=$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_python_version())'); \
	{ echo '# The versions that development and CI use. `make constraints` renews them.'; \
	  $(BIN)/pip freeze --exclude-editable | sed -E "/^(deno|ruff|mypy)==/!s/$$/; python_version == '$$version'/"; \
	} > constraints.txt

$(ENV): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q rooflinedb
	touch $@
