//! Frames that are damaged, and the places where other decoders have gone wrong.

use crate::support::*;
use sinckit_wire::{Frame, FrameBuf};

/// A little-endian pcap of whole frames.
fn pcap(snap_length: u32, link: u32, frames: &[&[u8]]) -> Capture {
    let words = |words: &[u32]| words.iter().flat_map(|w| w.to_le_bytes()).collect::<Vec<_>>();
    let mut file = words(&[0xA1B2_C3D4, 0x0004_0002, 0, 0, snap_length, link]);
    for frame in frames {
        file.extend(words(&[0, 0, frame.len() as u32, frame.len() as u32]));
        file.extend(*frame);
    }
    Capture::of_bytes(&file)
}

fn packet(keys: &str) -> FrameBuf {
    frames(&Capture::of_packets(&[keys])).remove(0)
}

fn edited(frame: &FrameBuf, edit: impl FnOnce(&mut Vec<u8>)) -> FrameBuf {
    let mut bytes = frame.bytes.clone();
    edit(&mut bytes);
    FrameBuf::from(&Frame::ethernet(0, &bytes))
}

#[test]
fn a_frame_cut_by_the_capture_is_told_from_one_short_on_the_wire() {
    let whole = packet("elements: 2");
    let cut = FrameBuf { bytes: whole.bytes[..38].into(), ..whole.clone() };
    let short = edited(&cut, |bytes| bytes[17] = 24);
    let capture = Capture::of_frames(&[whole, cut, short]);
    let fields = "decode.layers,decode.cut,decode.malformed";
    assert_eq!(rows(&capture, fields), ["eth:ip:udp:sinc  ", "eth:ip 1 ", "eth:ip  1"]);
    let reasons = [
        "[cut by the capture at 38 of 66 bytes: the UDP header at byte 34 needs 8 bytes, the \
         capture kept 4]\n",
        "[malformed: the UDP header at byte 34 needs 8 bytes, the packet has 4]\n",
    ];
    assert_has(&decode(&capture, &[]).out, &reasons);
    assert_has(&decode(&capture, &["-V"]).out, &reasons);
}

#[test]
fn every_format_survives_a_cut_or_a_changed_byte_at_each_place() {
    let (mut cut, mut spoilt) = (Vec::new(), Vec::new());
    for frame in frames(&Capture::of_every_format()) {
        for at in 0..frame.bytes.len() {
            cut.push(FrameBuf { bytes: frame.bytes[..at].into(), ..frame.clone() });
            spoilt.push(edited(&frame, |bytes| bytes.truncate(at)));
            spoilt.extend([0, 0xFF].map(|byte| edited(&frame, |bytes| bytes[at] = byte)));
        }
    }
    let blamed = "decode.malformed or not decode.cut";
    assert_eq!(decode(&Capture::of_frames(&cut), &["-Y", blamed]).out, "");

    let all = [cut, spoilt].concat();
    let capture = Capture::of_frames(&all);
    assert_eq!(decode(&capture, &[]).out.lines().count(), all.len());
    assert_eq!(decode(&capture, &["-V"]).out.matches("\n\n").count(), all.len());
    let json = decode(&capture, &["-T", "json"]).out;
    assert_eq!(json.lines().count(), all.len());
    for line in json.lines().step_by(7) {
        assert!(serde_json::from_str::<serde_json::Value>(line).is_ok(), "{line}");
    }
}

#[test]
fn a_record_beyond_the_snap_length_and_a_jumbo_frame_are_read() {
    let [long, jumbo] = [2000, 9014].map(|len| packet(&format!("op: xor, elements: {}", len - 58)));
    let capture = pcap(1500, 1, &[&long.bytes, &jumbo.bytes]);
    assert_eq!(rows(&capture, "frame.cap_len,decode.protocol"), ["2000 SINC", "9014 SINC"]);
}

#[test]
fn an_fcs_leaves_the_icrc_valid_whether_or_not_the_file_declares_it() {
    let frame =
        edited(&packet("headers: [ip, udp, bth], elements: 2"), |bytes| bytes.extend(b"FCS!"));
    for (link, rest) in [(1, "Padding or trailer"), (0x2400_0001, "Frame check sequence")] {
        let capture = pcap(0xFFFF, link, &[&frame.bytes]);
        assert_eq!(rows(&capture, "frame.len,roce.icrc.status,decode.note"), ["86 1 "]);
        let tree = decode(&capture, &["-Vx"]).out;
        assert_has(&tree, &[&format!("{rest}: 4 bytes at 82\n"), "FCS!\n"]);
    }
}

#[test]
fn the_icrc_over_ipv6_ignores_only_what_routers_change() {
    let frame = packet("headers: [ipv6, udp, bth], elements: 2");
    let [class, flow_label, hop_limit, payload] = [15, 17, 21, frame.bytes.len() - 5];
    let changed =
        [class, flow_label, hop_limit, payload].map(|at| edited(&frame, |b| b[at] ^= 0x10));
    assert_eq!(rows(&Capture::of_frames(&changed), "roce.icrc.status"), ["1", "1", "1", "0"]);
}

#[test]
fn geneve_options_of_every_length_are_stepped_over() {
    let packets = (0..=63usize).map(|words| {
        let sizes = [words.min(32), words.saturating_sub(32)];
        let options: Vec<usize> = sizes.iter().filter_map(|size| size.checked_sub(1)).collect();
        format!("headers: [ip, udp, {{geneve: {{options: {options:?}}}}}, ip, udp]")
    });
    let packets: Vec<String> = packets.collect();
    let capture = Capture::of_packets(&packets.iter().map(String::as_str).collect::<Vec<_>>());
    let expected: Vec<_> = (0..=63).map(|words| format!("{words} SINC")).collect();
    assert_eq!(rows(&capture, "geneve.options_words,decode.protocol"), expected);
    let columns = as_columns(["geneve.option.class", "ip.len", "udp.length"]);
    let Some(theirs) = tshark(&capture, &columns) else { return };
    assert_eq!(decode(&capture, &columns).out, theirs);
}

#[test]
fn nsh_context_headers_of_odd_lengths_and_the_packet_behind_them_are_found() {
    let capture = Capture::of_packets(&["headers: [{nsh: {metadata: [1, 5]}}, ip, udp]"]);
    assert_eq!(rows(&capture, "nsh.metadatalen,decode.layers"), ["0x01,0x05 eth:nsh:ip:udp:sinc"]);
}

#[test]
fn a_shim_length_that_is_one_word_off_is_explained() {
    // Two hops of two words: version 1.0 counts the shim and 2.1 does not, but has a longer header.
    for version in ["1.0", "2.1"] {
        let keys = |length: u8| {
            format!(
                "headers: [ip, tcp, {{int: {{version: {version}, hops: 2, bitmap: 0xA000}}}}], \
                 payload: 8, fields: {{p4int.shim.length: {length}}}"
            )
        };
        let printed = decode(&Capture::of_packets(&[&keys(7), &keys(8)]), &[]);
        let lines: Vec<&str> = printed.out.lines().collect();
        assert!(lines[0].contains("hops=2") && !lines[0].contains('['), "{}", lines[0]);
        assert_has(lines[1], &["[p4int.bad_stack]"]);
        assert_has(&printed.err, &["first in frame 2: a stack of 5 words", "hops of 2"]);
    }
}

#[test]
fn a_protocol_that_is_asked_for_and_missing_gets_advice() {
    let capture = Capture::of_packets(&[
        "headers: [ip, udp, {int: {signal: dscp}}], payload: 8, fields: {ip.dsfield.dscp: 1}",
    ]);
    let found = decode(&capture, &["-e", "p4int.by_structure,p4int.signal"]);
    assert_eq!((found.out.as_str(), found.err.as_str()), ("1\t4\n", ""));
    let blind = "int: {by_structure: false}";
    let told = decode_under(blind, &capture, &["-e", "p4int.hop.node_id"]).err;
    assert_has(&told, &["no INT in 1 frame", "`int.by_structure: true`", "`int.dscp` (now 0x17)"]);

    // Each key that the advice names is one that a profile takes.
    let told =
        decode(&Capture::of_frames(&[]), &["-Y", "sinc.seq > 1 || ccm || p4int || p4report"]);
    assert_has(&told.err, &["no SINC", "no C-tag", "no INT", "no telemetry report"]);
    assert_has(&told.err, &["`sinckit profile guess`"]);
    for key in told.err.split('`').skip(1).step_by(2).filter(|key| !key.starts_with("sinckit ")) {
        let (section, key) = key.split_once('.').unwrap();
        decode_under(&format!("{section}: {{{key}: 41}}"), &capture, &[]);
    }
}

#[test]
fn a_bad_file_among_good_ones_is_an_error_that_loses_nothing() {
    let good = Capture::of_packets(&["count: 2"]);
    let corrupt = Capture::of_bytes(&[std::fs::read(&*good).unwrap(), vec![6; 12]].concat());
    let mut all = command(&corrupt, &["-e", "frame.number", "missing.pcap"]);
    let printed = run(all.arg(&*good), 2);
    assert_eq!(printed.out, "1\n2\n1\n2\n");
    assert_has(&printed.err, &["is corrupt at byte", "cannot read missing.pcap"]);
}
