//! The changes that an INT node makes to a packet, and the reports that it sends.
//!
//! All of it concerns the outermost IP packet. Lengths and checksums follow each change as in
//! [`Packet::splice`], but for those behind the INT, which stay the sender's. Afterwards the
//! frame needs a new walk.

mod carried;
mod metadata;
mod removal;
mod report;
mod segment;

pub use carried::Carried;
pub use metadata::Metadata;
pub use report::Report;
pub use segment::Segment;

use crate::header::ip::{authentication, ipv4, ipv6};
use crate::header::{tcp::tcp, udp::udp};
use crate::{Bits, Layer, LayerKind, Packet, SpliceError, Within};
use std::ops::Range;

/// The instruction that asks for a checksum complement.
const COMPLEMENT: u16 = 0x0001;
const WORD: usize = 4;

/// A field, and the start of its header.
#[derive(Clone, Copy, Debug)]
struct Spot(usize, Bits);

impl Spot {
    fn get(self, bytes: &[u8]) -> u64 {
        self.1.get(&bytes[self.0..])
    }

    fn set(self, bytes: &mut [u8], value: impl Into<u64>) {
        self.1.set(&mut bytes[self.0..], value.into());
    }

    fn of_dscp(ip: &Layer) -> Self {
        Self(ip.start(), if ip.kind == LayerKind::Ipv4 { ipv4::DSCP } else { ipv6::DSCP })
    }

    /// What announces `layers[index]`, which is TCP or UDP.
    fn of_protocol(layers: &[Layer], index: usize) -> Option<Self> {
        layers[..index].iter().rev().find_map(|layer| {
            let bits = match layer.kind {
                LayerKind::Ipv4 => ipv4::PROTOCOL,
                LayerKind::Ipv6 => ipv6::NEXT_HEADER,
                LayerKind::Ipv6Extension | LayerKind::Authentication => authentication::NEXT_HEADER,
                _ => return None,
            };
            Some(Self(layer.start(), bits))
        })
    }

    fn of_checksum(layer: &Layer) -> Option<Self> {
        match layer.kind {
            LayerKind::Udp => Some(Self(layer.start(), udp::CHECKSUM)),
            LayerKind::Tcp => Some(Self(layer.start(), tcp::CHECKSUM)),
            _ => None,
        }
    }

    /// Puts this checksum back to `old`, and makes up for that in the word that ends at `end`,
    /// which was all ones.
    fn restore_by_complement(self, bytes: &mut [u8], old: u64, end: usize) {
        let new = self.get(bytes);
        if new != old {
            let (sum, carry) = (new as u16).overflowing_add(!(old as u16));
            let word = u32::from(sum + u16::from(carry));
            bytes[end - WORD..end].copy_from_slice(&word.to_be_bytes());
            self.set(bytes, old);
        }
    }
}

impl Packet {
    /// Its first `count` layers, so that no checksum behind them follows a change.
    fn front(&self, count: usize) -> Self {
        let layers = self.layers[..count].into();
        Self { layers, ip: self.ip, transport: self.transport, ..Self::default() }
    }

    /// A splice for INT, which TCP's header length does not count even before the options.
    fn splice_int(
        mut self,
        bytes: &mut Vec<u8>,
        within: Within,
        range: Range<usize>,
        with: &[u8],
        finish: impl FnOnce(&mut [u8]),
    ) -> Result<(), SpliceError> {
        let early =
            self.layers.iter().find(|layer| layer.kind == LayerKind::Tcp).and_then(|layer| {
                let spot = Spot(layer.start(), tcp::HEADER_WORDS);
                let (words, walked) = (spot.get(bytes), (layer.payload() - layer.start()) / WORD);
                (words != walked as u64).then_some((spot, words, walked as u64))
            });
        let Some((spot, words, walked)) = early else {
            return self.splice(bytes, within, range, with, finish);
        };
        self.edit(bytes, |bytes| spot.set(bytes, walked));
        let outcome = self.splice(bytes, within, range, with, finish);
        self.edit(bytes, |bytes| spot.set(bytes, words));
        outcome
    }
}
