//! The model's inputs. Each is a ratio, so one model serves every threshold, link rate and unit.

use super::history::History;
use super::rhythm::Rhythm;
use super::series::Outlook;

/// In doublings from the threshold.
const LEVELS: [&str; 18] = [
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
    "peak",
];
const OTHERS: [&str; 9] = [
    "queue_trend",
    "last_is_above",
    "samples",
    "samples_1_ago",
    "samples_of_8",
    "above",
    "above_of_8",
    "above_of_32",
    "above_of_128",
];
/// Of a latency above the threshold, of one that nears it, and of traffic.
const RHYTHMS: [&str; 3] = ["above", "stirred", "busy"];
const OF_RHYTHM: [&str; Rhythm::FEATURES] = [
    "recency",
    "burst",
    "due",
    "due_of_4",
    "hazard",
    "longer_lulls",
    "regularity",
    "past_end",
    "past_end_1_ago",
];
pub(crate) const INPUTS: usize = LEVELS.len() + OTHERS.len() + RHYTHMS.len() * OF_RHYTHM.len();
/// A level counts from so many doublings below the threshold to as many above it.
const DOUBLINGS: f32 = 5.0;

/// Each is from -1 to 2, and all are 0 for a port at rest.
pub(crate) type Features = [f32; INPUTS];

/// As a model file has them.
pub(super) fn names() -> Vec<String> {
    let rhythms = RHYTHMS.iter().flat_map(|of| OF_RHYTHM.map(|name| format!("{of}_{name}")));
    LEVELS.iter().chain(&OTHERS).map(|&name| name.into()).chain(rhythms).collect()
}

/// A logarithm that is exact at powers of two, straight between them, and the same on any machine.
fn doublings(value: f32) -> f32 {
    value.to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// What a port's inputs share between thresholds.
pub(super) struct Levels {
    doublings: [f32; LEVELS.len()],
    growth: f32,
    last: f32,
    activity: [f32; 3],
    busy: [f32; Rhythm::FEATURES],
}

impl Levels {
    pub fn of(history: &History) -> Self {
        let (now, before, per_unit) = (history.ago(0), history.ago(1), history.level_per_unit());
        let [recent, earlier] = [8, 32].map(|intervals| history.over(intervals, |one| one.level));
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
            history.peak,
        ];
        let samples = [now.samples, before.samples, history.over(8, |one| one.samples).0];
        Self {
            doublings: levels.map(doublings),
            growth: per_unit * (now.last_queue - now.queue),
            last: now.last,
            activity: samples.map(|samples| (samples / history.busiest).min(1.0)),
            busy: history.busy.features(),
        }
    }

    pub fn against(&self, threshold: f32, outlook: &Outlook) -> Features {
        let floor = doublings(threshold) - DOUBLINGS;
        let levels = self.doublings.map(|level| ((level - floor) / DOUBLINGS).clamp(0.0, 2.0));
        let trend = [(self.growth / threshold).clamp(-1.0, 1.0), f32::from(self.last > threshold)];
        let shares =
            [1, 8, 32, 128].map(|of| (outlook.above << (128 - of)).count_ones() as f32 / of as f32);
        let [above, stirred] = outlook.rhythms.each_ref().map(Rhythm::features);
        let (mut features, mut filled) = ([0.0; INPUTS], 0);
        for part in [&levels[..], &trend, &self.activity, &shares, &above, &stirred, &self.busy] {
            features[filled..][..part.len()].copy_from_slice(part);
            filled += part.len();
        }
        features
    }
}
