//! The model's inputs. Each is a ratio, so one model serves every threshold, link rate and unit.

use super::INTERVALS_AHEAD;
use super::history::History;

pub(crate) type Features = [f32; NAMES.len()];

/// As a model file has them. Those of [`Levels`] come first.
pub(super) const NAMES: [&str; 32] = [
    "latency",
    "latency_1_ago",
    "latency_2_ago",
    "latency_3_ago",
    "lowest_latency",
    "highest_latency",
    "last_latency",
    "last_latency_1_ago",
    "queue",
    "last_queue",
    "last_queue_1_ago",
    "buffer",
    "buffer_1_ago",
    "mean_of_8",
    "highest_of_8",
    "mean_of_32",
    "highest_of_32",
    "queue_trend",
    "samples",
    "samples_1_ago",
    "samples_of_8",
    "above",
    "above_of_8",
    "above_of_32",
    "above_of_128",
    "spell",
    "spell_before",
    "like_spell_before",
    "spell_nears_end",
    "rhythm_says",
    "rhythm_fit",
    "rhythm_vote",
];
const LEVELS: usize = 17;
/// A level counts from so many doublings below the threshold to as many above it.
const DOUBLINGS: f32 = 5.0;
const AHEAD: u128 = (1 << INTERVALS_AHEAD) - 1;

/// A logarithm that is exact at powers of two, straight between them, and the same on any machine.
fn doublings(value: f32) -> f32 {
    value.to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// What a port's inputs share between thresholds.
pub(super) struct Levels {
    doublings: [f32; LEVELS],
    growth: f32,
    activity: [f32; 3],
}

impl Levels {
    pub fn of(history: &History) -> Self {
        let (now, before, per_unit) = (history.ago(0), history.ago(1), history.level_per_unit());
        let (recent, earlier) =
            (history.over(8, |one| one.level), history.over(32, |one| one.level));
        let levels = [
            now.level,
            before.level,
            history.ago(2).level,
            history.ago(3).level,
            now.lowest,
            now.highest,
            now.last,
            before.last,
            per_unit * now.queue,
            per_unit * now.last_queue,
            per_unit * before.last_queue,
            per_unit * now.buffer,
            per_unit * before.buffer,
            recent.0,
            recent.1,
            earlier.0,
            earlier.1,
        ];
        let samples = [now.samples, before.samples, history.over(8, |one| one.samples).0];
        Self {
            doublings: levels.map(doublings),
            growth: per_unit * (now.last_queue - now.queue),
            activity: samples.map(|samples| (samples / history.busiest).min(1.0)),
        }
    }

    /// `above` has a bit for each past interval, the latest lowest. All is 0 for a port at rest.
    pub fn against(&self, threshold: f32, above: u128) -> Features {
        let (mut features, floor) = ([0.0; NAMES.len()], doublings(threshold) - DOUBLINGS);
        for (feature, level) in features.iter_mut().zip(self.doublings) {
            *feature = ((level - floor) / DOUBLINGS).clamp(0.0, 2.0);
        }
        features[LEVELS] = (self.growth / threshold).clamp(-1.0, 1.0);
        features[LEVELS + 1..][..3].copy_from_slice(&self.activity);
        if above != 0 {
            features[LEVELS + 4..].copy_from_slice(&pattern(above));
        }
        features
    }
}

/// A spell is a run of intervals that are all above the threshold, or all not.
fn pattern(above: u128) -> [f32; 11] {
    let mut rest = above;
    let [spell, before, like] = [(); 3].map(|()| {
        let length = if rest & 1 == 1 { rest.trailing_ones() } else { rest.trailing_zeros() };
        rest = rest.checked_shr(length).unwrap_or(0);
        length as f32
    });
    let share =
        |intervals: u32| (above << (128 - intervals)).count_ones() as f32 / intervals as f32;
    let length = |intervals: f32| doublings(intervals) / 4.0;
    let (says, fit, vote) = rhythm(above);
    [
        share(1),
        share(8),
        share(32),
        share(128),
        length(spell),
        length(before),
        length(like),
        ((spell + INTERVALS_AHEAD as f32 - like) / 8.0).clamp(-1.0, 1.0),
        says,
        fit,
        vote,
    ]
}

/// Jobs compute and exchange in turns. This finds the earlier moments whose past was most like the
/// present's, and gives what followed the best, how well it fits, and the vote of all.
fn rhythm(above: u128) -> (f32, f32, f32) {
    let (mut best, mut votes, mut weights) = ((0.0, 0.0), 0.0, 0.01);
    for lag in INTERVALS_AHEAD..=80 {
        let (now, then) = ((above as u64) << 16, ((above >> lag) as u64) << 16);
        let fit = (now & then).count_ones() as f32 / ((now | then).count_ones() + 1) as f32;
        let followed = if above >> (lag - INTERVALS_AHEAD) & AHEAD == 0 { -1.0 } else { 1.0 };
        if fit > best.1 {
            best = (followed * fit, fit);
        }
        let weight = (fit * fit) * (fit * fit);
        (votes, weights) = (votes + followed * weight, weights + weight);
    }
    (best.0, best.1, votes / weights)
}
