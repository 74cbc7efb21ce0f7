//! Frames that are built from lists of headers, read back whole, cut and spoiled.

use crate::arbitrary::exercise;
use crate::assert_says;
use crate::samples::{MESSAGE, hex};
use crate::seen::{Decoder, see};
use sinckit_wire::craft::{Header, Payload};
use sinckit_wire::yaml::Document;
use sinckit_wire::{BuildError, Cause, Endpoints, Envelope, Frame, LayerKind, Mac};
use std::collections::HashSet;

/// Those that end in `+` carry SINC.
const STACKS: &str = "
    +
    ip +
    service-vlan, vlan, ipv6, hop-by-hop, destination-options, routing, udp +
    tag, ip, udp, bth +
    ipv4, {tag: {kind: ipv4}}, udp, notification
    ipv6, {tag: {kind: ipv6}}, udp, bth, cnp
    pfc
    mpls, mpls, copy, ip, udp +
    ip, udp, mpls, control-word, ethernet, ip, {tcp: {option_words: 1}}
    ip, udp, vxlan-gpe, nsh, copy, ip, udp +
    nsh, {nsh: {metadata: [1, 5]}}, ipv6, udp, lisp, ip +
    ip, udp, vxlan, ethernet, ip, udp, {geneve: {options: [2]}}, copy, int, ip +
    ip, {gre: {checksum: true, key: true}}, erspan, ethernet, ip, gre, {erspan: {type: 3}}, ethernet +
    ip, udp, {int: {bitmap: 0xFF81}}, bth +
    ip, udp, int, udp, bth +
    ip, tcp, {int: {signal: probe, hop_words: 5}}
    ip, tcp, {int: {version: 1.0}}
    ip, udp, {int: {version: 0.5}} +
    ip, gre, {int: {mode: mx, domain: 1, ds_instruction: 1, extra_words: 1}}, ip +
    ip, udp, vxlan-gpe, int, {int: {mode: destination}}, ip +
    ip, udp, vxlan-gpe, {int: {version: 1.0}}, ip +
    ip, udp, {report: {metadata: 0x7F81, tlv: true, count: 2}}, ip, udp, int +
    ip, udp, report
    ip, udp, {report: {version: 1.0, metadata: 0x3F}}, ipv6, udp, bth +
    ip, udp, {report: {version: 0.5, metadata: 1}}, ethernet +
    ip, udp, {report: {version: 0.5, metadata: 2}}, ethernet +";

const OTHER_CODES: &str = "
sinc: {udp_port: 5000, ip_protocol: 200, ether_type: 0x1234, queue_pair: 17, nsh_spi: 100, mpls_label: 100}
ccm: {ether_type: 0x4321, ipv4_option: 0x5E, ipv6_option: 0x1E, notify_port: 5001}
int: {udp_port: 5002, report_port: 5003, dscp: 1, dscp_mask: 1, probe_marker: 7, gre_protocol: 0x1717,
      gpe_protocol: 8, geneve_class: 0xAB, by_structure: false, before_tcp_options: true,
      hop_layouts: [{fields: [node_id: 32, latency: 64, reserved: 64]}]}";

fn build(decoder: &Decoder, stack: &str) -> Result<Vec<u8>, BuildError> {
    let list = format!("[{}]", stack.trim_end_matches('+'));
    let headers: Vec<Header> = Document::parse("list", list.as_bytes()).unwrap().read().unwrap();
    let (src, dst) = ([10, 0, 0, 1].into(), [10, 0, 0, 2].into());
    let endpoints = Endpoints { src, dst, src_port: 50000, dst_port: 62000 };
    let envelope =
        Envelope { src_mac: Mac([2; 6]), dst_mac: Mac([4; 6]), vlans: vec![], endpoints };
    let message = hex(MESSAGE);
    let payload = match headers.last() {
        _ if stack.ends_with('+') => Payload::Sinc(&message),
        Some(last) if last.ends_frame() => Payload::Other(&[]),
        _ => Payload::Other(b"payload!"),
    };
    envelope.build_with(&headers, payload, &decoder.table)
}

/// Each stack under each of two profiles.
fn each(mut check: impl FnMut(&Decoder, &str, Vec<u8>)) {
    for decoder in [Decoder::new("int: {probe_marker: 7}"), Decoder::new(OTHER_CODES)] {
        for stack in STACKS.trim().lines().map(str::trim) {
            check(&decoder, stack, build(&decoder, stack).unwrap());
        }
    }
}

#[test]
fn every_kind_of_header_is_built_and_read_back() {
    let mut kinds = HashSet::new();
    each(|decoder, stack, bytes| {
        let seen = decoder.bytes(&bytes);
        assert_eq!(seen.packet.stop, None, "{stack}");
        assert_eq!(
            seen.notes().is_empty(),
            !stack.contains("hop_words"),
            "{stack}: {}",
            seen.messages()
        );
        assert_eq!(
            seen.packet.message(&bytes).map(|message| message.bytes.into()),
            stack.ends_with('+').then(|| hex(MESSAGE)),
            "{stack}"
        );
        kinds.extend(seen.packet.layers().iter().map(|layer| layer.kind));
    });
    let unbuilt: Vec<_> = LayerKind::ALL.iter().filter(|kind| !kinds.contains(kind)).collect();
    assert_eq!(format!("{unbuilt:?}"), "[LinuxCooked, LinuxCookedV2, Loopback, Authentication]");
}

#[test]
fn a_cut_frame_keeps_the_layers_before_the_cut_and_names_the_header() {
    each(|decoder, stack, bytes| {
        let whole = decoder.bytes(&bytes);
        let layers = whole.packet.layers();
        for kept in 0..bytes.len() {
            let seen =
                decoder.frame(&Frame { bytes: &bytes[..kept], ..Frame::ethernet(0, &bytes) });
            let found = seen.packet.layers();
            let place = format!("{stack}, cut at {kept}: {:?}", seen.packet.stop);
            // On SINC's port, INT by DSCP counts only once its header is whole.
            if stack.contains("{int: {version: 0.5}}") && (42..54).contains(&kept) {
                assert_eq!(seen.packet.stop.map(|stop| stop.layer), Some(LayerKind::Sinc));
                continue;
            }
            assert!(layers.starts_with(found), "{place}");
            assert!(
                seen.notes().is_empty() || whole.notes().starts_with(&seen.notes()),
                "{place}: {}",
                seen.notes()
            );
            let Some(stop) = seen.packet.stop else {
                // Nothing is claimed before its first bytes show what it is.
                let unsure = |next: &sinckit_wire::Layer| {
                    let needs = if next.kind == LayerKind::ControlWord { 38 } else { 8 };
                    kept < next.start() + needs
                };
                assert!(layers.get(found.len()).is_none_or(unsure), "{place}");
                continue;
            };
            let Cause::Cut { needed, captured } = stop.cause else { panic!("{place}") };
            assert!(captured == kept.saturating_sub(stop.offset) && captured < needed, "{place}");
            assert!(layers.iter().any(|layer| layer.start() == stop.offset), "{place}");
        }
    });
}

#[test]
fn no_byte_of_any_header_makes_anything_panic() {
    each(|decoder, _, bytes| {
        for at in 12..bytes.len() {
            for value in
                [0, 1, 0xFF, bytes[at] ^ 0x10, bytes[at].wrapping_add(1), bytes[at].wrapping_sub(1)]
            {
                let mut spoiled = bytes.clone();
                spoiled[at] = value;
                let kept = if value == 1 { (at + 9).min(bytes.len()) } else { bytes.len() };
                exercise(
                    decoder,
                    &Frame { bytes: &spoiled[..kept], ..Frame::ethernet(0, &spoiled) },
                    20,
                );
            }
        }
    });
}

#[test]
fn geneve_options_of_every_length() {
    for words in 0..=63_usize {
        let lengths = [words.min(32), words.saturating_sub(32)];
        let data: Vec<_> = lengths.iter().filter_map(|length| length.checked_sub(1)).collect();
        let bytes = build(
            Decoder::standard(),
            &format!("ip, udp, {{geneve: {{options: {data:?}}}}}, ip +"),
        )
        .unwrap();
        assert_eq!(usize::from(bytes[42]), words);
        assert_eq!(see(&bytes).packet.sinc().unwrap().start(), 70 + 4 * words);
    }
}

#[test]
fn an_impossible_stack_names_its_header() {
    for (stack, blamed, says) in [
        ("udp +", 0, "Ethernet cannot carry"),
        ("ip, tcp +", 1, "TCP cannot carry SINC"),
        ("ip, udp, vxlan, ip +", 2, "VXLAN cannot carry"),
        ("ipv4, hop-by-hop, udp +", 0, "IPv4 cannot carry"),
        ("ip, udp, lisp, copy, ip +", 3, "right behind"),
        ("ip, int +", 1, "comes behind"),
        ("ip, udp, {int: {signal: probe}} +", 2, "probe_marker"),
        ("ip, udp, {int: {version: 1.0, mode: mx}} +", 2, "2.1"),
        ("ip, udp, {int: {hops: 64}} +", 2, "at most 255"),
        ("ip, udp, geneve, {int: {hops: 8}}, ip +", 3, "at most 31"),
        ("ipv4, {tag: {kind: ipv6}}, udp +", 1, "no room"),
        ("pause, ip +", 0, "nothing can follow"),
    ] {
        let Err(BuildError::Header { index, problem }) = build(Decoder::standard(), stack) else {
            panic!("{stack}")
        };
        assert_eq!(index, blamed, "{stack}");
        assert_says(problem, &[says]);
    }
}
