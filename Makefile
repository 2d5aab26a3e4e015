# make train ARGS="algo=td env=random_walk_5"
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install -c constraints.txt

.PHONY: train test lint tensorboard benchmark

train: .venv/installed
	$(BIN)/python train.py $(ARGS)

test: .venv/with-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

tensorboard: .venv/installed
	$(BIN)/tensorboard --logdir outputs $(ARGS)

benchmark: .venv/with-test .venv/with-mujoco .venv/with-ray
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] < (3, 14) or sys.exit("torchrl_lecture needs Python 3.11, 3.12 or 3.13, and $(PYTHON) is %s; name another, as in: make train PYTHON=python3.12" % sys.version.split()[0])'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) -e .
	touch $@

.venv/with-%: .venv/installed
	$(PIP) -e ".[$*]"
	touch $@
