# Every target sets up .venv when it needs to, and then only calls a command.
PYTHON ?= python3
BIN := .venv/bin
GAINTREE := $(BIN)/gaintree

# Users' values reach the shell as variables, untouched by make, so spaces, quotes and $ stay text.
$(foreach name,DATA TARGET METHOD OUT Q,$(eval override $(name) := $$(value $(name))))
export DATA TARGET METHOD OUT Q
LATEST := .venv/latest-run
OPTIONS = $${TARGET:+--target "$$TARGET"} $${METHOD:+--method "$$METHOD"} $${OUT:+--out "$$OUT"} $(value ARGS)
WINDOWS_TESTS := tests/windows tests/test_output_folder.py $(wildcard tests/test_batch*.py) tests/load \
	tests/score/test_predict.py tests/test_command.py tests/test_scratch.py

.PHONY: run app windows-app sql batch test test-all test-engines test-windows test-newest-python messages lint bench

run: .venv/has-base
	@GAINTREE_LATEST=$(LATEST) $(GAINTREE) run $(OPTIONS) -- "$${DATA:-data/watermelon.csv}"

app: .venv/has-base
	@$(GAINTREE) app $(value ARGS) $${DATA:+-- "$$DATA"}

windows-app: | $(BIN)/python
	@$(BIN)/python windows/build.py dist/gaintree-windows.zip

sql: .venv/has-base
	@test -n "$$Q" || { echo "Give a query: make sql Q='select * from gains'" >&2; exit 2; }
	@test -n "$$OUT" -o -f $(LATEST) || { echo "There is no run yet: make run" >&2; exit 2; }
	@$(GAINTREE) sql $(value ARGS) -- "$${OUT:-$$(cat $(LATEST))}" "$$Q"

batch: .venv/has-base
	@$(GAINTREE) batch $(OPTIONS) -- "$${DATA:-data}"

# tests/tiers.py says which tests are slow. A file's tests stay in one process, so that they share fixtures.
test: .venv/has-test
	$(BIN)/pytest -n auto --dist loadfile -m 'not slow and not engines' $(value ARGS)

test-all: test .venv/dbt/bin/dbt
	$(BIN)/pytest -n auto --dist loadfile -m 'slow and not engines' $(value ARGS)

test-engines: .venv/has-engines .venv/oldest-duckdb
	$(BIN)/pytest -m engines $(value ARGS)

messages: .venv/has-test
	@$(BIN)/python -m gaintree.base.messages.update

test-windows: windows-app .windows/has-packages .windows/python/bcryptprimitives.dll
	tests/windows/python -m pytest -n auto $(or $(value ARGS),$(WINDOWS_TESTS))

# The environment is made anew each time, so that it has the day's newest Python and packages.
test-newest-python:
	rm -rf .newest
	micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$$PWD/.newest" python pip
	.newest/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --root-user-action ignore \
		--editable . pytest hypothesis
	.newest/bin/python -m pytest tests/windows/test_readme.py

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

# The oldest client that docs/tables.md says can open a run file.
.venv/oldest-duckdb: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ 'duckdb==1.4.*'

# dbt pins many packages, so it has an environment of its own. From 1.12 its install downloads from GitHub.
.venv/dbt/bin/dbt: | $(BIN)/python
	@echo "Installing dbt" >&2
	$(BIN)/python -m venv .venv/dbt
	.venv/dbt/bin/python -m pip install --quiet --disable-pip-version-check dbt-duckdb 'dbt-core<1.12'

.windows/python/python.exe:
	micromamba create --yes --quiet --platform win-64 --override-channels --channel conda-forge \
		--prefix "$$PWD/.windows/python" python=3.11
	tests/windows/python -m ensurepip

.windows/python/bcryptprimitives.dll: tests/windows/bcryptprimitives.def | .windows/python/python.exe
	ld -m i386pep --shared --entry 0 --output $@ $<

# This system's pip fetches the wheels, since it has the user's settings. Windows' pip installs them.
.windows/has-packages: pyproject.toml | .windows/python/python.exe $(BIN)/python
	@echo "Installing packages (Windows)" >&2
	$(BIN)/python -m pip download --quiet --disable-pip-version-check --dest .windows/wheels \
		--platform win_amd64 --python-version 3.11 --only-binary :all: '.[windows]'
	tests/windows/python -m pip --isolated install --quiet --no-compile --no-index \
		--find-links .windows/wheels --editable '.[windows]'
	@# Wine brings no fonts, and a PNG needs one for each script.
	find /usr/share/fonts '(' -name DejaVuSans.ttf -o -name NotoSansCJK-Regular.ttc ')' \
		-exec cp {} .windows/wine/drive_c/windows/Fonts/ ';'
	@touch $@
