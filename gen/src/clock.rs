//! When each packet of an entry leaves.

use crate::problem::{Problem, Result};
use crate::workload::Site;
use sinckit_wire::Nanos;
use sinckit_wire::units::{MICROSECOND, Rate, SECOND};

/// 2026-01-01 00:00:00 UTC.
const EPOCH: Nanos = 1_767_225_600 * SECOND;
const LONGEST_RUN: f64 = 365.0 * 86_400e9;
/// Times are summed with this many bits below the nanosecond, so that no rate drifts.
const FRACTION: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    now: u128,
    per_packet: u128,
    per_byte: u128,
}

/// The extent of an entry.
pub(crate) struct Load {
    pub packets: u64,
    pub longest_frame: usize,
    /// How many packets after a batch's first contribution its last one comes.
    pub batch_spread: u64,
    /// The workload's, in place of the entry's `rate`.
    pub rate: Option<Rate>,
}

impl Clock {
    pub fn new(site: &Site<'_>, load: &Load) -> Result<Self> {
        let Site { keys, profile, path, .. } = site;
        let (per_packet, per_byte) = match (load.rate.as_ref().or(keys.rate), keys.interval) {
            (Some(_), Some(_)) => {
                return Err(Problem::new(
                    &path.key("interval"),
                    "give `rate` or `interval`, not both",
                ));
            }
            (Some(Rate::PacketsPerSecond(rate)), _) => (1e9 / rate, 0.0),
            (Some(Rate::BitsPerSecond(rate)), _) => (0.0, 8e9 / rate),
            (_, Some(time)) => (site.time(*time, "interval")? as f64, 0.0),
            (None, None) => {
                let in_time = profile.sinc.timeout.0 / 2 / load.batch_spread.max(1) as Nanos;
                (in_time.min(MICROSECOND) as f64, 0.0)
            }
        };
        if (per_packet + per_byte * load.longest_frame as f64) * load.packets as f64 > LONGEST_RUN {
            let message = "this entry would last over a year; send fewer packets, or faster";
            return Err(Problem::new(path, message));
        }
        let start = keys.start.map_or(Ok(0), |&time| site.time(time, "start"))?;
        let fixed = |nanos: f64| (nanos * (1u128 << FRACTION) as f64) as u128;
        let half_nanosecond = 1 << (FRACTION - 1);
        Ok(Self {
            now: ((EPOCH + start) as u128) << FRACTION | half_nanosecond,
            per_packet: fixed(per_packet),
            per_byte: fixed(per_byte),
        })
    }

    #[inline]
    pub fn now(&self) -> Nanos {
        (self.now >> FRACTION) as Nanos
    }

    /// Moves past a frame of `len` bytes.
    #[inline]
    pub fn pass(&mut self, len: usize) {
        self.now += self.step(len);
    }

    /// The nanoseconds that a frame of `len` bytes takes.
    pub fn interval(&self, len: usize) -> f64 {
        self.step(len) as f64 / (1u128 << FRACTION) as f64
    }

    #[inline]
    fn step(&self, len: usize) -> u128 {
        self.per_packet + self.per_byte * len as u128
    }
}
