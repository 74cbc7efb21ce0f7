//! The INT that a packet carries, and what a transit node does to it.

use super::{COMPLEMENT, Metadata, Spot, WORD};
use crate::header::int::{self, Format, md, v1, v05};
use crate::{Bits, IntVersion, Layer, LayerKind, NoteKind, Packet, SpliceError, Within};
use std::ops::Range;

/// An MD or MX header of any version, in any carrier.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Carried {
    pub instructions: u16,
    pub domain: u16,
    pub ds_instruction: u16,
    /// What each node pushes.
    pub hop_words: usize,
    /// How many more nodes may push.
    pub remaining: u8,
    /// Whether it is a copy, which the sink discards.
    pub is_copy: bool,
    /// Where the hops, or MX's source-inserted metadata, lie in the frame.
    pub stack: Range<usize>,
    format: Format,
    /// The indices of the shim and of all that it counts.
    pub(super) layers: Range<usize>,
    header: usize,
}

pub(super) fn is_shim(layer: &Layer) -> bool {
    (LayerKind::IntShim as u8..=LayerKind::IntShimGpeV1 as u8).contains(&(layer.kind as u8))
}

impl Packet {
    /// The layers up to a second IP header or a report.
    pub(super) fn own_layers(&self) -> &[Layer] {
        let first = self.ip.map_or(self.layers.len(), |ip| usize::from(ip) + 1);
        let is_other = |layer: &Layer| {
            layer.kind.is_ip() || layer.kind == LayerKind::Ethernet || layer.is_quoted()
        };
        let own = self.layers[first..].iter().take_while(|layer| !is_other(layer)).count();
        &self.layers[..first + own]
    }

    /// The shim at `index` and what it counts, if its length is possible and all of that is here.
    pub(super) fn int_at(&self, index: usize) -> Option<Range<usize>> {
        let is_part = |layer: &&Layer| layer.kind.is_int() && !is_shim(layer);
        let end = index + 1 + self.layers[index + 1..].iter().take_while(is_part).count();
        let is_unsound = self
            .notes
            .iter()
            .any(|note| note.kind == NoteKind::IntLength && (index..end).contains(&note.layer()));
        let is_cut = self.stop.is_some_and(|stop| stop.layer.is_int());
        (!is_unsound && !is_cut).then_some(index..end)
    }
}

impl Carried {
    /// `None` also where the lengths leave no telling where the INT ends.
    pub fn find(packet: &Packet, bytes: &[u8]) -> Option<Self> {
        let (index, format) =
            packet.own_layers().iter().enumerate().find_map(|(index, layer)| {
                Some(match layer.kind {
                    LayerKind::IntMd => (index, Format::Md),
                    LayerKind::IntMx => (index, Format::Mx),
                    LayerKind::IntV1 => (index, Format::V1),
                    LayerKind::IntV05 => (index, Format::V05),
                    _ => return None,
                })
            })?;
        let (layers, layer) = (packet.int_at(index - 1)?, &packet.layers[index]);
        let header = layer.header(bytes);
        let behind = &packet.layers[index..layers.end];
        let last = behind.iter().rfind(|layer| layer.kind != LayerKind::IntTail)?;
        let (hop_words, remaining) = match format {
            Format::Mx => (0, 0),
            Format::Md | Format::V1 => (md::HOP_ML.size(header), md::REMAINING.u8(header)),
            Format::V05 => (
                v05::COUNT.size(header),
                v05::MOST_HOPS.u8(header).saturating_sub(v05::TOTAL_HOPS.u8(header)),
            ),
        };
        let of_domain = |bits: Bits| if format.is_old() { 0 } else { bits.u16(header) };
        Some(Self {
            instructions: int::BITMAP.u16(header),
            domain: of_domain(md::DOMAIN),
            ds_instruction: of_domain(md::DS_INSTRUCTION),
            hop_words,
            remaining,
            is_copy: if format.is_old() { v1::C } else { md::D }.is_set(header),
            stack: layer.payload()..last.payload(),
            format,
            layers,
            header: layer.start(),
        })
    }

    pub fn version(&self) -> IntVersion {
        match self.format {
            Format::Md | Format::Mx => IntVersion::V2_1,
            Format::V1 => IntVersion::V1_0,
            Format::V05 => IntVersion::V0_5,
        }
    }

    pub fn is_mx(&self) -> bool {
        self.format == Format::Mx
    }

    /// The instructions that this version and mode leave without a meaning.
    pub fn reserved_instructions(&self) -> u16 {
        self.instructions & self.format.reserved_bits()
    }

    /// What a node pushes. `None` if the hop's length contradicts the instructions, or is 0.
    pub fn block(&self, metadata: &Metadata) -> Option<Vec<u8>> {
        let asked = self.format.words(self.instructions);
        let fits = self.hop_words == asked || self.hop_words > asked && self.ds_instruction != 0;
        (fits && self.hop_words > 0)
            .then(|| metadata.block(self.format, self.instructions, self.hop_words))
    }

    /// Puts `block` in place of the stack's first `replaced` bytes, and counts a hop. If the
    /// instructions ask for it and `by_complement` is set, the TCP or UDP checksum stays as it is.
    pub fn push(
        &self,
        packet: &Packet,
        bytes: &mut Vec<u8>,
        block: &[u8],
        replaced: usize,
        by_complement: bool,
    ) -> Result<(), SpliceError> {
        let has_complement = self.instructions & COMPLEMENT != 0 && self.format != Format::V05;
        let mut outer = packet.layers[..self.layers.start].iter().rev();
        let checksum = outer.find_map(Spot::of_checksum).map(|spot| (spot, spot.get(bytes)));
        let (count, step) = match self.format {
            Format::V05 => (Spot(self.header, v05::TOTAL_HOPS), 1),
            _ => (Spot(self.header, md::REMAINING), -1),
        };
        let (within, start) = (Within::Header(self.layers.start), self.stack.start);
        let range = start..start + replaced;
        packet.front(self.layers.end).splice_int(bytes, within, range, block, |bytes| {
            count.set(bytes, count.get(bytes).wrapping_add_signed(step));
        })?;
        if let Some((spot, old)) = checksum
            && has_complement
            && by_complement
            && block.len() >= WORD
        {
            spot.restore_by_complement(bytes, old, start + block.len());
        }
        Ok(())
    }

    /// Sets E.
    pub fn mark_hops_exceeded(&self, packet: &Packet, bytes: &mut [u8]) {
        self.mark(packet, bytes, if self.format.is_old() { v1::E } else { md::E });
    }

    /// Sets M, which version 0.5 lacks.
    pub fn mark_mtu_exceeded(&self, packet: &Packet, bytes: &mut [u8]) {
        if self.format != Format::V05 {
            self.mark(packet, bytes, if self.format.is_old() { v1::M } else { md::M });
        }
    }

    fn mark(&self, packet: &Packet, bytes: &mut [u8], flag: Bits) {
        packet.front(self.layers.end).edit(bytes, |bytes| Spot(self.header, flag).set(bytes, 1u8));
    }
}
