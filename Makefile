# make crawl CSV=file | GKG=latest [DB=file] [ARGS="-a limit=100"]; with neither, the offline demo.
# make test, make test-quick (all that needs no crawl), make lint.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: crawl test test-quick lint browser

crawl: .venv/.crawl browser
ifeq ($(CSV)$(GKG),)
	@$(BIN)/python -m demo
else
	@$(BIN)/scrapy crawl gdelt $(if $(CSV),-a "csv=$(CSV)") $(if $(GKG),-a "gkg=$(GKG)") $(if $(DB),-a "db=$(DB)") $(ARGS)
endif

test: .venv/.dev browser
	@for program in redis-server microsocks wget; do \
		scripts/install-program $$program || echo "No $$program: its tests will be skipped, or fail in CI."; \
	done
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

test-quick: .venv/.dev
	$(BIN)/pytest -n 2 -m "not crawl" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

browser: .venv/.browser

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.crawl: requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements.txt
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.crawl
	$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@

# A crawl goes on without a browser, so failing to get one is no error here.
.venv/.browser: | .venv/.crawl
	@command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null \
		|| scripts/install-program chromium || $(BIN)/playwright install chromium || true
	@touch $@
