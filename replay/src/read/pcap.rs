//! The classic format: one header, then records.

use super::input::{Input, LONGEST_RECORD, Order};
use super::{Problem, Record};
use crate::format::{LONGEST_FRAME, pcap::*};
use sinckit_wire::units::{MICROSECOND, SECOND};
use sinckit_wire::{LinkType, Nanos};

const FILE_HEADER: usize = 24;

/// Each magic number, with its tick and the length of its record header.
pub const VARIANTS: [(u32, Nanos, usize); 3] = [
    (MAGIC_MICROSECONDS, MICROSECOND, 16),
    (MAGIC_NANOSECONDS, 1, 16),
    (MAGIC_MODIFIED, MICROSECOND, 24),
];

pub struct Pcap {
    order: Order,
    pub tick: Nanos,
    record_header: usize,
    link: LinkType,
    fcs: u8,
    longest_frame: usize,
}

impl Pcap {
    /// `None` if the input is not a pcap.
    pub fn start(input: &mut Input) -> Result<Option<Self>, Problem> {
        let start = input.peek(4)?;
        let variant = VARIANTS.into_iter().find_map(|(magic, tick, record_header)| {
            Some((Order::of_magic(start, magic)?, tick, record_header))
        });
        let Some((order, tick, record_header)) = variant else { return Ok(None) };
        let header = input.peek(FILE_HEADER)?;
        let (major, minor) = (order.u16(header, 4), order.u16(header, 6));
        if major != MAJOR_VERSION {
            return Err(Problem::corrupt(format_args!("pcap version {major}.{minor} is unknown")));
        }
        // Some writers exceed their own snap length, so it can only raise the limit.
        let longest_frame = (order.u32(header, 16) as usize).clamp(LONGEST_FRAME, LONGEST_RECORD);
        let link_word = order.u32(header, 20);
        let link = LinkType(link_word as u16);
        let fcs = if link_word & HAS_FCS_LENGTH == 0 { 0 } else { 2 * (link_word >> 28) as u8 };
        input.take(FILE_HEADER);
        Ok(Some(Self { order, tick, record_header, link, fcs, longest_frame }))
    }

    /// Whether `bytes` start with a whole record.
    pub fn holds_frame(&self, bytes: &[u8]) -> bool {
        let room = bytes.len().checked_sub(self.record_header);
        room.is_some_and(|room| self.order.u32(bytes, 8) as usize <= room)
    }

    #[inline]
    pub fn next(&self, input: &mut Input, record: &mut Record) -> Result<(), Problem> {
        let header = input.peek(self.record_header)?;
        let [seconds, ticks, captured, wire_len] =
            [0, 4, 8, 12].map(|at| self.order.u32(header, at));
        let (length, longest) = (captured as usize, self.longest_frame);
        if length > longest {
            return Err(Problem::corrupt(format_args!(
                "a record claims {length} bytes, and the most is {longest}"
            )));
        }
        input.peek(self.record_header + length)?;
        let start = input.take(self.record_header + length) + self.record_header;
        record.place = start..start + length;
        record.wire_len = wire_len.max(captured);
        (record.link, record.fcs) = (self.link, self.fcs);
        record.time = Nanos::from(seconds) * SECOND + Nanos::from(ticks) * self.tick;
        Ok(())
    }
}
