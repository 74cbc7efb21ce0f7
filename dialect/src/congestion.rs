//! Moves the fields of C-tags and notifications.

use crate::notice::{Notice, Notices};
use crate::reshape::Changes;
use sinckit_wire::{Layer, LayerKind, Packet, Profile};

/// The options that fill a header: IPv4's end of list and no-operation, IPv6's Pad1 and PadN.
const ZERO: u8 = 0;
const ONE: u8 = 1;

pub(crate) fn translate(
    profiles: [&Profile; 2],
    packet: &Packet,
    old: &[u8],
    changes: &mut Changes<'_>,
    notices: &mut Notices,
) {
    let [from, to] = profiles.map(|profile| &profile.ccm);
    // The headers of a fragment itself are translated with the frame around it.
    let first = packet.transport.filter(|_| changes.is_fragment()).map_or(0, |(_, start)| start);
    for (index, layer) in packet.layers().iter().enumerate().filter(|(_, it)| it.start() >= first) {
        let (header, start) = (layer.header(old), layer.start());
        let moved = match layer.kind {
            LayerKind::CcmNotification if from.notification != to.notification => {
                let body = from.notification.convert(header, &to.notification);
                body.ok().map(|body| (start..layer.payload(), body))
            }
            LayerKind::CcmTag if from.tag != to.tag => {
                let len = from.tag.kind_code(header).and_then(|kind| from.tag.shape(kind));
                let body = from.tag.convert(header, &to.tag).ok().zip(len);
                body.and_then(|(body, (_, len))| match layer.detail {
                    0 => Some((start..start + len, body)),
                    _ if len == header.len() => option(&packet.layers()[..=index], old, body),
                    _ => None,
                })
            }
            _ => continue,
        };
        match moved {
            Some((range, with)) => changes.replace(index, range, with, notices),
            None => notices.add(Notice::Unfit(layer.kind)),
        }
    }
}

/// The option whose body is the last of `layers`, from its length to the end of the filling
/// behind it, with another body.
fn option(
    layers: &[Layer],
    old: &[u8],
    body: Vec<u8>,
) -> Option<(std::ops::Range<usize>, Vec<u8>)> {
    let (tag, around) = layers.split_last()?;
    let old_len = tag.payload() - tag.start();
    if body.len() == old_len {
        return Some((tag.start()..tag.payload(), body));
    }
    let host =
        around.iter().rfind(|it| matches!(it.kind, LayerKind::Ipv4 | LayerKind::Ipv6Extension))?;
    let (is_ipv4, behind) = (host.kind == LayerKind::Ipv4, old.get(tag.payload()..host.payload())?);
    let mut filled = 0;
    while filled < behind.len() {
        filled += match (is_ipv4, &behind[filled..]) {
            (true, rest @ [ZERO, ..]) => rest.len(),
            (true, [ONE, ..]) | (false, [ZERO, ..]) => 1,
            (false, [ONE, len, rest @ ..]) if usize::from(*len) <= rest.len() => {
                2 + usize::from(*len)
            }
            _ => break,
        };
    }
    let unit = if is_ipv4 { 4 } else { 8 };
    let filling = (old_len + filled).wrapping_sub(body.len()) % unit + filled / unit * unit;
    let length = (usize::from(old[tag.start() - 1]) + body.len()).checked_sub(old_len)?;
    let mut with = [&[u8::try_from(length).ok()?], &body[..]].concat();
    let end = with.len() + filling;
    if !is_ipv4 && filling > 1 {
        with.extend([ONE, u8::try_from(filling - 2).ok()?]);
    }
    let goes_on = is_ipv4 && (filled < behind.len() || behind.first() == Some(&ONE));
    with.resize(end, if goes_on { ONE } else { ZERO });
    Some((tag.start() - 1..tag.payload() + filled, with))
}
