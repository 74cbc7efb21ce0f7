//! Moves the fields of C-tags and notifications.

use crate::flow;
use crate::notice::{Notice, Notices};
use crate::reshape::Changes;
use sinckit_wire::{Layer, LayerKind, Packet, Profile};
use std::ops::Range;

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
            LayerKind::CcmNotification => {
                notification(header, profiles, notices).map(|body| (start..layer.payload(), body))
            }
            LayerKind::CcmTag if from.tag != to.tag => {
                let len = from.tag.kind_code(header).and_then(|kind| from.tag.shape(kind));
                let body = from.tag.convert(header, &to.tag).ok().zip(len);
                body.and_then(|(body, (_, len))| match layer.detail {
                    0 => Some((start..start + len, body)),
                    _ if len == header.len() => {
                        option(&packet.layers()[..=index], old, body, notices)
                    }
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

fn notification(body: &[u8], profiles: [&Profile; 2], notices: &mut Notices) -> Option<Vec<u8>> {
    let [from, to] = profiles.map(|profile| &profile.ccm.notification);
    let mut body = body.to_vec();
    if let Some(old) = from.read(&body) {
        let (new, is_same) = flow::translate(old, profiles);
        notices.add_if(!is_same, Notice::OtherFlow);
        // Only the bits that differ are flipped, so the reserved ones stay.
        let flips = from.write(&old).ok()?.into_iter().zip(from.write(&new).ok()?);
        body.iter_mut().zip(flips).for_each(|(byte, (old, new))| *byte ^= old ^ new);
    }
    if from == to { Some(body) } else { from.convert(&body, to).ok() }
}

/// The option whose body is the last of `layers`, from its length to the end of the filling
/// behind it, with another body.
fn option(
    layers: &[Layer],
    old: &[u8],
    body: Vec<u8>,
    notices: &mut Notices,
) -> Option<(Range<usize>, Vec<u8>)> {
    let (tag, around) = layers.split_last()?;
    let old_len = tag.payload() - tag.start();
    if body.len() == old_len {
        return Some((tag.start()..tag.payload(), body));
    }
    let host =
        around.iter().rfind(|it| matches!(it.kind, LayerKind::Ipv4 | LayerKind::Ipv6Extension))?;
    let (is_ipv4, behind) = (host.kind == LayerKind::Ipv4, old.get(tag.payload()..host.payload())?);
    let filled = filling_len(behind, is_ipv4);
    let filling = |len: usize| {
        let mut bytes = vec![if is_ipv4 && filled < behind.len() { ONE } else { ZERO }; len];
        if !is_ipv4 && len > 1 {
            bytes[..2].copy_from_slice(&[ONE, u8::try_from(len - 2).ok()?]);
        }
        Some(bytes)
    };
    notices.add_if(filling(filled)? != behind[..filled], Notice::Filling);
    let unit = if is_ipv4 { 4 } else { 8 };
    let filling =
        filling((old_len + filled).wrapping_sub(body.len()) % unit + filled / unit * unit)?;
    // Only IPv4 counts the option's type and length. A wrong length has no place to move to.
    let [declared, length] = [old_len, body.len()].map(|len| len + if is_ipv4 { 2 } else { 0 });
    if usize::from(old[tag.start() - 1]) != declared {
        return None;
    }
    let with = [&[u8::try_from(length).ok()?], &body[..], &filling].concat();
    Some((tag.start() - 1..tag.payload() + filled, with))
}

/// How many bytes at the start of some options only fill the header.
fn filling_len(options: &[u8], is_ipv4: bool) -> usize {
    let mut filled = 0;
    loop {
        filled += match (is_ipv4, &options[filled..]) {
            (true, rest @ [ZERO, ..]) => rest.len(),
            (true, [ONE, ..]) | (false, [ZERO, ..]) => 1,
            (false, [ONE, len, rest @ ..]) if usize::from(*len) <= rest.len() => {
                2 + usize::from(*len)
            }
            _ => return filled,
        };
    }
}
