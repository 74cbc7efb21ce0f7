//! One port: its samples, its forecasts, and how those turned out.

use super::features::Levels;
use super::history::{Gathering, History};
use super::rhythm::Rhythm;
use super::{Features, INTERVALS_AHEAD, Model};
use crate::alarm::Alarm;
use crate::{Hop, Threshold};
use sinckit_wire::Nanos;
use sinckit_wire::units::MICROSECOND;

/// After so many intervals without a sample, a port costs no more time.
const SILENCE_TO_REST: u32 = 96;
/// The share of a threshold from which an interval is a sign of trouble.
const STIRRED: f32 = 0.25;

/// What a forecast was made from, and what it said.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lesson {
    pub features: Features,
    pub probability: f32,
    /// Whether the threshold was exceeded by the last interval, the last sample, the last horizon.
    pub present: [bool; 3],
    /// The mean, the last and the horizon's highest occupancy, and the last in thousandths of what
    /// would bring the threshold.
    pub queues: [f32; 4],
}

/// A port's part for one threshold. The bits stand for intervals, the latest lowest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outlook {
    pub above: u128,
    stirred: u64,
    /// Of the two.
    pub(super) rhythms: [Rhythm; 2],
    pub probability: f32,
    /// The lower of the last two probabilities, and 0 after no more than one spike.
    pub steady: f32,
    open: [Option<Lesson>; INTERVALS_AHEAD],
}

/// The smallest values that a switch has given.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor {
    latency: f32,
    /// Above zero.
    queue: f32,
}

impl Default for Floor {
    fn default() -> Self {
        Self { latency: f32::MAX, queue: f32::MAX }
    }
}

impl Floor {
    pub fn lower(&mut self, other: Self) {
        (self.latency, self.queue) = (self.latency.min(other.latency), self.queue.min(other.queue));
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    pub history: History,
    /// Empty while the thresholds cannot be applied to what INT gives.
    pub outlooks: Vec<Outlook>,
    pub alarm: Alarm,
    pub(super) floor: Floor,
    pub(super) heard: Nanos,
    pub(super) is_awake: bool,
    gathering: Gathering,
    has_latency: bool,
    has_queue: bool,
    silence: u32,
    /// Which of the open forecasts is the oldest.
    turn: usize,
}

impl Series {
    pub(super) fn add(&mut self, hop: &Hop, is_flagged: bool) {
        if hop.latency.is_some() && !self.has_latency {
            // Its levels so far were occupancies.
            (self.history, self.gathering, self.outlooks) = Default::default();
            self.has_latency = true;
        }
        self.silence = 0;
        if let Some(level) = if self.has_latency { hop.latency } else { hop.queue } {
            self.gathering.add_level(level as f32);
        }
        if let Some(queue) = hop.queue {
            self.has_queue = true;
            self.gathering.add_queue(queue as f32);
        }
        if let Some(buffer) = hop.buffer {
            self.gathering.set_buffer(buffer as f32);
        }
        if is_flagged {
            self.gathering.flag();
        }
        let or_most = |value: Option<u64>| value.map_or(f32::MAX, |value| value as f32);
        let queue = or_most(hop.queue.filter(|&queue| queue > 0));
        self.floor.lower(Floor { latency: or_most(hop.latency), queue });
    }

    /// A threshold as a level. `unit` is the time of one count of latency.
    pub(super) fn level(&self, threshold: Threshold, floor: Floor, unit: Nanos) -> Option<f32> {
        let counts = |nanos: Nanos| nanos as f32 / unit as f32;
        match threshold {
            Threshold::Time(nanos) => self.has_latency.then(|| counts(nanos)),
            // Such a switch counts the wait in its queue alone.
            Threshold::Idle(times) if self.has_latency && floor.latency == 0.0 => {
                Some(times * counts(MICROSECOND).max(1.0))
            }
            Threshold::Idle(times) if self.has_latency => Some(times * floor.latency),
            Threshold::Idle(times) => self.has_queue.then(|| (times * floor.queue).min(f32::MAX)),
        }
    }

    /// Ends the interval. `settle` gets each forecast whose horizon ends with it, by the index of
    /// its threshold, and whether that was exceeded.
    pub(super) fn close(&mut self, levels: &[f32], mut settle: impl FnMut(usize, &Lesson, bool)) {
        let interval = self.gathering.close();
        self.history.push(interval);
        if self.outlooks.len() != levels.len() {
            self.outlooks = vec![Outlook::default(); levels.len()];
        }
        for (index, (outlook, &level)) in self.outlooks.iter_mut().zip(levels).enumerate() {
            let (is_above, is_stirred) = (interval.level > level, interval.level > STIRRED * level);
            outlook.above = outlook.above << 1 | u128::from(is_above);
            outlook.stirred = outlook.stirred << 1 | u64::from(is_stirred);
            outlook.rhythms[0].push(is_above);
            outlook.rhythms[1].push(is_stirred);
            if let Some(lesson) = &outlook.open[self.turn] {
                settle(index, lesson, in_last_horizon(outlook.above));
            }
        }
    }

    pub(super) fn forecast(&mut self, levels: &[f32], model: &Model) {
        let (shared, now) = (Levels::of(&self.history), self.history.ago(0));
        let deepest = self.history.over(INTERVALS_AHEAD, |one| one.queue).1;
        let mut most = 1.0f32;
        for (outlook, &level) in self.outlooks.iter_mut().zip(levels) {
            let features = shared.against(level, outlook);
            // A higher threshold is never the likelier one.
            most = most.min(model.probability(&features));
            let is_spike = outlook.stirred.count_ones() < 2;
            outlook.steady = if is_spike { 0.0 } else { most.min(outlook.probability) };
            outlook.probability = most;
            let wait = 1000.0 * now.last_queue * self.history.level_per_unit() / level;
            outlook.open[self.turn] = Some(Lesson {
                features,
                probability: most,
                present: [now.level > level, now.last > level, in_last_horizon(outlook.above)],
                queues: [now.queue, now.last_queue, deepest, wait],
            });
        }
        self.turn = (self.turn + 1) % INTERVALS_AHEAD;
        self.silence += 1;
        if self.silence > SILENCE_TO_REST {
            (self.is_awake, self.history.busy) = (false, Rhythm::default());
            self.outlooks.fill(Outlook::default());
        }
    }

    pub fn probabilities(&self) -> Vec<f32> {
        self.outlooks.iter().map(|outlook| outlook.probability).collect()
    }
}

fn in_last_horizon(intervals: u128) -> bool {
    (intervals.trailing_zeros() as usize) < INTERVALS_AHEAD
}
