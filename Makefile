VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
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

site: $(VENV)/site-installed build/mathjax-4.1.3
	$(BIN)/python docs/book.py
	@echo "Open build/site/index.html"

# The peers bring their own libraries, so they get an environment of their own.
benchmarks: build/peers/installed
	for name in smo lasso scd functions lessons figures; do \
		build/peers/bin/python benchmarks/$$name.py || exit; done

# Pins the latest versions, then checks that each has a wheel on every platform.
COMPILE := $(UV) pip compile --quiet pyproject.toml --universal --python-version $(VERSION) \
	--upgrade --no-annotate --custom-compile-command "make pins"
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-pc-windows-msvc \
	x86_64-apple-darwin aarch64-apple-darwin
pins: export MACOSX_DEPLOYMENT_TARGET := 13.0
pins:
	$(COMPILE) --extra test -o requirements.txt
	$(COMPILE) --extra site -c requirements.txt -o docs/requirements.txt
	@for platform in $(PLATFORMS); do echo "Wheels for $$platform"; \
		$(UV) pip compile --quiet requirements.txt --only-binary :all: \
			--python-platform $$platform --python-version $(VERSION) >/dev/null || exit; \
	done

$(VENV)/installed: requirements.txt pyproject.toml
	@command -v $(PYTHON) >/dev/null || { echo "No $(PYTHON) found. Install Python $(VERSION), or name it: make PYTHON=path/to/python"; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@$(BIN)/python -V | grep -qF " $(VERSION)." || { echo "$(VENV) has another Python than $(VERSION). Delete that folder, and try again."; exit 1; }
	@echo "Installing into $(VENV). This takes a minute or two, once."
	$(PIP) -r requirements.txt -e .
	touch $@

$(VENV)/site-installed: $(VENV)/installed docs/requirements.txt
	$(PIP) -r docs/requirements.txt
	touch $@

build/mathjax-%:
	npm install --silent --no-save --prefix build mathjax@$* @mathjax/mathjax-tex-font@$*
	touch $@

build/peers/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv build/peers
	build/peers/bin/python -m pip install --quiet -r requirements.txt -e ".[peers]"
	touch $@
