//! The plugin leaves other traffic alone, and passes on what its own headers carry.

use crate::corpus::frames_in;
use crate::support::{Capture, assert_has, corpus, frames};
use crate::tshark::{DEFAULT, Tshark};
use sinckit_wire::{FrameBuf, Packet, Profile, text};
use std::path::Path;

fn assert_untouched(capture: &Path) {
    let Some((plain, ours)) = Tshark::plain().zip(Tshark::with_plugin(DEFAULT)) else { return };
    let [plain, ours] = [plain, ours].map(|tshark| tshark.run(capture, &["-P", "-V"]).out);
    assert_eq!(plain.lines().zip(ours.lines()).find(|(plain, ours)| plain != ours), None);
    assert_eq!(plain.len(), ours.len());
}

/// The frame of `keys`, whose payload is as long as `hex`, with those bytes in it.
fn carrying(keys: &str, hex: &str) -> FrameBuf {
    let payload = text::parse_hex(hex).unwrap();
    let keys = format!("{keys}, payload: {}", payload.len());
    let mut frame = frames(&Capture::of_packets(&[&keys])).remove(0);
    let start = frame.bytes.len() - payload.len();
    frame.bytes[start..].copy_from_slice(&payload);
    Packet::walk(&frame.frame(), &Profile::default()).mend_checksums(&mut frame.bytes);
    frame
}

const DNS_QUERY: &str = "1234 0100 0001 0000 0000 0000 07 6578616d706c65 03 6f7267 00 0001 0001";
const HTTP_REQUEST: &str = "474554202f20485454502f312e310d0a0d0a";

#[test]
fn public_captures_look_the_same_as_without_the_plugin() {
    let Some(folder) = corpus("public") else { return };
    let mut all = [frames_in(&folder.join("formats")), frames_in(&folder.join("encaps"))].concat();
    assert!(all.len() > 900, "{}", all.len());
    all.iter_mut().for_each(|frame| frame.time = 0);
    assert_untouched(&Capture::of_frames(&all));
}

#[test]
fn so_does_traffic_that_is_nearly_ours() {
    let udp =
        |fields: &str, hex| carrying(&format!("headers: [ip, udp], fields: {{{fields}}}"), hex);
    let sinc = frames(&Capture::of_packets(&["op: sum"])).remove(0);
    let unreachable = format!("0303000000000000{}", text::hex(&sinc.bytes[14..]));
    let mut all = vec![
        udp("udp.srcport: 62000, udp.dstport: 53", DNS_QUERY),
        udp("udp.srcport: 62001, udp.dstport: 5353", DNS_QUERY),
        udp("udp.srcport: 33122, udp.dstport: 50000", DNS_QUERY),
        udp("udp.srcport: 32766, udp.dstport: 50000", DNS_QUERY),
        udp("udp.srcport: 53, udp.dstport: 33122", DNS_QUERY),
        udp("udp.dstport: 33122", HTTP_REQUEST),
        udp("udp.dstport: 32766", HTTP_REQUEST),
        udp("udp.dstport: 53, ip.dsfield.dscp: 0x17", DNS_QUERY),
        udp("udp.dstport: 9999", "10030000 20000105 8000 0000 0001 0000"),
        carrying(
            "headers: [ip, tcp], fields: {ip.dsfield.dscp: 0x17, tcp.dstport: 80}",
            HTTP_REQUEST,
        ),
        carrying("headers: [ip], fields: {ip.proto: 1}", &unreachable),
        carrying("headers: [ip, gre], fields: {gre.proto: 0x88B5}", HTTP_REQUEST),
    ];
    all.extend(frames(&Capture::of_packets(&[
        "headers: [ip, udp, vxlan, ethernet, ip, tcp], payload: 8, fields: {udp.srcport: 62000}",
        "headers: [ip, udp, vxlan-gpe, mpls, ip, tcp], payload: 8",
        "headers: [ip, udp, {geneve: {options: [4]}}, ip, tcp], payload: 8",
        "headers: [nsh, ip, tcp], payload: 8",
        "headers: [ip, udp, bth], payload: 20, fields: {infiniband.bth.destqp: 62000}",
        "fields: {ip.flags.mf: 1}",
    ])));
    assert_untouched(&Capture::of_frames(&all));
}

#[test]
fn what_lies_behind_our_headers_reaches_wiresharks_dissectors() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let dns = |headers: &str, fields: &str| {
        carrying(&format!("headers: [{headers}], fields: {{{fields}}}"), DNS_QUERY)
    };
    let inner = "udp.dstport: 53";
    let all = [
        dns("tag, ip, udp", inner),
        frames(&Capture::of_packets(&["headers: [mpls, copy, ip, udp]"])).remove(0),
        dns("ip, udp, {int: {signal: dscp}}", inner),
        dns("ip, udp, int", "p4int.shim.port: 53"),
        dns("ip, gre, int, ip, udp", inner),
        dns("ip, udp", inner),
        frames(&Capture::of_packets(&["fields: {udp.srcport: 32766}"])).remove(0),
        frames(&Capture::of_packets(&["fields: {udp.srcport: 62000, udp.dstport: 5353}"]))
            .remove(0),
        carrying("headers: [ip, tcp, int], fields: {tcp.dstport: 80}", HTTP_REQUEST),
    ];
    let expected = [
        "ccm:ip:udp:dns",
        "mpls:ip:udp:sinc",
        "ip:udp:p4int:dns",
        "ip:udp:p4int:dns",
        "ip:gre:p4int:ip:udp:dns",
        "ip:udp:dns",
        "ip:udp:sinc",
        "ip:udp:sinc",
        "ip:tcp:p4int:http",
    ];
    let shown = tshark.rows(&Capture::of_frames(&all), &[], "frame.protocols");
    assert_eq!(shown, expected.map(|layers| format!("eth:ethertype:{layers}")));

    let lines = tshark.run(&Capture::of_every_format(), &[]).out;
    assert_has(
        &lines,
        &[
            "C-tag CC=0 AR=2001:db8::b | ",
            "Notification CC release, flow 198.18.0.1:50000 → 198.19.255.254:62000",
            "Report 2.0, node 1, seq 1, flow | INT-MD, 2 hops: 1 → 2 | sum i32 request",
            "cas u64 result group=1 seq=10 source=0 key=7 result=1",
        ],
    );
}

/// An exception that is thrown through a script can wreck Lua's stack, or Wireshark itself.
#[test]
fn no_dissector_behind_our_headers_can_break_the_plugin() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let decodes = Tshark::plain().unwrap().report("decodes");
    let ways = [
        ("tcp.port", "headers: [ip, tcp, int]", "tcp.dstport"),
        ("udp.port", "headers: [ip, udp, int]", "p4int.shim.port"),
        ("ip.proto", "headers: [ip, udp, int, tcp]", "p4int.shim.proto"),
        ("ethertype", "headers: [tag, ip]", "ccm.tag.etype"),
    ];
    let packets = ways.map(|(table, headers, field)| {
        let codes = decodes.lines().filter_map(|line| line.strip_prefix(table)?.split('\t').nth(1));
        let codes: Vec<&str> = codes.collect();
        format!(
            "{headers}, payload: 24, count: {}, fields: {{{field}: [{}]}}",
            codes.len(),
            codes.join(",")
        )
    });
    let mut all = frames(&Capture::of_packets(&packets.each_ref().map(String::as_str)));
    // DNS throws on a message that is longer than its segment, if it may not ask for more.
    let long =
        carrying("headers: [ip, tcp, int], fields: {tcp.dstport: 53}", "0100 1234 0100 0001");
    all.extend(std::iter::repeat_n(long, 200));
    let args =
        ["-o", "dns.desegment_dns_messages:FALSE", "-o", "tcp.analyze_sequence_numbers:FALSE"];
    let shown =
        tshark.rows(&Capture::of_frames(&all), &args, "_ws.lua.error,p4int.version,ccm.tag.cc");
    assert!(shown.len() > 1000);
    assert_eq!(shown.iter().find(|row| !row.starts_with(" 2") && !row.starts_with("  0")), None);
}
