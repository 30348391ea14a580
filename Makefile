PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
INSTALLED := .venv/installed-$(EXTRAS)

.PHONY: demo serve ui test lint docs

demo: .venv/installed
	$(BIN)/adtarget demo --project data

serve: .venv/installed
	$(BIN)/adtarget serve --project data

ui: .venv/installed
	$(BIN)/adtarget ui --project data

# Sorted by their number of tests, the files of a few long ones would run last and alone.
test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint sql
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	$(BIN)/python -m compileall -q adtarget_dagster
	touch $@

$(INSTALLED): .venv/installed
	$(INSTALL) '.[$(EXTRAS)]'
	touch $@
