//! Changes to the headers around a message. A damaged packet stays just as damaged.

use crate::design::Design;
use crate::switch::Output;
use sinckit_wire::{LayerKind, LinkType, Packet};
use std::net::{Ipv4Addr, Ipv6Addr};

pub(super) const OWN_MAC: [u8; 6] = [0x02, 0, 0, 0, 0xFF, 0xFE];
pub(super) const OWN_IPV4: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 254);
const OWN_IPV6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xDB8, 0xFFFF, 0, 0, 0, 0, 0xFE);
const OWN_PORT: u16 = 50_254;
const NEXT_HOP_MAC: u128 = 0x0200_0000_FFFD;
const MAC_GROUP_BIT: u128 = 1 << 40;
pub(super) const LEAST_FRAME: usize = 60;

pub(super) fn route(design: &mut Design) {
    let [src, dst, ttl, hop_limit, checksum] =
        ["eth.src", "eth.dst", "ip.ttl", "ipv6.hlim", "udp.checksum"]
            .map(|name| design.editor(name));
    let own_mac = OWN_MAC.iter().fold(0, |mac, &byte| mac << 8 | u128::from(byte));
    on_sound(design, move |output| {
        src(output, &|_| own_mac);
        dst(output, &|mac| if mac & MAC_GROUP_BIT == 0 { NEXT_HOP_MAC } else { mac });
        for hops_left in [&ttl, &hop_limit] {
            hops_left(output, &|hops| hops - u128::from(hops > 1));
        }
        if output.is_result() && output.packet.ip().is_some_and(|ip| ip.kind == LayerKind::Ipv4) {
            checksum(output, &|_| 0);
        }
    });
}

pub(super) fn remark(design: &mut Design) {
    let marks = [
        ("ieee8021ad.id", 254),
        ("ieee8021ad.priority", 3),
        ("vlan.id", 254),
        ("vlan.priority", 3),
        ("ip.dsfield.dscp", 26),
        ("ip.dsfield.ecn", 3),
        ("ipv6.tclass.dscp", 26),
        ("ipv6.tclass.ecn", 3),
        ("ipv6.flow", 0x5_1AC0),
    ]
    .map(|(name, value)| (design.editor(name), value));
    let (id, profile) = (design.mender("ip.id"), design.profile.clone());
    let mut results = 0u16;
    on_sound(design, move |output| {
        if output.frame.link == LinkType::ETHERNET && !output.frame.frame().is_cut() {
            tag_and_pad(output);
            output.packet = Packet::walk_served(&output.frame.frame(), &profile);
        }
        for (edit, value) in &marks {
            edit(output, &|_| *value);
        }
        if output.is_result() {
            results = results.wrapping_add(1);
            id(output, &|_| results.into());
        }
    });
}

/// Adds a tag to an untagged frame, and replaces any trailer with zeros up to a whole word.
fn tag_and_pad(output: &mut Output<'_>) {
    const TAG: [u8; 4] = [0x81, 0x00, 0, 0];
    let packet = &output.packet;
    let (Some(outermost), [ethernet, second, rest @ ..]) =
        (packet.ip().or(packet.sinc()), packet.layers())
    else {
        return;
    };
    let bytes = &mut output.frame.bytes;
    bytes.truncate(outermost.end());
    // A parser goes only so deep, and one more header could hide the message from it.
    if !second.kind.is_vlan() && rest.len() < 8 {
        let ether_type = ethernet.payload() - 2;
        bytes.splice(ether_type..ether_type, TAG);
    }
    bytes.resize(bytes.len().max(LEAST_FRAME).next_multiple_of(4), 0);
    output.frame.wire_len = bytes.len() as u32;
}

pub(super) fn use_own_address(design: &mut Design) {
    let [ipv4, ipv6, port] = ["ip.src", "ipv6.src", "udp.srcport"].map(|name| design.editor(name));
    let sinc_port = design.profile.sinc.udp_port;
    design.on_results(move |output| {
        ipv4(output, &|_| OWN_IPV4.to_bits().into());
        ipv6(output, &|_| OWN_IPV6.to_bits());
        // Where only the source port marks the packet as SINC, it has to stay.
        let endpoints = output.packet.endpoints(&output.frame.bytes);
        if !output.header().loopback && endpoints.is_some_and(|ends| ends.dst_port == sinc_port) {
            port(output, &|_| OWN_PORT.into());
        }
        output.mend_checksums();
    });
}

/// `edit` may change what the IPv4 checksum covers, but must itself mend any other checksum.
fn on_sound(design: &mut Design, mut edit: impl FnMut(&mut Output<'_>) + 'static) {
    design.on_output(move |output| {
        let packet = &output.packet;
        let bytes = &output.frame.bytes;
        let is_damaged = match packet.sinc() {
            Some(_) => packet.is_damaged(bytes),
            None => packet.integrity(bytes).is_damaged(),
        };
        if packet.ip().or(packet.sinc()).is_some() && !is_damaged {
            edit(output);
            output.packet.mend_ip_checksum(&mut output.frame.bytes);
        }
    });
}
