# Each target first installs what it needs, and says so. See Scripts/setup.sh.
AMBIT ?= .build/release/ambit
SAMPLES := .cache/Samples.ambit
TOOLS := .cache/venv/bin
SWIFT_CODE := Package.swift Sources Tests Plugins Benchmarks Examples
# Debug information slows every build. A plain `swift build` or `swift test` has it.
LEAN := -debug-info-format none
# Each set of flags has a folder of its own, so that no build undoes another.
DEBUG := --scratch-path .build/tests -Xswiftc -warnings-as-errors $(LEAN)
# One build serves the Swift tests and the end-to-end ones. It is optimised as a release is, but keeps a debug build's
# checks, such as the bounds of unsafe buffers.
CHECKED := --scratch-path .build/checked -c release $(LEAN) \
    $(addprefix -Xswiftc ,-warnings-as-errors -enable-testing -assert-config Debug)
CHECKED_AMBIT := $(CURDIR)/.build/checked/release/ambit$(if $(filter Darwin,$(shell uname)),-cli)
RACES := --scratch-path .build/races --sanitize=thread $(LEAN)
CLIENT_TEST := Tests/EndToEnd/test_package.py
PYTHON_CODE := Benchmarks Scripts Tests/Apple Tests/Endurance
# Options for Benchmarks/run.py, as in `make bench BENCH="--records 10000000"`.
BENCH ?=
# Options for `ambit open`, as in `make run RUN="--basemap none"`.
RUN ?=
# Options for the scripts in Tests/Endurance, as in `make soak SOAK="--seconds 60"`.
KILLS ?=
SOAK ?=
FUZZ ?=
PREFIX ?= /usr/local
# The commit that `make check-api` compares the working tree with.
BASE ?= HEAD

.PHONY: build run install package test build-tests test-swift test-end-to-end test-races test-client quick notice-page-files
.PHONY: kills soak fuzz check-apple check-api docs lint format bench clean

build: notice-page-files
	@Scripts/setup.sh build
ifeq ($(shell uname),Darwin)
	swift build -c release $(LEAN) --product ambit-cli
	ln -f $(AMBIT)-cli $(AMBIT)
else
	swift build -c release $(LEAN) --product ambit
endif

# SwiftPM keeps its list of the page's files, and would not notice one that has come or gone.
notice-page-files:
	@for plan in .build/release.yaml .build/checked/release.yaml; do \
	    [ -z "$$(find Web -type d -newer $$plan 2>/dev/null)" ] || rm -f $$plan; done

run: build
	@mkdir -p .cache
	@[ -f $(SAMPLES) ] || { $(AMBIT) import $(SAMPLES) Samples/garden.json && \
	    $(AMBIT) import $(SAMPLES) Samples/cities.csv --credit "Cities: GeoNames (CC BY 4.0)"; }
	$(AMBIT) open $(SAMPLES) $(RUN)

install: build
	@Scripts/setup.sh install
	@Scripts/install.sh "$(DESTDIR)$(PREFIX)"

package: build
	@Scripts/setup.sh install
	@name=$$($(AMBIT) --version | tr ' ' -)-$$(uname -sm | tr 'A-Z ' a-z-) && rm -rf .build/package && \
	    Scripts/install.sh .build/package/$$name >/dev/null && \
	    tar -C .build/package --owner=0 --group=0 --numeric-owner -czf .build/package/$$name.tar.gz $$name && \
	    echo .build/package/$$name.tar.gz

test: test-swift test-end-to-end test-races test-client

build-tests: notice-page-files
	@Scripts/setup.sh build
	AMBIT_CHECKED=1 swift build --build-tests $(CHECKED)

test-swift: build-tests
	@Scripts/setup.sh test
	AMBIT_CHECKED=1 swift test --skip-build $(CHECKED)

test-end-to-end: build-tests
	@Scripts/setup.sh test
	@Scripts/setup.sh install
	AMBIT=$(CHECKED_AMBIT) $(TOOLS)/pytest -q --numprocesses 3 --dist worksteal Tests/EndToEnd --ignore $(CLIENT_TEST)

test-races:
	@Scripts/setup.sh build
	AMBIT_TESTS=ConcurrencyTests swift test $(RACES)

# Another package's debug build of the libraries.
test-client:
	@Scripts/setup.sh build
	@Scripts/setup.sh test
	$(TOOLS)/pytest -q $(CLIENT_TEST)

# One module's Swift tests, as in `make quick MODULE=Query`. It builds only what they use.
quick:
	@Scripts/setup.sh build
	AMBIT_TESTS=Ambit$(MODULE)Tests swift test $(DEBUG)

kills: build
	@Scripts/setup.sh test
	$(TOOLS)/python Tests/Endurance/kills.py $(KILLS)

soak: build
	@Scripts/setup.sh test
	$(TOOLS)/python Tests/Endurance/soak.py $(SOAK)

fuzz:
	@Scripts/setup.sh build
	@Scripts/setup.sh test
	rm -rf .cache/fuzz/fixtures && mkdir -p .cache/fuzz/fixtures
	AMBIT_FIXTURES="$$PWD/.cache/fuzz/fixtures" swift test $(DEBUG) --filter '^Ambit(Formats|History|Store)Tests\.' --quiet
	AMBIT_FUZZING=1 swift build -c release --product Fuzzing --scratch-path .build/fuzz
	$(TOOLS)/python Tests/Endurance/fuzz.py $(FUZZ)

check-apple:
	@Scripts/setup.sh apple
	$(TOOLS)/pytest -q Tests/Apple
	$(TOOLS)/actionlint .github/workflows/*.yml

check-api: build
	@Scripts/setup.sh docs
	PYTHONPATH=Tests/Apple $(TOOLS)/python Scripts/check_api.py $(BASE)

docs:
	@Scripts/setup.sh docs
	PYTHONPATH=Tests/Apple $(TOOLS)/python Scripts/make_docs.py

lint:
	@Scripts/setup.sh lint
	swift format lint --strict --recursive --parallel $(SWIFT_CODE)
	$(TOOLS)/deno fmt --check
	$(TOOLS)/deno lint
	$(TOOLS)/deno check Web/main.js
	$(TOOLS)/ruff format --check
	$(TOOLS)/ruff check
	$(TOOLS)/mypy $(PYTHON_CODE)

format:
	@Scripts/setup.sh lint
	swift format --in-place --recursive --parallel $(SWIFT_CODE)
	$(TOOLS)/deno fmt --quiet
	$(TOOLS)/ruff format --quiet

bench: build
	@Scripts/setup.sh bench
	for product in ambit-bench QueryApp EmptyApp; do swift build -c release $(LEAN) --product $$product || exit; done
	$(TOOLS)/python Benchmarks/run.py $(BENCH)

clean:
	rm -rf .build .cache
