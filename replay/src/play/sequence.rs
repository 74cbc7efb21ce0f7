//! Makes each loop new work: a group's SeqNums go on where the loop before ended.

use sinckit_wire::sinc::{GROUP, HEADER_LEN, SEQ};
use sinckit_wire::{Frame, Layer, LayerKind, Packet, Profile};

/// The SeqNums of a group in the first pass, counted from the first so that they may wrap.
#[derive(Clone, Copy)]
struct Extent {
    first: u32,
    lowest: i32,
    highest: i32,
}

#[derive(Default)]
pub struct Sequences {
    groups: foldhash::HashMap<u32, Extent>,
    packet: Packet,
}

/// A frame's SINC header, and a tunnel's copy of it. What a report quotes is neither.
pub fn headers<'p>(packet: &'p Packet, len: usize) -> impl Iterator<Item = &'p Layer> + 'p {
    packet.layers().iter().filter(move |layer| {
        matches!(layer.kind, LayerKind::Sinc | LayerKind::SincCopy)
            && !layer.is_quoted()
            && layer.start() + HEADER_LEN <= layer.end().min(len)
    })
}

impl Sequences {
    /// The first pass is 0, and is only looked at.
    pub fn advance(&mut self, bytes: &mut [u8], pass: u64, profile: &Profile) {
        let Self { groups, packet } = self;
        packet.rewalk(&Frame::ethernet(0, bytes), profile);
        let Some(own) = headers(packet, bytes.len()).last() else { return };
        let header = &bytes[own.start()..];
        let (group, seq) = (GROUP.get(header) as u32, SEQ.get(header) as u32);
        let extent = groups.entry(group).or_insert(Extent { first: seq, lowest: 0, highest: 0 });
        if pass == 0 {
            let offset = seq.wrapping_sub(extent.first) as i32;
            (extent.lowest, extent.highest) =
                (extent.lowest.min(offset), extent.highest.max(offset));
            return;
        }
        let span = extent.highest.abs_diff(extent.lowest).saturating_add(1);
        let step = span.wrapping_mul(pass as u32);
        packet.edit(bytes, |bytes| {
            for layer in headers(packet, bytes.len()) {
                let header = &mut bytes[layer.start()..];
                SEQ.set(header, (SEQ.get(header) as u32).wrapping_add(step).into());
            }
        });
    }
}
