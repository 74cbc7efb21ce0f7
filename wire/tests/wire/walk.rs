use crate::samples::{self, MESSAGE, PROFILE, hex, patched, walk, walk_cut};
use sinckit_wire::LayerKind::{
    self, Ethernet, Ipv4, Ipv6, Ipv6Extension, ServiceVlan, Sinc, Udp, Vlan,
};
use sinckit_wire::{Cause, Frame, LinkType, Packet, Stop};

/// Each header, with the offsets of its start and of its payload.
type Headers = Vec<(LayerKind, usize, usize)>;

fn layouts() -> [(Vec<u8>, Headers); 4] {
    let starting = |starts: &[(LayerKind, usize)]| {
        let ends =
            starts.iter().skip(1).map(|next| next.1).chain([starts[starts.len() - 1].1 + 16]);
        starts.iter().zip(ends).map(|(&(kind, start), end)| (kind, start, end)).collect()
    };
    let extended = [
        (Ethernet, 0),
        (Ipv6, 14),
        (Ipv6Extension, 54),
        (Ipv6Extension, 62),
        (Udp, 78),
        (Sinc, 86),
    ];
    [
        (samples::ipv4(), starting(&[(Ethernet, 0), (Ipv4, 14), (Udp, 34), (Sinc, 42)])),
        (
            samples::ipv4_options(),
            starting(&[(Ethernet, 0), (Vlan, 14), (Ipv4, 18), (Udp, 42), (Sinc, 50)]),
        ),
        (
            samples::ipv6(),
            starting(&[
                (Ethernet, 0),
                (ServiceVlan, 14),
                (Vlan, 18),
                (Ipv6, 22),
                (Udp, 62),
                (Sinc, 70),
            ]),
        ),
        (samples::ipv6_extensions(), starting(&extended)),
    ]
}

#[test]
fn every_layer_is_found_and_a_trailer_is_not_data() {
    for (frame, headers) in layouts() {
        let frame = [frame, vec![0xEE; 4]].concat();
        let packet = walk(&frame);
        let found: Headers =
            packet.layers().iter().map(|l| (l.kind, l.start(), l.payload())).collect();
        assert_eq!((found, packet.stop), (headers, None));
        assert_eq!(packet.message(&frame).unwrap().bytes, hex(MESSAGE));
    }
}

#[test]
fn a_snap_length_stops_the_walk_in_the_header_that_it_cuts() {
    for (frame, headers) in layouts() {
        for kept in 0..frame.len() {
            let cut = headers.iter().find(|&&(.., end)| end > kept);
            let expected = cut.map(|&(layer, offset, end)| {
                // A header of variable length tells it only once its fixed part is there.
                let captured = kept - offset;
                let needed = match layer {
                    Ipv4 if captured < 20 => 20,
                    Ipv6Extension if captured < 8 => 8,
                    _ => end - offset,
                };
                Stop { layer, offset, cause: Cause::Cut { needed, captured } }
            });
            let packet = walk_cut(&frame, kept);
            assert_eq!(packet.stop, expected, "{kept} bytes of {headers:?}");
            let message = packet.message(&frame[..kept]);
            let lengths = kept.checked_sub(frame.len() - 24).map(|captured| (captured, 24));
            assert_eq!(message.map(|message| (message.bytes.len(), message.wire_len)), lengths);
        }
    }
}

#[test]
fn a_frame_that_was_short_on_the_wire_is_not_called_cut() {
    let frame = samples::ipv4();
    for length in 0..frame.len() {
        let (layer, offset, cause) = match length {
            0..14 => (Ethernet, 0, Cause::Short { needed: 14, present: length }),
            14..34 => (Ipv4, 14, Cause::Short { needed: 20, present: length - 14 }),
            _ => (Ipv4, 14, Cause::Length { declared: 52, present: length - 14 }),
        };
        assert_eq!(walk(&frame[..length]).stop, Some(Stop { layer, offset, cause }));
    }
}

#[test]
fn a_malformed_header_is_explained() {
    for (at, patch, expected) in [
        (14, "55", "the IPv4 header at byte 14 has version 5"),
        (12, "86dd", "the IPv6 header at byte 14 has version 4"),
        (14, "44", "the IPv4 header at byte 14 needs 20 bytes, the packet has 16"),
        (14, "4f", "the IPv4 header at byte 14 needs 60 bytes, the packet has 52"),
        (38, "0000", "the UDP header at byte 34 gives a length of 0 bytes, the packet has 32"),
        (38, "0021", "the UDP header at byte 34 gives a length of 33 bytes, the packet has 32"),
        (38, "0017", "the SINC header at byte 42 needs 16 bytes, the packet has 15"),
    ] {
        assert_eq!(walk(&patched(samples::ipv4(), at, patch)).stop.unwrap().to_string(), expected);
    }
    let tags = [vec![0; 12], hex("8100 0001").repeat(600)].concat();
    assert_eq!(walk(&tags).stop.unwrap().cause, Cause::TooDeep);
}

#[test]
fn sinc_is_to_its_port_or_from_it_to_a_port_that_is_nobody_elses() {
    let is_sinc = |src: u16, dst: u16| {
        walk(&patched(samples::ipv4(), 34, &format!("{src:04x}{dst:04x}"))).sinc().is_some()
    };
    assert!(is_sinc(53, 62000) && is_sinc(62000, 62000) && is_sinc(62000, 1024));
    assert!(!is_sinc(50000, 61999));
    for taken in [1023, 4789, 4790, 4791, 6081, 4341, 62001, 33122, 32766] {
        assert!(!is_sinc(62000, taken), "{taken}");
    }
    assert!(walk(&samples::tcp()).sinc().is_none());
}

#[test]
fn nothing_inside_a_fragment_is_walked() {
    let first = patched(samples::ipv4(), 20, "2000");
    let last = patched(samples::ipv4(), 20, "0001");
    let ipv6 = patched(patched(samples::ipv6_extensions(), 20, "2c"), 54, "1100000100000007");
    for frame in [first, last, ipv6] {
        let packet = walk(&frame);
        assert!(packet.fragment && packet.udp().is_none() && packet.stop.is_none());
    }
}

#[test]
fn other_link_types() {
    let (ipv4, ipv6) = (samples::ipv4().split_off(14), samples::ipv6().split_off(22));
    for (link, header, ip) in [
        (LinkType::RAW_IP, "", &ipv4),
        (LinkType::RAW_IP, "", &ipv6),
        (LinkType::IPV4, "", &ipv4),
        (LinkType::IPV6, "", &ipv6),
        (LinkType::LINUX_COOKED, "0000 0001 0006 0200000000010000 0800", &ipv4),
        (LinkType::LINUX_COOKED_V2, "86dd 0000 00000002 0001 00 06 0200000000010000", &ipv6),
    ] {
        let bytes = [&hex(header)[..], ip].concat();
        let packet = Packet::walk(&Frame { link, ..Frame::ethernet(0, &bytes) }, &PROFILE);
        assert_eq!(packet.message(&bytes).unwrap().bytes, hex(MESSAGE), "{link:?}");
    }
    let netlink = Frame { link: LinkType(253), ..Frame::ethernet(0, &ipv4) };
    let stop = Packet::walk(&netlink, &PROFILE).stop.unwrap();
    assert_eq!(stop.cause, Cause::UnknownLink(LinkType(253)));
}

#[test]
fn endpoints_and_hops() {
    for (frame, from, to) in [
        (samples::ipv4_options(), "10.0.0.1:50000", "10.0.1.2:62000"),
        (samples::ipv6_extensions(), "[2001:db8::1]:50000", "[2001:db8::2]:62000"),
    ] {
        let packet = walk(&frame);
        let ends = packet.endpoints(&frame).unwrap();
        assert_eq!([ends.from().to_string(), ends.to().to_string()], [from, to]);
        assert_eq!(packet.hops_left(&frame), Some(9));
    }
}
