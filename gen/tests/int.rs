mod common;

use common::{profile, run};
use sinckit_gen::Scenario;
use sinckit_wire::text::parse_hex;
use std::collections::BTreeSet;

#[test]
fn each_carrier_has_the_bytes_of_the_specification() {
    const MD: &str = "20000106 80000000 00000000 00000066 00000065";
    // From the end of the IP header, but for the UDP or TCP header that is skipped.
    for (keys, skipped, expected) in [
        ("over: udp", 8, format!("14050009 {MD}")),
        ("over: tcp", 20, format!("10050000 {MD}")),
        ("over: added-udp", 6, format!("0000 18050006 {MD} c0000009")),
        ("over: gre", 0, format!("000088b5 18050800 {MD} 45")),
        ("over: vxlan-gpe", 8, format!("0c000082 00000100 10050003 {MD}")),
        ("over: geneve", 8, format!("06006558 00000100 01030105 {MD}")),
        ("mode: mx, clone: true", 8, "34030009 28000000 80000000 00000000".into()),
        (
            "mode: mx, domain: 0x5453, ds_instruction: 0x8000",
            8,
            "34050009 20000000 80005453 80000000 00000000 00000000".into(),
        ),
        ("version: 1.0, remaining: 0", 8, "01000500 10000100 80000000 00000066 00000065".into()),
        (
            "version: 0.5, hops: 1, remaining: 2",
            8,
            "01000500 00010301 80000000 00000065 11000900".into(),
        ),
    ] {
        let run = run(&format!("int: {{bitmap: 0x8000, {keys}}}"));
        let expected = parse_hex(&expected.replace(' ', "")).unwrap();
        assert_eq!(run.frames[0].bytes[34 + skipped..][..expected.len()], expected, "{keys}");
    }
}

#[test]
fn flows_take_turns_and_no_two_payloads_are_alike() {
    let run = run("int: {over: tcp, flows: 2, count: 2, size: 10, source_port: 7}");
    assert_eq!(run.column("tcp.srcport"), [7, 8, 7, 8]);
    assert_eq!(run.column("tcp.seq_raw"), [1, 1, 11, 11]);
    assert_eq!(run.column("p4int.hop.node_id"), [102, 101].repeat(4));
    let payloads = run.frames.iter().map(|frame| &frame.bytes[frame.bytes.len() - 10..]);
    assert_eq!(payloads.collect::<BTreeSet<_>>().len(), 4);
}

#[test]
fn the_ip_length_is_met_in_each_carrier() {
    for over in ["udp", "tcp", "added-udp", "gre", "vxlan-gpe", "geneve"] {
        for ip in [4, 6] {
            let run = run(&format!("int: {{over: {over}, ip: {ip}, vlan: 3, ip_length: 1499}}"));
            assert_eq!(run.frames[0].bytes.len(), 14 + 4 + 1499, "{over}");
        }
    }
}

#[test]
fn in_geneve_no_more_hops_remain_than_the_option_can_hold() {
    let remaining = |keys: &str| run(&format!("int: {{{keys}}}")).column("p4int.remaining_hops");
    assert_eq!(remaining("over: geneve"), [5]);
    assert_eq!(remaining("over: geneve, bitmap: 0xFF81"), [0]);
    assert_eq!(remaining("hops: 9"), [0]);
}

#[test]
fn what_cannot_be_crafted_is_refused() {
    for (keys, part) in [
        ("mode: mx, hops: 1", "`hops` is for `mode: md`"),
        ("mode: none, clone: true", "sends no INT"),
        ("mode: none, over: added-udp", "without INT"),
        ("over: added-udp, signal: dscp", "signalling by port"),
        ("over: gre, version: 1.0", "came with version 2.0"),
        ("over: geneve, hops: 8", "at most 31"),
        ("over: geneve, signal: port", "behind `udp` or `tcp`"),
        ("over: tcp, signal: port", "no port signals"),
        ("signal: probe", "`int.probe_marker`"),
        ("version: .nan", "version"),
        ("version: 0.5, remaining: 255", "at most 255"),
        ("ip_length: 75", "have 76 bytes"),
        ("size: 65535", "65535"),
        ("size: 1, ip_length: 100", "does not go with `ip_length`"),
        ("carrier: udp", "is for SINC"),
    ] {
        let text = format!("traffic: [int: {{{keys}}}]");
        let error = Scenario::parse("s.yaml", text.as_bytes(), &profile("{}")).unwrap_err();
        assert!(error.to_string().contains(part), "{keys}: {error}");
    }
}
