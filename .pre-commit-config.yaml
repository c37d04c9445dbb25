# The checks of `make lint`, with the versions that `make install` put into .venv.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: lint-imports
        name: imports point down
        entry: .venv/bin/lint-imports
        language: system
        types: [python]
        pass_filenames: false
