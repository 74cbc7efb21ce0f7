"""How time and memory grow with the worst inputs. See docs/limits.md."""

import argparse
import math
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from table import outcome

FACTOR = 10
# Tables that outgrow the processor's caches cost more for each entry; a square would give 100.
MOST_GROWTH = 25
# Shorter times are mostly start-up and the clock's grain.
LEAST_SECONDS = 0.05
CAP_BYTES = 4 << 30
CAP_SECONDS = 60
PASS, FAIL, INCONCLUSIVE = 0, 1, 3


@dataclass(frozen=True)
class Input:
    name: str
    # A scenario's entries, for so many packets.
    traffic: Callable[[int], str]
    status: int = PASS
    switch_flags: tuple[str, ...] = ()
    role: str = "switch"


def groups(packets: int) -> str:
    return f"packet: {{sources: 1, count: {packets}, fields: {{sinc.group: {{increment: {{}}}}}}}}"


def registers(packets: int) -> str:
    fields = "fields: {sinc.group: {increment: {}}}"
    return f"sequencer: {{sources: 1, requests: {packets}, {fields}}}"


def incomplete(packets: int) -> str:
    return f"packet: {{sources: 4, source: 0, count: {packets}, rate: 100Mpps}}"


def ended(packets: int) -> str:
    ends = f"packet: {{op: end, group: 2, count: {packets // 2}, rate: 100Mpps}}"
    return f"{incomplete(packets // 2)}, {ends}"


def one_name(packets: int) -> str:
    return f"reduce: {{rounds: {packets // 4}, fields: {{sinc.seq: 7}}}}"


def sums(packets: int) -> str:
    return f"reduce: {{rounds: {packets // 4}}}"


def lock(packets: int) -> str:
    return f"lock: {{sources: 50, keys: 1, requests: {packets // 50}, loopback: true}}"


def tickets(packets: int) -> str:
    return f"sequencer: {{sources: 50, requests: {packets // 50}, loopback: true}}"


def flows(packets: int) -> str:
    ports = "udp.srcport: {random: {}}, udp.dstport: {random: {min: 1, max: 4000}}"
    return f"flow: {{from: near, to: far, count: {packets}, size: 100, fields: {{{ports}}}}}"


def telemetry(packets: int) -> str:
    return f"int: {{count: {packets}}}"


def fault(name: str) -> tuple[str, ...]:
    return "--fault", name


INPUTS = [
    Input("a group for each batch", groups),
    Input("a group for each register", registers),
    Input("no batch completes", incomplete),
    Input("nor ever comes out", incomplete, FAIL, fault("timeout-drops")),
    Input("an `end` for each open batch", ended),
    Input("one SeqNum for all", one_name, INCONCLUSIVE),
    Input("one lock, reordered", lock, PASS, ("--variation", "reordering")),
    Input("every sum wrong", sums, FAIL, fault("last-element")),
    Input("every ticket wrong", tickets, FAIL, fault("returns-new")),
    Input("every lock granted", lock, FAIL, fault("cas-always-swaps")),
    Input("lost writes to one lock", lock, FAIL, fault("pipeline-hazard")),
    Input("a flow for each packet", flows, role="ccm-switch"),
    Input("every INT hop missing", telemetry, FAIL, fault("never-pushes"), "int-transit"),
]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    status: int


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))


def cost(folder: Path, *command: str | Path) -> Cost:
    """CPU time and peak memory, which other work on the machine hardly changes."""
    usage = folder / "usage"
    timed: list[str | Path] = ["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", usage, *command]
    done = subprocess.run(timed, cwd=folder, capture_output=True, preexec_fn=cap, check=False)
    if done.returncode not in (PASS, FAIL, INCONCLUSIVE):
        print(done.stderr.decode(errors="replace"), file=sys.stderr)
    user, system, kilobytes = map(float, usage.read_text().split())
    return Cost(user + system, kilobytes / 1000, done.returncode)


def costs(sinckit: Path, folder: Path, worst: Input, packets: int) -> dict[str, Cost]:
    (folder / "scenario.yaml").write_text(f"traffic: [{worst.traffic(packets)}]")
    common = "--role", worst.role, "--in", "in.pcapng"
    commands = [
        ("gen", "scenario.yaml", "-o", "in.pcapng"),
        ("switch", *common, "-o", "out.pcapng", *worst.switch_flags),
        ("verify", *common, "--out", "out.pcapng"),
        ("monitor", "in.pcapng", "out.pcapng"),
    ]
    for capture in folder.glob("*.pcapng"):
        capture.unlink()
    return {words[0]: cost(folder, sinckit, *words) for words in commands}


def rows(sinckit: Path, folder: Path, worst: Input, packets: int) -> Iterator[list[str]]:
    fewer, more = (costs(sinckit, folder, worst, count) for count in (packets // FACTOR, packets))
    for command, small in fewer.items():
        large = more[command]
        time = large.seconds / max(small.seconds, LEAST_SECONDS)
        memory = large.megabytes / small.megabytes
        statuses = {"verify": {worst.status}, "monitor": {PASS, FAIL}}.get(command, {PASS})
        is_linear = time <= MOST_GROWTH and memory <= 1.5 * FACTOR
        yield [
            worst.name,
            command,
            f"{small.seconds:.2f} → {large.seconds:.2f}",
            f"{math.ceil(small.megabytes)} → {math.ceil(large.megabytes)}",
            outcome(is_linear) if large.status in statuses else f"MISS: status {large.status}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinckit", type=Path, help="the program to measure")
    parser.add_argument("--packets", type=int, default=1_000_000, help="of the larger size")
    parser.add_argument("--only", default="", help="the inputs with this in their name")
    args = parser.parse_args()
    chosen = [worst for worst in INPUTS if args.only in worst.name]
    if not chosen or args.packets < 100 * FACTOR:
        parser.error(f"--only must match an input, and --packets be at least {100 * FACTOR}")

    print(f"From {args.packets // FACTOR:,} packets to {args.packets:,}.\n")
    print("| Input | Command | CPU seconds | Peak MB | Result |\n|---|---|---|---|---|")
    sinckit, is_met = args.sinckit.resolve(), True
    with tempfile.TemporaryDirectory(prefix="bench-", dir=sinckit.parent) as folder:
        for worst in chosen:
            for row in rows(sinckit, Path(folder), worst, args.packets):
                print("|", " | ".join(row), "|", flush=True)
                is_met &= row[-1] == outcome(True)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
