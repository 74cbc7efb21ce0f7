//! The block format: sections, their interfaces, and packets on those.

use super::block::{Block, HEAD};
use super::input::{Input, Order};
use super::interface::Interface;
use super::{Drops, Problem, Record, Step};
use crate::format::pcapng::*;
use crate::marks::{Claims, Tally};
use sinckit_wire::{Direction, Frame, Nanos, Port};

/// Bounds the memory that one section can claim.
pub const MOST_INTERFACES: usize = 1 << 16;

pub struct Pcapng {
    order: Order,
    /// Those of the current section.
    interfaces: Vec<Interface>,
    next_port: Port,
}

impl Pcapng {
    pub fn new() -> Self {
        Self { order: Order::Little, interfaces: Vec::new(), next_port: 0 }
    }

    /// Whether `bytes` start with a whole packet block.
    pub fn holds_frame(&self, bytes: &[u8]) -> bool {
        bytes.len() >= HEAD
            && self.order.u32(bytes, 0) == ENHANCED_PACKET
            && self.order.u32(bytes, 4) as usize <= bytes.len()
    }

    /// The interface that was described last.
    pub fn newest(&self) -> Option<&Interface> {
        self.interfaces.last()
    }

    /// Reads one block. `tally` is what came before it.
    #[inline(always)]
    pub fn next(
        &mut self,
        input: &mut Input,
        record: &mut Record,
        tally: Tally,
    ) -> Result<Step, Problem> {
        let block = Block::peek(input, self.order)?;
        let length = block.length();
        record.comment.clear();
        let step = match block.kind {
            ENHANCED_PACKET | OBSOLETE_PACKET => {
                Step::Frame { dropped: self.packet(&block, record)? }
            }
            _ => self.rare_block(&block, record, tally)?,
        };
        let body = input.take(length) + HEAD;
        if let Step::Frame { .. } | Step::Numbered = step {
            record.place = body + record.place.start..body + record.place.end;
        }
        Ok(step)
    }

    #[cold]
    fn rare_block(
        &mut self,
        block: &Block<'_>,
        record: &mut Record,
        tally: Tally,
    ) -> Result<Step, Problem> {
        match block.kind {
            SECTION_HEADER => self.section(block),
            INTERFACE_DESCRIPTION => self.add_interface(block),
            SIMPLE_PACKET => self.simple_packet(block, record),
            INTERFACE_STATISTICS => self.statistics(block, tally),
            kind if NUMBERED_BLOCKS.contains(&kind) => {
                // A custom block starts with its owner's number, which Wireshark does not count.
                let skipped = if CUSTOM_BLOCKS.contains(&kind) { 4 } else { 0 };
                let length = block.body.len().saturating_sub(skipped);
                record.place = block.body.len() - length..block.body.len();
                (record.wire_len, record.fcs, record.interface) = (length as u32, 0, None);
                record.direction = Direction::Unknown;
                record.set_time(None);
                Ok(Step::Numbered)
            }
            _ => Ok(Step::Other),
        }
    }

    fn section(&mut self, block: &Block<'_>) -> Result<Step, Problem> {
        let fixed = block.fixed::<16>()?;
        let (major, minor) = (block.order.u16(fixed, 4), block.order.u16(fixed, 6));
        if major != MAJOR_VERSION {
            return Err(Problem::corrupt(format_args!(
                "pcapng version {major}.{minor} is unknown"
            )));
        }
        self.order = block.order;
        self.interfaces.clear();
        Ok(Step::Other)
    }

    fn add_interface(&mut self, block: &Block<'_>) -> Result<Step, Problem> {
        if self.interfaces.len() == MOST_INTERFACES || self.next_port == Port::MAX {
            return Err(Problem::corrupt(format_args!("more than {MOST_INTERFACES} interfaces")));
        }
        let interface = Interface::describe(block, self.next_port)?;
        let tick = interface.tick();
        self.interfaces.push(interface);
        self.next_port += 1;
        Ok(Step::Interface { tick })
    }

    #[inline]
    fn interface(&mut self, id: u32) -> Result<&mut Interface, Problem> {
        self.interfaces.get_mut(id as usize).ok_or_else(|| {
            Problem::corrupt(format_args!("a block names interface {id}, which is not described"))
        })
    }

    /// Gives the drops just before it that are news.
    #[inline(always)]
    fn packet(&mut self, block: &Block<'_>, record: &mut Record) -> Result<u64, Problem> {
        let (fixed, order) = (block.fixed::<20>()?, block.order);
        let (id, mut dropped) = match block.kind {
            ENHANCED_PACKET => (order.u32(fixed, 0), 0),
            _ => match order.u16(fixed, 2) {
                u16::MAX => (order.u16(fixed, 0).into(), 0),
                dropped => (order.u16(fixed, 0).into(), dropped.into()),
            },
        };
        let interface = self.interface(id)?;
        let ticks = u64::from(order.u32(fixed, 4)) << 32 | u64::from(order.u32(fixed, 8));
        record.locate(block, fixed.len(), order.u32(fixed, 12), order.u32(fixed, 16))?;
        (record.port, record.link, record.fcs) = (interface.port, interface.link, interface.fcs);
        record.interface = Some(id);
        record.set_time(Some(interface.time(ticks)));
        record.direction = Direction::Unknown;
        block.options(record.place.end.next_multiple_of(4), |code, value| {
            match (code, value.len()) {
                (EPB_FLAGS, 4) => {
                    let flags = order.u32(value, 0);
                    record.direction = direction(flags);
                    if let fcs @ 1.. = (flags >> FCS_LENGTH_SHIFT) as u8 & 0xF {
                        record.fcs = fcs;
                    }
                }
                (OPT_COMMENT, _) => record.comment.extend(value.iter().chain(b"\n")),
                (EPB_DROPCOUNT, 8) => dropped = known_count(order.u64(value, 0)),
                _ => {}
            }
        })?;
        Ok(if dropped == 0 { 0 } else { interface.drops_before_packet(dropped) })
    }

    fn simple_packet(&mut self, block: &Block<'_>, record: &mut Record) -> Result<Step, Problem> {
        let fixed = block.fixed::<4>()?;
        let interface = self.interface(0)?;
        let wire_len = block.order.u32(fixed, 0);
        let captured = match interface.snap_length {
            0 => wire_len,
            snap_length => wire_len.min(snap_length),
        };
        record.locate(block, fixed.len(), captured, wire_len)?;
        (record.port, record.link, record.fcs) = (interface.port, interface.link, interface.fcs);
        (record.direction, record.interface) = (Direction::Unknown, Some(0));
        record.set_time(None);
        Ok(Step::Frame { dropped: 0 })
    }

    fn statistics(&mut self, block: &Block<'_>, tally: Tally) -> Result<Step, Problem> {
        let (fixed, order) = (block.fixed::<12>()?, block.order);
        let interface = self.interface(order.u32(fixed, 0))?;
        let (mut dropped, mut marks) = (0u64, None);
        block.options(fixed.len(), |code, value| match (code, value.len()) {
            (ISB_IFDROP | ISB_OSDROP, 8) => {
                dropped = dropped.saturating_add(known_count(order.u64(value, 0)));
            }
            (OPT_COMMENT, _) => marks = marks.or(Claims::from_comment(value, tally)),
            _ => {}
        })?;
        let drops = Drops::some(interface.port, interface.drops_so_far(dropped));
        Ok(Step::Statistics { drops, marks })
    }
}

impl Record {
    /// A frame without a time keeps that of the frame before, which disturbs no timer.
    #[inline]
    fn set_time(&mut self, time: Option<i128>) {
        match time.filter(|time| (0..=Frame::LATEST.into()).contains(time)) {
            Some(time) => (self.time, self.is_untimed) = (time as Nanos, false),
            None => (self.odd_time, self.is_untimed) = (time, true),
        }
    }

    /// Places the frame in the body of its block.
    #[inline]
    fn locate(
        &mut self,
        block: &Block<'_>,
        start: usize,
        captured: u32,
        wire_len: u32,
    ) -> Result<(), Problem> {
        let room = block.body.len() - start;
        if captured as usize > room {
            return Err(Problem::corrupt(format_args!(
                "a packet claims {captured} bytes, but its block leaves {room}"
            )));
        }
        self.place = start..start + captured as usize;
        self.wire_len = wire_len.max(captured);
        Ok(())
    }
}

#[inline]
fn direction(flags: u32) -> Direction {
    match flags & DIRECTION_MASK {
        INBOUND => Direction::In,
        OUTBOUND => Direction::Out,
        _ => Direction::Unknown,
    }
}

/// All ones stands for "not known".
fn known_count(count: u64) -> u64 {
    if count == u64::MAX { 0 } else { count }
}
