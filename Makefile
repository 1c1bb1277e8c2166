VENV ?= .venv
CORES ?= 2
BIN := $(VENV)/bin
TIER := not slow

.PHONY: demo test test-all pytest detectron2 lint format schema revisions

demo: $(VENV)/installed
	@$(BIN)/groundmt run compare --cores $(CORES)

test: lint pytest $(if $(DETECTRON2_PYTHON),detectron2)

test-all: TIER :=
test-all: test

pytest: $(VENV)/installed
	$(BIN)/pytest --numprocesses $(CORES) --dist loadfile --no-loadscope-reorder -m "$(TIER)"

# DETECTRON2_PYTHON is that of envs/detectron2.yaml, with pytest and hypothesis added.
detectron2:
	PYTHONPATH=src $(DETECTRON2_PYTHON) -m pytest -p no:cacheprovider tests/vision/test_faster_rcnn.py

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakemake --lint
	$(BIN)/snakefmt --check workflow rules

format: $(VENV)/installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt workflow rules

# After a change to the settings.
schema: $(VENV)/installed
	$(BIN)/python -m groundmt.config.reference workflow/config.schema.json docs/settings.md

# After a change to what a stage writes.
revisions: $(VENV)/installed
	PYTHONPATH=tests $(BIN)/python tests/workflow/revisions.py

$(VENV)/installed: pyproject.toml constraints.txt
	python3 -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
