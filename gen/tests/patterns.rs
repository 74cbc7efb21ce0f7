mod common;

use common::run;
use sinckit_wire::Integrity;
use std::collections::BTreeSet;

fn five(field: &str, pattern: &str) -> Vec<u128> {
    run(&format!("packet: {{count: 5, fields: {{{field}: {pattern}}}}}")).column(field)
}

#[test]
fn values_lists_and_counters() {
    assert_eq!(five("ip.ttl", "9"), [9; 5]);
    assert_eq!(five("ip.ttl", "{values: [1, max]}"), [1, 255, 1, 255, 1]);
    assert_eq!(five("ip.ttl", "{increment: {start: 250, step: 3}}"), [250, 253, 0, 3, 6]);
    assert_eq!(five("ip.ttl", "{Decrement: {start: 1, count: 3}}"), [1, 0, 255, 1, 0]);
    assert_eq!(five("ip.ttl", "{increment: {hold: 2}}"), [0, 0, 1, 1, 2]);
    assert_eq!(five("ip.dst", "{increment: {start: 0.0.0.255, step: 0.0.1.0}}")[..2], [255, 511]);
    assert_eq!(five("sinc.op", "[cas u64, 7]")[..2], [0x1104, 7]);
    assert_eq!(five("sinc.done", "[true, 0]")[..2], [1, 0]);
}

#[test]
fn random_values_fill_their_bounds() {
    let run = run("reduce: {rounds: 20, values: {random: {min: -2, max: 1}}}");
    let seen: BTreeSet<u128> = run.column("sinc.value").into_iter().collect();
    assert_eq!(seen, BTreeSet::from([0, 1, 0xFFFF_FFFE, 0xFFFF_FFFF]));
}

#[test]
fn an_index_picks_one_occurrence() {
    let run = run(
        "packet: {vlan: [1, 2], elements: 3, fields: {vlan.id: 9, 'sinc.value[1]': 5, sinc.value: 0}}",
    );
    assert_eq!((run.column("vlan.id"), run.column("sinc.value")), (vec![9], vec![0, 5, 0]));
    assert_eq!(run.column("ieee8021ad.id"), [1]);
}

#[test]
fn checksums_follow_unless_overridden() {
    let verdicts = |fields: &str| -> Vec<String> {
        let run = run(&format!("packet: {{count: 4, fields: {{{fields}}}}}"));
        let name = |integrity| match integrity {
            Integrity::Damaged(damage) => damage.field().into(),
            other => format!("{other:?}"),
        };
        run.packets().map(|(packet, bytes)| name(packet.integrity(bytes))).collect()
    };
    assert_eq!(verdicts("ip.src: random, sinc.data: random"), ["Sound"; 4]);
    assert_eq!(
        verdicts("udp.checksum: [auto, bad, offload, 0]"),
        ["Sound", "udp.checksum", "Offloaded", "Sound"]
    );
    assert_eq!(verdicts("ip.checksum: [bad, auto], ip.ttl: 3")[..2], ["ip.checksum", "Sound"]);
    assert_eq!(verdicts("udp.length: [auto, 999]")[..2], ["Sound", "udp.length"]);
}
