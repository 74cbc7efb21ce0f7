# Each target first installs what a Debian or Ubuntu machine lacks; see scripts/tools.sh.

.PHONY: build demo test fuzz mutants lab bench modes latency captures dist check-dist cross-check

build:
	@scripts/build.sh

demo:
	@scripts/demo.sh

test:
	@scripts/test.sh

# Ten minutes for each target. For some, and a minute each: make fuzz ONLY='yaml json' TIME=60
fuzz:
	@scripts/fuzz.sh $(ONLY)

# For one crate, or some of its mutants: make mutants ONLY=verify MATCH=src/clock
mutants:
	@scripts/mutants.sh $(ONLY)

# A tarball and a .deb in target/dist. Of a ready program: make dist BINARY=target/debug/sinckit
dist:
	@scripts/dist.sh

# For some parts: make check-dist PARTS='tarball deb', or crates or git
check-dist:
	@scripts/check-dist.sh $(PARTS)

# Type-checks for macOS and Windows.
cross-check:
	@scripts/cross-check.sh

# Through a Linux router: make lab LAB=routed. For another role: make lab LAB=ccm-switch
# With a faulty switch: make lab SWITCH_FLAGS='--fault stale-slot' TEST_FLAGS='--case batch-long-run'
LAB = bridged
lab:
	@scripts/lab.sh $(LAB) $(TEST_FLAGS)

# For one part: make bench ONLY=verify, or erasure, replay, sim, monitor or decode
# For a short run: make bench BENCH_FLAGS='--packets 100000 --runs 1'
bench:
	@scripts/bench.sh $(if $(ONLY),--only $(ONLY)) $(BENCH_FLAGS)

# Rewrites the table and the plot of docs/sim.md.
modes:
	@scripts/modes.sh

# Rewrites the tables and the plot of docs/latency.md.
# To retrain the built-in model first: make latency LATENCY_FLAGS=--adopt
latency:
	@scripts/latency.sh $(LATENCY_FLAGS)

# Remakes the golden captures, their hex vectors and their index.
captures:
	@scripts/captures.sh
