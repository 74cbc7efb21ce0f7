//! What a node says of a packet's passage, in a stack or in a report.

use super::WORD;
use crate::field::row::{Place, Row};
use crate::header::int::Format;
use crate::header::int_hop;
use crate::{Bits, Nanos};

/// A value that is too large for its field becomes the largest that does not mean "not available".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    pub node: u32,
    pub ingress_port: u32,
    /// `None` for a packet that was dropped before it had one.
    pub egress_port: Option<u32>,
    pub ingress_time: Nanos,
    pub egress_time: Nanos,
    pub queue: u8,
    pub queue_occupancy: u64,
    pub buffer_occupancy: u64,
    pub utilisation: u32,
    pub drop_reason: u8,
    /// The instructions that the node cannot serve.
    pub lacks: u16,
}

impl Metadata {
    /// A hop's block. What is neither baseline nor available is all ones.
    pub(super) fn block(&self, format: Format, bitmap: u16, words: usize) -> Vec<u8> {
        let rows = match format {
            Format::Md | Format::Mx => int_hop::V2,
            Format::V1 => int_hop::V1,
            Format::V05 => int_hop::V05,
        };
        let mut block = vec![u8::MAX; WORD * words];
        self.write(rows, bitmap, &mut block);
        block
    }

    /// Writes the items of `bitmap` one behind the other.
    pub(super) fn write(&self, rows: &[Row], bitmap: u16, items: &mut [u8]) {
        let mut offset = 0;
        for row in rows {
            let Place::Item { mask, width } = row.place else { continue };
            if bitmap & mask != 0 {
                if let Some(value) = self.value(row, width).filter(|_| self.lacks & mask == 0) {
                    Bits::new(offset, width).set(items, value);
                }
                offset += width;
            }
        }
    }

    fn value(&self, row: &Row, width: u32) -> Option<u64> {
        let value = match row.name.rsplit('.').next()? {
            "node_id" => return Some(self.node.into()),
            "ingress_ts" => return Some(self.ingress_time as u64),
            "egress_ts" => return Some(self.egress_time as u64),
            "ingress_port" | "l2_ingress_port" => self.ingress_port.into(),
            "egress_port" | "l2_egress_port" => self.egress_port?.into(),
            "latency" => (self.egress_time - self.ingress_time).max(0) as u64,
            "queue_id" | "drop_queue_id" => self.queue.into(),
            "queue_occupancy" => self.queue_occupancy,
            "buffer_occupancy" => self.buffer_occupancy,
            "tx_utilization" => self.utilisation.into(),
            "drop_reason" => self.drop_reason.into(),
            "buffer_id" | "padding" => 0,
            _ => return None,
        };
        Some(value.min((1 << width) - 2))
    }
}
