//! The layouts of the C-tag, the notification and the operands, against bytes worked out by hand.

use crate::assert_says;
use proptest::prelude::*;
use sinckit_ops::Atomic;
use sinckit_wire::sinc::Operand;
use sinckit_wire::{ArIndicator, CTag, FieldTable, Frame, Notification, Packet, Profile, text};

const MOVED: &str = include_str!("../../../examples/profiles/moved.yaml");

fn profile(yaml: &str) -> Profile {
    Profile::parse("p.yaml", yaml.as_bytes()).unwrap()
}

fn hex(digits: &str) -> Vec<u8> {
    text::parse_hex(digits).unwrap()
}

#[test]
fn a_tag_lies_where_the_profile_says() {
    let (usual, moved) = (Profile::default().ccm.tag, profile(MOVED).ccm.tag);
    let tag = CTag { cc: true, indicator: ArIndicator::Id(0xABCDEF) };
    let mut body = Vec::new();
    moved.write(tag, &mut body).unwrap();
    assert_eq!(body, hex("0abcdef8"));
    assert_eq!((moved.read(&body), moved.read(&body[..3])), (Some(tag), None));
    assert_eq!(moved.convert(&body, &usual).unwrap(), hex("01 01 00abcdef"));
    // Reserved bits that are set stay set.
    assert_eq!(usual.convert(&hex("82 01 00000001"), &moved).unwrap(), hex("80000011"));
    assert_says(
        usual.convert(&hex("0001 01000000"), &moved).unwrap_err(),
        &["16777216", "24 bits"],
    );
    assert_says(usual.convert(&hex("0002 c0000201"), &moved).unwrap_err(), &["no `ar_ipv4`"]);
    let bare = profile("ccm: {tag: [cc, ar_id: 31]}").ccm.tag;
    assert_says(usual.convert(&hex("02 01 00000001"), &bare).unwrap_err(), &["reserved"]);
}

#[test]
fn a_notification_lies_where_the_profile_says() {
    let (usual, moved) = (Profile::default().ccm.notification, profile(MOVED).ccm.notification);
    let body = hex("c0000201 c0000202 12b7 c350 11 34");
    let (src, dst) = ([192, 0, 2, 1].into(), [192, 0, 2, 2].into());
    let (src_port, dst_port) = (50000, 4791);
    let said = Notification { version: 1, kind: 3, protocol: 17, src, dst, src_port, dst_port };
    assert_eq!((moved.read(&body), moved.write(&said)), (Some(said), Ok(body.clone())));
    assert_eq!(moved.convert(&body, &usual).unwrap(), hex("01030411 c350 12b7 c0000201 c0000202"));
    let over_ipv6 = Notification { src: [1u8; 16].into(), dst: [2u8; 16].into(), ..said };
    assert_says(moved.write(&over_ipv6).unwrap_err(), &["no IPv6 flow"]);
    assert_says(
        moved.write(&Notification { kind: 16, ..said }).unwrap_err(),
        &["type 16", "4 bits"],
    );
}

#[test]
fn operands_lie_where_the_profile_says() {
    let (usual, moved) = (Profile::default().sinc, profile(MOVED).sinc);
    let fetch_add = usual.operations.get(0x1002).unwrap();
    let (usual, moved) = (usual.operands_of(fetch_add), moved.operands_of(fetch_add));
    let data = hex("09000000 00010000 00 070605");
    assert_eq!(moved.request(&data), Some((0x050607, Atomic::FetchAdd { addend: 256 })));
    assert_eq!((moved.read(Operand::Result, &data), moved.data_len()), (Some(9), Some(12)));
    assert_eq!(moved.convert(&data, &usual).unwrap(), hex("00050607 00000100 00000009"));
    let wide = hex("01000000 00000100 00000009");
    assert_says(usual.convert(&wide, &moved).unwrap_err(), &["key 16777216", "24 bits"]);
    assert_says(usual.convert(&wide[1..], &moved).unwrap_err(), &["wrong length"]);
}

#[test]
fn the_walk_and_the_fields_follow_the_layout() {
    let moved = profile(MOVED);
    let bytes = hex("020000000002 020000000001 88b7 0abcdef8 0806");
    let (table, packet) =
        (FieldTable::compile(&moved), Packet::walk(&Frame::ethernet(0, &bytes), &moved));
    let values = ["cc", "ar_id", "etype", "kind", "ar_ipv6", "reserved"].map(|name| {
        let (field, mut found) = (table.get(&format!("ccm.tag.{name}")).unwrap(), Vec::new());
        table.values(field, &packet, &bytes, |value| found.push(field.format(value)));
        found.join(",")
    });
    assert_eq!(values, ["1", "11259375", "0x0806", "", "", "0,0"]);
}

#[test]
fn a_layout_survives_being_printed_and_takes_any_spelling() {
    let moved = profile(MOVED);
    assert_eq!(profile(&moved.to_yaml()), moved);
    let spelt = profile("ccm: {tag: [Reserved: '4', AR-ID: 0x18, CC: 1, reserved: 3]}");
    assert_eq!(spelt.ccm.tag, moved.ccm.tag);
}

#[test]
fn a_layout_that_cannot_be_read_back_is_refused() {
    for (yaml, says) in [
        ("ccm: {tag: [cc, ar_id: 30]}", "leave 1 bit of"),
        ("ccm: {tag: [ar_id]}", "`cc` is missing"),
        ("ccm: {tag: [cc, cc, ar_id: 30]}", "twice"),
        ("ccm: {tag: [cc, reserved, ar_id]}", "`reserved` takes 1 to 32 bits"),
        ("ccm: {tag: [cc, reserved: 7]}", "give one of"),
        ("ccm: {tag: [cc, reserved: 7, indicator]}", "needs a `kind`"),
        ("ccm: {tag: [kind, indicator, cc, reserved: 7]}", "comes last"),
        ("ccm: {tag: [cc, ar_ipv4, reserved: 7], kind: ipv4}", "starts at bit 1"),
        ("ccm: {tag: [cc, reserved: 7, ar_ipv4]}", "but `kind` is `id`"),
        ("ccm: {tag: [cc, ar_di: 31]}", "ar_id"),
        ("ccm: {tag: [{cc: 1, ar_id: 31}]}", "one name"),
        ("ccm: {notification: [type, proto, srcport, dstport, src, dst]}", "need a `family`"),
        ("ccm: {notification: [type, proto, srcport, dstport, src: 32, dst: 128]}", "same width"),
        ("sinc: {operands: {cas: [key, expected, new]}}", "`result` is missing"),
        ("sinc: {operands: {fetch-add: [key: 12, addend, result]}}", "8, 16, 24 or 32"),
        ("sinc: {operands: {fetch-add: [key, addend: 32, result]}}", "one element"),
    ] {
        assert_says(Profile::parse("p.yaml", yaml.as_bytes()).unwrap_err(), &["p.yaml:1", says]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_order_of_the_fields_gives_a_body_back(
        tag in Just(vec!["cc", "ar_id: 32", "reserved: 5", "kind: 2"]).prop_shuffle(),
        notice in Just(vec!["version: 3", "type: 2", "family: 3", "proto", "srcport", "dstport"]).prop_shuffle(),
        bytes in any::<[u8; 37]>(),
    ) {
        let yaml = format!("ccm: {{tag: [{}], notification: [{}, dst, src]}}", tag.join(","), notice.join(","));
        let (usual, other) = (Profile::default().ccm, profile(&yaml).ccm);
        let tag = [&[bytes[0] & 0x3F, 1], &bytes[1..5]].concat();
        prop_assert_eq!(other.tag.convert(&usual.tag.convert(&tag, &other.tag).unwrap(), &usual.tag), Ok(tag));
        let body = [&[1, 2, 6], &bytes[..]].concat();
        let there = usual.notification.convert(&body, &other.notification).unwrap();
        prop_assert_eq!(other.notification.convert(&there, &usual.notification), Ok(body));
    }
}
