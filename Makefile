# Each target first installs what a Debian or Ubuntu machine lacks; see scripts/tools.sh.

.PHONY: build demo test bench

build:
	@scripts/build.sh

demo:
	@scripts/demo.sh

test:
	@scripts/test.sh

# For one part: make bench ONLY=decode, or ONLY=verify
# For a short run: make bench BENCH_FLAGS='--packets 100000 --runs 1'
bench:
	@scripts/bench.sh $(if $(ONLY),--only $(ONLY)) $(BENCH_FLAGS)
