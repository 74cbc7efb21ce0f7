//! Changes in place and changes of size, against frames that were built with the change in them.

use crate::samples::{self, PROFILE, hex, patched, walk, walk_cut};
use sinckit_wire::craft::{Header, Payload};
use sinckit_wire::{
    ChecksumState, Endpoints, Envelope, FieldTable, LayerKind, Mac, SpliceError, Within,
};

const STACKS: &[&str] = &[
    "[ip, udp]",
    "[ip]",
    "[]",
    "[vlan, ip, udp, bth]",
    "[ipv6, hop-by-hop, udp, bth]",
    "[ipv6, udp, vxlan-gpe, {nsh: {}}, copy, ipv4, udp]",
    "[ipv4, udp, {geneve: {}}, copy, ethernet, ipv6, udp, bth]",
    "[mpls, copy, ipv4, udp]",
    "[ipv6, udp, lisp, ipv4]",
    "[ipv4, {gre: {checksum: true}}, ipv4, udp, vxlan, ethernet]",
    "[ipv4, udp, {int: {}}]",
];

fn built(stack: &str, message: &[u8]) -> Vec<u8> {
    let yaml: serde_yaml::Value = serde_yaml::from_str(stack).unwrap();
    let headers: Vec<Header> =
        serde_yaml::with::singleton_map_recursive::deserialize(yaml).unwrap();
    let (src, dst) = ([10, 0, 0, 1].into(), [10, 0, 1, 2].into());
    let endpoints = Endpoints { src, dst, src_port: 50000, dst_port: 62000 };
    let (src_mac, dst_mac) = (Mac([2, 0, 0, 0, 0, 1]), Mac([2, 0, 0, 0, 0, 2]));
    let envelope = Envelope { src_mac, dst_mac, vlans: Vec::new(), endpoints };
    let table = FieldTable::compile(&PROFILE);
    let mut frame = envelope.build_with(&headers, Payload::Sinc(message), &table).unwrap();
    walk(&frame).mend_checksums(&mut frame);
    frame
}

fn states(frame: &[u8]) -> Vec<ChecksumState> {
    walk(frame).checksums(frame).map(|checksum| checksum.state).collect()
}

#[test]
fn an_edit_gives_the_frame_that_was_built_so() {
    let (old, new) = (hex(samples::MESSAGE), patched(hex(samples::MESSAGE), 16, "01020304"));
    for stack in STACKS {
        let mut frame = built(stack, &old);
        let packet = walk(&frame);
        let data = packet.sinc().unwrap().payload();
        packet.edit(&mut frame, |bytes| bytes[data..data + 4].copy_from_slice(&new[16..20]));
        assert_eq!(frame, built(stack, &new), "{stack}");
    }
}

#[test]
fn a_resized_message_gives_the_frame_and_the_walk_that_were_built_so() {
    let message = |len: usize| [hex(samples::MESSAGE), vec![0; 20]].concat()[..len].to_vec();
    for stack in STACKS {
        for (old, new) in [(24, 40), (24, 27), (27, 24), (25, 26), (30, 16), (24, 24)] {
            let mut frame = built(stack, &message(old));
            let mut packet = walk(&frame);
            packet.splice_message(&mut frame, new).unwrap();
            assert_eq!(frame, built(stack, &message(new)), "{stack} from {old} to {new}");
            assert_eq!(packet, walk(&frame), "{stack} from {old} to {new}");
        }
    }
}

#[test]
fn a_wrong_checksum_stays_wrong_and_the_others_right() {
    for stack in STACKS {
        let frame = built(stack, &hex(samples::MESSAGE));
        for checksum in walk(&frame).checksums(&frame) {
            let (mut frame, mut packet) = (frame.clone(), walk(&frame));
            packet.edit(&mut frame, |bytes| bytes[checksum.bytes().start] ^= 0x10);
            let before = states(&frame);
            assert_eq!(before.iter().filter(|&&state| state != ChecksumState::Right).count(), 1);
            let group = packet.sinc().unwrap().start() + 1;
            packet.edit(&mut frame, |bytes| bytes[group] ^= 0xFF);
            packet.splice_message(&mut frame, 33).unwrap();
            assert_eq!(states(&frame), before, "{stack}");
            packet.repair_checksums(&mut frame);
            assert!(states(&frame).iter().all(|&state| state == ChecksumState::Right));
        }
    }
}

#[test]
fn absent_and_offloaded_checksums_stay_so() {
    for (stored, expected) in [("0000", "0000"), ("1534", "1535")] {
        let mut frame = patched(samples::ipv4(), 40, stored);
        walk(&frame).edit(&mut frame, |bytes| bytes[29] += 1);
        assert_eq!(frame[40..42], hex(expected));
        assert_eq!(states(&frame)[0], ChecksumState::Right);
    }
}

#[test]
fn a_cut_frame_changes_as_the_whole_one_does() {
    for frame in samples::all() {
        let ip = *walk(&frame).ip().unwrap();
        let change = |bytes: &mut [u8]| bytes[ip.start() + 15] ^= 0x5A;
        let mut whole = frame.clone();
        walk(&frame).edit(&mut whole, change);
        for kept in walk(&frame).transport.unwrap().1 + 20..frame.len() {
            let mut cut = frame[..kept].to_vec();
            walk_cut(&frame, kept).edit(&mut cut, change);
            assert_eq!(cut, whole[..kept]);
        }
    }
}

#[test]
fn an_odd_insertion_into_a_cut_frame_gives_the_checksum_of_the_whole() {
    let (mut whole, mut cut) = (samples::ipv4(), samples::ipv4()[..61].to_vec());
    for (mut packet, bytes) in
        [(walk(&whole), &mut whole), (walk_cut(&samples::ipv4(), 61), &mut cut)]
    {
        packet.splice(bytes, Within::Payload(3), 58..58, &[7], |_| {}).unwrap();
    }
    assert_eq!(states(&whole), [ChecksumState::Right; 2]);
    assert_eq!(cut, whole[..62]);
}

#[test]
fn a_first_fragment_follows_its_addresses() {
    let change = |bytes: &mut [u8]| bytes[33] = 99;
    let mut whole = samples::ipv4();
    walk(&whole).edit(&mut whole, change);
    for (flags, follows) in [("2000", true), ("2001", false)] {
        let mut piece = patched(patched(samples::ipv4(), 16, "0024"), 20, flags)[..50].to_vec();
        walk(&piece).edit(&mut piece, change);
        let expected = if follows { &whole } else { &samples::ipv4() };
        assert_eq!(piece[34..], expected[34..50]);
    }
}

#[test]
fn a_routed_packet_is_summed_with_its_last_destination() {
    let mut frame = samples::ipv6_routed();
    assert_eq!(states(&frame), [ChecksumState::Right]);
    walk(&frame).edit(&mut frame, |bytes| bytes[53] = 9);
    walk(&frame).mend_checksums(&mut frame);
    assert_eq!(frame, patched(samples::ipv6_routed(), 53, "09"));
}

#[test]
fn an_option_lengthens_its_header_until_that_is_full() {
    let mut frame = samples::ipv4();
    let mut packet = walk(&frame);
    for _ in 0..10 {
        packet.splice(&mut frame, Within::Header(1), 34..34, &[1; 4], |_| {}).unwrap();
        assert_eq!(packet, walk(&frame));
    }
    assert_eq!((frame[14], states(&frame)), (0x4F, vec![ChecksumState::Right; 2]));
    let (full, refusal) = (frame.clone(), Err(SpliceError::Length(LayerKind::Ipv4)));
    assert_eq!(packet.splice(&mut frame, Within::Header(1), 34..34, &[1; 4], |_| {}), refusal);
    assert_eq!(packet.splice(&mut frame, Within::Header(1), 34..35, &[], |_| {}), refusal);
    assert_eq!(frame, full);
    packet.splice(&mut frame, Within::Header(1), 34..74, &[], |_| {}).unwrap();
    assert_eq!(frame, samples::ipv4());
}
