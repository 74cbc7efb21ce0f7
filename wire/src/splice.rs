//! Inserts and removes bytes at any depth, so that the lengths and checksums around them follow.

use crate::header::ip::{ipv4, ipv6};
use crate::header::{ethernet, geneve, int_shim, nsh, roce::bth, sinc::prefix, tcp::tcp, udp::udp};
use crate::{Bits, Carrier, Checksum, ChecksumState, Layer, LayerKind, Packet, sinc};
use smallvec::SmallVec;
use std::ops::Range;

/// Whose bytes a splice changes: those of one of [`Packet::layers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Within {
    /// Its header or its options, so that the header's own length follows too.
    Header(usize),
    Payload(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpliceError {
    #[error("the capture did not keep the bytes that would change")]
    NotCaptured,
    #[error("the length in the {0} cannot hold the new size")]
    Length(LayerKind),
    #[error("the bytes lie in a telemetry report")]
    InReport,
    #[error("the frame has no whole SINC header")]
    NoMessage,
}

/// The start of a layer, a field in it, and its value.
type Length = (usize, Bits, u64);

/// A length field, and the bytes that it counts.
struct Counter {
    bits: Bits,
    /// In bytes.
    unit: usize,
    counted: Range<usize>,
    is_of_header: bool,
}

impl Packet {
    /// Replaces `range` by `with`, then calls `finish` on the new bytes for whatever must announce
    /// the change. Each length around the range changes by as much as the frame, so a wrong one
    /// stays wrong; the checksums follow as in [`Self::edit`]. After an error nothing has changed.
    ///
    /// The layers move with their bytes, and those that started in `range` go. Headers among the
    /// new bytes need a new walk. A frame that was cut needs the same change to its `wire_len`.
    pub fn splice(
        &mut self,
        bytes: &mut Vec<u8>,
        within: Within,
        range: Range<usize>,
        with: &[u8],
        finish: impl FnOnce(&mut [u8]),
    ) -> Result<(), SpliceError> {
        self.splice_then(bytes, within, range, with, |_, bytes| finish(bytes))
    }

    /// Makes the SINC message `len` bytes long, cutting it or adding zeros at its end, in any
    /// carrier and tunnel. It is a [`Self::splice`] that sees to RoCEv2's pad bytes too.
    pub fn splice_message(&mut self, bytes: &mut Vec<u8>, len: usize) -> Result<(), SpliceError> {
        let index = usize::from(self.sinc.ok_or(SpliceError::NoMessage)?);
        let message = self.layers[index];
        let (old_end, new_end) = (message.end(), message.start() + len);
        if old_end == new_end {
            return Ok(());
        }
        let transport = (self.carrier() == Some(Carrier::Rocev2)).then(|| self.layers[index - 1]);
        let (old_pad, new_pad) = transport.map_or((0, 0), |transport| {
            let room = transport.end().saturating_sub(old_end + 4);
            (bth::PAD.size(transport.header(bytes)).min(room), len.wrapping_neg() % 4)
        });
        let kept = old_end.min(new_end);
        let zeros: SmallVec<[u8; 256]> = smallvec::smallvec![0; new_end + new_pad - kept];
        let range = kept..old_end + old_pad;
        self.splice_then(bytes, Within::Payload(index), range, &zeros, |packet, bytes| {
            let message = &mut packet.layers[index];
            message.end = new_end as u32;
            message.payload = message.end.min(message.start + sinc::HEADER_LEN as u32);
            if let Some(transport) = transport {
                bth::PAD.set(&mut bytes[transport.start()..], new_pad as u64);
            }
        })
    }

    fn splice_then(
        &mut self,
        bytes: &mut Vec<u8>,
        within: Within,
        range: Range<usize>,
        with: &[u8],
        finish: impl FnOnce(&mut Self, &mut [u8]),
    ) -> Result<(), SpliceError> {
        let (Within::Header(owner) | Within::Payload(owner)) = within;
        if range.end > bytes.len() {
            return Err(SpliceError::NotCaptured);
        }
        let growth = with.len() as isize - range.len() as isize;
        let lengths = self.new_lengths(bytes, within, &range, growth)?;
        let behind = &self.layers[owner + 1..];
        let first_gone = owner + 1 + behind.partition_point(|layer| layer.start() < range.start);
        let gone =
            first_gone..owner + 1 + behind.partition_point(|layer| layer.start() < range.end);
        let mut checksums: SmallVec<[Checksum; 6]> = self.checksums(bytes).collect();
        checksums.retain(|checksum| {
            let field = checksum.bytes();
            if let ChecksumState::Partial(rest) = &mut checksum.state
                && growth % 2 != 0
                && field.end <= range.start
            {
                // The bytes that are not here move from the high halves of words to the low.
                *rest = rest.swap_bytes();
            }
            let is_replaced = range.start < field.end && field.start < range.end;
            moved_index(checksum.layer, &gone).filter(|_| !is_replaced).is_some_and(|layer| {
                checksum.layer = layer;
                true
            })
        });

        lengths.into_iter().for_each(|(start, bits, value)| bits.set(&mut bytes[start..], value));
        bytes.splice(range.clone(), with.iter().copied());
        self.move_layers(within, &range, growth, &gone);
        finish(self, bytes);
        checksums.iter().rev().for_each(|checksum| self.follow(checksum, bytes));
        Ok(())
    }

    /// Each length field around the range, as it is to be.
    fn new_lengths(
        &self,
        bytes: &[u8],
        within: Within,
        range: &Range<usize>,
        growth: isize,
    ) -> Result<SmallVec<[Length; 8]>, SpliceError> {
        let (Within::Header(owner) | Within::Payload(owner)) = within;
        let mut lengths = SmallVec::new();
        for (index, layer) in self.layers[..=owner].iter().enumerate() {
            if layer.kind.is_report() && growth != 0 {
                return Err(SpliceError::InReport);
            }
            for counter in counters(layer, layer.header(bytes)) {
                let is_around = match index == owner {
                    true if counter.is_of_header => within == Within::Header(owner),
                    true => counter.counted.start <= range.start,
                    false => counter.counted.contains(&self.layers[owner].start()),
                };
                if !is_around && (index == owner || counter.is_of_header) {
                    continue;
                }
                let value = counter.bits.get(layer.header(bytes));
                let value = value.checked_add_signed((growth / counter.unit as isize) as i64);
                match value.filter(|value| value >> counter.bits.width == 0) {
                    Some(value) if growth % counter.unit as isize == 0 => {
                        lengths.push((layer.start(), counter.bits, value));
                    }
                    _ => return Err(SpliceError::Length(layer.kind)),
                }
            }
        }
        Ok(lengths)
    }

    fn move_layers(
        &mut self,
        within: Within,
        range: &Range<usize>,
        growth: isize,
        gone: &Range<usize>,
    ) {
        let (Within::Header(owner) | Within::Payload(owner)) = within;
        let owner_start = self.layers[owner].start();
        let moved = |offset: u32| offset.saturating_add_signed(growth as i32);
        for (index, layer) in self.layers.iter_mut().enumerate() {
            if index >= gone.end {
                (layer.start, layer.payload) = (moved(layer.start), moved(layer.payload));
                layer.end = moved(layer.end);
                layer.quote_end = if layer.is_quoted() { moved(layer.quote_end) } else { u32::MAX };
            } else if index <= owner && (index == owner || owner_start < layer.end()) {
                let is_in_header = match index == owner {
                    true => within == Within::Header(owner) && range.end <= layer.payload(),
                    false => owner_start < layer.payload(),
                };
                layer.payload = if is_in_header { moved(layer.payload) } else { layer.payload };
                layer.end = moved(layer.end);
            }
        }
        self.layers.drain(gone.clone());
        for index in [&mut self.ip, &mut self.udp, &mut self.sinc] {
            *index = index.and_then(|index| Some(moved_index(index.into(), gone)? as u16));
        }
        self.notes.retain(|note| {
            moved_index(note.layer(), gone).map(|layer| note.layer = layer as u16).is_some()
        });
        let outermost = self.ip.map(usize::from);
        self.transport = outermost.and(self.transport).map(|(protocol, start)| {
            let is_behind =
                range.end < start || range.end == start && within != Within::Payload(owner);
            (protocol, if is_behind { start.saturating_add_signed(growth) } else { start })
        });
    }
}

/// A layer's index once those of `gone` are.
fn moved_index(index: usize, gone: &Range<usize>) -> Option<usize> {
    (!gone.contains(&index)).then(|| if index < gone.start { index } else { index - gone.len() })
}

fn counters(layer: &Layer, header: &[u8]) -> impl Iterator<Item = Counter> {
    let (start, payload) = (layer.start(), layer.payload());
    let of_all = |bits: Bits, from: usize| {
        Some(Counter { bits, unit: 1, counted: from..layer.end(), is_of_header: false })
    };
    let of_header = |bits: Bits, unit: usize, uncounted: usize| {
        let counted = start..start + uncounted + unit * bits.size(header);
        Some(Counter { bits, unit, counted, is_of_header: true })
    };
    // Segmentation offload leaves a length of zero, and the size to the frame.
    let unless_zero = |bits: Bits, from: usize| {
        of_all(bits, from).filter(|_| bits.is_set(header) || layer.end() == payload)
    };
    let if_802_3 = |bits: Bits| of_all(bits, payload).filter(|_| bits.get(header) <= 1500);
    let (first, second) = match layer.kind {
        LayerKind::Ethernet => (if_802_3(ethernet::frame::TYPE), None),
        LayerKind::Vlan => (if_802_3(ethernet::vlan::TYPE), None),
        LayerKind::Ipv4 => {
            (unless_zero(ipv4::TOTAL_LEN, start), of_header(ipv4::HEADER_WORDS, 4, 0))
        }
        LayerKind::Ipv6 => (unless_zero(ipv6::PAYLOAD_LEN, payload), None),
        LayerKind::Ipv6Extension if !layer.is_fragment_header() => {
            (of_header(Bits::new(8, 8), 8, 8), None)
        }
        LayerKind::Udp => (unless_zero(udp::LENGTH, start), None),
        LayerKind::Tcp => (of_header(tcp::HEADER_WORDS, 4, 0), None),
        LayerKind::SincLength => (of_all(prefix::LENGTH, payload), None),
        LayerKind::Geneve => (of_header(geneve::base::OPTION_WORDS, 4, geneve::base::LEN), None),
        LayerKind::GeneveOption => (of_header(geneve::option::WORDS, 4, geneve::option::LEN), None),
        LayerKind::Nsh => (of_header(nsh::base::WORDS, 4, 0), None),
        LayerKind::IntShim | LayerKind::IntShimGre | LayerKind::IntShimGpe => {
            (of_header(int_shim::transport::LENGTH, 4, int_shim::SHIM_LEN), None)
        }
        LayerKind::IntShimV1 | LayerKind::IntShimGpeV1 => {
            (of_header(int_shim::transport_v1::LENGTH, 4, 0), None)
        }
        _ => (None, None),
    };
    first.into_iter().chain(second)
}
