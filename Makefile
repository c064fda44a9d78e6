# Sets up .venv, and otherwise only forwards to the samebits command.

PYTHON ?= python3
VENV := .venv/bin/python

# Passed through the environment and unexpanded, so that they stay text. All but TF count only on
# make's command line, since a shell may have its own SRC or PY.
VARIABLES := PY SRC FROM_WHEEL PATCHES OFFLINE BAZEL_FLAGS BAZEL_STARTUP_FLAGS
VARIABLES += ADDON INDEX UPLOAD ALLOW_UNPROVEN REQUIRE_GPU PATCH BASE TITLE TEST
given = $(if $(findstring command line,$(origin $(1))),$(value $(1)))
$(foreach name,$(VARIABLES),$(eval override $(name) := $$(call given,$(name))))
override TF := $(value TF)
export TF $(VARIABLES)

HOW = $${PATCHES:+--patches="$$PATCHES"} $(if $(filter-out 0 false no,$(OFFLINE)),--offline) \
  --bazel-flags="$$BAZEL_FLAGS" --bazel-startup-flags="$$BAZEL_STARTUP_FLAGS"
TARGET = $${PY:+--python="$$PY"} $${SRC:+--src="$$SRC"} $${FROM_WHEEL:+--from-wheel="$$FROM_WHEEL"} \
  $(HOW) -- "$$TF"
EITHER = $(if $(filter-out 0 false no,$(ADDON)),--addon) $(TARGET)

.DEFAULT_GOAL := help
.PHONY: help wheel addon matrix bench publish gpu-kit pr fetch
.PHONY: test test-slow test-lines test-quick lint format env dev-env python-locks

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

wheel: env ## Build and prove a deterministic wheel: make wheel TF=2.3 [PY=3.7], or SRC=DIR|URL
	@$(VENV) -m samebits wheel $(TARGET)

addon: env ## Build and prove a small add-on for the official wheel: make addon TF=2.22
	@$(VENV) -m samebits addon $(TARGET)

matrix: env ## Decide whether that wheel repeats, and write reports: make matrix TF=2.3 [ADDON=1]
	@$(VENV) -m samebits matrix $(EITHER)

bench: env ## Time its patched ops beside stock's, and write a chart: make bench TF=2.3
	@$(VENV) -m samebits bench $(EITHER)

# UPLOAD stays in the environment, in case it holds a password.
publish: env ## Build, validate, and add to an index: make publish TF=2.3 INDEX=DIR [UPLOAD=URL]
	@SAMEBITS_UPLOAD="$${UPLOAD:-$$SAMEBITS_UPLOAD}" $(VENV) -m samebits publish \
	  $${INDEX:+--index="$$INDEX"} $(if $(filter-out 0 false no,$(REQUIRE_GPU)),--require-gpu) \
	  $(if $(filter 1 true yes,$(ALLOW_UNPROVEN)),--allow-unproven) $(EITHER)

gpu-kit: env ## Write dist/gpu-kit, which checks the kernels on a real GPU: make gpu-kit [TF=2.3]
	@$(VENV) -m samebits gpu-kit $(TARGET)

pr: env ## Prepare a pull request for upstream: make pr PATCH=NAME SRC=DIR [TEST=1]
	@$(VENV) -m samebits pr prepare --src="$$SRC" $${TF:+--tf="$$TF"} $${BASE:+--base="$$BASE"} \
	  $${TITLE:+--title="$$TITLE"} $(if $(filter-out 0 false no,$(TEST)),--test) $(HOW) -- "$$PATCH"

fetch: env ## Download what that wheel needs, so that OFFLINE=1 works: make fetch TF=2.3
	@$(VENV) -m samebits fetch $(TARGET)

PYTEST := $(VENV) -m pytest -n 2

test: lint ## Run the main checks, on a real wheel of TensorFlow 2.3 too
	@$(PYTEST) -m "not slow"

test-slow: dev-env ## Run the rest: the newest TensorFlow, and the commands from end to end
	@$(PYTEST) -m slow

test-lines: dev-env ## Build and test every version that has not yet passed: make test-lines [TF="2.8 2.15"]
	@$(VENV) -m pytest -v tests/lines/every_line.py $${TF:+--lines="$$TF"}

test-quick: dev-env ## Run the tests that need no TensorFlow and no compiler
	@$(PYTEST) tests/unit

lint: dev-env ## Run ruff, mypy, clang-format and the revision check
	@$(VENV) -m ruff check
	@$(VENV) -m ruff format --check
	@$(VENV) -m mypy
	@.venv/bin/lint-imports --no-logo --cache-dir .mypy_cache/imports
	@for cases in patches/*/*.py; do $(VENV) -m mypy --no-error-summary $$cases || exit; done
	@$(VENV) tools/check_rendered.py
	@$(VENV) -m samebits patches check

format: dev-env ## Format Python, and the C++ that is not a Jinja template
	@$(VENV) -m ruff format
	@find patches templates tests tools -regex '.*\.\(h\|cc\|cu\)' -exec .venv/bin/clang-format --style=Google -i {} +

env: ## Install the samebits command as .venv/bin/samebits
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "Error: samebits needs Python 3.11 or newer. Name one with PYTHON=." >&2; exit 3; }
	@$(PYTHON) tools/bootstrap.py runtime

dev-env: env
	@$(PYTHON) tools/bootstrap.py development

COMPILE := $(VENV) -m uv pip compile --quiet --no-header --no-annotate --generate-hashes \
  --universal --python-version 3.11 pyproject.toml --group install

python-locks: env ## Lock the Python dependencies again, after editing pyproject.toml
	@$(COMPILE) --output-file build/locks/runtime.txt
	@$(COMPILE) --group dev --constraints build/locks/runtime.txt --output-file build/locks/development.txt
