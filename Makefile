# Each target makes the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-newest lint benchmark vscode codemirror clean

demo: .venv/run
	$(BIN)/rulekit compare kaisen kaisen+torpedo-limit:torpedoes=12 kaisen+./docs/my-rule.rk

test: .venv/test
	$(BIN)/python -m pytest -n auto

test-newest:
	$(PYTHON) -m venv build/newest
	build/newest/bin/python -m pip install --quiet --editable ".[test]"
	build/newest/bin/python -m pytest -n auto tests/test_platforms.py tests/web/test_server.py tests/cli \
	  tests/language/test_translation.py tests/editor/test_server.py

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

benchmark: .venv/benchmark
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/learner.py

# This needs Node.js 20 or later, and makes editors/vscode/dist/rulekit.vsix.
vscode:
	cd editors/vscode && npm install --no-package-lock && npm test && npm run bundle && npm run package

# So does this, which rebuilds the workbench's copy of its editor. Commit the result.
codemirror:
	cd editors/codemirror && npm install --no-package-lock && npm run build

clean:
	rm -rf .venv build dist

# An old Python would fail only later, in pip, and a half-made .venv would pass for a good one.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	  echo "rulekit needs Python 3.11 or later, and $(PYTHON) is: $$($(PYTHON) --version 2>&1)"; \
	  echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; } >&2
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/run: pyproject.toml | $(BIN)/python
	@echo "Installing rulekit and its libraries in .venv. This is done once, and may take a minute."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/test .venv/dev .venv/benchmark: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$(@F)]"
	@touch $@
