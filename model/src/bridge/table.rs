//! Where each station was last seen.

use foldhash::HashMap;
use sinckit_wire::units::SECOND;
use sinckit_wire::{Nanos, Port};

/// IEEE 802.1Q's default.
const AGEING: Nanos = 300 * SECOND;
/// Frames for any further station are flooded.
const MOST_STATIONS: usize = 1 << 16;
const SWEEP_INTERVAL: Nanos = SECOND;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Station {
    /// Of the outer tag, and 0 without one.
    vlan: u16,
    mac: [u8; 6],
}

impl Station {
    fn is_group(self) -> bool {
        self.mac[0] & 1 != 0
    }

    /// Pause frames, STP, LACP and LLDP end at the nearest bridge.
    pub fn is_link_local(self) -> bool {
        matches!(self.mac, [0x01, 0x80, 0xC2, 0, 0, 0..=0x0F])
    }
}

pub(super) struct Ends {
    pub source: Station,
    pub destination: Station,
}

impl Ends {
    #[inline]
    pub fn of(frame: &[u8]) -> Option<Self> {
        let (&destination, rest) = frame.split_first_chunk()?;
        let (&source, rest) = rest.split_first_chunk()?;
        let vlan = match *rest {
            [0x81, 0x00, high, low, ..] | [0x88, 0xA8, high, low, ..] => {
                u16::from_be_bytes([high, low]) & 0xFFF
            }
            [_, _, ..] => 0,
            _ => return None,
        };
        let [source, destination] = [source, destination].map(|mac| Station { vlan, mac });
        Some(Self { source, destination })
    }
}

#[derive(Default)]
pub(super) struct Table {
    seen: HashMap<Station, (Port, Nanos)>,
    /// A full table is not searched for room before this.
    next_sweep: Nanos,
}

impl Table {
    #[inline]
    pub fn learn(&mut self, station: Station, port: Port, now: Nanos) {
        if let Some(seen) = self.seen.get_mut(&station) {
            *seen = (port, now);
            return;
        }
        if self.seen.len() == MOST_STATIONS && now >= self.next_sweep {
            self.seen.retain(|_, (_, time)| is_fresh(*time, now));
            self.next_sweep = now.saturating_add(SWEEP_INTERVAL);
        }
        if self.seen.len() < MOST_STATIONS && !station.is_group() {
            self.seen.insert(station, (port, now));
        }
    }

    #[inline]
    pub fn find(&self, station: Station, now: Nanos) -> Option<Port> {
        let &(port, time) = self.seen.get(&station)?;
        is_fresh(time, now).then_some(port)
    }
}

fn is_fresh(time: Nanos, now: Nanos) -> bool {
    now.saturating_sub(time) < AGEING
}
