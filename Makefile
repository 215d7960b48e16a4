PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SOURCES := app inference resources scene training widgets
ON_SCREEN := xvfb-run --auto-servernum --server-args="-screen 0 1600x900x24"
# Each process has an Xvfb of its own.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: run test test-slow lint speed pictures bundle sample install install-dev

run: install
	$(BIN)/roomwright $(ARGS)

test: lint
	$(PYTEST) $(ARGS)

test-slow: install-dev
	$(PYTEST) -m slow $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd tests && ../$(BIN)/mypy --config-file ../pyproject.toml
	$(BIN)/lint-imports

speed: install-dev
	$(ON_SCREEN) $(BIN)/python benchmarks/speed.py $(ARGS)

pictures: install-dev
	$(ON_SCREEN) $(BIN)/python docs/pictures.py

bundle: install
	$(PIP) pyinstaller pip-licenses
	$(BIN)/pyinstaller --noconfirm --workpath build/bundle packaging/roomwright.spec

sample: install-dev
	$(BIN)/python -m roomwright.training.sample resources/sample

install: $(VENV)/installed
	@packaging/system-libraries.sh window

install-dev: $(VENV)/installed-dev
	@packaging/system-libraries.sh window development

$(BIN)/python:
	@packaging/system-libraries.sh python
	@echo "Creating the environment in $(VENV)"
	$(PYTHON) -m venv $(VENV)

# A strict editable install links each file, so it is redone when a folder gains or loses one.
FOLDERS := $(shell find $(SOURCES) -type d -not -name __pycache__)
$(VENV)/installed $(VENV)/installed-dev: pyproject.toml constraints.txt $(FOLDERS) | $(BIN)/python
	@echo "Installing Roomwright and its Python packages into $(VENV); the first time takes a few minutes"
	$(PIP) --config-settings editable_mode=strict --editable ".$(if $(findstring -dev,$(@F)),[dev])"
	@touch $(VENV)/installed $@
