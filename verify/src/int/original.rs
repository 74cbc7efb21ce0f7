//! The packet that its host sent, as it shows through any INT.

use super::checksums::{self, Sums};
use super::header::{Header, Signal, half_word};
use crate::fabric::Crossing;
use crate::finding::Mismatch;
use crate::placement::bits;
use sinckit_wire::{Layer, LayerKind, Profile};

const TCP_LEN: usize = 20;
const UDP: u8 = 17;

/// The first difference between two sightings of one packet, beside INT and routing.
pub(super) fn difference(sent: &Crossing, came: &Crossing) -> Option<Mismatch> {
    let (before, after) = (sent.flow?, came.flow?);
    if before.protocol != after.protocol {
        return Some(Mismatch::new("the IP protocol", before.protocol, after.protocol));
    }
    let (port, other) = (port(sent)?, port(came)?);
    if port != other {
        let is_saved = Header::all(came).any(|header| header.shim.npt() == Some(1));
        let field = match before.protocol {
            _ if is_saved => "p4int.shim.port",
            UDP => "udp.dstport",
            _ => "tcp.dstport",
        };
        return Some(Mismatch::new(field, port, other));
    }
    let (ends, bytes) = ([sent, came].map(end), [sent, came].map(Crossing::bytes));
    let lengths = [ends[0]? - sent.body.start, ends[1]? - came.body.start];
    if lengths[0] != lengths[1] {
        return Some(Mismatch::new("the payload's length", lengths[0], lengths[1]));
    }
    if tcp_header(sent).zip(tcp_header(came)).is_some_and(|(before, after)| before != after) {
        return Some(Mismatch::new("the TCP header", "the same", "different"));
    }
    // The identity vouches for the first bytes, of which a switch may change RoCE's marks.
    let skipped = if sent.layer(LayerKind::Bth).is_some() { 5 } else { 0 };
    let [first, second] = [(0, sent), (1, came)].map(|(side, crossing)| {
        let end = (crossing.body.start + lengths[0]).min(bytes[side].len());
        bytes[side].get(crossing.body.start + skipped..end).unwrap_or_default()
    });
    let shared = first.len().min(second.len());
    if first[..shared] == second[..shared] {
        return None;
    }
    let at = (0..shared).find(|&at| first[at] != second[at])?;
    let [expected, actual] = [first[at], second[at]].map(|byte| format!("{byte:#04x}"));
    Some(Mismatch::new(format_args!("byte {} of the payload", at + skipped), expected, actual))
}

fn port(crossing: &Crossing) -> Option<u16> {
    let rewritten = Header::all(crossing).filter(|header| header.shim.signal() != Signal::Dscp);
    let saved = rewritten.filter_map(|header| header.tail()).map(|tail| half_word(tail, 1)).last();
    saved.or(crossing.flow.map(|flow| flow.dst_port))
}

/// Damage to a sound packet whose own headers lie behind the INT: in a tunnel, or behind an added
/// UDP header. No checksum that INT bears on would show it.
pub(super) fn damage_behind(
    sent: &Crossing,
    came: &Crossing,
    profile: &Profile,
) -> Option<Mismatch> {
    let [old, new] = [transport(sent)?, transport(came)?];
    let is_covering = |crossing: &Crossing, own: &Layer| {
        Header::all(crossing).any(|header| header.shim.layer.start() > own.start())
    };
    if is_covering(sent, old) || is_covering(came, new) {
        return None;
    }
    let was_sound = || innermost_ip(sent).is_some_and(|ip| Sums::at(sent, ip, profile).is_sound());
    let ip = innermost_ip(came)?;
    if came.packet.ip() != Some(ip) {
        let damage = Sums::at(came, ip, profile).damage().filter(|_| was_sound())?;
        return Some(checksums::mismatch(damage));
    }
    // Behind an added header there is no summing it up, but what is stored has no cause to change.
    Header::all(came).next().filter(|_| was_sound())?;
    let (is_tcp, sides) = (new.kind == LayerKind::Tcp, [(old, sent), (new, came)]);
    let [before, after] = sides.map(|(layer, it)| checksums::stored(layer, it.bytes()));
    if before != after && (is_tcp || after != 0) {
        let [before, after] = [before, after].map(|sum| format!("{sum:#06x}"));
        return Some(Mismatch::new(
            if is_tcp { "tcp.checksum" } else { "udp.checksum" },
            before,
            after,
        ));
    }
    let [before, after] = sides.map(|(layer, it)| {
        (layer.kind == LayerKind::Udp).then(|| bits!("udp.length").get(layer.header(it.bytes())))
    });
    (before? != after?).then_some(Mismatch::new("udp.length", before?, after?))
}

fn innermost_ip(crossing: &Crossing) -> Option<&Layer> {
    crossing.own_layers().iter().rfind(|layer| layer.kind.is_ip())
}

/// Where the innermost IP packet ends.
fn end(crossing: &Crossing) -> Option<usize> {
    Some(innermost_ip(crossing)?.end().max(crossing.body.start))
}

/// The innermost TCP or UDP header.
pub(super) fn transport(crossing: &Crossing) -> Option<&Layer> {
    let innermost = crossing.own_layers().iter().rev().take_while(|layer| !layer.kind.is_ip());
    innermost.into_iter().find(|layer| super::header::is_transport(layer))
}

/// All of it behind the numbers, but for the checksum.
fn tcp_header(crossing: &Crossing) -> Option<[&[u8]; 3]> {
    let layer = transport(crossing).filter(|layer| layer.kind == LayerKind::Tcp)?;
    let header = layer.header(crossing.bytes());
    let options = match header.len() {
        // INT may lie before them.
        TCP_LEN => {
            let len = (4 * usize::from(header[12] >> 4)).saturating_sub(TCP_LEN);
            crossing.bytes().get(crossing.body.start.checked_sub(len)?..crossing.body.start)?
        }
        _ => &header[TCP_LEN..],
    };
    Some([&header[12..16], &header[18..TCP_LEN], options])
}
