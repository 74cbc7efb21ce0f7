use crate::samples::{self, patched, walk, walk_cut};
use sinckit_wire::Integrity::{self, Damaged, Offloaded, Sound, Unknown};

fn integrity(frame: &[u8]) -> Integrity {
    walk(frame).integrity(frame)
}

#[test]
fn scapys_checksums_are_right() {
    for frame in samples::all() {
        let expected = if frame == samples::ipv6_routed() { Unknown } else { Sound };
        assert_eq!(integrity(&frame), expected);
        assert_eq!(integrity(&[frame, vec![0xEE; 5]].concat()), expected);
    }
}

#[test]
fn damage_names_the_field_and_its_right_value() {
    for (frame, at, patch, expected) in [
        (samples::ipv4(), 24, "0000", "ip.checksum is 0x0000 and should be 0x25b7"),
        (samples::ipv4(), 40, "ffff", "udp.checksum is 0xffff and should be 0x611d"),
        (samples::ipv4(), 61, "02", "udp.checksum is 0x611d and should be 0x611c"),
        (samples::ipv6(), 68, "0000", "udp.checksum is 0x0000 and should be 0x1aab"),
        (samples::tcp(), 50, "0000", "tcp.checksum is 0x0000 and should be 0x8187"),
        (samples::tcp(), 52, "8187", "tcp.checksum is 0x8187 and should be 0x0000"),
        (samples::ipv4(), 16, "0035", "ip.len is 53 and should be 52"),
        (samples::ipv6(), 26, "0021", "ipv6.plen is 33 and should be 32"),
        (samples::ipv4(), 38, "0007", "udp.length is 7 and should be 32"),
    ] {
        let Damaged(damage) = integrity(&patched(frame, at, patch)) else { panic!("{expected}") };
        assert_eq!(damage.to_string(), expected);
    }
}

#[test]
fn any_flipped_bit_of_the_ip_packet_is_noticed() {
    let frame = samples::odd_length();
    for bit in 8 * 18..8 * frame.len() {
        let mut flipped = frame.clone();
        flipped[bit / 8] ^= 0x80 >> (bit % 8);
        assert!(integrity(&flipped).is_damaged() || walk(&flipped).stop.is_some(), "bit {bit}");
    }
}

#[test]
fn no_checksum_over_ipv4_and_an_offloaded_one_count_as_right() {
    assert_eq!(integrity(&patched(samples::ipv4(), 40, "0000")), Sound);
    // 0a00 + 0001 + 0a00 + 0102 + 0011 + 0020, and 2 × (2001 + 0db8) + 1 + 2 + 0011 + 0020.
    for (mut frame, at, sum) in [(samples::ipv4(), 40, "1534"), (samples::ipv6(), 68, "5ba6")] {
        let offloaded = patched(frame.clone(), at, sum);
        assert_eq!(integrity(&offloaded), Offloaded);
        assert_eq!(walk_cut(&offloaded, at + 2).integrity(&offloaded[..at + 2]), Offloaded);
        walk(&frame).offload_udp_checksum(&mut frame);
        assert_eq!(frame, offloaded);
    }
}

#[test]
fn a_cut_frame_and_a_fragment_are_not_judged() {
    for frame in samples::all() {
        for kept in 0..frame.len() {
            assert_eq!(walk_cut(&frame, kept).integrity(&frame[..kept]), Unknown);
        }
    }
    let mut fragment = patched(samples::ipv4(), 20, "2000");
    walk(&fragment).mend_checksums(&mut fragment);
    assert_eq!(fragment, patched(samples::ipv4(), 20, "2000 4011 45b7"));
    assert_eq!(integrity(&fragment), Unknown);
}

#[test]
fn mending_restores_scapys_bytes_and_touches_no_others() {
    let samples = [
        (samples::ipv4(), &[24, 40][..]),
        (samples::odd_length(), &[28, 44]),
        (samples::ipv4_options(), &[28, 48]),
        (samples::ipv6_extensions(), &[84]),
    ];
    for (frame, checksums) in samples {
        for junk in ["0000", "ffff", "a55a"] {
            let mut mended = checksums.iter().fold(frame.clone(), |f, &at| patched(f, at, junk));
            walk(&mended).mend_checksums(&mut mended);
            assert_eq!(mended, frame);
        }
    }
}

#[test]
fn a_udp_checksum_that_comes_to_zero_is_written_as_ones() {
    // Adding the checksum, 0x611d, to a word of zeros brings it to zero.
    let mut frame = patched(samples::ipv4(), 58, "611d");
    walk(&frame).mend_checksums(&mut frame);
    assert_eq!((&frame[40..42], integrity(&frame)), (&[0xFF, 0xFF][..], Sound));
}
