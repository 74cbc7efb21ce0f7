//! Frames that reach the capture inside ERSPAN.

use foldhash::HashMap;
use sinckit_wire::{FieldTable, Frame, Packet, Profile};
use std::net::IpAddr;

/// Longer than any IP packet, so that no length field seems wrong.
const UNKNOWN_LENGTH: u32 = 1 << 17;
const MOST_SESSIONS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Mirrors {
    table: Option<FieldTable>,
    /// By file, sender and session: a port number of its own, and the next GRE sequence number.
    sessions: HashMap<(u32, IpAddr, u32), (u32, Option<u32>)>,
}

impl Mirrors {
    /// The mirrored frame, and how many before it the mirror lost.
    pub fn unwrap<'a>(
        &mut self,
        frame: &Frame<'a>,
        packet: &Packet,
        profile: &Profile,
    ) -> Option<(Frame<'a>, u32)> {
        let mut inner = packet.mirrored(frame)?;
        let table = self.table.get_or_insert_with(|| FieldTable::compile(profile));
        let read = |name| {
            let slot = table.locate(table.get(name).ok()?, 0, packet, frame.bytes)?;
            Some(slot.get(frame.bytes) as u32)
        };
        if read("erspan.truncated") == Some(1) {
            inner.wire_len = UNKNOWN_LENGTH;
        }
        if self.sessions.len() == MOST_SESSIONS {
            self.sessions.clear();
        }
        let session = (
            frame.origin.file,
            packet.endpoints(frame.bytes)?.src,
            read("erspan.spanid").unwrap_or(0),
        );
        let unused_port = u32::MAX - self.sessions.len() as u32;
        let (port, expected) = self.sessions.entry(session).or_insert((unused_port, None));
        let seq = read("gre.sequence_number");
        let lost = seq
            .zip(*expected)
            .map_or(0, |(seq, expected)| (seq.wrapping_sub(expected) as i32).max(0));
        (inner.port, *expected) = (*port, seq.map(|seq| seq.wrapping_add(1)));
        Some((inner, lost as u32))
    }
}
