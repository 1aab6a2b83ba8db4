PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt

# Without bytecode, importing torch and MLflow takes three times as long, in every process.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-gpu stress lint bench

install: .venv/.installed

demo: install
	$(BIN)/python run.py +experiment=demo
	$(BIN)/python analysis/analyze.py --out results
	$(BIN)/endow explain --out results

# One thread for each of the two workers is faster than sharing the cores.
test: .venv/.everything
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile -m "not stress"

test-gpu: .venv/.everything
	$(BIN)/pytest -q --confcutdir tests/gpu tests/gpu

stress: .venv/.everything
	STRESS_KILLS=20 STRESS_ROUNDS=10 $(BIN)/pytest -q tests/sweep/test_scaling.py tests/sweep/test_team_servers.py tests/sweep/test_launchers.py

lint: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench ONLY="asr llm"
bench: .venv/.everything
	$(BIN)/python -m benchmarks $(ONLY)

# pip fetches torch, so that your pip settings can choose its build; uv is quicker for the rest.
.venv/.installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --no-compile --no-deps --constraint constraints.txt uv torch
	$(INSTALL) --editable .
	touch $@

.venv/.everything: .venv/.installed
	$(INSTALL) --editable ".[coqui,openai-whisper,joblib,slurm,ray,postgres,bench,dev]"
	touch $@
