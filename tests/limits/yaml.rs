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

fn with_fields(count: usize) -> String {
    let fields: String = (0..count).map(|index| format!("'sinc.value[{index}]': 1, ")).collect();
    format!("[packet: {{elements: 300, fields: {{{fields}}}}}]")
}

#[test]
fn what_a_scenario_holds() {
    type Traffic = fn(usize) -> String;
    let limits: [(usize, Traffic, &str); 6] = [
        (256, with_fields, "at most 256 fields"),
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
    for (keys, refusal) in [
        ("count: 4000000001", "over 4,000,000,000 packets"),
        ("count: 9000, interval: 1h", "over a year"),
        ("count: 100000000, impair: {straggler: {share: 100%, delay: 1h}}", "over 512 MB"),
    ] {
        Capped::with("s.yaml", format!("traffic: [packet: {{{keys}}}]")).expect(GEN, 2, refusal);
    }
}

#[test]
fn the_size_of_a_fabric() {
    let of = |leaves: u32, spines: u32, hosts: u32| {
        let shape = format!("leaves: {leaves}, spines: {spines}, hosts: {hosts}");
        let traffic = "traffic: [incast: {from: [h2], to: h1, bytes: 1kB}]";
        Capped::with("s.yaml", format!("fabric: {{leaf_spine: {{{shape}}}}}\n{traffic}"))
    };
    of(1, 1, 16_384).expect("sim s.yaml", 0, "simulated");
    of(1, 1, 16_385).expect("sim s.yaml", 2, "the most is 16384");
    of(2047, 1, 1).expect("sim s.yaml", 0, "2048 switches");
    of(2048, 1, 1).expect("sim s.yaml", 2, "the most is 2048");
    of(256, 255, 1).expect("sim s.yaml", 0, "65536 links");
    of(256, 256, 1).expect("sim s.yaml", 2, "the most is 65536");
}
