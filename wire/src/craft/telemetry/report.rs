//! A Telemetry Report 2.0 about one packet.

use super::super::inner::header;
use super::{Metadata, WORD};
use crate::header::int::Format;
use crate::header::report::{TO_THE_END, group, individual, metadata};
use crate::header::report_walk::{FIRST_IN_TYPE, QUOTED};
use crate::header::{ethernet, ip::ipv6, udp::udp};
use crate::{Layer, LayerKind, Packet};

/// The instructions that a report can answer, and its own bit for a drop.
const BASELINE: u16 = 0x7F80;
const DROP: u16 = 0x0001;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The part of the node that counts `sequence`.
    pub hw_id: u8,
    pub sequence: u32,
    pub metadata: Metadata,
    /// What the main contents give of `metadata`. With `None`, and no drop, there are none.
    pub instructions: Option<u16>,
    pub domain: u16,
    pub is_drop: bool,
    pub is_congested: bool,
    pub is_tracked: bool,
    pub is_intermediate: bool,
    /// Whether the quote starts at the packet's Ethernet header, and not at its IP header.
    pub quotes_link: bool,
    /// How many bytes are quoted beside the INT, and at least every header.
    pub quote: usize,
    /// The quote ends early, but not within the headers, to keep the IP packet this short.
    pub mtu: usize,
}

impl Report {
    /// The UDP payload. `None` for a packet without IP.
    pub fn payload(&self, packet: &Packet, bytes: &[u8]) -> Option<Vec<u8>> {
        let ip = packet.ip()?;
        let fields = [
            (group::VERSION, 2),
            (group::HW_ID, self.hw_id.into()),
            (group::SEQ, self.sequence.into()),
        ];
        let mut payload = header(group::LEN + individual::LEN, &fields);
        group::NODE.set(&mut payload, self.metadata.node.into());
        let has_main = self.instructions.is_some() || self.is_drop;
        let bits = self.instructions.unwrap_or(0) & BASELINE & !self.metadata.lacks;
        let bits = bits | if self.is_drop { DROP } else { 0 };
        let words = Format::Md.words(bits);
        if has_main {
            let fields = [(metadata::BITS, bits.into()), (metadata::DOMAIN, self.domain.into())];
            let mut items = vec![u8::MAX; WORD * words];
            Metadata { lacks: 0, ..self.metadata }.write(metadata::ROWS, bits, &mut items);
            payload.extend(header(metadata::LEN, &fields));
            payload.extend(items);
        }
        let (start, first) = match (packet.layers[0].kind, ip.kind) {
            (LayerKind::Ethernet, _) if self.quotes_link => (0, ethernet::BRIDGED),
            (_, LayerKind::Ipv4) => (ip.start(), ethernet::IPV4),
            _ => (ip.start(), ethernet::IPV6),
        };
        let room = self.mtu.saturating_sub(ipv6::LEN + udp::LEN + payload.len() + WORD);
        let end = self.quote_end(packet, start, room).min(ip.end());
        // Zeros may follow a whole packet, but must not pass for more of one that was cut.
        let end = if end <= bytes.len() { end } else { bytes.len() - (bytes.len() - start) % WORD };
        payload.extend(&bytes[start..end]);
        payload.resize(payload.len().next_multiple_of(WORD), 0);
        let length = (payload.len() - group::LEN - individual::LEN) / WORD;
        let in_type = FIRST_IN_TYPE + QUOTED.iter().position(|&known| known == first)?;
        for (bits, value) in [
            (individual::REP_TYPE, has_main.into()),
            (individual::IN_TYPE, in_type as u64),
            (individual::LENGTH, length.min(TO_THE_END) as u64),
            (individual::MD_LENGTH, words as u64),
            (individual::D, self.is_drop.into()),
            (individual::Q, self.is_congested.into()),
            (individual::F, self.is_tracked.into()),
            (individual::I, self.is_intermediate.into()),
        ] {
            bits.set(&mut payload[group::LEN..], value);
        }
        Some(payload)
    }

    /// At a whole word from `start`, and within no header.
    fn quote_end(&self, packet: &Packet, start: usize, room: usize) -> usize {
        let of_int = packet.layers.iter().filter(|layer| layer.kind.is_int());
        let int_len: usize = of_int.map(|layer| layer.payload() - layer.start()).sum();
        let (trailers, headers): (Vec<&Layer>, Vec<_>) =
            packet.layers.iter().partition(|layer| layer.kind == LayerKind::Icrc);
        let least = headers.iter().map(|layer| layer.payload()).max().unwrap_or(start);
        let end = least.max(start + (self.quote + int_len).min(room));
        let end = start + (end - start).next_multiple_of(WORD);
        let is_split = trailers.iter().any(|icrc| (icrc.start()..icrc.payload()).contains(&end));
        if is_split { end + WORD } else { end }
    }
}
