PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint test-vllm test-gpu openapi

demo: .venv/core.stamp  ## Start both services, build a table and play. Needs no model.
	$(BIN)/wilkins demo

test: .venv/dev.stamp  ## Downloads SmolLM2-135M-Instruct on its first run.
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-gpu: .venv/dev.stamp  ## Needs CUDA, but no weights.
	$(BIN)/pytest -m gpu tests/oracle/engines

test-vllm:  ## Run it in an environment that has vLLM.
	$(PYTHON) -m pip install --quiet --editable . pytest pytest-timeout hypothesis psutil
	$(PYTHON) -m pytest -m vllm tests/oracle/engines

openapi: .venv/core.stamp  ## Rewrite docs/openapi/ after a route changes.
	$(BIN)/python scripts/write_openapi.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

# The Kaggle environment comes without its dependencies, which serve its other games.
.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	$(INSTALL) --no-deps kaggle-environments==1.18.0
	touch $@ .venv/core.stamp
