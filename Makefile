PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
UV ?= $(BIN)/uv
PIP := $(BIN)/python -m pip install --quiet

.PHONY: lab test test-slow test-oldest notebooks site benchmarks pins

lab: $(VENV)/installed
	$(BIN)/scdlib lab notebooks $(OPTIONS)

# Two test processes run at once, so each gets one BLAS thread.
test test-slow site: export OPENBLAS_NUM_THREADS ?= 1
test: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: site
	$(BIN)/pytest -n 2 --dist loadfile -m slow

# Runs every lesson on the oldest versions that pyproject.toml allows.
test-oldest: $(VENV)/installed
	$(UV) venv --quiet --clear --python $(BIN)/python build/oldest
	$(UV) pip install --quiet --python build/oldest --resolution lowest-direct -e .
	PATH="$(CURDIR)/build/oldest/bin:$$PATH" jupyter execute notebooks/[0-9]*.ipynb

# Runs every lesson and saves it in place, with fresh outputs and no widget state.
notebooks: $(VENV)/installed
	$(BIN)/jupyter nbconvert --execute --inplace \
		--Exporter.preprocessors=nbconvert.preprocessors.CoalesceStreamsPreprocessor \
		--ExecutePreprocessor.store_widget_state=False \
		--ExecutePreprocessor.record_timing=False notebooks/[0-9]*.ipynb

site: $(VENV)/site-installed build/node_modules/mathjax
	$(BIN)/python docs/book.py
	@echo "Open build/site/index.html"

# The peers bring their own libraries, so they get an environment of their own.
benchmarks: build/peers/installed
	for name in smo lasso scd functions lessons figures; do \
		build/peers/bin/python benchmarks/$$name.py || exit; done

# Pins the versions, then checks that each has a wheel wherever the README says that it installs.
COMPILE := $(UV) pip compile --quiet pyproject.toml --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make pins"
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-pc-windows-msvc \
	x86_64-apple-darwin aarch64-apple-darwin
pins: export MACOSX_DEPLOYMENT_TARGET := 13.0
pins:
	$(COMPILE) --extra test -o requirements.txt
	$(COMPILE) --extra site -c requirements.txt -o docs/requirements.txt
	@for platform in $(PLATFORMS); do for python in 3.11 3.12 3.13 3.14; do \
		test $$platform-$$python = x86_64-apple-darwin-3.14 && continue; \
		echo "Wheels for $$platform, Python $$python"; \
		$(UV) pip compile --quiet requirements.txt --only-binary :all: \
			--python-platform $$platform --python-version $$python >/dev/null || exit; \
	done; done

$(VENV)/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('scdlib needs Python 3.11 or later. Try: make PYTHON=python3.12')"
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@echo "Installing into $(VENV). This takes a minute or two, once."
	$(PIP) -r requirements.txt -e .
	touch $@

$(VENV)/site-installed: $(VENV)/installed docs/requirements.txt
	$(PIP) -r docs/requirements.txt
	touch $@

build/node_modules/mathjax:
	npm install --silent --no-save --prefix build mathjax@3.2.2

build/peers/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv build/peers
	build/peers/bin/python -m pip install --quiet -r requirements.txt -e ".[peers]"
	touch $@
