PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
PROVIDER := .venv/provider/bin/oidc-provider-mock
BASE_IMAGE ?= python:3.13-slim
EXTRAS := postgres,bacnet,mqtt,dev

# Between them, these tests use every library.
LOWEST_TESTS ?= tests/released \
	tests/occupancy/storage/test_database.py \
	tests/service/test_access.py \
	tests/service/test_openapi.py::test_every_example_succeeds_and_changes_nothing \
	tests/service/test_sign_in.py::test_a_viewer_can_read_and_change_nothing \
	tests/service/test_notifications.py::test_a_message_that_is_refused_is_sent_later \
	tests/service/test_predict.py \
	tests/service/test_unattended.py::test_every_worker_follows_fits_rollbacks_and_writes \
	tests/faults/test_sensors.py::test_a_hand_count_is_typed_on_the_rooms_page \
	tests/service/publishing/test_mqtt.py \
	tests/service/publishing/test_schedules.py \
	tests/training/models/regression/test_compare.py \
	tests/training/models/regression/test_offsets.py \
	tests/training/reports/savings/test_weather.py \
	tests/training/reports/trial/test_meters.py \
	tests/training/reports/trial/test_trial.py::test_a_past_year_tells_how_long_a_trial_would_take \
	tests/training/inputs/feeds/test_calendars.py \
	tests/training/inputs/feeds/test_failures.py \
	tests/training/inputs/tables/test_saved_files.py

.PHONY: demo test lint lowest benchmarks image constraints

demo: .venv/.core  ## Fit the synthetic sample campus and serve it on port 8000
	$(BIN)/roomcast demo

test: .venv/.all .venv/node_modules/axe-core $(PROVIDER)
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lowest: | $(BIN)/uv $(PROVIDER)  ## Test on the oldest version of each library that pyproject.toml allows
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct \
		--editable '.[postgres,bacnet,mqtt]'
	$(BIN)/uv pip freeze --quiet --python $(LOWEST) --exclude-editable > $(LOWEST)/versions.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/versions.txt \
		--editable '.[dev]'
	$(LOWEST)/bin/pytest -n auto --dist loadfile $(LOWEST_TESTS)

benchmarks: .venv/.all  ## Everything, or some PARTS
	$(BIN)/python -m benchmarks $(PARTS)

image:  ## Build the image with buildah, then fit and serve in it
	buildah build --format docker --build-arg BASE_IMAGE=$(BASE_IMAGE) --tag roomcast .
	deploy/check-image.sh localhost/roomcast

constraints: $(BIN)/uv  ## Pin the newest versions that pyproject.toml allows
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--upgrade --no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

# Without npm, the accessibility tests skip.
.venv/node_modules/axe-core: | $(BIN)/uv
	-npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .venv axe-core@4

# The tests' OpenID Connect provider needs an older Authlib than Roomcast does.
$(PROVIDER): | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/provider
	$(BIN)/uv pip install --quiet --python .venv/provider oidc-provider-mock==0.3.4 authlib==1.6.5

.venv/.core: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraint constraints.txt --editable .
	touch $@

.venv/.all: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@ .venv/.core
