PYTHON ?= python3
JOBS ?= 2
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1
BIN := .venv/bin
PAGE := backend/glitchscope/static/index.html
PAGE_SOURCES := $(shell find frontend -name node_modules -prune -o -type f -print)

.PHONY: demo setup test faults lint

demo: setup
	$(BIN)/glitchscope demo

setup: .venv/compiled $(PAGE)

test: setup
	npm --prefix frontend test
	$(ONE_THREAD) $(BIN)/pytest --numprocesses $(JOBS) --dist loadfile

# Every fault in every stage, on both databases. `make test` does each fault once.
faults: setup
	$(ONE_THREAD) $(BIN)/pytest tests/service/test_faults.py --fault-matrix

lint: .venv/installed $(PAGE)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix frontend run lint

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Glitchscope needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Have numba compile UMAP now rather than in the middle of the first run.
.venv/compiled: .venv/installed
	$(BIN)/python -m glitchscope_worker.science.mapping
	touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	@node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2019 ? 1 : 0)' \
		|| { echo "Building the page needs Node.js 20.19 or newer." >&2; exit 1; }
	npm --prefix frontend ci --ignore-scripts --include=dev --no-audit --no-fund

$(PAGE): frontend/node_modules/.package-lock.json $(PAGE_SOURCES)
	npm --prefix frontend run build
