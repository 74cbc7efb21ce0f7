//! Single frames, and above all the awkward ones.

use crate::support::assert_has;
use crate::{SMALL, craft, profile, translate};
use sinckit_dialect::Translator;
use sinckit_wire::text::hex;
use sinckit_wire::{FrameBuf, Integrity, LayerKind, Packet};

const LITTLE: &str = "sinc: {udp_port: 5000, byte_order: little}";
/// The Ethernet, IPv4 and UDP headers.
const ENVELOPE: usize = 42;

fn packet(keys: &str, under: &str) -> FrameBuf {
    craft(&format!("traffic: [packet: {{{keys}}}]"), &profile(under)).remove(0)
}

/// The new frame, and what was remarked.
#[track_caller]
fn made(frame: &FrameBuf, [from, to]: [&str; 2], is_lossy: bool) -> (FrameBuf, String) {
    let mut translator = Translator::new(&profile(from), &profile(to), is_lossy);
    let new = translate(std::slice::from_ref(frame), &mut translator).remove(0);
    (new, translator.account().remarks.iter().map(|it| it.cause.clone() + "\n").collect())
}

#[track_caller]
fn there_and_back(frame: &FrameBuf, to: &str) -> FrameBuf {
    let (new, _) = made(frame, ["{}", to], false);
    assert_eq!(made(&new, [to, "{}"], false).0, *frame);
    new
}

#[track_caller]
fn refusal(frame: &FrameBuf, [from, to]: [&str; 2]) -> String {
    let mut translator = Translator::new(&profile(from), &profile(to), false);
    translator.translate(&frame.frame()).unwrap_err().cause
}

fn walk(frame: &FrameBuf, under: &str) -> Packet {
    Packet::walk(&frame.frame(), &profile(under))
}

/// From the Data Operation on.
fn tail(frame: &FrameBuf) -> String {
    hex(&frame.bytes[ENVELOPE + 12..])
}

#[test]
fn a_sum_and_a_cas_get_the_bytes_that_the_other_profile_describes() {
    let sum = there_and_back(&packet("op: sum, type: i32, values: [1, -2], gap: 4", "{}"), SMALL);
    assert_eq!(hex(&sum.bytes[36..38]), "1388");
    assert_eq!((&tail(&sum)[..8], &tail(&sum)[16..]), ("00010005", "01000000feffffff"));
    assert_eq!(walk(&sum, SMALL).integrity(&sum.bytes), Integrity::Sound);

    let cas = packet("op: cas, type: u32, key: 7, expected: 1, new: 2", "{}");
    assert_eq!(tail(&there_and_back(&cas, SMALL)), "0002000407000000010000000200000000000000");
    let moved = "sinc: {operands: {cas: [new, reserved: 8, key: 16, result, expected]}}";
    assert_eq!(tail(&there_and_back(&cas, moved)), "11020000000000020000070000000000000001");
}

#[test]
fn a_checksum_keeps_its_state_and_a_frame_check_sequence_follows() {
    let state = |frame: &FrameBuf, under| {
        walk(frame, under).checksums(&frame.bytes).map(|it| it.state).collect::<Vec<_>>()
    };
    for checksum in ["auto", "bad", "offload", "0"] {
        let frame = packet(&format!("fields: {{udp.checksum: {checksum}}}"), "{}");
        assert_eq!(state(&there_and_back(&frame, SMALL), SMALL), state(&frame, "{}"), "{checksum}");
    }
    // Both check sequences are zlib's.
    let bytes = "0200000000020200000000019000001000000007000100000000000100000000";
    let with_fcs = |bytes: &str, fcs: &str| {
        let bytes = sinckit_wire::text::parse_hex(&format!("{bytes}{fcs}")).unwrap();
        FrameBuf { wire_len: bytes.len() as u32, bytes, ..FrameBuf::default() }
    };
    let (new, _) = made(&with_fcs(bytes, "9724bc6b"), ["sinc: {ether_type: 0x9000}", "{}"], false);
    assert_eq!(new, with_fcs(&bytes.replace("9000", "88b5"), "f441fc87"));
}

#[test]
fn an_unknown_code_stays_unknown() {
    let from = "sinc: {operations: {1: {op: xor}, 2: {op: sum, type: i32}}}";
    let to = "sinc: {operations: {2: {op: xor}, 3: {op: sum, type: i32}}}";
    for (code, becomes) in [(0, "0000"), (1, "0002"), (2, "0003"), (3, "0001"), (4, "0004")] {
        let frame = packet(&format!("fields: {{sinc.op: {code}}}"), from);
        let (new, _) = made(&frame, [from, to], false);
        assert_eq!(&tail(&new)[..4], becomes);
        assert_eq!(made(&new, [to, from], false).0, frame);
    }
    // The default has more codes than `small` gives up.
    let (new, said) = made(&packet("fields: {sinc.op: 0xF000}", SMALL), [SMALL, "{}"], false);
    assert!(tail(&new).starts_with("ffff"), "{}", tail(&new));
    assert_has(&said, &["does not translate back"]);
}

#[test]
fn a_missing_operation_is_refused_or_gets_a_code_without_meaning() {
    let to = "sinc: {operations: {0x0201: {op: sum, type: i32}}}";
    let min = packet("op: min, type: i32", "{}");
    assert_eq!(refusal(&min, ["{}", to]), "the new profile has no `min i32`");
    assert!(tail(&made(&min, ["{}", to], true).0).starts_with("ffff"));
}

#[test]
fn a_key_that_does_not_fit_touches_no_other_register() {
    let to = "sinc: {operands: {fetch-add: [reserved: 16, key: 16, addend, result]}}";
    let (new, said) = made(&packet("op: fetch-add, key: 0x10007", "{}"), ["{}", to], true);
    assert!(tail(&new).starts_with("ffff"), "{}", tail(&new));
    assert_has(&said, &["sinc.operands"]);
}

#[test]
fn only_the_traffic_that_meets_a_difference_of_meaning_is_refused() {
    let probe = "int: {probe_marker: 7}";
    for (to, key, meets, misses) in [
        ("sinc: {overflow: saturate}", "sinc.overflow", "type: u64", "type: f32"),
        ("sinc: {overflow: saturate}", "sinc.overflow", "op: sum", "op: fetch-add"),
        ("sinc: {rounding: truncate}", "sinc.rounding", "type: bf16", "type: i32"),
        ("sinc: {subnormals: flush}", "sinc.subnormals", "type: f32", "op: max, type: f32"),
        ("limits: {elements: 4}", "limits.elements", "elements: 5", "elements: 4"),
        ("limits: {sources: 2}", "limits.sources", "sources: 3", "sources: 2"),
        ("limits: {carriers: [udp]}", "limits.carriers", "headers: [ip]", "ip: 6"),
        ("limits: {tunnels: []}", "limits.tunnels", "headers: [mpls, copy, ip, udp]", "ip: 4"),
        ("sinc: {offset: {unit: 8}}", "Data Offset", "gap: 4", "gap: 16"),
        (
            "sinc: {operands: {fetch-add: [key: 8, addend, result]}}",
            "sinc.operands",
            "op: fetch-add, key: 256",
            "op: fetch-add, key: 255",
        ),
        (
            "ccm: {tag: [reserved: 7, cc, ar_id: 8]}",
            "C-tag",
            "headers: [tag, ip, udp], fields: {ccm.tag.ar_id: 256}",
            "headers: [tag, ip, udp], fields: {ccm.tag.ar_id: 255}",
        ),
        ("ccm: {kind: ipv4}", "ccm.kind", "headers: [tag, ip, udp]", "ip: 4"),
        ("ccm: {carrier: ipv4-option}", "ccm.carrier", "headers: [tag, ip]", "ip: 4"),
        (
            "int: {dscp_mask: 0}",
            "int.dscp_mask",
            "headers: [ip, udp, {int: {signal: dscp}}]",
            "headers: [ip, udp, int]",
        ),
        (
            "int: {before_tcp_options: true}",
            "int.before_tcp_options",
            "headers: [ip, {tcp: {option_words: 3}}, int], payload: 8",
            "headers: [ip, tcp, int], payload: 8",
        ),
        (
            "int: {hop_layouts: [{bitmap: 0x8000, fields: [latency: 32]}]}",
            "INT hop",
            "headers: [ip, udp, {int: {bitmap: 0x8000}}]",
            "headers: [ip, udp, {int: {bitmap: 0xC000}}]",
        ),
    ] {
        assert_has(&refusal(&packet(meets, "{}"), ["{}", to]), &[key]);
        assert_has(&made(&packet(meets, "{}"), ["{}", to], true).1, &[key]);
        there_and_back(&packet(misses, "{}"), to);
    }
    let marked = "headers: [ip, udp, {int: {signal: probe}}]";
    assert_has(&refusal(&packet(marked, probe), [probe, "{}"]), &["int.probe_marker"]);
    let other = "int: {probe_marker: 8}";
    assert_eq!(made(&packet(marked, probe), [probe, other], false).0, packet(marked, other));
}

#[test]
fn a_lossy_translation_pads_a_gap_on_any_carrier() {
    let to = "sinc: {offset: {unit: 8}}";
    for headers in ["[ip, udp]", "[]", "[ipv6, udp, bth]", "[ip, udp, geneve, copy, ip, udp, bth]"]
    {
        let keys = |gap| format!("headers: {headers}, values: [1, 2], gap: {gap}");
        let (new, _) = made(&packet(&keys(3), "{}"), ["{}", to], true);
        let (walked, wanted) = (walk(&new, to), packet(&keys(8), to));
        let message = walked.message(&new.bytes).unwrap();
        assert_eq!(hex(&message.bytes[19..]), "00000000000000000100000002", "{headers}");
        assert_eq!(walked.leading_header(&new.bytes).unwrap().offset, 1);
        assert_eq!(walked.layers(), walk(&wanted, to).layers());
        assert!(!walked.is_damaged(&new.bytes), "{headers}");
    }
}

#[test]
fn what_is_malformed_stays_malformed() {
    let is_malformed = |frame: &FrameBuf, under: &str| {
        let message = walk(frame, under).message(&frame.bytes).unwrap();
        message.layout(&message.header(), &profile(under).sinc).is_err()
    };
    for offset in [999, 1000, 0x7FFF, 0xFFFF] {
        let frame = packet(&format!("fields: {{sinc.offset: {offset}}}"), "{}");
        assert!(is_malformed(&there_and_back(&frame, SMALL), SMALL), "{offset}");
    }
    for offset in 0..4 {
        let frame = packet(&format!("fields: {{sinc.offset: {offset}}}"), SMALL);
        let (new, _) = made(&frame, [SMALL, "{}"], false);
        assert!(is_malformed(&new, "{}"), "{offset}");
        assert_eq!(made(&new, ["{}", SMALL], false).0, frame);
    }
    for keys in ["truncate: 9", "truncate: 15", "truncate: 19", "op: cas, type: u32, truncate: 30"]
    {
        assert!(is_malformed(&there_and_back(&packet(keys, "{}"), SMALL), SMALL), "{keys}");
    }
    let shorter = "sinc: {operands: {cas: [key: 16, expected, new, result]}}";
    let short = packet("op: cas, type: u32, truncate: 30", "{}");
    assert_has(&refusal(&short, ["{}", shorter]), &["would be well formed"]);
}

#[test]
fn other_traffic_that_would_become_ours_is_refused() {
    for (theirs, keys, what) in [
        ("sinc: {udp_port: 5000}", "ip: 4", "SINC header"),
        ("sinc: {ip_protocol: 200}", "headers: [ip]", "SINC header"),
        ("sinc: {ether_type: 0x9000}", "headers: []", "SINC length"),
        ("sinc: {queue_pair: 9}", "headers: [ip, udp, bth]", "SINC header"),
        ("sinc: {nsh_spi: 9}", "headers: [nsh, copy, ip, udp]", "copy"),
        ("sinc: {geneve_type: 9}", "headers: [ip, udp, geneve, copy, ip, udp]", "copy"),
        ("ccm: {ipv4_option: 0x5E}", "headers: [ipv4, tag, udp]", "C-tag"),
        ("ccm: {notify_port: 5001}", "headers: [ip, udp, notification]", "notification"),
    ] {
        let frame = packet(keys, theirs);
        assert_has(&refusal(&frame, ["{}", theirs]), &["would find in it", what]);
        assert_eq!(made(&frame, ["{}", theirs], true).0, frame);
    }
    // An answer to a client's port, which the new profile has for notifications.
    let answer = packet("fields: {udp.srcport: 62000, udp.dstport: 5001}", "{}");
    assert_has(&refusal(&answer, ["{}", "ccm: {notify_port: 5001}"]), &["its SINC header"]);
}

#[test]
fn a_host_that_sends_from_the_new_port_stays_apart() {
    let new = there_and_back(&packet("fields: {udp.srcport: 5000}", "{}"), LITTLE);
    let ends = walk(&new, LITTLE).endpoints(&new.bytes).unwrap();
    assert_eq!((ends.src_port, ends.dst_port), (62000, 5000));
}

#[test]
fn a_notification_names_its_flow_by_the_new_ports() {
    let about = |port: u16, under| {
        let keys =
            format!("headers: [ip, udp, notification], fields: {{ccm.notify.dstport: {port}}}");
        packet(&keys, under)
    };
    assert_eq!(there_and_back(&about(62000, "{}"), LITTLE), about(5000, LITTLE));
    assert_eq!(there_and_back(&about(4791, "{}"), LITTLE), about(4791, LITTLE));
    assert_has(&refusal(&about(5000, "{}"), ["{}", LITTLE]), &["the flow that it names"]);
}

#[test]
fn the_way_back_is_the_labs_and_stays() {
    let setup = sinckit_wire::Setup::parse("setup", b"way_back: {mpls_label: 77}").unwrap();
    let [from, to] = ["{}", "sinc: {mpls_label: 99, udp_port: 5000}"].map(profile);
    let keys = "traffic: [packet: {headers: [mpls, copy, ip, udp], fields: {mpls.label: 77}}]";
    let mut translator = Translator::new(&from.in_lab(&setup), &to.in_lab(&setup), false);
    assert_eq!(translate(&craft(keys, &from), &mut translator), craft(keys, &to));
}

#[test]
fn a_snapped_frame_is_translated_as_far_as_it_goes() {
    let whole = packet("type: i32, values: [1, 2]", "{}");
    let new = there_and_back(&whole, SMALL);
    for len in 0..whole.bytes.len() {
        let cut = FrameBuf { bytes: whole.bytes[..len].into(), ..whole.clone() };
        let (short, said) = (there_and_back(&cut, SMALL), made(&cut, ["{}", SMALL], false).1);
        let is_between_values = len >= ENVELOPE + 16 && (len - ENVELOPE).is_multiple_of(4);
        assert_eq!(said.is_empty(), is_between_values, "{len}: {said}");
        if is_between_values {
            assert_eq!(short.bytes[ENVELOPE..], new.bytes[ENVELOPE..len]);
        }
    }
}

#[test]
fn fragments_follow_unless_their_data_would_have_to_change() {
    let to = "sinc: {udp_port: 5000, ip_protocol: 200, offset: {from: start}}";
    for headers in ["[ip, udp]", "[ip]", "[ip, udp, vxlan, ethernet, ip, udp]"] {
        let inner = if headers.contains("vxlan") { "[1]" } else { "" };
        let keys = format!("headers: {headers}, fields: {{\"ip.flags.mf{inner}\": 1}}");
        let first = packet(&keys, "{}");
        assert!(walk(&first, "{}").sinc().is_none());
        assert_eq!(there_and_back(&first, to), packet(&keys, to), "{headers}");
        assert_has(&refusal(&first, ["{}", LITTLE]), &["IP fragment"]);
    }
    let later = packet("headers: [ip], fields: {ip.frag_offset: 9}", "{}");
    let new = there_and_back(&later, to);
    assert_eq!((new.bytes[23], &new.bytes[34..]), (200, &later.bytes[34..]));
}

#[test]
fn a_tag_of_another_length_leaves_the_options_behind_it_in_place() {
    let to = "ccm: {tag: [reserved: 15, cc, kind, indicator]}";
    let mut frame = packet("headers: [ipv4, tag, udp]", "{}");
    let (mut packet, router_alert) = (walk(&frame, "{}"), [0x94, 4, 0, 0]);
    let within = sinckit_wire::Within::Header(1);
    packet.splice(&mut frame.bytes, within, 42..42, &router_alert, |_| {}).unwrap();
    frame.wire_len += 4;
    let new = there_and_back(&frame, to);
    assert_eq!(hex(&new.bytes[34..50]), "1e090000010000000001010194040000");
    let walked = Packet::walk(&new.frame(), &profile(to));
    assert!(walked.layers().iter().any(|layer| layer.kind == LayerKind::Sinc));
    assert_eq!(walked.integrity(&new.bytes), Integrity::Sound);
}
