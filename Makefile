# Every target sets up .venv when it needs to, and then only calls a command.
PYTHON ?= python3
BIN := .venv/bin
GAINTREE := $(BIN)/gaintree

# Users' values reach the shell as variables, untouched by make, so spaces, quotes and $ stay text.
$(foreach name,DATA TARGET METHOD OUT Q,$(eval override $(name) := $$(value $(name))))
export DATA TARGET METHOD OUT Q
LATEST := .venv/latest-run
OPTIONS = $${TARGET:+--target "$$TARGET"} $${METHOD:+--method "$$METHOD"} $${OUT:+--out "$$OUT"} $(value ARGS)

.PHONY: run sql batch test test-engines messages lint bench

run: .venv/has-base
	@GAINTREE_LATEST=$(LATEST) $(GAINTREE) run $(OPTIONS) -- "$${DATA:-data/watermelon.csv}"

sql: .venv/has-base
	@test -n "$$Q" || { echo "Give a query: make sql Q='select * from gains'" >&2; exit 2; }
	@test -n "$$OUT" -o -f $(LATEST) || { echo "There is no run yet: make run" >&2; exit 2; }
	@$(GAINTREE) sql $(value ARGS) -- "$${OUT:-$$(cat $(LATEST))}" "$$Q"

batch: .venv/has-base
	@$(GAINTREE) batch $(OPTIONS) -- "$${DATA:-data}"

test: .venv/has-test
	$(BIN)/pytest -n auto $(value ARGS)

test-engines: .venv/has-engines
	$(BIN)/pytest -m engines $(value ARGS)

messages: .venv/has-test
	@$(BIN)/python -m gaintree.messages.update

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-bench $(if $(filter postgres spark,$(value ARGS)),.venv/has-engines)
	$(BIN)/python bench/run.py $(value ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "gaintree needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Setting up .venv (only the first time)" >&2
	@$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

# has-base is the product alone; any other has-NAME adds the extra of that name in pyproject.toml.
.venv/has-%: pyproject.toml | $(BIN)/python
	@echo "Installing packages ($*)" >&2
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])' >&2
	@$(BIN)/python -m compileall -q pipeline
	@touch $@
