//! What a port's samples come to, interval by interval.

use super::rhythm::Rhythm;

const KEPT: usize = 32;
/// Of one interval's levels, for its median.
const MOST_LEVELS: usize = 32;

/// A level is a latency or, where INT gives none, a queue's occupancy. Without samples all is zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interval {
    /// The median, which a few slow packets do not move.
    pub level: f32,
    pub lowest: f32,
    pub highest: f32,
    pub last: f32,
    /// The mean.
    pub queue: f32,
    pub last_queue: f32,
    pub buffer: f32,
    pub samples: f32,
    /// The switch itself reported congestion.
    pub is_flagged: bool,
}

/// The interval that is under way.
#[derive(Clone, Debug, Default)]
pub(super) struct Gathering {
    interval: Interval,
    levels: [f32; MOST_LEVELS],
    kept: usize,
    /// One in two to this power is kept.
    thinning: u32,
    seen: u64,
    queues: f32,
}

impl Gathering {
    pub fn add_level(&mut self, level: f32) {
        let interval = &mut self.interval;
        interval.lowest = if self.seen == 0 { level } else { interval.lowest.min(level) };
        (interval.highest, interval.last) = (interval.highest.max(level), level);
        if self.kept == MOST_LEVELS {
            self.kept /= 2;
            (0..self.kept).for_each(|index| self.levels[index] = self.levels[2 * index]);
            self.thinning += 1;
        }
        if self.seen.trailing_zeros() >= self.thinning {
            self.levels[self.kept] = level;
            self.kept += 1;
        }
        self.seen += 1;
    }

    pub fn add_queue(&mut self, queue: f32) {
        self.queues += 1.0;
        self.interval.queue += (queue - self.interval.queue) / self.queues;
        self.interval.last_queue = queue;
    }

    pub fn set_buffer(&mut self, buffer: f32) {
        self.interval.buffer = buffer;
    }

    pub fn flag(&mut self) {
        self.interval.is_flagged = true;
    }

    pub fn close(&mut self) -> Interval {
        let Self { mut interval, mut levels, kept, seen, .. } = std::mem::take(self);
        if kept > 0 {
            interval.level =
                *levels[..kept].select_nth_unstable_by((kept - 1) / 2, f32::total_cmp).1;
        }
        Interval { samples: seen as f32, ..interval }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    intervals: [Interval; KEPT],
    newest: usize,
    /// Fading sums over the intervals with a queue.
    level_sum: f32,
    queue_sum: f32,
    /// The most samples in an interval, fading.
    pub busiest: f32,
    /// The highest level, fading.
    pub peak: f32,
    pub(super) busy: Rhythm,
}

impl History {
    pub(super) fn push(&mut self, interval: Interval) {
        self.newest = (self.newest + 1) % KEPT;
        self.intervals[self.newest] = interval;
        self.busiest = (0.998 * self.busiest).max(interval.samples).max(1.0);
        self.peak = (0.99 * self.peak).max(interval.level);
        self.busy.push(interval.samples > 0.2 * self.busiest);
        if interval.queue > 0.0 && interval.samples > 0.0 {
            self.level_sum = 0.98 * self.level_sum + interval.level;
            self.queue_sum = 0.98 * self.queue_sum + interval.queue;
        }
    }

    /// 0 is the interval that closed last.
    pub fn ago(&self, intervals: usize) -> &Interval {
        &self.intervals[(self.newest + KEPT - intervals) % KEPT]
    }

    /// The level that one unit of occupancy has brought, so that nobody has to know either unit.
    pub fn level_per_unit(&self) -> f32 {
        if self.queue_sum > 0.0 { self.level_sum / self.queue_sum } else { 0.0 }
    }

    /// The mean and the highest of a value over the latest intervals.
    pub fn over(&self, intervals: usize, value: impl Fn(&Interval) -> f32) -> (f32, f32) {
        let values = (0..intervals).map(|back| value(self.ago(back)));
        let (sum, most) = values.fold((0.0, 0.0f32), |(sum, most), one| (sum + one, most.max(one)));
        (sum / intervals as f32, most)
    }
}
