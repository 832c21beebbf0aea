# Each target first installs what it needs, and says so. See Scripts/setup.sh.
AMBIT := .build/release/ambit
SAMPLES := .cache/Samples.ambit
TOOLS := .cache/venv/bin
SWIFT_CODE := Package.swift Sources Tests Plugins Benchmarks Examples
# Debug information slows every build. A plain `swift build` or `swift test` has it.
LEAN := -debug-info-format none
# SwiftPM locks its folder. With folders of their own, the tests can be built beside the command.
TESTS := --scratch-path .build/tests -Xswiftc -warnings-as-errors $(LEAN)
RACES := --scratch-path .build/races --sanitize=thread $(LEAN)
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

.PHONY: build run install package test build-tests test-swift test-end-to-end quick
.PHONY: kills soak fuzz check-apple check-api docs lint format bench clean

build:
	@Scripts/setup.sh build
	@# SwiftPM keeps its list of the page's files, and would not notice one that has come or gone.
	@[ -z "$$(find Web -type d -newer .build/release.yaml 2>/dev/null)" ] || rm -f .build/*.yaml
ifeq ($(shell uname),Darwin)
	swift build -c release $(LEAN) --product ambit-cli
	ln -f $(AMBIT)-cli $(AMBIT)
else
	swift build -c release $(LEAN) --product ambit
endif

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

test: test-end-to-end test-swift

# The release build takes longest and uses one core, so under `make --jobs` the other builds yield to it.
build-tests:
	@Scripts/setup.sh build
	nice swift build --build-tests $(TESTS)

test-swift: build-tests
	@Scripts/setup.sh test
	AMBIT_TESTS=ConcurrencyTests nice swift build --build-tests $(RACES)
	swift test --skip-build $(TESTS)
	AMBIT_TESTS=ConcurrencyTests swift test --skip-build $(RACES)

test-end-to-end: build build-tests
	@Scripts/setup.sh test
	@Scripts/setup.sh install
	$(TOOLS)/pytest -q --numprocesses 3 --dist worksteal Tests/EndToEnd

# One module's Swift tests, as in `make quick MODULE=Query`. It builds only what they use.
quick:
	@Scripts/setup.sh build
	AMBIT_TESTS=Ambit$(MODULE)Tests swift test $(TESTS)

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
	AMBIT_FIXTURES="$$PWD/.cache/fuzz/fixtures" swift test $(TESTS) --filter '^Ambit(Formats|History|Store)Tests\.' --quiet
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
