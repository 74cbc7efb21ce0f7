//! YAML files, and what a scenario may ask for.

use crate::capped::Capped;

const MIB: usize = 1 << 20;
const SHOW: &str = "profile show --profile p.yaml";
const GEN: &str = "gen s.yaml -o in.pcapng";

fn list(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count].join(", "))
}

#[test]
fn the_size_of_a_file() {
    let of = |len: usize| Capped::with("p.yaml", format!("name: big\n{}", "#".repeat(len - 10)));
    of(16 * MIB).expect(SHOW, 0, "name: big");
    of(16 * MIB + 1).expect(SHOW, 2, "at most 16 MiB");
}

/// No file of ours is so deep, so below the limit the error is about the value.
#[test]
fn the_nesting() {
    let of = |lists| Capped::with("p.yaml", format!("name:\n {}x", "- ".repeat(lists)));
    of(127).expect(SHOW, 2, "found a list");
    of(128).expect(SHOW, 2, "recursion limit");
    Capped::with("p.yaml", "[".repeat(MIB)).expect(SHOW, 2, "brackets are open");
}

#[test]
fn the_size_with_aliases_expanded() {
    let of = |aliases| format!("name: [&a {}, {}]", "x".repeat(MIB), list("*a", aliases));
    Capped::with("p.yaml", of(126)).expect(SHOW, 2, "found a list");
    Capped::with("p.yaml", of(127)).expect(SHOW, 2, "too large with its aliases expanded");
}

#[test]
fn what_a_scenario_holds() {
    type Traffic = fn(usize) -> String;
    let limits: [(usize, Traffic, &str); 5] = [
        (1024, |n| list("packet: {}", n), "1 to 1024 entries"),
        (32, |n| format!("[packet: {{headers: {}}}]", list("ip", n)), "at most 32 headers"),
        (8, |n| format!("[reduce: {{vlan: {}}}]", list("1", n)), "at most 8 VLAN IDs"),
        (16_372, |n| format!("[reduce: {{per_packet: {n}}}]"), "room for 16372"),
        (256, |n| format!("[erasure: {{sources: {}}}]", n - 2), "at most 256 chunks"),
    ];
    for (most, traffic, refusal) in limits {
        let of = |count| Capped::with("s.yaml", format!("traffic: {}", traffic(count)));
        of(most).expect(GEN, 0, "wrote");
        of(most + 1).expect(GEN, 2, refusal);
    }
    let endless = Capped::with("s.yaml", "traffic: [packet: {count: 4000000001}]");
    endless.expect(GEN, 2, "over 4,000,000,000 packets");
}

#[test]
fn the_hosts_of_a_simulation() {
    let of = |hosts: u32| {
        let fabric = format!("fabric: {{leaf_spine: {{leaves: 1, spines: 1, hosts: {hosts}}}}}");
        Capped::with("s.yaml", fabric + "\ntraffic: [incast: {from: [h2], to: h1, bytes: 1kB}]")
    };
    of(16_384).expect("sim s.yaml", 0, "simulated");
    of(16_385).expect("sim s.yaml", 2, "the most is 16384");
}
