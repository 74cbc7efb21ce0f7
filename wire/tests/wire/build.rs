//! Building frames, and editing built ones.

use crate::samples::{self, MESSAGE, hex, walk};
use sinckit_wire::{BuildError, Endpoints, Envelope, Integrity, Mac};

fn envelope(src: &str, dst: &str, vlans: &[u16]) -> Envelope {
    let (src, dst) = (src.parse().unwrap(), dst.parse().unwrap());
    Envelope {
        src_mac: Mac([2, 0, 0, 0, 0, 1]),
        dst_mac: Mac([2, 0, 0, 0, 0, 2]),
        vlans: vlans.into(),
        endpoints: Endpoints { src, dst, src_port: 50000, dst_port: 62000 },
    }
}

fn over_ipv4(vlans: &[u16]) -> Envelope {
    envelope("10.0.0.1", "10.0.1.2", vlans)
}

fn over_ipv6() -> Envelope {
    envelope("2001:db8::1", "2001:db8::2", &[100, 4095])
}

#[test]
fn built_frames_equal_scapys() {
    assert_eq!(over_ipv4(&[]).build(&hex(MESSAGE)), Ok(samples::ipv4()));
    assert_eq!(over_ipv4(&[5]).build(&hex(&format!("{MESSAGE} 7f"))), Ok(samples::odd_length()));
    assert_eq!(over_ipv6().build(&hex(MESSAGE)), Ok(samples::ipv6()));
}

#[test]
fn the_longest_payload_is_built_and_one_more_byte_is_refused() {
    for (envelope, most) in [(over_ipv4(&[]), 65507), (over_ipv6(), 65527)] {
        let frame = envelope.build(&vec![0xFF; most]).unwrap();
        assert_eq!(walk(&frame).integrity(&frame), Integrity::Sound);
        let len = most + 1;
        assert_eq!(envelope.build(&vec![0; len]), Err(BuildError::TooLong { len, most }));
    }
}

#[test]
fn an_impossible_envelope_is_refused() {
    assert_eq!(over_ipv4(&[4096]).build(&[]), Err(BuildError::Vlan(4096)));
    let mixed = envelope("10.0.0.1", "::1", &[]).build(&[]).unwrap_err();
    assert_eq!(mixed.to_string(), "10.0.0.1 and ::1 are not of one IP version");
}

#[test]
fn turning_around_swaps_both_ends_at_every_layer() {
    for there in [over_ipv4(&[5]), over_ipv6()] {
        let Endpoints { src, dst, .. } = there.endpoints;
        let endpoints = Endpoints { src: dst, dst: src, src_port: 62000, dst_port: 50000 };
        let (src_mac, dst_mac) = (there.dst_mac, there.src_mac);
        let back = Envelope { src_mac, dst_mac, endpoints, ..there.clone() };
        let mut frame = there.build(&hex(MESSAGE)).unwrap();
        walk(&frame).turn_around(&mut frame);
        assert_eq!(Ok(frame), back.build(&hex(MESSAGE)));
    }
}

#[test]
fn resizing_moves_every_length_and_keeps_the_trailer() {
    for envelope in [over_ipv4(&[5]), over_ipv6()] {
        for length in [0, 15, 16, 24, 25, 1400] {
            let with_trailer = |message| [envelope.build(message).unwrap(), vec![0xEE; 4]].concat();
            let (original, mut resized) = (hex(MESSAGE), hex(MESSAGE));
            resized.resize(length, 0);
            let mut frame = with_trailer(&original);
            let mut packet = walk(&frame);
            packet.resize_message(&mut frame, length);
            packet.mend_checksums(&mut frame);
            assert_eq!(frame, with_trailer(&resized));
            assert_eq!(packet.layers(), walk(&frame).layers());
        }
    }
}

#[test]
fn mac_addresses_in_their_usual_spellings() {
    for text in [
        "02:00:0A:00:00:ff",
        "02-00-0a-00-00-FF",
        "0200.0a00.00ff",
        "02000a0000ff",
        " 2:0:a:0:0:ff ",
    ] {
        assert_eq!(text.parse::<Mac>().unwrap().to_string(), "02:00:0a:00:00:ff");
    }
    for text in [
        "",
        "02:00:00:00:00",
        "02:00:00:00:00:01:02",
        "02::00:00:00:01",
        "2.0.1",
        "g2000a0000ff",
        "10.0.0.1",
    ] {
        assert!(text.parse::<Mac>().is_err(), "{text}");
    }
}
