"""The traffic that is measured: four sources, and a million packets a second."""

from dataclasses import dataclass

SOURCES = 4
GROUP = 7
ELEMENTS = 8
GAP = bytes(range(20))


def first_value(source: int) -> int:
    """Each source counts up from here, element by element."""
    return source * 1_000_003


@dataclass(frozen=True)
class Workload:
    """Its frames have 90 bytes, and scapy builds them too."""

    name: str
    is_sum: bool
    loopback: bool

    def scenario(self, packets: int) -> str:
        rounds = packets // SOURCES
        common = f"group: {GROUP}, sources: {SOURCES}, loopback: {self.loopback}, rate: 1Mpps"
        if not self.is_sum:
            keys = f"type: u32, requests: {rounds}, gap: {{hex: '{GAP.hex()}'}}"
            return f"traffic:\n  - sequencer: {{{common}, {keys}}}\n"
        counters = [{"increment": {"start": first_value(source)}} for source in range(SOURCES)]
        keys = f"op: sum, type: i32, elements: {ELEMENTS}, rounds: {rounds}"
        return f"traffic:\n  - reduce: {{{common}, {keys}, values: {{by_source: {counters}}}}}\n"


WORKLOADS = [
    Workload("sum, L=0", is_sum=True, loopback=False),
    Workload("sum, L=1", is_sum=True, loopback=True),
    Workload("sequencer", is_sum=False, loopback=True),
]


@dataclass(frozen=True)
class HardWorkload:
    """What costs the verifier most: bounds on float sums, or the order of competing requests."""

    name: str
    workload: str
    keys: str
    # The key that says how many packets each source sends.
    count_key: str

    def scenario(self, packets: int) -> str:
        count = f"{self.count_key}: {packets // SOURCES}"
        common = f"group: {GROUP}, sources: {SOURCES}, rate: 1Mpps, {count}"
        return f"traffic:\n  - {self.workload}: {{{common}, {self.keys}}}\n"


HARD_WORKLOADS = [
    HardWorkload("1 KiB f32", "reduce", "op: sum, type: f32, elements: 256", "rounds"),
    HardWorkload("lock", "lock", "keys: 1, loopback: true", "requests"),
]
