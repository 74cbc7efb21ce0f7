//! What a pcapng says of one interface: its link, its clock and its drops.

use super::Problem;
use super::block::Block;
use crate::format::pcapng::{IF_FCSLEN, IF_NAME, IF_TSOFFSET, IF_TSRESOL};
use sinckit_wire::units::SECOND;
use sinckit_wire::{LinkType, Nanos, Port};

const NANOS_PER_SECOND: u128 = SECOND as u128;
const LONGEST_NAME: usize = 256;

pub struct Interface {
    pub port: Port,
    pub name: String,
    pub link: LinkType,
    /// Zero means no limit.
    pub snap_length: u32,
    /// How many bytes at the end of each frame are its check sequence.
    pub fcs: u8,
    ticks_per_second: u128,
    /// The length of a tick, if that is a whole number of nanoseconds.
    whole_tick: Option<u32>,
    offset: i128,
    /// Packets and statistics tell of the same drops, so the larger total counts.
    drops_in_packets: u64,
    drops_reported: u64,
}

impl Interface {
    pub fn describe(block: &Block<'_>, port: Port) -> Result<Self, Problem> {
        let (fixed, order) = (block.fixed::<8>()?, block.order);
        let (mut ticks_per_second, mut offset, mut fcs) = (1_000_000, 0, 0);
        let mut name = String::new();
        block.options(fixed.len(), |code, value| match (code, value) {
            (IF_NAME, _) => {
                let kept = String::from_utf8_lossy(&value[..value.len().min(LONGEST_NAME)]);
                name = kept.trim_end_matches('\0').into();
            }
            (IF_TSRESOL, &[resolution]) => {
                let base: u128 = if resolution & 0x80 == 0 { 10 } else { 2 };
                ticks_per_second = base.saturating_pow(u32::from(resolution & 0x7F));
            }
            (IF_TSOFFSET, _) if value.len() == 8 => offset = order.u64(value, 0) as i64,
            // The specification counts bits, but its example, and so some writers, count bytes.
            (IF_FCSLEN, &[length]) => fcs = if length < 8 { length } else { length / 8 },
            _ => {}
        })?;
        let is_whole = NANOS_PER_SECOND.is_multiple_of(ticks_per_second);
        Ok(Self {
            port,
            name,
            link: LinkType(order.u16(fixed, 0)),
            snap_length: order.u32(fixed, 4),
            fcs,
            ticks_per_second,
            whole_tick: is_whole.then_some((NANOS_PER_SECOND / ticks_per_second) as u32),
            offset: i128::from(offset) * i128::from(SECOND),
            drops_in_packets: 0,
            drops_reported: 0,
        })
    }

    /// Rounded up.
    pub fn tick(&self) -> Nanos {
        NANOS_PER_SECOND.div_ceil(self.ticks_per_second) as Nanos
    }

    /// In nanoseconds since 1970.
    #[inline]
    pub fn time(&self, ticks: u64) -> i128 {
        let nanos = match self.whole_tick {
            Some(tick) => u128::from(ticks) * u128::from(tick),
            None => u128::from(ticks) * NANOS_PER_SECOND / self.ticks_per_second,
        };
        nanos as i128 + self.offset
    }

    /// Notes the drops since the packet before. Gives how many of them are news.
    pub fn drops_before_packet(&mut self, count: u64) -> u64 {
        self.drops_in_packets = self.drops_in_packets.saturating_add(count);
        self.drops_so_far(self.drops_in_packets)
    }

    /// Notes the drops since the capture began. Gives how many of them are news.
    pub fn drops_so_far(&mut self, total: u64) -> u64 {
        let news = total.saturating_sub(self.drops_reported);
        self.drops_reported += news;
        news
    }
}
