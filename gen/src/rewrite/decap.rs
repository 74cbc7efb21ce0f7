//! Takes a packet out of its tunnel, mirror or report.

use super::Depth;
use super::work::{Effect, Outcome, Step, Work, ether_type_of, field, type_field};
use sinckit_wire::{Frame, Layer, LayerKind, LinkType, Packet};

/// Longer than any IP packet, so that no length field seems wrong.
const UNKNOWN_LENGTH: u32 = 1 << 17;

pub struct Decapsulate(pub Depth);

impl Step for Decapsulate {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        if self.0 == Depth::Report {
            return Ok(take_quote(work));
        }
        let mut effect = Effect::Missed;
        while let Some(inner) = inner_layer(&work.packet) {
            effect = effect.max(leave_tunnel(work, inner));
            if self.0 == Depth::Outermost {
                return Ok(effect);
            }
        }
        if work.piece.as_ref().and_then(inner_layer).is_some() {
            work.remark("the first fragment of a tunnel's packet, which stays in its tunnel");
        }
        Ok(effect)
    }
}

fn starts_packet(layer: &Layer) -> bool {
    layer.kind == LayerKind::Ethernet || layer.kind.is_ip()
}

/// How many layers are the link header and its tags.
fn link_layers(layers: &[Layer]) -> usize {
    let is_link = |(index, layer): &(usize, &Layer)| match layer.kind {
        LayerKind::Ethernet => *index == 0,
        kind => kind == LayerKind::Loopback || type_field(layer).is_some(),
    };
    layers.iter().enumerate().take_while(is_link).count()
}

/// The first header of what the outermost tunnel carries.
fn inner_layer(packet: &Packet) -> Option<usize> {
    let layers = packet.layers();
    let outer = link_layers(layers);
    let from = outer + usize::from(layers.get(outer)?.kind != LayerKind::Ethernet);
    (from..layers.len()).find(|&index| starts_packet(&layers[index]) && !layers[index].is_quoted())
}

fn leave_tunnel(work: &mut Work, inner: usize) -> Effect {
    let (packet, bytes) = (&work.packet, &work.frame.bytes);
    let (tunnel, inside) = packet.layers().split_at(inner);
    let first = inside[0];
    let is_damaged = packet.wrong_checksums(bytes).any(|layer| layer.start() < first.start());
    let is_truncated = tunnel.iter().any(|layer| layer.kind.protocol() == "erspan")
        && (work.slots(&field(&work.table, "erspan.truncated")).next())
            .is_some_and(|slot| slot.get(bytes) == 1);
    let copy = tunnel.iter().rfind(|layer| layer.kind == LayerKind::SincCopy);
    let is_header = |layer: &&Layer| matches!(layer.kind, LayerKind::SincCopy | LayerKind::Sinc);
    if let Some((copy, header)) = copy.zip(inside.iter().find(is_header)) {
        let (at, copy) =
            (header.start(), copy.header(bytes)[..header.header(bytes).len()].to_vec());
        work.write(at, &copy);
    }
    if is_damaged {
        work.remark("had a wrong checksum in a tunnel's header, which went with the tunnel");
    }
    keep_only(work, first, is_truncated);
    if is_truncated { Effect::Lossy } else { Effect::Changed }
}

fn take_quote(work: &mut Work) -> Effect {
    let mut quotes = (work.packet.layers().windows(2))
        .filter(|pair| !pair[0].is_quoted() && pair[1].is_quoted())
        .map(|pair| pair[1])
        .skip(work.quote);
    let Some(first) = quotes.next() else { return Effect::Missed };
    work.has_more_quotes = quotes.next().is_some();
    keep_only(work, first, true);
    Effect::Lossy
}

/// Makes the frame the packet that starts with `first`. An IP packet keeps the link header that
/// was outside. If its end `may_be_cut`, its own length field says how long it was.
fn keep_only(work: &mut Work, first: Layer, may_be_cut: bool) {
    let (layers, frame) = (work.packet.layers(), &mut work.frame);
    let mut link_len = 0;
    let kept_end = first.start() + first.bytes(&frame.bytes).len();
    if first.kind == LayerKind::Ethernet {
        frame.link = LinkType::ETHERNET;
    } else if let Some(last) = layers[..link_layers(layers)].last() {
        announce(last, &first, &mut frame.bytes);
        link_len = last.payload();
    } else if layers[0].kind != first.kind {
        frame.link = LinkType::RAW_IP;
    }
    frame.bytes.truncate(kept_end);
    frame.bytes.drain(link_len..first.start());
    frame.wire_len = (link_len + first.end() - first.start()) as u32;
    if may_be_cut {
        let unlimited = Frame { wire_len: UNKNOWN_LENGTH, ..frame.frame() };
        let walked = Packet::walk(&unlimited, &work.profile);
        let ends = walked.layers().iter().map(|layer| layer.end() as u32);
        let declared = ends.into_iter().find(|&end| end < UNKNOWN_LENGTH - 4);
        frame.wire_len = declared.unwrap_or(0).max(frame.bytes.len() as u32);
    }
    work.take_new_frame();
}

fn announce(link: &Layer, ip: &Layer, bytes: &mut [u8]) {
    const FAMILY_IPV4: u8 = 2;
    const FAMILY_IPV6: u8 = 24;
    let is_ipv4 = ip.kind == LayerKind::Ipv4;
    match type_field(link) {
        Some(field) => field.set(bytes, ether_type_of(ip).into()),
        // A loopback header has an address family, in either byte order.
        None if is_ipv4 != (link.detail == FAMILY_IPV4) => {
            let at = if bytes[0] == 0 { link.payload() - 1 } else { 0 };
            bytes[at] = if is_ipv4 { FAMILY_IPV4 } else { FAMILY_IPV6 };
        }
        None => {}
    }
}
