# Every target sets up what it needs. The decisions are made in scripts/.
PYTHON ?= python3
IN_VENV = $(PYTHON) -I scripts/in_venv.py

# Through the environment, so that a ref is never read as shell code.
export BASE_REF STABLE_REF CANDIDATE_REF

.PHONY: demo test test-all test-latest lint bench accuracy generated upgrade interface-integrity schema-compatibility

demo:
	@$(IN_VENV) python scripts/demo.py

test:
	@$(IN_VENV) pytest -n auto --dist worksteal

test-all:
	@$(IN_VENV) pytest -n auto --dist worksteal --all

test-latest:
	@LATEST_FRAMEWORKS=1 $(IN_VENV) pytest -n auto --dist worksteal --all tests/probe

lint:
	@$(IN_VENV) ruff check .
	@$(IN_VENV) ruff format --check .
	@$(IN_VENV) mypy
	@$(IN_VENV) mypy --platform darwin
	@$(IN_VENV) mypy --platform win32
	@$(IN_VENV) lint-imports

bench:
	@$(IN_VENV) python scripts/bench.py

accuracy:
	@$(IN_VENV) python scripts/accuracy.py

generated:
	@$(IN_VENV) python scripts/generate_docs.py

upgrade:
	@$(IN_VENV) uv pip compile pyproject.toml --quiet --upgrade --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

interface-integrity:
	@$(PYTHON) -I scripts/launch_gate.py interface

schema-compatibility:
	@$(PYTHON) -I scripts/launch_gate.py schema
