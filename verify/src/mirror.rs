//! Frames that reach the capture inside ERSPAN.

use crate::placement::bits;
use foldhash::HashMap;
use sinckit_wire::{Direction, Frame, LayerKind, Packet};
use std::net::IpAddr;

/// Longer than any IP packet, so that no length field seems wrong.
const UNKNOWN_LENGTH: u32 = 1 << 17;
const HAS_SEQUENCE: u64 = 0x1000;
const MOST_SESSIONS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Mirrors {
    /// By capture, sender and session ID, with a port number of its own.
    sessions: HashMap<(u32, IpAddr, u32), (u32, Sequence)>,
}

#[derive(Debug)]
pub(crate) struct Mirrored<'a> {
    /// Its port stands for the session, and its direction is the one in an ERSPAN III header.
    pub frame: Frame<'a>,
    pub session: u32,
    /// How many more frames the session lacks now; -1 for one that had been given up.
    pub lost: i32,
}

/// A session's GRE sequence numbers.
#[derive(Debug, Default)]
struct Sequence {
    highest: Option<u32>,
    /// Bit n says that the number n below it has not come.
    holes: u64,
}

impl Mirrors {
    /// Each `capture` has sessions of its own. `packet` is the walk through every tunnel.
    #[inline]
    pub fn open<'a>(
        &mut self,
        frame: &Frame<'a>,
        capture: u32,
        packet: &Packet,
    ) -> Option<Mirrored<'a>> {
        self.follow(packet.mirrored(frame)?, frame, capture, packet)
    }

    fn follow<'a>(
        &mut self,
        mut inner: Frame<'a>,
        frame: &Frame<'_>,
        capture: u32,
        packet: &Packet,
    ) -> Option<Mirrored<'a>> {
        let header = |kind| {
            let outer = packet
                .layers()
                .iter()
                .take_while(|layer| layer.end() - layer.start() > inner.wire_len as usize);
            outer.filter(|layer| layer.kind == kind).last().map(|layer| layer.header(frame.bytes))
        };
        let (gre, third) = (header(LayerKind::Gre), header(LayerKind::ErspanV3));
        let erspan = third.or(header(LayerKind::ErspanV2));
        if erspan.is_some_and(|erspan| bits!("erspan.truncated").get(erspan) == 1) {
            inner.wire_len = UNKNOWN_LENGTH;
        }
        inner.direction = third.map_or(Direction::Unknown, |third| {
            [Direction::In, Direction::Out][bits!("erspan.direction").get(third) as usize]
        });
        let session = erspan.map_or(0, |erspan| bits!("erspan.spanid").get(erspan) as u32);
        // It is the last word of the header.
        let gre = gre.filter(|gre| bits!("gre.flags_and_version").get(gre) & HAS_SEQUENCE != 0);
        let seq = gre.and_then(<[u8]>::last_chunk).map(|&word| u32::from_be_bytes(word));

        if self.sessions.len() == MOST_SESSIONS {
            self.sessions.clear();
        }
        let key = (capture, packet.endpoints(frame.bytes)?.src, session);
        let unused_port = u32::MAX - self.sessions.len() as u32;
        let (port, sequence) =
            self.sessions.entry(key).or_insert((unused_port, Sequence::default()));
        inner.port = *port;
        Some(Mirrored { frame: inner, session, lost: seq.map_or(0, |seq| sequence.note(seq)) })
    }
}

impl Sequence {
    /// Gives the change in how many numbers are missing.
    fn note(&mut self, seq: u32) -> i32 {
        let Some(ahead) = self.highest.map(|highest| seq.wrapping_sub(highest) as i32) else {
            self.highest = Some(seq);
            return 0;
        };
        match ahead {
            1.. => {
                let skipped = 1u64.unbounded_shl(ahead as u32).wrapping_sub(2);
                (self.highest, self.holes) =
                    (Some(seq), self.holes.unbounded_shl(ahead as u32) | skipped);
                ahead - 1
            }
            -63..=0 => {
                let was_missing = self.holes >> -ahead & 1;
                self.holes &= !(1 << -ahead);
                -(was_missing as i32)
            }
            // The session started again, and missed at least something meanwhile.
            _ => {
                (self.highest, self.holes) = (Some(seq), 0);
                1
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_that_never_come_are_missing() {
        let missing = |numbers: &[u32]| {
            let mut sequence = Sequence::default();
            numbers.iter().map(|&seq| sequence.note(seq)).sum::<i32>()
        };
        assert_eq!(missing(&[u32::MAX - 1, u32::MAX, 0, 1]), 0);
        assert_eq!(missing(&[0, 0, 0]), 0, "a device that never counts");
        assert_eq!(missing(&[5, 8, 6, 6, 7, 4, 9]), 0, "reordered and doubled");
        assert_eq!(missing(&[5, 8, 6, 9]), 1);
        assert_eq!(missing(&[1, 1001, 1000]), 998);
        assert_eq!(missing(&[900, 0, 1]), 1, "a restart");
    }
}
