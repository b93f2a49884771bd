PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo showcase setup test lint bench constraints

demo: $(READY)
	$(BIN)/anova-report demo reports/demo

# Remakes the report that is kept in git, and the manual's pictures. It needs Poppler.
showcase: $(READY)
	$(BIN)/python -m tests.showcase

setup: $(READY)

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Choose cases and sizes like: make bench ARGS="large pdf --scale 0.1"
bench: $(READY)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m tests.benchmark $(ARGS)

# Pins what is installed, so upgrade in .venv and run the tests first.
constraints:
	{ echo '# The versions that the tests run with. `make constraints` writes this file.'; \
	  $(BIN)/pip freeze --exclude-editable; } > constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	"anova-report needs Python 3.11 or later. Name one, like: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	sh .ci/install-pango $(BIN)/python
	touch $@
