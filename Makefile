PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FLOORS := $(VENV)/floors
IN_PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo test test-floors lint bench validate notebook docs clean

demo: $(VENV)/.core  ## Compare six climates and write a report
	$(BIN)/evosim run climate-comparison

test: $(VENV)/.extra-dev  ## Run the tests
	$(BIN)/pytest $(IN_PARALLEL)

test-floors: | $(BIN)/python  ## Run the tests with the oldest version of each dependency that is allowed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(FLOORS)
	$(BIN)/uv pip install --quiet --python $(FLOORS) --resolution lowest-direct --editable ".[dev]"
	$(FLOORS)/bin/pytest $(IN_PARALLEL)

lint: $(VENV)/.extra-dev  ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.extra-bench $(VENV)/.extra-notebook $(VENV)/.extra-geo  ## Measure speed and memory; ONLY="kernel sweeps" picks groups
	$(BIN)/python -m benchmarks $(ONLY) $(if $(YARDSTICK),--yardstick "$(YARDSTICK)")

validate: $(VENV)/.core  ## Check the model against theory and the browser simulator
	$(BIN)/python -m validation

notebook: $(VENV)/.extra-notebook $(VENV)/.extra-geo  ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab notebooks

docs: $(VENV)/.core  ## Regenerate the API and settings references and the default preset
	$(BIN)/python -m docgen

clean:
	rm -rf $(VENV) dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "evosim needs Python 3.11 or later; try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.extra-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@ $(VENV)/.core
