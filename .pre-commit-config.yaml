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
      - id: deno-lint
        name: deno lint
        entry: .venv/bin/deno lint
        language: system
        files: ^templates/
        pass_filenames: false
      - id: deno-format
        name: deno fmt
        entry: .venv/bin/deno fmt
        language: system
        files: ^templates/
        pass_filenames: false
