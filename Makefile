# Each target first installs what it needs, and says so. See Scripts/setup.sh.
AMBIT := .build/release/ambit
SAMPLES := .cache/Samples.ambit
TOOLS := .cache/venv/bin
SWIFT_CODE := Package.swift Sources Tests Plugins Benchmarks Examples
# SwiftPM locks its folder. With one of their own, the tests can be built beside the command.
SWIFT_TEST := swift test --scratch-path .build/tests -Xswiftc -warnings-as-errors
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

.PHONY: build run install package test test-swift quick kills soak fuzz check-apple check-api docs lint format bench clean

build:
	@Scripts/setup.sh build
	@# SwiftPM keeps its list of the page's files, and would not notice one that has come or gone.
	@[ -z "$$(find Web -type d -newer .build/release.yaml 2>/dev/null)" ] || rm -f .build/*.yaml
ifeq ($(shell uname),Darwin)
	swift build -c release --product ambit-cli
	ln -f $(AMBIT)-cli $(AMBIT)
else
	swift build -c release --product ambit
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

test: build test-swift
	@Scripts/setup.sh test
	@Scripts/setup.sh install
	$(TOOLS)/pytest -q --numprocesses 3 --dist worksteal Tests/EndToEnd

test-swift:
	@Scripts/setup.sh build
	@Scripts/setup.sh test
	$(SWIFT_TEST)
	AMBIT_TESTS=ConcurrencyTests swift test --sanitize=thread --scratch-path .build/races

# One module's Swift tests, as in `make quick MODULE=Query`. It builds only what they use.
quick:
	@Scripts/setup.sh build
	AMBIT_TESTS=Ambit$(MODULE)Tests $(SWIFT_TEST)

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
	AMBIT_FIXTURES="$$PWD/.cache/fuzz/fixtures" $(SWIFT_TEST) --filter '^Ambit(Formats|History|Store)Tests\.' --quiet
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
	swift build -c release --product ambit-bench
	$(TOOLS)/python Benchmarks/run.py $(BENCH)

clean:
	rm -rf .build .cache
