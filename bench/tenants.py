"""Random scenarios: a fabric, and tenants who come and go on it."""

import math
import random
from dataclasses import dataclass

MILLISECONDS = 30
# h1 collects the reports, and these two send to the HPC jobs. Tenants have the other hosts.
PEERS = ["h2", "h3"]
KINDS = ["incast", "large_flows", "permutation", "all_to_all", "all_reduce"]
MODES = ["ecmp", "cc", "ar", "uncoordinated", "coordinated"]
CONTROLLER = {"thresholds": ["5us", "20us", "80us"], "horizon": "400us"}

Yaml = dict[str, object]


@dataclass(frozen=True)
class Fabric:
    name: str
    shape: Yaml
    hosts: int
    gbps: int


def leaf_spine(leaves: int, spines: int, hosts: int, gbps: int) -> Fabric:
    shape: Yaml = {"leaf_spine": {"leaves": leaves, "spines": spines, "hosts": hosts}}
    return Fabric(f"{leaves} leaves, {spines} spines, {gbps} Gbps", shape, leaves * hosts, gbps)


TRAINED_ON = [leaf_spine(3, 2, 4, 10), leaf_spine(4, 2, 3, 25), leaf_spine(2, 3, 6, 10)]
UNSEEN = [
    Fabric("fat tree, k = 4, 10 Gbps", {"fat_tree": {"k": 4}}, 16, 10),
    leaf_spine(6, 3, 4, 40),
    leaf_spine(5, 4, 3, 25),
]


def tenant(fabric: Fabric, draw: random.Random) -> Yaml:
    """It computes and exchanges in turns, for a part of the run."""

    def between(least: float, most: float) -> float:
        return math.exp(draw.uniform(math.log(least), math.log(most)))

    kind = draw.choice(KINDS)
    hosts = [f"h{number}" for number in draw.sample(range(4, fabric.hosts + 1), draw.randint(3, 6))]
    flow_us, gap_us = between(20, 600), between(100, 3000)
    keys: Yaml = {"hosts": hosts}
    if kind == "incast":
        keys = {"from": hosts[1:], "to": hosts[0]}
    elif kind == "large_flows":
        keys = {"from": hosts, "to": hosts, "count": len(hosts) // 2}
    in_turn = {"incast": len(hosts) - 1, "all_to_all": len(hosts) - 1, "all_reduce": 2}.get(kind, 1)
    start_us = draw.uniform(0, 800 * MILLISECONDS)
    stay_us = min(draw.uniform(4000, 20000), 1000 * MILLISECONDS - start_us)
    keys |= {
        "bytes": round(flow_us * fabric.gbps * 125),
        "start": f"{start_us:.0f}us",
        "gap": f"{gap_us:.0f}us",
        "spread": f"{draw.uniform(0, 0.3) * gap_us:.0f}us",
        "rounds": math.ceil(stay_us / (gap_us + in_turn * flow_us)),
    }
    return {kind: keys}


def scenario(fabric: Fabric, seed: int) -> Yaml:
    """The seed chooses the tenants, the congestion mode, PFC and the sampling."""
    draw = random.Random(f"{fabric.name} {seed}")
    congestion: Yaml = {"mode": draw.choice(MODES), "ecn": {}}
    if draw.random() < 0.5:
        congestion["pfc"] = {}
    reports = {"collector": "10.0.0.1"}
    telemetry = {"sample": draw.choice([4, 8, 16]), "instructions": 0xF080, "reports": reports}
    return {
        "seed": seed,
        "fabric": fabric.shape | {"rate": f"{fabric.gbps}Gbps"},
        "setup": {"congestion": congestion, "int": telemetry},
        "traffic": [tenant(fabric, draw) for _ in range(fabric.hosts // 2)],
        "capture": {"links": "h1-*"},
    }


def with_jobs(fabric: Fabric, seed: int, placement: str) -> Yaml:
    solver: Yaml = {"count": 2 * MILLISECONDS, "every": "500us", "messages": 50, "gap": "20us"}
    batch: Yaml = {"count": MILLISECONDS, "every": "1ms", "messages": 10, "gap": "200us"}
    jobs: list[Yaml] = [
        {"name": "solver", "latency_sensitive": True, "bytes": "1kB", **solver},
        {"name": "batch", "bytes": "20kB", **batch},
    ]
    hosts: Yaml = {"nodes": f"h4..h{fabric.hosts}", "peers": PEERS}
    hpc: Yaml = {**hosts, "placement": placement, "controller": CONTROLLER, "jobs": jobs}
    return scenario(fabric, seed) | {"hpc": hpc}
