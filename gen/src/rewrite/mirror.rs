//! The frames that an ERSPAN session lost, by its sequence numbers.

use super::work::field;
use sinckit_wire::{Field, FieldTable, Frame, Packet, Profile};
use std::collections::HashMap;
use std::net::IpAddr;

const MOST_SESSIONS: usize = 4096;

pub struct Sessions {
    table: FieldTable,
    id_and_seq: [Field; 2],
    /// By sender and session ID.
    latest: HashMap<(IpAddr, u32), u32>,
}

impl Sessions {
    pub fn new(table: &FieldTable) -> Self {
        let id_and_seq = ["erspan.spanid", "gre.sequence_number"].map(|name| field(table, name));
        Self { table: table.clone(), id_and_seq, latest: HashMap::new() }
    }

    pub fn gap(&mut self, frame: &Frame<'_>, profile: &Profile) -> u64 {
        let packet = Packet::walk(frame, profile);
        let Some(ends) = packet.mirrored(frame).and(packet.endpoints(frame.bytes)) else {
            return 0;
        };
        let [Some(id), Some(seq)] = self.id_and_seq.each_ref().map(|field| {
            self.table
                .locate(field, 0, &packet, frame.bytes)
                .map(|slot| slot.get(frame.bytes) as u32)
        }) else {
            return 0;
        };
        if self.latest.len() == MOST_SESSIONS {
            self.latest.clear();
        }
        let before = self.latest.insert((ends.src, id), seq);
        before.map_or(0, |before| (seq.wrapping_sub(before) as i32).max(1) as u64 - 1)
    }
}
