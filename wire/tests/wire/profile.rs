//! What profiles and setups mean.

use crate::assert_says;
use sinckit_ops::{Arithmetic, ByteOrder, ElementType, Overflow, Rounding, Subnormals};
use sinckit_wire::units::Span;
use sinckit_wire::{Carrier, Profile, Setup};

const VENDOR: &str = "
name: acme
sinc:
  udp_port: 5000
  byte_order: little
  offset: {from: start, unit: 4}
  overflow: saturate
  timeout: 50ms
  rounding: truncate
  subnormals: flush
  repeats: {contribution: restart, request: execute}
  operations:
    1: {op: sum, type: i32}
    2: {op: cas, type: u32}
    0xFFFF: {op: end}
limits: {elements: 64, sources: 32, carriers: [udp]}
";

fn vendor() -> Profile {
    Profile::parse("acme.yaml", VENDOR.as_bytes()).unwrap()
}

fn operations(profile: &Profile) -> Vec<(u16, String)> {
    profile.sinc.operations.iter().map(|(code, operation)| (code, operation.to_string())).collect()
}

#[test]
fn the_default_profile() {
    let profile = Profile::default();
    let sinc = &profile.sinc;
    assert_eq!((sinc.udp_port, sinc.offset.data_start(3)), (62000, 19));
    assert_eq!(
        [sinc.timeout, sinc.slack, sinc.retain].map(|span| span.to_string()),
        ["10ms", "50ms", "1s"]
    );
    assert!(
        profile.limits.allows_batch(65535, 65535) && profile.limits.allows_carrier(Carrier::Ip)
    );

    let mut expected = Vec::new();
    for (base, operator) in [(0x0101, "sum"), (0x0201, "min"), (0x0301, "max")] {
        let types = ["i32", "u32", "i64", "u64", "f32", "f16", "bf16", "f64"];
        expected.extend((base..).zip(types.map(|element| format!("{operator} {element}"))));
    }
    let others = [
        (0x0400, "xor"),
        (0x1002, "fetch-add u32"),
        (0x1004, "fetch-add u64"),
        (0x1102, "cas u32"),
        (0x1104, "cas u64"),
        (0x2000, "gf-sum"),
        (0x2100, "rs-encode"),
        (0xF000, "start"),
        (0xF100, "end"),
    ];
    expected.extend(others.map(|(code, name)| (code, name.into())));
    assert_eq!(operations(&profile), expected);
    assert_eq!([0, 0x0100, 0x0109, 0xFFFF].map(|code| sinc.operations.get(code)), [None; 4]);
}

#[test]
fn a_vendor_overrides_what_differs_and_replaces_the_operations() {
    let profile = vendor();
    let arithmetic = Arithmetic {
        byte_order: ByteOrder::Little,
        overflow: Overflow::Saturate,
        rounding: Rounding::Truncate,
        subnormals: Subnormals::Flush,
    };
    assert_eq!(profile.sinc.arithmetic(), arithmetic);
    assert_eq!(
        (profile.sinc.timeout, profile.sinc.retain),
        (Span(50_000_000), Span(1_000_000_000))
    );
    assert_eq!(
        operations(&profile),
        [(1, "sum i32".into()), (2, "cas u32".into()), (0xFFFF, "end".into())]
    );
    let limits = &profile.limits;
    assert!(
        limits.allows_batch(32, 64) && !limits.allows_batch(33, 1) && !limits.allows_batch(1, 65)
    );
    assert!(limits.allows_carrier(Carrier::Udp) && !limits.allows_carrier(Carrier::Rocev2));
}

#[test]
fn a_shown_profile_reads_back_the_same() {
    let names = ["null", "1.10", "0x10", "a: b\n#", ""].map(|name| {
        let mut profile = vendor();
        profile.name = name.into();
        profile
    });
    for profile in names.into_iter().chain([Profile::default()]) {
        assert!(
            Profile::parse("shown", profile.to_yaml().as_bytes()).unwrap() == profile,
            "{}",
            profile.name
        );
    }
}

#[test]
fn a_setup_admits_what_it_lists() {
    let text = "groups:\n  7: {sources: [1, 300]}\n  0xFFFFFF:\n  9:\n    registers:
      - {key: 1, type: u32, value: 0xFFFFFFFF}\n      - {key: 1, type: u64, value: 5}";
    let setup = Setup::parse("lab.yaml", text.as_bytes()).unwrap();
    let asked = [(7, 300), (7, 2), (0xFF_FFFF, 2), (8, 1)];
    assert_eq!(
        asked.map(|(group, source)| setup.admits(group, source)),
        [true, false, true, false]
    );
    assert!(Setup::default().admits(8, 1));
    let registers: Vec<_> =
        setup.registers().map(|(id, r)| (id, r.key, r.element, r.value)).collect();
    assert_eq!(registers, [(9, 1, ElementType::U32, 0xFFFF_FFFF), (9, 1, ElementType::U64, 5)]);
}

#[test]
fn a_setups_mistakes_are_placed() {
    let start = "groups:\n  0x10:\n    registers:\n      - {key: 1, type: u32, value: 0}\n";
    for (last_line, cause) in [
        ("  0x1000000: {}", "at most 0xFFFFFF"),
        ("  16: {}", "given twice"),
        ("    source: [1]", "did you mean `sources`?"),
        ("    sources: [65536]", "0 to 65535"),
        ("      - {key: 2, type: i32, value: 0}", "u32 or u64"),
        ("      - {key: 2, type: u32, value: 0x100000000}", "does not fit in u32"),
        ("      - {key: 1, type: u32, value: 9}", "key 1 is given twice"),
        ("version: 2", "needs a newer sinckit"),
    ] {
        let error = Setup::parse("lab.yaml", format!("{start}{last_line}").as_bytes()).unwrap_err();
        assert_says(error, &["lab.yaml:5: ", cause]);
    }
}
