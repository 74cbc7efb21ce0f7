//! INT in each version and carrier, and the ways in which producers depart from it.

use crate::assert_says;
use crate::samples::{MESSAGE, hex, patched};
use crate::seen::{Decoder, ipv4, see, udp};
use sinckit_wire::{LayerKind, Profile};

const PORT: u16 = 33122;
const DSCP: u8 = 0x17;
/// Nodes 2 and 1, each with a latency.
const HOPS: &str = "00000002 000000c8 00000001 00000064";
const HOP_FIELDS: &str = "p4int.hop.node_id=2,1 p4int.hop.latency=200,100";
const TCP: &str = "c350 0050 00000001 00000001 5018 ffff 0000 0000";

pub fn md() -> String {
    format!("20000206 a000 0000 0000 0000 {HOPS}")
}

fn v1() -> String {
    format!("10000206 a000 0000 {HOPS}")
}

fn v05() -> String {
    format!("00020802 a000 0000 {HOPS}")
}

fn mended(mut frame: Vec<u8>) -> Vec<u8> {
    see(&frame).packet.mend_checksums(&mut frame);
    frame
}

#[test]
fn each_version_in_each_carrier() {
    let (md, v1, v05) = (md(), v1(), v05());
    let inner = sinckit_wire::text::hex(&ipv4(0, 253, MESSAGE)[14..]);
    for (frame, pairs) in [
        (
            udp(0, PORT, &format!("1407 f230 {md} {MESSAGE}")),
            "p4int.shim.port=62000 p4int.signal=0",
        ),
        (udp(0, PORT, &format!("1807 00fd {md} {MESSAGE}")), "p4int.shim.proto=253"),
        (
            udp(DSCP, 62000, &format!("1007 0028 {md} {MESSAGE}")),
            "p4int.shim.dscp=10 p4int.signal=1",
        ),
        (
            ipv4(0, 47, &format!("0000 88b5 1807 0800 {md} {inner}")),
            "p4int.shim.g=1 p4int.signal=3",
        ),
        (udp(0, 4790, &format!("0c000082 00000100 1007 8001 {md} {inner}")), "p4int.shim.g=1"),
        (
            udp(0, 6081, &format!("0800 0800 00000100 0103 0107 {md} {inner}")),
            "p4int.shim.length=7",
        ),
        (
            udp(DSCP, 62000, &format!("01000728 {v1} {MESSAGE}")),
            "p4int.version=1 p4int.shim.dscp=10",
        ),
        (
            udp(0, 4790, &format!("0c000082 00000100 01000701 {v1} {inner}")),
            "p4int.remaining_hops=6",
        ),
        (
            udp(0, 6081, &format!("0700 0800 00000100 0103 0106 {v1} {inner}")),
            "p4int.shim.length=6",
        ),
        (udp(0, PORT, &format!("01000800 {v05} 11f23000 {MESSAGE}")), "p4int.tail.port=62000"),
        (udp(0, 4790, &format!("0c000082 00000100 01000701 {v05} {inner}")), "p4int.max_hops=8"),
    ] {
        assert_eq!(
            see(&frame).assert(pairs).assert(HOP_FIELDS).assert("sinc.value=1,-2").notes(),
            ""
        );
    }
}

#[test]
fn the_versions_differ_in_the_size_of_items() {
    let second = "1409 0009 20000606 0e00 0000 0000 0000 0000000100000002 0000000300000004 00000005 00000006";
    see(&udp(0, PORT, second)).assert(
        "p4int.hop.ingress_ts=4294967298 p4int.hop.egress_ts=12884901892 p4int.hop.l2_egress_port=6",
    );
    see(&udp(DSCP, 9, "01000700 10000406 0e00 0000 00000001 00000002 00000005 00000006"))
        .assert("p4int.hop.ingress_ts=1 p4int.hop.egress_ts=2 p4int.hop.l2_egress_port=6");
    see(&udp(DSCP, 9, "01000700 00030801 0e00 0000 00000001 00000002 05000006 11000900"))
        .assert("p4int.hop.egress_ts=2 p4int.hop.congestion_queue_id=5 p4int.hop.congestion=6");
}

#[test]
fn domain_specific_words_lie_before_the_complement() {
    let stack = "00000002 aaaaaaaa 0000000c 00000001 bbbbbbbb cccccccc 0000000b";
    let frame = udp(0, PORT, &format!("140a 0009 20000306 8001 0007 c000 0000 {stack}"));
    let known = Decoder::new("int: {domains: {7: {source_only: {1: 1}}}}");
    let pairs = "p4int.hop.ds=aaaaaaaa,bbbbbbbbcccccccc p4int.hop.checksum_complement=0x0000000c,0x0000000b";
    assert_eq!(known.bytes(&frame).assert(pairs).notes(), "");
    assert_eq!(
        see(&frame).assert("p4int.hop.node_id=2,1 p4int.data=0000000b").notes(),
        "p4int.unknown_domain"
    );
    let mx = udp(0, PORT, "3404 0009 20000000 a000 0007 8000 0000 cafef00d");
    assert_eq!(see(&mx).assert("p4int.source_inserted=cafef00d p4int.hop.node_id=").notes(), "");
}

#[test]
fn a_hop_of_the_wrong_length_shows_only_its_node_until_the_profile_gives_a_layout() {
    let frame = udp(0, PORT, "1406 0009 20000306 a000 0000 0000 0000 00000001 00000000 00000064");
    let seen = see(&frame);
    seen.assert("p4int.hop.node_id=1 p4int.hop.latency= p4int.hop.unknown=0000000000000064");
    assert_says(seen.messages(), &["3 words", "asks for 2", "int.hop_layouts"]);
    for (bitmap, latency) in [("0xa000", "100"), ("0xc000", "")] {
        let layout = format!(
            "int: {{hop_layouts: [{{bitmap: {bitmap}, fields: [node_id: 32, latency: 64]}}]}}"
        );
        assert_eq!(Decoder::new(&layout).bytes(&frame).get("p4int.hop.latency"), latency);
    }
}

#[test]
fn a_length_one_word_off_is_explained() {
    let frame = udp(0, PORT, &format!("1408 0009 {} 00000000", md()));
    assert_eq!(
        see(&frame).assert(HOP_FIELDS).messages(),
        "a stack of 5 words is no whole number of hops of 2"
    );
    let frame = udp(0, PORT, &format!("1408 0009 {}", md()));
    assert_eq!(
        see(&frame).assert(HOP_FIELDS).messages(),
        "the shim's length makes 36 bytes, where 32 are possible"
    );
}

#[test]
fn each_deviation_is_named() {
    let by_port = udp(0, PORT, &format!("1407 0009 {}", md()));
    let first = udp(DSCP, 9, &format!("01000700 {}", v1()));
    let oldest = udp(DSCP, 9, &format!("01000800 {} 11000900", v05()));
    for (frame, at, patch, notes) in [
        (&by_port, 42, "15", "p4int.reserved_set"),
        (&by_port, 42, "1007 0000", "p4int.bad_npt"),
        (&by_port, 42, "34", "p4int.md_as_mx"),
        (&by_port, 42, "3407 0009 20000000", "p4int.metadata_in_mx"),
        (&by_port, 46, "24", "p4int.bad_hop_count"),
        (&by_port, 54, "8000", "p4int.reserved_instruction"),
        (&by_port, 38, "0018", "p4int.stale_udp_length"),
        (&first, 46, "00", "p4int.bad_version"),
        (&first, 52, "0001", "p4int.reserved_set"),
        (&oldest, 48, "01", "p4int.bad_hop_count"),
        (&oldest, 47, "01", "p4int.bad_instruction_count"),
    ] {
        assert_eq!(see(&patched(frame.clone(), at, patch)).assert(HOP_FIELDS).notes(), notes);
    }
    assert_eq!(see(&patched(by_port.clone(), 43, "00")).notes(), "p4int.bad_length");
    assert_eq!(see(&patched(by_port, 48, "00")).notes(), "p4int.unknown_layout p4int.bad_stack");
    let no_flags = udp(0, 4790, &format!("00000082 00000100 1007 0000 {}", md()));
    assert_eq!(see(&no_flags).notes(), "p4int.bad_gpe_flags");
    let unmended = ipv4(DSCP, 6, &format!("{TCP} 1007 0000 {}", md()));
    assert_eq!(
        [see(&unmended).notes(), see(&mended(unmended)).notes()],
        ["tcp.wrong_checksum", ""]
    );
}

#[test]
fn host_int() {
    let frame = ipv4(
        1,
        6,
        &format!("{} 03000900 {} 0000002a 06005000 01010101", TCP.replace("5018", "6018"), v05()),
    );
    let seen = see(&frame);
    seen.assert(HOP_FIELDS).assert("p4int.data=0000002a p4int.tail.port=80");
    assert_eq!(seen.notes(), "p4int.by_structure p4int.before_tcp_options p4int.host_int");
    let told = Decoder::new("int: {dscp: 1, dscp_mask: 1, before_tcp_options: true}");
    assert_eq!(told.bytes(&frame).assert(HOP_FIELDS).notes(), "p4int.host_int");
    let inserted = udp(0, PORT, &format!("03000900 {} 0000002a 06005000 {TCP}", v05()));
    assert!(see(&inserted).has(LayerKind::Tcp));
}

#[test]
fn a_probe_marker_comes_from_the_profile() {
    let payload = format!("0102030405060708 1007 0000 {}", md());
    let marked = Decoder::new("int: {probe_marker: 0x0102030405060708}");
    assert!(!see(&udp(0, 9, &payload)).is_claimed());
    assert_eq!(
        marked.bytes(&udp(0, 9, &payload)).assert(HOP_FIELDS).assert("p4int.signal=2").notes(),
        ""
    );
    assert_eq!(marked.bytes(&udp(DSCP, 9, &payload)).notes(), "p4int.two_signals");
}

#[test]
fn recognition_by_structure_says_so_and_can_be_switched_off() {
    let (off, md, v1, v05) = (Decoder::new("int: {by_structure: false}"), md(), v1(), v05());
    for frame in [
        udp(0, 555, &format!("1407 0009 {md}")),
        udp(0x20, 9, &format!("01000700 {v1}")),
        mended(ipv4(1, 6, &format!("{TCP} 01000800 {v05} 06005000"))),
        ipv4(0, 47, &format!("0000 1717 1007 ffff {md}")),
        udp(0, 4790, &format!("0c000005 00000100 01000700 {v05}")),
        udp(0, 6081, &format!("0700 ffff 00000100 00ab 0106 {v1}")),
    ] {
        assert_eq!(
            see(&frame).assert(HOP_FIELDS).assert("p4int.signal=4").notes(),
            "p4int.by_structure"
        );
        assert!(!off.bytes(&frame).is_claimed());
    }
}

#[test]
fn a_signal_alone_claims_nothing_and_sinc_stays_sinc() {
    assert!(!see(&udp(0, PORT, "48545450 2f312e31 20323030")).is_claimed());
    assert!(!see(&udp(DSCP, 9, "48545450 2f312e31 20323030")).is_claimed());
    // This starts as a 1.0 shim would: L is set, and the Group ID is 0x000700.
    let alike = udp(DSCP, 62000, "01 000700 1000 0002 00000001 0101 0000 00000001");
    see(&alike).assert("sinc.group=1792 p4int.version=");
}

/// Of 200,000 payloads that start as INT or a report would, with each other byte under a mask.
fn false_claims(masks: [u8; 4]) -> usize {
    let (mut frame, mut state) = (udp(8, 9, &"00".repeat(160)), 1u64);
    let firsts = hex("00 01 02 03 10 14 18 20 30 34").into_iter().cycle().take(200_000);
    let is_claimed = |&first: &u8| {
        for byte in &mut frame[43..] {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            *byte = (state >> 40) as u8 & masks[(state >> 62) as usize];
        }
        frame[42] = first;
        see(&frame).is_claimed()
    };
    firsts.filter(is_claimed).count()
}

#[test]
fn chance_seldom_has_the_structure_of_int_or_a_report() {
    assert_eq!(false_claims([0xFF; 4]), 0);
    // Mostly zeros and small numbers, as binary protocols have, which is the hardest case.
    let claims = false_claims([0, 0, 0x0F, 0xFF]);
    assert!(claims <= 20, "{claims}");
}

#[test]
fn a_wrong_profile_key_is_explained() {
    for (yaml, says) in [
        ("int: {dscp: 64}", "at most 63"),
        ("sinc: {mpls_label: 0x100000}", "20 bits"),
        ("int: {domains: {1: {source_only: {16: 1}}}}", "0 to 15"),
        ("int: {hop_layouts: [{fields: [latnecy: 32]}]}", "`latency`"),
        ("int: {hop_layouts: [{fields: [latency: 24]}]}", "24 bits"),
        ("int: {hop_layouts: [{fields: [reserved: 4, latency: 64, reserved: 28]}]}", "eight bytes"),
        ("int: {hop_layouts: [{fields: [{node_id: 32, latency: 32}]}]}", "one name"),
    ] {
        assert_says(Profile::parse("p", yaml.as_bytes()).unwrap_err(), &[says]);
    }
    let full = "int: {probe_marker: 0xFFFFFFFFFFFFFFFF, hop_layouts: [{fields: [node_id: 32, latency: 32]}]}";
    let profile = Decoder::new(full).profile;
    assert_eq!(Profile::parse("p", profile.to_yaml().as_bytes()).unwrap(), profile);
}
