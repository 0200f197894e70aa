# A thin front for CMake. Each target first installs whatever it needs and the machine lacks.
BUILD ?= build
WEB_BUILD ?= build-web
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
# A tree that is already configured keeps its generator.
GENERATOR = $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja)
CTEST = ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo everything test test-exhaustive test-all test-slurm web-module web test-web wheel test-python bench lint lint-web install clean
.NOTPARALLEL:

all:
	@scripts/setup build
	@test -f $(BUILD)/CMakeCache.txt || \
	    cmake -S . -B $(BUILD) $(GENERATOR) -DHATS_BUILD_TESTS=OFF -DHATS_BUILD_BENCH=OFF $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS)

DEMO_AUDIT = $(BUILD)/bin/hats audit --trust examples/audit/trust.yaml --since 2026-05-11 \
	--until 2026-05-18 --at 2026-05-19T09:00:00Z examples/audit/trails

demo: all
	$(BUILD)/bin/hats replay --at 2026-05-15T14:30:00Z --iterations 100 examples/bundle.json
	@printf '\n%s\n' 'Now an audit of three machines. Someone changed a line on one of them.'
	$(DEMO_AUDIT); test $$? = 1
	@$(DEMO_AUDIT) -o $(BUILD)/audit.html; test $$? = 1
	@printf '\n%s\n' 'The same report as a page: $(BUILD)/audit.html'

everything:
	@scripts/setup build test
	@cmake -S . -B $(BUILD) $(GENERATOR) -DHATS_BUILD_TESTS=ON -DHATS_BUILD_BENCH=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS)

# test-all is test and test-exhaustive together; tests/costs.txt divides them.
test: everything
	$(CTEST) --label-exclude exhaustive

test-exhaustive: everything
	$(CTEST) --label-regex exhaustive

test-all: everything
	$(CTEST)

test-slurm: all
	@scripts/setup slurm
	HATS_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support python3 -B tests/examples/slurm/test_job_array.py

# The verifier as WebAssembly: see docs/internals/webassembly.md.
web-module:
	@scripts/setup web
	@$(MAKE) -s -j $(JOBS) -f bindings/web/libraries/Makefile PREFIX=.deps/web
	@cmake -S . -B $(WEB_BUILD) -G Ninja --no-warn-unused-cli \
	    --toolchain bindings/web/module/Toolchain.cmake $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(WEB_BUILD) -j $(JOBS) --target hats

web: web-module
	@cd bindings/web && npm ci --silent --ignore-scripts --no-audit --no-fund && \
	    HATS_WEB_BUILD=$(abspath $(WEB_BUILD)) npm run --silent build
	@echo 'The page is $(WEB_BUILD)/hats.html, and the npm package is beside it.'

test-web: everything web
	@scripts/setup browser
	ls tests/bindings/web/*/test_*.py | HATS_SOURCE=$(CURDIR) HATS_BUILD=$(abspath $(BUILD)) \
	    HATS_WEB_BUILD=$(abspath $(WEB_BUILD)) PYTHONPATH=tests/support xargs -n 1 -P $(JOBS) python3 -B

# The Python package: see docs/guides/python.md.
wheel: all
	@scripts/setup python
	@.deps/python/bin/python -B bindings/python/build_wheel.py $(BUILD)

test-python: wheel
	HATS_BUILD=$(abspath $(BUILD)) JOBS=$(JOBS) tests/bindings/python/run

bench: everything web
	@scripts/setup browser
	for area in bench/*/run.py; do HATS_BUILD=$(abspath $(BUILD)) python3 -B $$area || exit; done

lint: everything
	@scripts/setup lint
	HATS_BUILD=$(BUILD) scripts/lint
	scripts/lint-python

lint-web: web
	@scripts/setup lint
	HATS_BUILD=$(WEB_BUILD) scripts/lint $$(git ls-files 'bindings/web/module/*.[ch]')
	cd bindings/web && npm run --silent lint

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD) $(WEB_BUILD)
